// A search that sorts or aggregates: several collectors that share one finding of the matches.

import type { Query } from "../query/tree.ts";
import type { Split } from "../split/split.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import { Aggregator, completeAggs, needsCompleting } from "./aggs/aggregate.ts";
import { finishParts } from "./aggs/finish.ts";
import { parseAggregations } from "./aggs/parse.ts";
import type { Plan } from "./aggs/plan.ts";
import type { Binder } from "./bind.ts";
import type { Collector } from "./pass.ts";
import type { Snapshot } from "./snapshot.ts";
import { SortedHits } from "./sort.ts";
import { isByScore, parseSort } from "./sort-keys.ts";
import { type Ranked, TopScores } from "./top.ts";
import type { SearchRequest, SearchResult } from "./types.ts";

export class Collectors implements Collector {
  readonly scores: boolean;
  readonly orders: boolean;
  readonly #plan: Plan | undefined;
  /** Present if there are aggregations, or sorted hits to count. */
  readonly aggregator: Aggregator | undefined;
  readonly #best: TopScores | undefined;
  readonly #sorted: SortedHits | undefined;
  readonly #showsScores: boolean;
  readonly #deadline: number;

  constructor(snapshot: Snapshot, request: SearchRequest, size: number, counts: boolean) {
    const sort = request.sort === undefined && !request.searchAfter ? undefined : parseSort(request, snapshot.schema);
    const plan = request.aggs && parseAggregations(request.aggs, snapshot.schema);
    this.#plan = plan;
    this.#deadline = request.timeoutMs === undefined ? Number.POSITIVE_INFINITY : performance.now() + request.timeoutMs;
    this.#showsScores = sort !== undefined && isByScore(sort);
    this.#sorted = sort && size > 0 && !this.#showsScores ? new SortedHits(snapshot, sort, size) : undefined;
    this.aggregator = plan || (counts && this.#sorted) ? new Aggregator(plan?.aggregations ?? [], snapshot) : undefined;
    const isDone = this.#sorted !== undefined || (size === 0 && plan !== undefined);
    this.#best = isDone ? undefined : new TopScores(snapshot, size, counts && !plan);
    this.scores = size > 0;
    this.orders = this.#best?.orders ?? false;
  }

  get total(): number {
    return (this.aggregator ?? this.#best)?.total ?? 0;
  }

  get ranked(): Ranked[] {
    const ranked = (this.#sorted ?? this.#best)?.ranked ?? [];
    return this.#showsScores ? ranked.map((hit) => ({ ...hit, sort: [hit.score] })) : ranked;
  }

  /** Whether `aggs` will do, in place of `completeAggs`. */
  get isOnePass(): boolean {
    return !this.#plan || !needsCompleting(this.aggregator as Aggregator, this.#plan);
  }

  aggs({ reader }: Snapshot): SearchResult["aggs"] {
    return this.#plan && finishParts(this.#plan, (this.aggregator as Aggregator).parts(), [], reader);
  }

  async completeAggs(snapshot: Snapshot, request: SearchRequest, query: Query): Promise<SearchResult["aggs"]> {
    const aggregator = this.aggregator as Aggregator;
    return (
      this.#plan && completeAggs(snapshot, request, { query, plan: this.#plan, aggregator, deadline: this.#deadline })
    );
  }

  skips(split: Split): boolean {
    return !this.aggregator && this.#sorted !== undefined && this.#sorted.skips(split);
  }

  prepare(split: Split, fetcher: Fetcher): void {
    this.aggregator?.prepare(split, fetcher);
    if (this.#sorted?.skips(split) === false) this.#sorted.prepare(split, fetcher);
  }

  collect(root: number, binder: Binder, number: number): void {
    this.aggregator?.collect(root, binder, number);
    if (binder.fetcher.waiting) return;
    if (this.#sorted?.skips(binder.split) === false)
      this.#sorted.collect(root, binder, number, this.aggregator?.selection);
    this.#best?.collect(root, binder);
  }

  resume(): void {
    this.#best?.resume();
  }

  pause(): void {
    this.#best?.pause();
  }
}
