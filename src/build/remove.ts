import { existsSync } from "node:fs";
import { MayHaveLanded } from "../catalog/commit.ts";
import { readManifest } from "../catalog/manifest.ts";
import { afterWrite, type MergePolicy, withDeletes } from "../catalog/merge-policy.ts";
import { filesOf } from "../catalog/names.ts";
import type { Manifest, SplitEntry } from "../catalog/types.ts";
import { forgetHistory } from "../catalog/vacuum.ts";
import { PigeonholeError } from "../errors.ts";
import { values } from "../query/nodes.ts";
import { parseQuery } from "../query/parse.ts";
import { ID_FIELD } from "../schema/types.ts";
import { checkRequest } from "../search/request.ts";
import { withSnapshot } from "../search/snapshot.ts";
import type { Dsl, Syntax } from "../search/types.ts";
import type { WritableStorage } from "../storage/types.ts";
import { Deletion } from "./deletes.ts";
import { checkOptions } from "./options.ts";
import { reportOf, type WriteReport } from "./report.ts";
import { type MergeOptions, rewrite } from "./rewrite.ts";
import { Workspace } from "./workspace.ts";

const OPTIONS = ["ids", "query", "syntax", "dryRun", "purge", "diskCache", "memory", "canaries", "signal"];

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
  checkRemoval(options);
  const { ids, query, syntax, dryRun, purge, diskCache } = options;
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
    if (purge) await erase(workspace.storage, manifest, diskCache);
    return { ...report, deleted };
  });
}

function checkRemoval(options: RemoveOptions): void {
  checkOptions("remove", options, OPTIONS);
  const { ids, query, syntax, purge, diskCache } = options;
  const refuse = (message: string): never => {
    throw new PigeonholeError("usage", message);
  };
  const isList = Array.isArray(ids) && ids.every((id) => typeof id === "string");
  if (query === undefined ? !isList : ids !== undefined) {
    refuse('Say what to delete with either "ids", a list of strings, or "query".');
  }
  checkRequest({ query, syntax });
  if (diskCache === undefined) return;
  if (!purge) refuse("Only a purge clears a disk cache. Purge, or leave the cache out.");
  // A misspelt folder must not pass for a cleared one.
  if (!existsSync(diskCache)) refuse(`There is no disk cache at ${diskCache}. Name the folder that readers use.`);
}

/** Removes all that `manifest` does not name, from the index and from a disk cache. */
async function erase(storage: WritableStorage, manifest: Manifest, diskCache: string | undefined): Promise<void> {
  try {
    const { files } = await forgetHistory(storage, manifest, { unnamed: true });
    if (diskCache === undefined) return;
    const { withDiskCache } = await import("../storage/disk-cache.ts");
    const cache = withDiskCache(storage, { folder: diskCache, bytes: 1 });
    await cache.forget(files);
    // It may also hold files that an earlier vacuum removed.
    await cache.keepOnly(filesOf(manifest));
  } catch (cause) {
    if (!(cause instanceof PigeonholeError) || cause.code !== "storage") throw cause;
    throw new MayHaveLanded(
      `The documents are deleted as of version ${manifest.version}, but not yet erased. ${cause.message} Purge again.`,
      cause,
    );
  }
}
