// Aggregations over the splits of a snapshot, here or spread over machines.
import { parseQuery } from "../../query/parse.ts";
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
import { Merger, type Part } from "./part.ts";
import type { Aggregation, Plan } from "./plan.ts";
import { prepareSplit, SplitAggregator } from "./split.ts";

/** Counts and aggregates the matches. */
export class Aggregator implements Collector {
  readonly scores = false;
  readonly orders = false;
  total = 0;
  /** The matches of the split that it collected last. */
  selection = 0;
  readonly #aggregations: Aggregation[];
  readonly #isWhole: boolean;
  readonly #merger = new Merger();
  #held = 0;
  #done = -1;

  /** `isWhole`: there is one split, and nothing will be merged with what it gives. */
  constructor(aggregations: Aggregation[], isWhole: boolean) {
    this.#aggregations = aggregations;
    this.#isWhole = isWhole;
  }

  prepare(split: Split, fetcher: Fetcher): void {
    prepareSplit(this.#aggregations, split, fetcher);
  }

  /** A split that comes again, because another collector had to wait, counts once. */
  collect(root: number, { call, split, fetcher }: Binder, number: number): void {
    const selection = call.selectMatches(root);
    const count = call.selectionCount(selection);
    this.selection = selection;
    if (number === this.#done || count === 0) return;
    const aggregator = new SplitAggregator(split, fetcher, this.#held);
    const parts = this.#aggregations.map((aggregation) =>
      aggregator.aggregate(aggregation, selection, 0, this.#isWhole),
    );
    if (fetcher.waiting) return;
    this.#merger.add(parts);
    this.#held = aggregator.held;
    this.#done = number;
    this.total += count;
  }

  parts(): Part[] {
    return this.#merger.result();
  }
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
  const aggregator = new Aggregator(plan.aggregations, false);
  await new Pass(snapshot, parseQuery(request, snapshot.schema, false, now), options).finish(aggregator);
  const known = await knownValues(snapshot, request, plan, options);
  return { total: aggregator.total, parts: aggregator.parts(), known };
}

/** The values that `min_doc_count: 0` lists: those of live documents inside the request's `filter`, so that none leaks. */
export async function knownValues(
  snapshot: Snapshot,
  { filter }: SearchRequest,
  { exhaustive }: Plan,
  options: PassOptions & PartialOptions,
): Promise<Part[]> {
  if (exhaustive.length === 0) return [];
  const distinct = exhaustive.map(
    ({ common }): Aggregation => ({ kind: "cardinality", common: { ...common, subs: [] } }),
  );
  const aggregator = new Aggregator(distinct, false);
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
