import { isConstant } from "../query/nodes.ts";
import { parseQuery } from "../query/parse.ts";
import type { Query } from "../query/tree.ts";
import { Collectors } from "./collectors.ts";
import { explain } from "./explain.ts";
import { checkFields, readHits } from "./hits.ts";
import { Pass } from "./pass.ts";
import { checkRequest, DEFAULT_TOP } from "./request.ts";
import type { Snapshot } from "./snapshot.ts";
import { type Ranked, TopScores } from "./top.ts";
import type { Hit, Reads, SearchRequest, SearchResult } from "./types.ts";

/**
 * Answers at once if nothing has to be waited for, as a promise for each step would cost more than most searches.
 * `opening` is added to the reads that `explain` reports. `read` turns the chosen documents into hits.
 */
export function search(
  snapshot: Snapshot,
  request: SearchRequest,
  opening?: Reads,
  read: typeof readHits = readHits,
): SearchResult | Promise<SearchResult> {
  checkRequest(request);
  const { top = DEFAULT_TOP, offset = 0, count = true, fields } = request;
  const query = parseQuery(request, snapshot.schema);
  if (fields?.length) checkFields(snapshot.schema, fields);
  const pass = new Pass(snapshot, query, request);
  if (opening) Object.assign(pass.fetcher, opening);
  const size = top === 0 ? 0 : offset + top;
  const isPlain = request.sort === undefined && request.aggs === undefined && request.searchAfter === undefined;
  const collectors = isPlain ? undefined : new Collectors(snapshot, request, size, count);
  const best = collectors ?? new TopScores(snapshot, size, count, isConstant(query));
  if (pass.advance(best) && !request.explain && collectors?.isOnePass !== false) {
    const result = pass.inTime(() => {
      const hits = read(snapshot, query, pageOf(best.ranked, offset), fields, pass.fetcher);
      return pass.fetcher.waiting ? undefined : resultOf(snapshot, count, best.total, hits, collectors?.aggs(snapshot));
    });
    if (result) return result;
  }
  return finishSearch(snapshot.hold(), request, query, pass, best, read).finally(() => snapshot.release());
}

async function finishSearch(
  snapshot: Snapshot,
  request: SearchRequest,
  query: Query,
  pass: Pass,
  best: TopScores | Collectors,
  read: typeof readHits,
): Promise<SearchResult> {
  const { offset = 0, count = true, fields } = request;
  const { fetcher, binder } = pass;
  await pass.finish(best);
  const page = pageOf(best.ranked, offset);
  const hits = await pass.until(() => read(snapshot, query, page, fields, fetcher));
  const aggs = best instanceof Collectors ? await best.completeAggs(snapshot, request, query) : undefined;
  const result = resultOf(snapshot, count, best.total, hits, aggs);
  if (request.explain) {
    const { requests, bytes, roundTrips } = fetcher;
    result.reads = { requests, bytes, roundTrips };
    for (const [i, hit] of hits.entries()) hit.explanation = await pass.until(() => explain(binder, query, page[i]));
  }
  return result;
}

function pageOf(ranked: Ranked[], offset: number): Ranked[] {
  return offset === 0 ? ranked : ranked.slice(offset);
}

function resultOf(
  { version }: Snapshot,
  counts: boolean,
  total: number,
  hits: Hit[],
  aggs: SearchResult["aggs"],
): SearchResult {
  if (aggs) return counts ? { total, hits, aggs, version } : { hits, aggs, version };
  return counts ? { total, hits, version } : { hits, version };
}
