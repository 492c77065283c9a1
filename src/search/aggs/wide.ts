// `terms` and `cardinality` of a field with many values, over several splits. Turning every ordinal into its value
// would take a hundred times as long as counting, so the splits' counts are added up by ordinals that they share.

import type { Split } from "../../split/split.ts";
import { Cached } from "../../storage/cache.ts";
import type { Fetcher } from "../../storage/fetcher.ts";
import type { Snapshot } from "../snapshot.ts";
import { type ValueField, type Values, valuesOf } from "../values.ts";
import { type Buckets, Merger, type Part } from "./part.ts";
import { type Aggregation, type Cardinality, isByCount, type Terms } from "./plan.ts";

/** From so many values in all the dictionaries together, and from so many for each bucket to return. */
const WIDE_VALUES = 256;
const VALUES_PER_BUCKET = 8;
/** Merging by value costs about as much for one entry as sharing ordinals does for so many terms. */
const TERMS_PER_ENTRY = 16;

/** What one split counted. */
interface Tally {
  values: Values;
  ordinals: Uint32Array;
  counts: Uint32Array;
}

/** A value that may be among the first. */
interface Candidate {
  count: number;
  shared: number;
  values: Values;
  ordinal: number;
}

/** Undefined unless the aggregation is of that kind. */
export function wideTally(aggregation: Aggregation, { splits }: Snapshot): WideTally | undefined {
  const isTerms =
    aggregation.kind === "terms" && aggregation.minDocCount > 0 && !aggregation.admits && isByCount(aggregation.order);
  if (splits.length < 2 || !(isTerms || aggregation.kind === "cardinality")) return undefined;
  const { source, missing } = aggregation.common;
  const least = Math.max(WIDE_VALUES, isTerms ? VALUES_PER_BUCKET * aggregation.size : 0);
  return missing === undefined && termsIn(splits, source) >= least ? new WideTally(aggregation) : undefined;
}

function termsIn(splits: Split[], source: ValueField): number {
  return splits.reduce((sum, split) => sum + (valuesOf(split, source)?.size ?? 0), 0);
}

/** A field's shared ordinals in one snapshot. */
class Shared extends Cached {
  /** For each split's dictionary, by its own ordinals. Empty until they are made. */
  ordinals = new Map<Values, Uint32Array>();
  /** Room for a count for each. All are 0 between searches. */
  counts = new Uint32Array(0);
  /** The entries that searches have merged by value for want of them. */
  spent = 0;

  drop(): void {
    this.ordinals = new Map();
    this.counts = new Uint32Array(0);
    this.spent = 0;
  }

  make({ splits, reader }: Snapshot, source: ValueField, fetcher: Fetcher): void {
    const { call, kernel, cursor, cache } = reader;
    const columns = splits.flatMap((split) => valuesOf(split, source) ?? []);
    call.startShared();
    for (const { index, size } of columns) {
      call.addShared();
      index.dictionary.scanBlocks(0, size, fetcher, () => call.readShared(cursor));
    }
    if (fetcher.waiting) return;
    const address = call.finishShared();
    const all = kernel.u32s(address, termsIn(splits, source)).slice();
    call.release(address);
    let end = 0;
    let greatest = 0;
    for (const values of columns) {
      end += values.size;
      greatest = Math.max(greatest, all[end - 1]);
      this.ordinals.set(values, all.subarray(end - values.size, end));
    }
    this.counts = new Uint32Array(greatest + 1);
    cache.charge(this, all.byteLength + this.counts.byteLength);
  }
}

const sharedBySnapshot = new WeakMap<Snapshot, Map<string, Shared>>();

function sharedOf(snapshot: Snapshot, { name }: ValueField): Shared {
  const fields = sharedBySnapshot.get(snapshot) ?? new Map<string, Shared>();
  const shared = fields.get(name) ?? new Shared(fields);
  sharedBySnapshot.set(snapshot, fields.set(name, shared));
  shared.used = snapshot.reader.cache.clock;
  return shared;
}

