import type { FieldTotals } from "../catalog/types.ts";
import type { Split } from "../split/split.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import type { Snapshot } from "./snapshot.ts";

export function idfOf(documents: number, frequency: number): number {
  return Math.log(1 + (documents - frequency + 0.5) / (frequency + 0.5));
}

/** The live documents of a split that hold a word. It is too low if the fetcher is left waiting. */
export function frequencyIn(split: Split, field: string, word: string, fetcher: Fetcher): number {
  const index = split.words.get(field);
  const term = index?.find(word, fetcher);
  if (!index || !term) return 0;
  if (term.live < 0) index.load(term, false, fetcher);
  return Math.max(0, term.live);
}

/** The figures that one search scores by: those of the whole index, or under `isLocal` those of each split. */
export class Statistics {
  readonly #snapshot: Snapshot;
  readonly #fetcher: Fetcher;
  readonly #isLocal: boolean;
  /** By field and word, so that each split does not ask all the others again. */
  #frequencies: Map<string, Map<string, number>> | undefined;

  constructor(snapshot: Snapshot, fetcher: Fetcher, isLocal: boolean) {
    this.#snapshot = snapshot;
    this.#fetcher = fetcher;
    this.#isLocal = isLocal;
  }

  /** Of a field that the split has. */
  totals(split: Split, field: string): FieldTotals {
    return this.#isLocal ? split.entry.totals[field] : (this.#snapshot.totals.get(field) as FieldTotals);
  }

  frequency(split: Split, field: string, word: string): number {
    const { splits } = this.#snapshot;
    if (this.#isLocal || splits.length === 1) return frequencyIn(split, field, word, this.#fetcher);
    if (splits.length <= FEW_SPLITS) return this.#sum(field, word);
    this.#frequencies ??= new Map();
    const known = this.#frequencies.get(field) ?? new Map<string, number>();
    const frequency = known.get(word) ?? this.#sum(field, word);
    this.#frequencies.set(field, known.set(word, frequency));
    return frequency;
  }

  #sum(field: string, word: string): number {
    let sum = 0;
    for (const split of this.#snapshot.splits) sum += frequencyIn(split, field, word, this.#fetcher);
    return sum;
  }

  /** What was worked out while bytes were missing is wrong. */
  forget(): void {
    this.#frequencies = undefined;
  }
}

/** Up to this many, asking again costs less than remembering. */
const FEW_SPLITS = 4;
