// The entry `pigeonhole-search`: the reader, and all that writes.
import type { ServeOptions } from "./server/options.ts";
import type { Server } from "./server/serve.ts";
import type { SiteOptions, SiteReport } from "./site/site.ts";
import type { PassagesOptions, PassagesResult } from "./sources/passages.ts";

export { add } from "./build/add.ts";
export { type AddOptions, type BuildOptions, build } from "./build/build.ts";
export type { Canary } from "./build/canaries.ts";
export type { Progress } from "./build/deal.ts";
export {
  type MergeOptions,
  merge,
  type RemoveOptions,
  type RemoveReport,
  remove,
  rollback,
  type VersionSummary,
  vacuum,
  versions,
} from "./build/maintain.ts";
export { BlockedError, type BuildReport, type WriteReport } from "./build/report.ts";
export type { VacuumReport } from "./catalog/vacuum.ts";
export * from "./reader.ts";
export type { Format, Input } from "./sources/types.ts";
export type { WritableStorage } from "./storage/types.ts";
export type { PassagesOptions, PassagesResult };

/** Writes the reading list of some books: their passages as Parquet, which `build` also takes. */
export async function writePassages(options: PassagesOptions): Promise<PassagesResult> {
  return (await import("./sources/passages.ts")).writePassages(options);
}

export type { SiteOptions, SiteReport };

/** Writes a folder for static hosting: the search page, and a merged copy of an index's live documents. */
export async function site(options: SiteOptions): Promise<SiteReport> {
  return (await import("./site/site.ts")).site(options);
}

export type { ServeOptions, Server };

/** Serves an index to OpenSearch clients and browsers, on every core, until it is closed. */
export async function serve(options: ServeOptions): Promise<Server> {
  return (await import("./server/serve.ts")).serve(options);
}