/** Keeps each split's counts by ordinal until all are in. It leaves sub-aggregations to its caller. */
export class WideTally {
  readonly aggregation: Terms | Cardinality;
  readonly #tallies: Tally[] = [];

  constructor(aggregation: Terms | Cardinality) {
    this.aggregation = aggregation;
  }

  /** The split's column is at hand. */
  add(split: Split, selection: number, fetcher: Fetcher): void {
    const values = valuesOf(split, this.aggregation.common.source);
    if (!values) return;
    const { call, kernel } = split.reader;
    const tally = call.tallyAt(0);
    const entries = call.tallyColumn(tally, selection, values.column(fetcher), values.size, true);
    const ordinals = kernel.u32s(call.tallyOrdinals(tally), entries).slice();
    this.#tallies.push({ values, ordinals, counts: kernel.u32s(call.tallyCounts(tally), entries).slice() });
  }

  /** It is wrong if the fetcher is left waiting. */
  part(snapshot: Snapshot, fetcher: Fetcher): Part {
    const { source } = this.aggregation.common;
    const shared = sharedOf(snapshot, source);
    const entries = this.#tallies.reduce((sum, { ordinals }) => sum + ordinals.length, 0);
    if (shared.ordinals.size === 0 && (shared.spent + entries) * TERMS_PER_ENTRY >= termsIn(snapshot.splits, source)) {
      shared.make(snapshot, source, fetcher);
    }
    if (fetcher.waiting) return null;
    if (shared.ordinals.size > 0) return this.#bySharedOrdinals(shared, fetcher);
    const merger = new Merger();
    for (const { values, ordinals, counts } of this.#tallies) {
      const keys = Array.from(ordinals, (ordinal) => values.at(ordinal, fetcher));
      merger.add([{ keys, counts: Array.from(counts), subs: [], others: 0 }]);
    }
    if (fetcher.waiting) return null;
    shared.spent += entries;
    return merger.result()[0] ?? null;
  }

  #bySharedOrdinals({ ordinals: sharedOrdinals, counts: sums }: Shared, fetcher: Fetcher): Buckets {
    for (const { values, ordinals, counts } of this.#tallies) {
      const shared = sharedOrdinals.get(values) as Uint32Array;
      for (let i = 0; i < ordinals.length; i++) sums[shared[ordinals[i]]] += counts[i];
    }
    const terms = this.aggregation.kind === "terms" ? this.aggregation : undefined;
    const { size = 0, minDocCount = Number.POSITIVE_INFINITY } = terms ?? {};
    const sign = terms?.order[0].sign ?? 0;
    const compare = (a: Candidate, b: Candidate): number => sign * (a.count - b.count) || a.shared - b.shared;
    const chosen: Candidate[] = [];
    let worst: Candidate | undefined;
    let distinct = 0;
    let total = 0;
    for (const { values, ordinals } of this.#tallies) {
      const sharedOf = sharedOrdinals.get(values) as Uint32Array;
      for (let i = 0; i < ordinals.length; i++) {
        const shared = sharedOf[ordinals[i]];
        const count = sums[shared];
        sums[shared] = 0;
        distinct += Number(count > 0);
        if (count < minDocCount) continue;
        total += count;
        if (worst && (sign * (count - worst.count) || shared - worst.shared) > 0) continue;
        if (chosen.push({ count, shared, values, ordinal: ordinals[i] }) < 2 * size) continue;
        chosen.sort(compare).length = size;
        worst = chosen[size - 1];
      }
    }
    const rows = chosen
      .sort(compare)
      .slice(0, size)
      .sort((a, b) => a.shared - b.shared);
    return {
      keys: rows.map(({ values, ordinal }) => values.at(ordinal, fetcher)),
      counts: rows.map(({ count }) => count),
      subs: [],
      others: terms ? rows.reduce((left, { count }) => left - count, total) : distinct,
    };
  }
}
