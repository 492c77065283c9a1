import { parseQuery } from "../query/parse.ts";
import type { Query } from "../query/tree.ts";
import { explain } from "./explain.ts";
import { checkFields, readHits } from "./hits.ts";
import { Pass } from "./pass.ts";
import { checkRequest, DEFAULT_TOP } from "./request.ts";
import type { Snapshot } from "./snapshot.ts";
import { type Ranked, TopScores } from "./top.ts";
import type { Hit, Reads, SearchRequest, SearchResult } from "./types.ts";

/**
 * Answers at once if nothing has to be waited for, as a promise for each step would cost more than most searches.
 * `opening` is added to the reads that `explain` reports.
 */
export function search(
  snapshot: Snapshot,
  request: SearchRequest,
  opening?: Reads,
): SearchResult | Promise<SearchResult> {
  checkRequest(request);
  const { top = DEFAULT_TOP, offset = 0, count = true, fields } = request;
  const query = parseQuery(request, snapshot.schema);
  if (fields?.length) checkFields(snapshot.schema, fields);
  const pass = new Pass(snapshot, query, request);
  if (opening) Object.assign(pass.fetcher, opening);
  const best = new TopScores(snapshot, top === 0 ? 0 : offset + top, count);
  if (pass.advance(best) && !request.explain) {
    const hits = readHits(snapshot, query, pageOf(best.ranked, offset), fields, pass.fetcher);
    if (!pass.fetcher.waiting) return resultOf(snapshot, count, best.total, hits);
  }
  return finishSearch(snapshot.hold(), request, query, pass, best).finally(() => snapshot.release());
}

async function finishSearch(
  snapshot: Snapshot,
  request: SearchRequest,
  query: Query,
  pass: Pass,
  best: TopScores,
): Promise<SearchResult> {
  const { offset = 0, count = true, fields } = request;
  const { fetcher, binder } = pass;
  await pass.finish(best);
  const page = pageOf(best.ranked, offset);
  const hits = await pass.until(() => readHits(snapshot, query, page, fields, fetcher));
  const result = resultOf(snapshot, count, best.total, hits);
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

function resultOf({ version }: Snapshot, counts: boolean, total: number, hits: Hit[]): SearchResult {
  return counts ? { total, hits, version } : { hits, version };
}
