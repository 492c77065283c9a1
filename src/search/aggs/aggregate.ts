// Aggregations over the splits of a snapshot, here or spread over machines.
import { parseQuery } from "../../query/parse.ts";
import type { Query } from "../../query/tree.ts";
import type { Schema } from "../../schema/types.ts";
import type { Split } from "../../split/split.ts";
import type { Fetcher } from "../../storage/fetcher.ts";
import type { Binder } from "../bind.ts";
import { type Collector, Pass, type PassOptions } from "../pass.ts";
import { checkRequest } from "../request.ts";
import type { Snapshot } from "../snapshot.ts";
import type { SearchRequest, SearchResult } from "../types.ts";
import { finishParts } from "./finish.ts";
import { parseAggregations } from "./parse.ts";
import { type Buckets, Merger, type Part } from "./part.ts";
import type { Aggregation, Plan } from "./plan.ts";
import { prepareSplit, SplitAggregator } from "./split.ts";
import { type WideTally, wideTally } from "./wide.ts";

/** Counts and aggregates the matches. */
export class Aggregator implements Collector {
  readonly scores = false;
  readonly orders = false;
  total = 0;
  /** The matches of the split that it collected last. */
  selection = 0;
  /** In the places of the aggregations that they stand in for, whose parts are null. */
  readonly wide: (WideTally | undefined)[];
  readonly #aggregations: Aggregation[];
  readonly #isWhole: boolean;
  readonly #merger = new Merger();
  #held = 0;
  #done = -1;

  /** With `whole`, it will see all that snapshot's splits, and nothing is merged with what it gives. */
  constructor(aggregations: Aggregation[], whole?: Snapshot) {
    this.#aggregations = aggregations;
    this.#isWhole = whole?.splits.length === 1;
    this.wide = aggregations.map((aggregation) => whole && wideTally(aggregation, whole));
  }

  prepare(split: Split, fetcher: Fetcher): void {
    prepareSplit(this.#aggregations, split, fetcher);
  }

  /** A split that comes again, because another collector had to wait, counts once. */
  collect(root: number, binder: Binder, number: number): void {
    const { call, split, fetcher } = binder;
    const selection = call.selectMatches(root);
    const count = call.selectionCount(selection);
    this.selection = selection;
    if (number === this.#done || count === 0) return;
    const aggregator = new SplitAggregator(binder, this.#held);
    const parts = this.#aggregations.map((aggregation, i) =>
      this.wide[i] ? null : aggregator.aggregate(aggregation, selection, 0, this.#isWhole),
    );
    if (fetcher.waiting) return;
    for (const wide of this.wide) wide?.add(split, selection, fetcher);
    this.#merger.add(parts);
    this.#held = aggregator.held;
    this.#done = number;
    this.total += count;
  }

  parts(): Part[] {
    return this.#merger.result();
  }
}

/** Whether the results take more than `finishParts`, once every split has been collected. */
export function needsCompleting({ wide }: Aggregator, { exhaustive }: Plan): boolean {
  return exhaustive.length > 0 || wide.some(Boolean);
}

/** The results of a search, from what the aggregator collected for its query. `deadline` is on `performance.now`. */
export async function completeAggs(
  snapshot: Snapshot,
  request: SearchRequest,
  { query, plan, aggregator, deadline }: { query: Query; plan: Plan; aggregator: Aggregator; deadline: number },
): Promise<NonNullable<SearchResult["aggs"]>> {
  const options = (): PassOptions => ({ timeoutMs: deadline - performance.now() });
  const parts = aggregator.parts();
  for (const [i, wide] of aggregator.wide.entries()) {
    if (!wide) continue;
    const pass = new Pass(snapshot, query, options());
    parts[i] = await pass.until(() => wide.part(snapshot, pass.fetcher));
    const { aggregation } = wide;
    if (aggregation.kind !== "terms" || aggregation.common.subs.length === 0 || !parts[i]) continue;
    const counted = parts[i] as Buckets;
    if (counted.keys.length === 0) continue;
    const again = new Aggregator([{ ...aggregation, chosen: counted.keys }]);
    await pass.finish(again);
    parts[i] = { ...(again.parts()[0] as Buckets), others: counted.others };
  }
  const known = await knownValues(snapshot, request, plan, options());
  snapshot.reader.cache.trim();
  return new Pass(snapshot, query, options()).inTime(() => finishParts(plan, parts, known, snapshot.reader));
}

/** The count and the aggregations of a request over some splits. It is plain data: see `stringifyPartial`. */
export interface PartialAggs {
  total: number;
  parts: Part[];
  /** See `knownValues`. */
  known: Part[];
}

export interface PartialOptions {
  /** The numbers of the only splits to read. No score is used, so the snapshot may as well hold just those. */
  splits?: number[];
  /** The time, for date math. Give every partial, and the finish, the same. */
  now?: number;
}

export async function computePartial(
  snapshot: Snapshot,
  request: SearchRequest,
  { splits, now }: PartialOptions = {},
): Promise<PartialAggs> {
  checkRequest(request);
  const options = { splits, now, timeoutMs: request.timeoutMs };
  const plan = parseAggregations(request.aggs ?? {}, snapshot.schema, now);
  const aggregator = new Aggregator(plan.aggregations);
  await new Pass(snapshot, parseQuery(request, snapshot.schema, false, now), options).finish(aggregator);
  const known = await knownValues(snapshot, request, plan, options);
  return { total: aggregator.total, parts: aggregator.parts(), known };
}

/** The values that `min_doc_count: 0` lists: those of live documents inside the request's `filter`, so that none leaks. */
async function knownValues(
  snapshot: Snapshot,
  { filter }: SearchRequest,
  { exhaustive }: Plan,
  options: PassOptions & PartialOptions,
): Promise<Part[]> {
  if (exhaustive.length === 0) return [];
  const distinct = exhaustive.map(
    ({ common }): Aggregation => ({ kind: "cardinality", common: { ...common, subs: [] } }),
  );
  const aggregator = new Aggregator(distinct);
  await new Pass(snapshot, parseQuery(filter ? { filter } : {}, snapshot.schema, false, options.now), options).finish(
    aggregator,
  );
  return aggregator.parts();
}

/** In any order and grouping, the result is the same. */
export function mergePartials(partials: Iterable<PartialAggs>): PartialAggs {
  const [parts, known] = [new Merger(), new Merger()];
  let total = 0;
  for (const partial of partials) {
    total += partial.total;
    parts.add(partial.parts);
    known.add(partial.known);
  }
  return { total, parts: parts.result(), known: known.result() };
}

/** The `aggs` of a search's result. The request is the one that the partial was computed for. */
export function finishPartial(
  { parts, known }: PartialAggs,
  request: SearchRequest,
  schema: Schema,
  now?: number,
): NonNullable<SearchResult["aggs"]> {
  return finishParts(parseAggregations(request.aggs ?? {}, schema, now), parts, known);
}

/** JSON that keeps a bigint apart from a large double, for partials and for the `sort` values of hits. */
export function stringifyPartial(partial: unknown): string {
  return JSON.stringify(partial, (_, value) => (typeof value === "bigint" ? { $long: String(value) } : value));
}

export function parsePartial<Parsed = PartialAggs>(text: string): Parsed {
  return JSON.parse(text, (_, value) => (typeof value?.$long === "string" ? BigInt(value.$long) : value));
}
