// The steps of a search: tasks count, aggregate and rank within their splits, and the driver merges what they find.

import { loadAnalyzers } from "../analysis/analyzer.ts";
import { parseQuery } from "../query/parse.ts";
import { computePartial, finishPartial, mergePartials, type PartialAggs } from "../search/aggs/aggregate.ts";
import { parseAggregations } from "../search/aggs/parse.ts";
import { Collectors } from "../search/collectors.ts";
import { explain } from "../search/explain.ts";
import { checkFields, readHits } from "../search/hits.ts";
import { Pass } from "../search/pass.ts";
import { checkRequest, DEFAULT_TOP } from "../search/request.ts";
import { compareSorted, parseSort } from "../search/sort-keys.ts";
import type { Ranked } from "../search/top.ts";
import type { SearchRequest, SearchResult } from "../search/types.ts";
import { type Sealed, seal, unseal } from "./frames.ts";
import { openPinned, type Pinned, pin } from "./pin.ts";

interface Job extends Pinned {
  request: SearchRequest;
  /** How many hits each task keeps. */
  size: number;
}

interface Found {
  total: number;
  ranked: Ranked[];
  partial?: PartialAggs;
}

/** Each share is the numbers of some splits. */
export async function plan(given: {
  index: string;
  version: number | null;
  request: SearchRequest;
  cores: number;
}): Promise<{ job: Sealed<Job>; shares: number[][] }> {
  const { request, cores } = given;
  checkRequest(request);
  const pinned = await pin(given.index, given.version ?? undefined);
  const { schema, splits, now } = pinned;
  await loadAnalyzers(Object.values(schema.fields).flatMap(({ analyzer }) => analyzer ?? []));
  parseQuery(request, schema, false, now);
  parseSort(request, schema);
  parseAggregations(request.aggs ?? {}, schema, now);
  checkFields(schema, request.fields ?? []);
  const { top = DEFAULT_TOP, offset = 0 } = request;
  const shares = Array.from({ length: Math.min(cores, splits.length) }, (): number[] => []);
  for (const number of splits.keys()) shares[number % shares.length].push(number);
  return { job: seal({ ...pinned, request, size: top === 0 ? 0 : offset + top }), shares };
}

export async function find(given: { job: Sealed<Job>; share: number[] }): Promise<Sealed<Found>> {
  const job = unseal(given.job);
  const { request, size, schema, now } = job;
  // Only scores need the other splits.
  const snapshot = await openPinned(size > 0 ? job : { ...job, splits: given.share.map((n) => job.splits[n]) });
  const splits = size > 0 ? given.share : undefined;
  const partial = request.aggs && (await computePartial(snapshot, request, { splits, now }));
  const collectors = new Collectors(
    snapshot,
    { ...request, aggs: undefined },
    size,
    !partial && request.count !== false,
  );
  if (size > 0 || !partial) {
    await new Pass(snapshot, parseQuery(request, schema, false, now), { ...request, splits }).finish(collectors);
  }
  return seal({ total: (partial ?? collectors).total, ranked: collectors.ranked, partial });
}

/** Reads the documents of the page alone. */
export async function merge(given: { job: Sealed<Job>; found: Sealed<Found>[] }): Promise<SearchResult> {
  const job = unseal(given.job);
  const { request, size, schema, now, version } = job;
  const found = given.found.map(unseal);
  const sort = parseSort(request, schema);
  const page = found
    .flatMap(({ ranked }) => ranked)
    .sort((a, b) => (sort ? compareSorted(sort, a, b) : b.score - a.score || a.sequence - b.sequence))
    .slice(request.offset, size);
  const result: SearchResult = { hits: page.length > 0 ? await hitsOf(job, page) : [], version };
  if (request.count !== false) result.total = found.reduce((sum, { total }) => sum + total, 0);
  if (request.aggs) {
    result.aggs = finishPartial(mergePartials(found.flatMap(({ partial }) => partial ?? [])), request, schema, now);
  }
  return result;
}

async function hitsOf(job: Job, page: Ranked[]): Promise<SearchResult["hits"]> {
  const { request, schema, now } = job;
  const snapshot = await openPinned(job);
  const query = parseQuery(request, schema, false, now);
  const pass = new Pass(snapshot, query, request);
  const hits = await pass.until(() => readHits(snapshot, query, page, request.fields, pass.fetcher));
  for (const [i, hit] of request.explain ? hits.entries() : []) {
    hit.explanation = await pass.until(() => explain(pass.binder, query, page[i]));
  }
  return hits;
}
