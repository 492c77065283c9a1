import { NO_NODE } from "../../kernel/constants.ts";
import { PigeonholeError } from "../errors.ts";
import type { Query } from "../query/tree.ts";
import { timedOut } from "../split/reader.ts";
import type { Split } from "../split/split.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import { Binder } from "./bind.ts";
import type { Snapshot } from "./snapshot.ts";

/** Does something with a query's matches, a split at a time. */
export interface Collector {
  /** Whether it compares scores, and the input order of documents in different splits. */
  readonly scores: boolean;
  readonly orders: boolean;
  /** Whether all that it does with a node is to have the kernel's `run` count it. */
  readonly onlyCounts?: boolean;
  /** Set if it has no use for a split's matches after the first so many. */
  readonly onlyFirst?: number | undefined;
  /** Whether a split need not be looked at. */
  skips?(split: Split): boolean;
  /** Asks for what it will need of a split. It may be called for the same split several times. */
  prepare?(split: Split, fetcher: Fetcher): void;
  /**
   * Called for each split that may hold a match, in order, with all at hand. `root` is the query's node.
   * If it leaves the fetcher waiting, it is called for the same split again.
   */
  collect(root: number, binder: Binder, splitNumber: number): void;
  /** Around each stretch of `collect` calls. Other searches use the kernel in between. */
  resume?(): void;
  pause?(): void;
}

export interface PassOptions {
  localIdf?: boolean;
  timeoutMs?: number;
  /** The numbers of the only splits to collect from. Statistics are still those of all. */
  splits?: number[];
}

/** One query on its way through the splits of a snapshot. */
export class Pass {
  readonly fetcher: Fetcher;
  readonly binder: Binder;
  readonly #query: Query;
  readonly #deadline: number;
  readonly #only: number[] | undefined;
  #next = 0;

  constructor(snapshot: Snapshot, query: Query, { localIdf = false, timeoutMs, splits }: PassOptions) {
    this.fetcher = snapshot.reader.fetcher();
    this.binder = new Binder(snapshot, this.fetcher, localIdf);
    this.#query = query;
    this.#only = splits;
    this.#deadline = timeoutMs === undefined ? Number.POSITIVE_INFINITY : performance.now() + timeoutMs;
  }

  /** Collects from as many splits as it can without waiting. Returns whether that was all of them. */
  advance(collector: Collector): boolean {
    return this.inTime(() => this.#collect(collector));
  }

  /** Runs one stretch of the search's work, which fails if it passes the deadline. */
  inTime<Result>(work: () => Result): Result {
    const { reader } = this.binder.snapshot;
    reader.setDeadline(this.#deadline);
    try {
      return work();
    } finally {
      reader.clearDeadline();
    }
  }

  #collect(collector: Collector): boolean {
    const { binder, fetcher } = this;
    const { splits, reader } = binder.snapshot;
    collector.resume?.();
    for (; this.#next < splits.length; this.#next++) {
      const root = this.#bind(this.#next, collector);
      if (root !== NO_NODE && !fetcher.waiting) collector.collect(root, binder, this.#next);
      if (fetcher.waiting) break;
      fetcher.forget(splits[this.#next].name);
      reader.cache.trim();
      reader.checkTime();
    }
    collector.pause?.();
    // The later splits' requests join the wave, as far as memory allows.
    for (let later = this.#next + 1; later < splits.length && fetcher.wantedBytes < reader.cache.budget / 8; later++) {
      this.#bind(later, collector);
    }
    return this.#next === splits.length;
  }

  #bind(number: number, collector: Collector): number {
    const { binder, fetcher } = this;
    if (this.#only?.includes(number) === false || collector.skips?.(binder.snapshot.splits[number])) return NO_NODE;
    binder.enter(number, collector.orders, collector.onlyFirst);
    try {
      const root = collector.onlyCounts
        ? binder.bindToCount(this.#query)
        : binder.bind(this.#query, collector.scores ? 1 : 0);
      if (root !== NO_NODE || fetcher.waiting) collector.prepare?.(binder.split, fetcher);
      return root;
    } catch (cause) {
      // The kernel's allocator traps when its memory cannot grow.
      if (!(cause instanceof WebAssembly.RuntimeError && cause.message.includes("unreachable"))) throw cause;
      throw new PigeonholeError(
        "query",
        "The query needs more memory than the 4 GB that a search can have. Divide it.",
        { cause },
      );
    }
  }

  /** Collects from every split that is left. */
  async finish(collector: Collector): Promise<void> {
    do await this.#wave();
    while (!this.advance(collector));
  }

  /** Runs `attempt` until it finds nothing missing, within the search's time. */
  async until<Result>(attempt: () => Result): Promise<Result> {
    for (;;) {
      await this.#wave();
      const result = this.inTime(attempt);
      if (!this.fetcher.waiting) return result;
    }
  }

  async #wave(): Promise<void> {
    if (!this.fetcher.waiting) return;
    this.binder.forget();
    const wave = this.fetcher.wave();
    if (this.#deadline === Number.POSITIVE_INFINITY) return wave;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(timedOut()), Math.min(this.#deadline - performance.now(), 2 ** 31 - 1));
    });
    await Promise.race([wave, late]).finally(() => clearTimeout(timer));
  }
}

/** The documents that a query matches, for each split by its number. */
export async function matchingDocuments(snapshot: Snapshot, query: Query): Promise<Map<number, Uint32Array>> {
  const found = new Map<number, Uint32Array>();
  await new Pass(snapshot, query, {}).finish({
    scores: false,
    orders: false,
    collect: (root, binder, number) => void found.set(number, binder.matches(root)),
  });
  return found;
}
