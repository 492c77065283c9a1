import type { Reader } from "../split/reader.ts";
import type { Split } from "../split/split.ts";
import type { Binder } from "./bind.ts";
import type { Collector } from "./pass.ts";
import type { Snapshot } from "./snapshot.ts";
import type { SortValue } from "./types.ts";

/** A document that made the result, before anything of it is read. */
export interface Ranked {
  score: number;
  /** Orders it among the others as the input did. */
  sequence: number;
  split: number;
  doc: number;
  sort?: SortValue[];
}

/** The kernel's `Hit` is four doubles. */
const HIT_BYTES = 32;
const NO_HITS: Ranked[] = [];

/** Counts the matches, or finds the best scoring, or both. */
export class TopScores implements Collector {
  readonly scores: boolean;
  readonly orders: boolean;
  readonly onlyCounts: boolean;
  readonly onlyFirst: number | undefined;
  total = 0;
  /** Best first. */
  ranked: Ranked[] = NO_HITS;
  readonly #reader: Reader;
  readonly #size: number;
  readonly #counts: boolean;
  /** Only where all hits tie and none is counted: the sequence number from which a document comes too late. */
  #firstLoser = Number.POSITIVE_INFINITY;

  constructor(snapshot: Snapshot, size: number, counts: boolean, allTie = false) {
    this.#reader = snapshot.reader;
    this.#size = Math.min(size, snapshot.documents);
    this.#counts = counts;
    this.scores = this.orders = this.#size > 0;
    this.onlyCounts = !this.scores;
    this.onlyFirst = this.scores && !counts && allTie ? this.#size : undefined;
  }

  skips({ entry: { sequence } }: Split): boolean {
    return sequence.base + sequence.first >= this.#firstLoser;
  }

  resume(): void {
    if (this.#size === 0) return;
    const { call } = this.#reader;
    call.startTop(this.#size);
    for (const { score, sequence, split, doc } of this.ranked) call.offerHit(score, sequence, split, doc);
  }

  collect(root: number, { call }: Binder): void {
    this.total += call.run(root, this.#counts, this.scores);
    if (this.onlyFirst !== undefined) this.#firstLoser = call.firstLoser();
  }

  pause(): void {
    if (this.#size === 0) return;
    const { call, kernel } = this.#reader;
    const ranked = new Array<Ranked>(call.topCount());
    const start = call.finishTop() >>> 0;
    const { view } = kernel;
    for (let i = 0, at = start; i < ranked.length; i++, at += HIT_BYTES) {
      ranked[i] = {
        score: view.getFloat64(at, true),
        sequence: view.getFloat64(at + 8, true),
        split: view.getFloat64(at + 16, true) | 0,
        doc: view.getFloat64(at + 24, true) | 0,
      };
    }
    this.ranked = ranked;
  }
}
