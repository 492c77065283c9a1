// Aggregations as they are run: checked, with their fields found and their defaults filled in.
import type { Query } from "../../query/tree.ts";
import type { Key } from "../../schema/types.ts";
import type { Value, ValueField } from "../values.ts";
import type { Grid } from "./grid.ts";

export type Aggregation = OfField | Filters;
export type OfField = Metric | Cardinality | Terms | Ranges | Histogram;

export const METRICS = ["value_count", "sum", "min", "max", "avg", "stats"] as const;
export type MetricType = (typeof METRICS)[number];

/** Spells a date or a boolean, for the `_as_string` parts of a result. */
export type Spelling = (value: number) => string;

/** What every aggregation has. */
export interface Named {
  name: string;
  meta: unknown;
  subs: Aggregation[];
}

/** What every aggregation of a field has. */
export interface Common extends Named {
  source: ValueField;
  /** The value of documents that have none. */
  missing: Value | undefined;
  spell: Spelling | undefined;
}

export interface Metric {
  kind: "metric";
  common: Common;
  type: MetricType;
}

export interface Cardinality {
  kind: "cardinality";
  common: Common;
}

/** One thing that buckets are ordered by. Ties go to the next, and at last to the key. */
export interface Criterion {
  /** A number is the place of a sub-aggregation. */
  by: "_count" | "_key" | number;
  /** The part of that sub-aggregation's result. */
  property: string;
  sign: number;
}

export interface Terms {
  kind: "terms";
  common: Common;
  size: number;
  order: readonly Criterion[];
  minDocCount: number;
  /** Whether `include` and `exclude` let a value have a bucket. Undefined if there is neither. */
  admits: ((value: Value) => boolean) | undefined;
  /** The rising keys of the buckets to return, if an earlier pass has chosen them. */
  chosen?: Value[];
}

/** Whether counts and ordinals are enough to choose the buckets. */
export function isByCount([first, second]: readonly Criterion[]): boolean {
  return first.by === "_count" && (!second || (second.by === "_key" && second.sign > 0));
}

export interface Span {
  /** What its bucket shows, before the count. */
  label: { key: string } & Record<string, unknown>;
  /** Both are included. Undefined if no value of the field lies in it. */
  keys: [least: Key | undefined, greatest: Key | undefined] | undefined;
}

export interface Ranges {
  kind: "ranges";
  common: Common;
  spans: Span[];
  keyed: boolean;
}

export interface Histogram {
  kind: "histogram";
  common: Common;
  grid: Grid;
  order: readonly Criterion[];
  minDocCount: number;
  /** Cells that the buckets reach to, even if they are empty. */
  bounds: number[];
  keyed: boolean;
}

/** A bucket for each query: `filters`, and with one query `filter` and `missing`. */
export interface Filters {
  kind: "filters";
  common: Named;
  queries: Query[];
  /** The result is the one bucket, a list of buckets, or an object of them under these names. */
  shape: "bucket" | "list" | string[];
}

export interface Plan {
  aggregations: Aggregation[];
  /** The `terms` with a `min_doc_count` of 0, at any depth. They also list values that no hit has. */
  exhaustive: Terms[];
}
