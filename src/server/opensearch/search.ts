// One search, from its parsed request to the text of its reply.
import { stringifyJson } from "../../schema/json.ts";
import type { SearchRequest, SearchResult } from "../../search/types.ts";
import { badRequest } from "../failures.ts";
import type { Visit } from "../searcher.ts";
import { hitReader, hitsJson, scoreJson } from "./hits.ts";
import type { Search } from "./request.ts";
import { withTypedKeys } from "./typed-keys.ts";
import type { UrlParameters } from "./url.ts";

/** To a client the index is one shard, since no answer depends on its splits. */
export const SHARDS = '"_shards":{"total":1,"successful":1,"skipped":0,"failed":0}';

/** How a reply is spelled. */
export interface Spelling {
  /** The index's name as JSON. */
  index: string;
  typedKeys: boolean;
  bareTotal: boolean;
}

export function spellingOf(url: UrlParameters, name: string): Spelling {
  return {
    index: JSON.stringify(name),
    typedKeys: url.flag("typed_keys") ?? false,
    bareTotal: url.flag("rest_total_hits_as_int") ?? false,
  };
}

/** The members of the reply, without its braces. */
export async function runSearch(visit: Visit, search: Search, spelling: Spelling): Promise<string> {
  const { request: asked, postFilter, source, highlight, totalUpTo } = search;
  if (spelling.bareTotal && totalUpTo >= 0 && Number.isFinite(totalUpTo)) {
    throw badRequest('"rest_total_hits_as_int" needs "track_total_hits" to be true or false.');
  }
  const { query = { match_all: {} }, aggs: wanted, timeoutMs } = asked;
  const request = postFilter
    ? { ...asked, query: { bool: { must: query, filter: postFilter } }, aggs: undefined }
    : asked;
  const result = await visit.search(request, hitReader(source, highlight));
  let { aggs } = result;
  if (postFilter && wanted) ({ aggs } = await visit.search({ query, aggs: wanted, top: 0, timeoutMs }));
  if (aggs && wanted && spelling.typedKeys) aggs = withTypedKeys(aggs, wanted, visit.snapshot.schema);
  const isBestKnown = !search.maxScore || request.top === 0 || (!request.offset && !request.sort);
  const best = isBestKnown ? result : await bestHit(visit, request);
  const maxScore = scoreJson(search.maxScore ? best.hits[0]?.score : undefined);
  const hits = hitsJson(result.hits, spelling.index, search.scores);
  return (
    `"took":${visit.took},"timed_out":false,${SHARDS},` +
    `"hits":{${totalJson(result.total, totalUpTo, spelling.bareTotal)}"max_score":${maxScore},"hits":${hits}}` +
    (aggs && Object.keys(aggs).length > 0 ? `,"aggregations":${stringifyJson(aggs)}` : "")
  );
}

function bestHit(visit: Visit, { query, timeoutMs }: SearchRequest): Promise<SearchResult> {
  return visit.search({ query, timeoutMs, top: 1, count: false, fields: [] });
}

function totalJson(total: number | undefined, upTo: number, isBare: boolean): string {
  if (isBare) return `"total":${total ?? -1},`;
  if (total === undefined) return "";
  return `"total":{"value":${Math.min(total, upTo)},"relation":"${total > upTo ? "gte" : "eq"}"},`;
}
