// A write that takes no input, and makes a version out of the current one's splits.
import { readManifest } from "../catalog/manifest.ts";
import { everything, type MergePolicy } from "../catalog/merge-policy.ts";
import type { Contents, Manifest, SplitEntry } from "../catalog/types.ts";
import { booksLeft } from "./books.ts";
import { type Canary, loadCanaries, runCanaries } from "./canaries.ts";
import { Compactor } from "./compact.ts";
import { checkResources } from "./ingest.ts";
import { checkOptions } from "./options.ts";
import { approved, reportOf, type WriteReport } from "./report.ts";
import { Workspace, type WriteOptions } from "./workspace.ts";

export interface MergeOptions extends WriteOptions {
  /** Megabytes for merging. More memory makes fewer, larger splits. Default 1024. */
  memory?: number;
  /** Canaries, or the path of their file. */
  canaries?: Canary[] | string;
}

/** Merges each shard's splits into as few as the memory allows, leaving deleted documents out. */
export async function merge(options: MergeOptions): Promise<WriteReport> {
  checkOptions("merge", options, ["memory", "canaries", "signal"]);
  return Workspace.use(
    options,
    async (workspace) => (await rewrite(workspace, "merge", options, async ({ splits }) => splits, everything)).report,
  );
}

/** Publishes the current version with its splits changed, and then merged by a policy, unless that changes nothing. */
export async function rewrite(
  workspace: Workspace,
  operation: Contents["operation"],
  options: MergeOptions,
  change: (current: Manifest) => Promise<SplitEntry[]>,
  policy: MergePolicy,
): Promise<{ manifest: Manifest; report: WriteReport }> {
  checkResources(options);
  const canaries = await loadCanaries(options.canaries);
  const compactor = new Compactor(workspace, options);
  let latest = await readManifest(workspace.storage);
  const published = await workspace.commit(async (current) => {
    latest = current ?? (await readManifest(workspace.storage));
    const { schema, shards, next } = latest;
    const { splits, audits } = await compactor.run({ schema, splits: await change(latest) }, policy);
    if (JSON.stringify(splits) === JSON.stringify(latest.splits)) return undefined;
    audits.push(await runCanaries(workspace, { schema, splits }, canaries));
    return approved({
      operation,
      schema,
      splits,
      shards,
      next,
      books: await booksLeft(workspace.reader, { ...latest, splits }),
      audits,
    });
  });
  return {
    manifest: published ?? latest,
    report: reportOf(published ?? { ...latest, audits: [] }, published !== undefined),
  };
}
