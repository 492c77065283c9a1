// What an aggregation found in some of the documents. Parts merge in any order, to the same result.
import { compareValues, type Value } from "../values.ts";
import type { Named } from "./plan.ts";
import { addSums, type Sum } from "./sum.ts";

/** Of a metric. It has seen at least one value. */
export interface Measures {
  count: number;
  /** 0 unless the metric shows them. */
  min: Value;
  max: Value;
  sum: Sum;
}

/** Of any other aggregation: a row for each bucket that has a document. */
export interface Buckets {
  /** Rising: values, a histogram's cells, or the places of ranges. */
  keys: Value[];
  counts: number[];
  /** For each sub-aggregation, its part in each bucket. */
  subs: Part[][];
  /** The counts of rows left out because others come before them. For `cardinality`, the number of such rows. */
  others: number;
}

/** Null if it found nothing. */
export type Part = Measures | Buckets | null;

export function emptyRows({ subs }: Named, keys: Value[]): Buckets {
  return { keys, counts: keys.map(() => 0), subs: subs.map(() => keys.map(() => null)), others: 0 };
}

/** Both are parts of the same aggregation. Neither is changed. */
export function mergeParts(a: Part, b: Part): Part {
  if (a === null || b === null) return a ?? b;
  if ("keys" in a) return mergeBuckets(a, b as Buckets);
  const { count, min, max, sum } = b as Measures;
  return {
    count: a.count + count,
    min: compareValues(min, a.min) < 0 ? min : a.min,
    max: compareValues(max, a.max) > 0 ? max : a.max,
    sum: addSums(a.sum, sum),
  };
}

function mergeBuckets(a: Buckets, b: Buckets): Buckets {
  const merged: Buckets = { keys: [], counts: [], subs: a.subs.map(() => []), others: a.others + b.others };
  for (let i = 0, j = 0; i < a.keys.length || j < b.keys.length; ) {
    const order = i === a.keys.length ? 1 : j === b.keys.length ? -1 : compareValues(a.keys[i], b.keys[j]);
    merged.keys.push(order <= 0 ? a.keys[i] : b.keys[j]);
    merged.counts.push((order <= 0 ? a.counts[i] : 0) + (order >= 0 ? b.counts[j] : 0));
    for (let sub = 0; sub < merged.subs.length; sub++) {
      merged.subs[sub].push(mergeParts(order <= 0 ? a.subs[sub][i] : null, order >= 0 ? b.subs[sub][j] : null));
    }
    if (order <= 0) i++;
    if (order >= 0) j++;
  }
  return merged;
}

/** Merges lists of parts as they come, like with like, so that a row is copied once for each doubling of their number. */
export class Merger {
  readonly #stack: Part[][] = [];
  #count = 0;

  add(parts: Part[]): void {
    this.#stack.push(parts);
    for (let count = ++this.#count; count % 2 === 0; count /= 2) this.#mergeLast();
  }

  /** It is empty if nothing was added. */
  result(): Part[] {
    while (this.#stack.length > 1) this.#mergeLast();
    return this.#stack[0] ?? [];
  }

  #mergeLast(): void {
    const [a, b] = this.#stack.splice(-2);
    const [longer, shorter] = a.length >= b.length ? [a, b] : [b, a];
    this.#stack.push(longer.map((part, i) => mergeParts(part, shorter[i] ?? null)));
  }
}
