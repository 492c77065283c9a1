import { SortBy } from "../../kernel/columns/constants.ts";
import type { Split } from "../split/split.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import type { Binder } from "./bind.ts";
import type { Collector } from "./pass.ts";
import type { Snapshot } from "./snapshot.ts";
import { compareBy, compareSorted, type Sort, type SortKey } from "./sort-keys.ts";
import type { Ranked } from "./top.ts";
import { compareValues, keyOfValue, type Value, type ValueField, type Values, valueOfKey, valuesOf } from "./values.ts";

/** Finds the first hits under a sort. Within a split the kernel compares ordinals; between splits, values decide. */
export class SortedHits implements Collector {
  readonly scores = true;
  /** The kernel never compares the documents of two splits here. */
  readonly orders = false;
  /** First to last. */
  ranked: Ranked[] = [];
  readonly #sort: Sort;
  readonly #size: number;

  /** `size` is at least 1. */
  constructor(snapshot: Snapshot, sort: Sort, size: number) {
    this.#sort = sort;
    this.#size = Math.min(size, snapshot.documents);
  }

  /** Whether the least and greatest value of the first key put the whole split after the hits, or on an earlier page. */
  skips(split: Split): boolean {
    const { keys, after } = this.#sort;
    const key = keys[0];
    const last = this.ranked.length === this.#size ? this.ranked.at(-1)?.sort : undefined;
    const ends = last || after ? endsOf(split, key) : undefined;
    if (!ends) return false;
    if (last && ends.every((end) => compareBy(key, end, last[0] as Value | null) > 0)) return true;
    return after !== undefined && ends.every((end) => compareBy(key, end, after[0]) < 0);
  }

  prepare(split: Split, fetcher: Fetcher): void {
    sequenceOf(split, 0, fetcher);
    for (const { field } of this.#sort.keys) if (field) valuesOf(split, field)?.prepare(fetcher);
  }

  /** `selection` holds the matches, if they are known already. */
  collect(root: number, binder: Binder, number: number, selection = 0): void {
    const { call, split, fetcher } = binder;
    const { keys, after } = this.#sort;
    const columns = keys.map(({ field }) => field && valuesOf(split, field));
    call.startSort(root, Math.min(this.#size, split.documents), keys.length, after !== undefined);
    const missingRanks = keys.map((key, i) => {
      const values = columns[i];
      const missing = key.field ? rankOfValue(key, values, key.missing, fetcher) : 0;
      const start = after ? rankOfAfter(key, values, after[i], split, fetcher) : 0;
      call.setSortKey(i, sortBy(key, values), values?.column(fetcher) ?? 0, key.sign, missing, start);
      return missing;
    });
    if (fetcher.waiting) return;
    runSort(root, selection, binder, keys[0], columns[0]);
    const found: Ranked[] = [];
    const last = this.ranked.length === this.#size ? this.ranked[this.#size - 1] : undefined;
    for (let row = 0, rows = call.finishSort(); row < rows; row++) {
      const doc = call.sortedDocument(row);
      const sequence = sequenceOf(split, doc, fetcher);
      const sort = new Array<Value | null>(keys.length);
      for (let i = 0; i < keys.length; i++) {
        const { by, sign, missing } = keys[i];
        const rank = call.sortedRank(row, i);
        if (by !== "field") sort[i] = by === "_doc" ? sequence : Math.abs(rank);
        else sort[i] = rank === missingRanks[i] ? missing : (columns[i] as Values).at((sign * rank) | 0, fetcher);
      }
      const hit: Ranked = { score: 0, sequence, split: number, doc, sort };
      if (last && !fetcher.waiting && compareSorted(this.#sort, hit, last) > 0) break;
      hit.score = call.score(root, doc);
      found.push(hit);
    }
    if (fetcher.waiting || found.length === 0) return;
    // The engine's sort finds the two runs, and merges them.
    if (this.ranked.length === 0) this.ranked = found;
    else this.ranked = [...this.ranked, ...found].sort((a, b) => compareSorted(this.#sort, a, b)).slice(0, this.#size);
  }
}

/** Many matches are met soon along the column's order, often without finding the others. Few are read one by one. */
function runSort(root: number, known: number, { call }: Binder, key: SortKey, values: Values | undefined): void {
  const way = (key.sign < 0 ? 2 : 0) + (key.takesMax ? 1 : 0);
  const isOrdered = values !== undefined && key.missing === null && key.nulls > 0;
  const selection = known || (isOrdered && call.hasCloseEstimate(root) ? 0 : call.selectMatches(root));
  const order = isOrdered && call.suitsOrder(selection) ? values.order(way) : 0;
  if (order === 0 || !call.sortAlong(order, selection)) call.sortSelection(selection || call.selectMatches(root));
}

function sortBy({ by, takesMax }: SortKey, values: Values | undefined): SortBy {
  if (by !== "field") return by === "_score" ? SortBy.SCORE : SortBy.DOCUMENT;
  return !values ? SortBy.NOTHING : takesMax ? SortBy.GREATEST_VALUE : SortBy.LEAST_VALUE;
}

/** A value that the split lacks ranks between two ordinals, on its own side of a `missing` that lies there too. */
function rankOfValue(key: SortKey, values: Values | undefined, value: Value | null, fetcher: Fetcher): number {
  if (value === null) return key.nulls * Number.POSITIVE_INFINITY;
  const sought = keyOfValue((key.field as ValueField).field, value);
  const before = values?.countBefore(sought, false, fetcher) ?? 0;
  if (values && values.countBefore(sought, true, fetcher) > before) return key.sign * before;
  return key.sign * (before - 0.5 + (key.missing === null ? 0 : Math.sign(compareValues(value, key.missing)) / 4));
}

function rankOfAfter(
  key: SortKey,
  values: Values | undefined,
  value: Value | null,
  split: Split,
  fetcher: Fetcher,
): number {
  if (key.by === "field") return rankOfValue(key, values, value, fetcher);
  if (key.by === "_score") return key.sign * Number(value);
  let doc = 0;
  for (let end = split.documents; doc < end; ) {
    const middle = (doc + end) >>> 1;
    if (sequenceOf(split, middle, fetcher) < (value as number)) doc = middle + 1;
    else end = middle;
  }
  return key.sign * (doc < split.documents && sequenceOf(split, doc, fetcher) === value ? doc : doc - 0.5);
}

/** As `Split.sequenceOf`, but reads nothing for a split whose documents follow one another. */
export function sequenceOf(split: Split, doc: number, fetcher: Fetcher): number {
  const { base, first, last } = split.entry.sequence;
  return last - first >= split.documents ? (split.sequenceOf(doc, fetcher) ?? 0) : base + first + doc;
}

/** Values of a key between which those of all the split's documents lie, if its footer tells. */
function endsOf(split: Split, { by, field, missing }: SortKey): (Value | null)[] | undefined {
  const { base, first, last } = split.entry.sequence;
  if (!field) return by === "_doc" ? [base + first, base + last] : undefined;
  const index = valuesOf(split, field)?.index;
  if (!index) return [missing];
  if (index.min === undefined || index.max === undefined) return undefined;
  const ends = [valueOfKey(field.field, index.min), valueOfKey(field.field, index.max)];
  return index.footer.tokens === split.documents && index.footer.lists === 0 ? ends : [...ends, missing];
}
