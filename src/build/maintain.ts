// The writes that take no input: deleting, merging, and the catalog's own.
import { readManifest } from "../catalog/manifest.ts";
import { afterWrite, everything, type MergePolicy, withDeletes } from "../catalog/merge-policy.ts";
import type { Contents, Manifest, SplitEntry } from "../catalog/types.ts";
import { vacuum as collect, forgetHistory, type VacuumReport } from "../catalog/vacuum.ts";
import { listVersions, rollback as restore } from "../catalog/versions.ts";
import { PigeonholeError } from "../errors.ts";
import { values } from "../query/nodes.ts";
import { parseQuery } from "../query/parse.ts";
import { ID_FIELD } from "../schema/types.ts";
import { matchingDocuments } from "../search/pass.ts";
import { checkRequest } from "../search/request.ts";
import { withSnapshot } from "../search/snapshot.ts";
import type { Dsl, Syntax } from "../search/types.ts";
import { openStorage } from "../storage/open.ts";
import type { Storage } from "../storage/types.ts";
import { type Canary, loadCanaries, runCanaries } from "./canaries.ts";
import { Compactor } from "./compact.ts";
import { Deletion } from "./deletes.ts";
import { checkResources, checkWhole } from "./ingest.ts";
import { checkOptions } from "./options.ts";
import { approved, reportOf, type WriteReport } from "./report.ts";
import { Workspace, type WritableLocation, type WriteOptions } from "./workspace.ts";

export interface MergeOptions extends WriteOptions {
  /** Megabytes for merging. More memory makes fewer, larger splits. Default 1024. */
  memory?: number;
  /** Canaries, or the path of their file. */
  canaries?: Canary[] | string;
}

export interface RemoveOptions extends MergeOptions {
  /** The documents to delete: either these ids, or what a query matches. A string is parsed strictly. */
  ids?: string[];
  query?: string | Dsl;
  syntax?: Syntax;
  /** Only counts. */
  dryRun?: boolean;
  /** Erases for good every deleted document, these and earlier ones, and with them all earlier versions. */
  purge?: boolean;
  /** The folder of a disk cache that a purge should clear too. */
  diskCache?: string;
}

export interface RemoveReport extends WriteReport {
  deleted: number;
}

/**
 * Deletes documents, by id or by query.
 *
 *     await remove({ index: "shop", ids: ["sku-1"] });
 */
export async function remove(options: RemoveOptions): Promise<RemoveReport> {
  checkOptions("remove", options, [
    "ids",
    "query",
    "syntax",
    "dryRun",
    "purge",
    "diskCache",
    "memory",
    "canaries",
    "signal",
  ]);
  const { ids, query, syntax, dryRun, purge, diskCache } = options;
  if (
    (ids === undefined) === (query === undefined) ||
    (ids && !(Array.isArray(ids) && ids.every((id) => typeof id === "string")))
  ) {
    throw new PigeonholeError("usage", 'Say what to delete with either "ids", a list of strings, or "query".');
  }
  checkRequest({ query, syntax });
  let deleted = 0;
  return Workspace.use(options, async (workspace) => {
    const mark = (current: Manifest): Promise<SplitEntry[]> =>
      withSnapshot(workspace.reader, current, async (snapshot) => {
        const deletion = new Deletion(snapshot);
        await deletion.mark(ids ? values(ID_FIELD, ids) : parseQuery({ query, syntax }, current.schema, true));
        deleted = deletion.documents;
        return dryRun ? current.splits : deletion.write(workspace);
      });
    if (dryRun) {
      const current = await readManifest(workspace.storage);
      await mark(current);
      return { ...reportOf({ ...current, audits: [] }, false), deleted };
    }
    const policy: MergePolicy = purge
      ? withDeletes
      : (splits, memory) => (deleted > 0 ? afterWrite(new Set())(splits, memory) : []);
    const { manifest, report } = await rewrite(workspace, "delete", options, mark, policy);
    if (purge) {
      const { files } = await forgetHistory(workspace.storage, manifest, { unnamed: true });
      if (diskCache)
        await (await import("../storage/disk-cache.ts"))
          .withDiskCache(workspace.storage, { folder: diskCache, bytes: 1 })
          .forget(files);
    }
    return { ...report, deleted };
  });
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
async function rewrite(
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
      books: await booksLeft(workspace, { ...latest, splits }),
      audits,
    });
  });
  return {
    manifest: published ?? latest,
    report: reportOf(published ?? { ...latest, audits: [] }, published !== undefined),
  };
}

/** A book that has no passage left leaves no trace of its name either. */
async function booksLeft(workspace: Workspace, contents: Contents): Promise<Contents["books"]> {
  if (!contents.books) return undefined;
  const left: [string, string][] = [];
  await withSnapshot(workspace.reader, contents, async (snapshot) => {
    for (const [book, file] of Object.entries(contents.books ?? {})) {
      if ((await matchingDocuments(snapshot, values("book", [book]))).size > 0) left.push([book, file]);
    }
  });
  return Object.fromEntries(left);
}

export interface VersionSummary extends Omit<WriteReport, "published"> {
  version: number;
  /** ISO 8601. */
  created: string;
  operation: Contents["operation"];
}

/** The versions that can be opened or rolled back to, oldest first. */
export async function versions(location: string | Storage): Promise<VersionSummary[]> {
  const storage = typeof location === "string" ? await openStorage(location) : location;
  try {
    return (await listVersions(storage)).map((manifest) => {
      const { published: _, ...report } = reportOf(manifest, true);
      return { ...report, version: manifest.version, created: manifest.created, operation: manifest.operation };
    });
  } finally {
    if (storage !== location) await storage.close();
  }
}

/** Publishes an earlier version's contents as a new version. */
export async function rollback(options: { index: WritableLocation; version: number }): Promise<WriteReport> {
  checkOptions("rollback", options, ["version"]);
  checkWhole("version", options.version ?? Number.NaN, Number.MAX_SAFE_INTEGER);
  return Workspace.use(options, async ({ storage }) => reportOf(await restore(storage, options.version), true));
}

/** Removes the versions superseded more than `retainMs` ago (default: seven days), and the files that only they name. */
export async function vacuum(options: {
  index: WritableLocation;
  retainMs?: number;
  dryRun?: boolean;
}): Promise<VacuumReport> {
  checkOptions("vacuum", options, ["retainMs", "dryRun"]);
  const { retainMs, dryRun } = options;
  return Workspace.use(options, ({ storage }) => collect(storage, { retainMs, dryRun }));
}
