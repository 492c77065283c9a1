// The entry `pigeonhole-search`: the reader, and all that writes.
import type { MatchCandidate, MatchOptions, MatchPair, MatchReport, MatchRequest } from "./match/types.ts";
import type { ExportFile } from "./output/export-hits.ts";
import type { ExportRequest } from "./search/export.ts";
import type { Index } from "./search/open-index.ts";
import type { Document } from "./search/types.ts";
import type { ServeOptions } from "./server/options.ts";
import type { Server } from "./server/serve.ts";
import type { SiteOptions, SiteReport } from "./site/site.ts";
import type { PassagesOptions, PassagesResult } from "./sources/passages.ts";

export { add } from "./build/add.ts";
export { type AddOptions, type BuildOptions, build } from "./build/build.ts";
export type { Canary } from "./build/canaries.ts";
export type { Progress } from "./build/deal.ts";
export { rollback, type VersionSummary, vacuum, versions } from "./build/history.ts";
export { type RemoveOptions, type RemoveReport, remove } from "./build/remove.ts";
export { BlockedError, type BuildReport, type WriteReport } from "./build/report.ts";
export { type MergeOptions, merge } from "./build/rewrite.ts";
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

export type { MatchField, MatchLevel, MatchRules } from "./match/rules.ts";
export type * from "./match/types.ts";

/**
 * Finds every pair of a batch's record and an index's document that the rules score at or above their threshold.
 *
 *     const { pairs } = await match({ index: "people", batch: "incoming.csv", rules: "rules.json" });
 */
export async function match(options: MatchOptions): Promise<MatchReport> {
  return (await import("./match/match.ts")).match(options);
}

/** The pairs that `match` finds, as a stream, in the order of the batch and then of the index. */
export async function* matchPairs(request: MatchRequest): AsyncGenerator<MatchPair> {
  yield* (await import("./match/stream.ts")).matchPairs(request);
}

/** As `matchPairs`, and each pair has its document of the index, for a scorer of one's own. */
export async function* matchCandidates<Doc = Document>(request: MatchRequest): AsyncGenerator<MatchCandidate<Doc>> {
  yield* (await import("./match/stream.ts")).matchCandidates<Doc>(request);
}

export type { ExportFile };

/** Writes every hit of a request as JSON Lines, CSV or Parquet. A run that fails leaves no file. */
export async function exportHits(
  index: Index<unknown>,
  request: ExportRequest,
  file: ExportFile,
): Promise<{ documents: number }> {
  return (await import("./output/export-hits.ts")).exportHits(index, request, file);
}
