// From an OpenSearch search, in its body and its URL, to the library's request.
import { Context } from "../../query/context.ts";
import { isObject, Parameters } from "../../query/parameters.ts";
import type { Schema } from "../../schema/types.ts";
import { quoted } from "../../schema/values.ts";
import type { Dsl, SearchRequest } from "../../search/types.ts";
import { badRequest } from "../failures.ts";
import { parseHighlight } from "./highlight.ts";
import { parseSource, type Source, sourceInUrl } from "./source.ts";
import type { UrlParameters } from "./url.ts";

/** A reply is built in memory. */
const MOST_HITS = 10_000;
const UNIT_MS = new Map(Object.entries({ nanos: 1e-6, micros: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 }));
/** URL parameters that stand for the body's of the same name. */
const MIRRORED = ["from", "size", "timeout", "track_total_hits", "track_scores", "explain"];
const COMPANIONS = ["df", "default_operator", "lenient", "analyze_wildcard"];
/** Every search already has global statistics, no result cache, and the same answer from every worker. */
export const SATISFIED = ["search_type", "request_cache", "preference"];

type Body = Record<string, unknown>;

/** The library's request, and what the adapter does around it. */
export interface Search {
  request: SearchRequest;
  /** Narrows the hits, and not the aggregations. */
  postFilter?: unknown;
  source: Source;
  highlight?: ReturnType<typeof parseHighlight>;
  /** Whether hits show their scores, and whether the reply has the best of all scores. */
  scores: boolean;
  maxScore: boolean;
  /** A total past this is given as a lower bound. */
  totalUpTo: number;
}

export function checkSize(name: string, size: number): void {
  if (size <= MOST_HITS) return;
  throw badRequest(`"${name}" is ${size}, past the limit of ${MOST_HITS} hits in a reply. Page, or export the hits.`);
}

/** A search's body with what its URL says, which wins. Sorts of both add up. */
export function withUrl(body: Body, url: UrlParameters): Body {
  if (url.isEmpty) return body;
  const merged = withQueryInUrl(body, url);
  for (const name of MIRRORED) {
    const value = url.take(name);
    if (value !== undefined) merged[name] = value === "" ? true : value;
  }
  const source = sourceInUrl(url);
  if (source !== undefined) merged._source = source;
  const sort = url.list("sort")?.map((entry) => {
    const [, field, order] = /^(.*):(asc|desc)$/is.exec(entry) ?? [];
    return order ? { [field]: order.toLowerCase() } : entry;
  });
  if (sort) merged.sort = [body.sort ?? [], sort].flat();
  url.accept(...SATISFIED);
  if (url.flag("allow_partial_search_results")) {
    throw badRequest('"allow_partial_search_results" must be false: a part is never given as the whole.');
  }
  return merged;
}

/** A copy of a body, with the query that `q` and its companions spell. */
export function withQueryInUrl(body: Body, url: UrlParameters): Body {
  const query = url.take("q");
  if (query === undefined) {
    const stray = COMPANIONS.find((name) => url.take(name) !== undefined);
    if (stray) throw badRequest(`The URL parameter "${stray}" says how to read "q", which is missing.`);
    return { ...body };
  }
  if (body.query !== undefined) throw badRequest('The request has both "q" and "query". Keep one of them.');
  const query_string = {
    query,
    default_field: url.take("df"),
    default_operator: url.take("default_operator"),
    lenient: url.flag("lenient"),
    analyze_wildcard: url.flag("analyze_wildcard"),
  };
  return { ...body, query: { query_string } };
}

export function parseCount(body: Body, schema: Schema): SearchRequest {
  const parameters = new Parameters(new Context(schema, "search"), "_count", body);
  const query = clauseOf(parameters, "query");
  parameters.finish();
  return { query, top: 0 };
}

export function parseSearch(body: Body, schema: Schema): Search {
  const context = new Context(schema, "search");
  const parameters = new Parameters(context, "_search", body);
  const [aggs, aggregations] = [parameters.raw("aggs"), parameters.raw("aggregations")];
  if (aggs && aggregations) throw badRequest('The request has both "aggs" and "aggregations". Keep one of them.');
  const totalUpTo = totalLimit(parameters);
  const sort = parameters.items("sort");
  const isRanked = sort.length === 0 || (sort.length === 1 && isByFallingScore(sort[0]));
  const searchAfter = parameters.raw("search_after") === undefined ? undefined : parameters.list("search_after");
  const request = {
    query: clauseOf(parameters, "query"),
    top: parameters.count("size") ?? 10,
    offset: parameters.count("from") ?? 0,
    count: totalUpTo >= 0,
    sort: isRanked && !searchAfter ? undefined : sort,
    searchAfter,
    aggs: aggs ?? aggregations,
    timeoutMs: timeoutOf(parameters),
    explain: parameters.boolean("explain"),
  };
  checkSize("size", request.top);
  const tracksScores = parameters.boolean("track_scores") ?? false;
  const highlight = parameters.raw("highlight");
  const search: Search = {
    request: request as SearchRequest,
    postFilter: clauseOf(parameters, "post_filter"),
    source: parseSource(context, parameters.raw("_source")),
    highlight: highlight === undefined ? undefined : parseHighlight(context, highlight),
    scores: isRanked || tracksScores || sort.some((entry) => fieldOfSort(entry) === "_score"),
    maxScore: isRanked || tracksScores,
    totalUpTo,
  };
  parameters.finish();
  return search;
}

function clauseOf(parameters: Parameters, name: string): Dsl | undefined {
  const clause = parameters.raw(name);
  if (clause === undefined || isObject(clause)) return clause;
  throw parameters.wrong(name, "an object", clause);
}

/** -1 for no total. */
function totalLimit(parameters: Parameters): number {
  const name = "track_total_hits";
  const text = String(parameters.scalar(name, parameters.raw(name) ?? true));
  if (text === "true") return Number.POSITIVE_INFINITY;
  return text === "false" || text === "-1" ? -1 : (parameters.count(name) as number);
}

function timeoutOf(parameters: Parameters): number | undefined {
  const text = parameters.string("timeout");
  if (text === undefined || text === "-1") return undefined;
  const [, amount, unit] = /^(\d+)([a-z]+)$/.exec(text) ?? [];
  if (UNIT_MS.has(unit)) return Number(amount) * (UNIT_MS.get(unit) as number);
  throw badRequest(`"timeout" must be a time such as 500ms or 2s, not ${quoted(text)}.`);
}

function fieldOfSort(entry: unknown): unknown {
  return isObject(entry) ? Object.keys(entry)[0] : entry;
}

/** Such a sort is the order that hits have anyway, and OpenSearch gives it no sort values. */
function isByFallingScore(entry: unknown): boolean {
  if (entry === "_score") return true;
  if (!isObject(entry) || Object.keys(entry).length !== 1) return false;
  const order = entry._score;
  return order === "desc" || (isObject(order) && order.order === "desc" && Object.keys(order).length === 1);
}
