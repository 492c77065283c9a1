// What a request's `sort` and `searchAfter` mean.
import { LIMITS } from "../limits.ts";
import { Context, queryError } from "../query/context.ts";
import { isObject, Parameters } from "../query/parameters.ts";
import type { Schema } from "../schema/types.ts";
import { quoted } from "../schema/values.ts";
import type { SearchRequest, SortValue } from "./types.ts";
import { compareValues, givenValue, type Value, type ValueField, valueField } from "./values.ts";

export interface SortKey {
  by: "field" | "_score" | "_doc";
  field: ValueField | undefined;
  /** 1 to ascend, -1 to descend. */
  sign: number;
  /** Whether a list counts as its greatest value, or its least. */
  takesMax: boolean;
  /** What stands in for no value, if anything does. */
  missing: Value | null;
  /** Where no value goes otherwise, whatever the direction: 1 is last, -1 first. */
  nulls: number;
}

export interface Sort {
  keys: SortKey[];
  after: (Value | null)[] | undefined;
}

/** What places a hit among those of any split. */
export interface Placed {
  sort?: SortValue[];
  sequence: number;
}

export const BY_DOCUMENT: SortKey = { by: "_doc", field: undefined, sign: 1, takesMax: false, missing: null, nulls: 1 };

/** Whether it asks for the order that a search has anyway. */
export function isByScore({ keys, after }: Sort): boolean {
  return keys.length === 1 && keys[0].by === "_score" && keys[0].sign < 0 && !after;
}

/** Undefined if the hits go by score alone, and show no `sort`. */
export function parseSort(request: Pick<SearchRequest, "sort" | "searchAfter">, schema: Schema): Sort | undefined {
  const { sort = [], searchAfter } = request;
  const context = new Context(schema, "search");
  const keys: SortKey[] = [];
  for (const entry of Array.isArray(sort) ? sort : [sort]) {
    if (typeof entry === "string") keys.push(keyOf(context, entry, undefined));
    else if (isObject(entry)) for (const name of Object.keys(entry)) keys.push(keyOf(context, name, entry[name]));
    else
      throw queryError(`A sort key must be a field name or an object such as { price: "desc" }, not ${quoted(entry)}.`);
    if (keys.length > LIMITS.sortKeys)
      throw queryError(`"sort" is past the limit of ${LIMITS.sortKeys} keys. Drop some.`);
  }
  if (searchAfter === undefined) return keys.length > 0 ? { keys, after: undefined } : undefined;
  if (keys.length === 0) {
    throw queryError('"searchAfter" needs a "sort". To page by score, sort by ["_score", "_doc"].');
  }
  if (searchAfter.length !== keys.length) {
    throw queryError(
      `"searchAfter" has ${searchAfter.length} values and "sort" has ${keys.length}. Pass the "sort" of the last hit.`,
    );
  }
  return { keys, after: keys.map((key, i) => afterValue(key, searchAfter[i], `Value ${i + 1} of "searchAfter"`)) };
}

function keyOf(context: Context, name: string, options: unknown): SortKey {
  const by = name === "_score" || name === "_doc" ? name : "field";
  const field = by === "field" ? valueField(context, name, "sort by") : undefined;
  const key: SortKey = { by, field, sign: 1, takesMax: false, missing: null, nulls: 1 };
  if (options === "desc" || (by === "_score" && options !== "asc")) key.sign = -1;
  key.takesMax = key.sign < 0;
  if (options === undefined || options === "asc" || options === "desc") return key;
  const parameters = new Parameters(
    context,
    `sort.${name}`,
    typeof options === "string" ? { order: options } : options,
  );
  const order = by === "_score" ? parameters.choice("order", "desc", "asc") : parameters.choice("order", "asc", "desc");
  key.sign = order === "asc" ? 1 : -1;
  if (field) {
    const mode = order === "asc" ? parameters.choice("mode", "min", "max") : parameters.choice("mode", "max", "min");
    const missing = parameters.raw("missing") ?? "_last";
    key.takesMax = mode === "max";
    if (missing === "_first") key.nulls = -1;
    else if (missing !== "_last") key.missing = givenValue(field, missing, '"missing" in "sort"');
  }
  parameters.finish();
  return key;
}

function afterValue({ by, field, missing }: SortKey, value: unknown, what: string): Value | null {
  if (field) return value === null ? missing : givenValue(field, value, what);
  return givenValue({ name: by, field: { type: by === "_score" ? "double" : "long" } }, value, what);
}

/** Negative if a hit with the value `a` comes before one with `b`. */
export function compareBy({ sign, nulls }: SortKey, a: Value | null, b: Value | null): number {
  if (a === null) return b === null ? 0 : nulls;
  return b === null ? -nulls : sign * compareValues(a, b);
}

/** Orders hits from any splits of one version. */
export function compareSorted({ keys }: Sort, a: Placed, b: Placed): number {
  const left = a.sort as (Value | null)[];
  const right = b.sort as (Value | null)[];
  for (let i = 0; i < keys.length; i++) {
    const order = compareBy(keys[i], left[i], right[i]);
    if (order !== 0) return order;
  }
  return a.sequence - b.sequence;
}
