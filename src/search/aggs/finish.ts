// From merged parts to OpenSearch's results.
import { LIMITS } from "../../limits.ts";
import { queryError } from "../../query/context.ts";
import { quoted } from "../../schema/values.ts";
import type { Reader } from "../../split/reader.ts";
import { compareValues, type Value } from "../values.ts";
import { javaDouble } from "./parse-buckets.ts";
import { type Buckets, emptyRows, type Measures, mergeParts, type Part } from "./part.ts";
import type { Aggregation, Common, Criterion, Filters, Histogram, Metric, Named, Plan, Ranges, Terms } from "./plan.ts";
import { quotient, wholeSum } from "./sum.ts";

type Result = Record<string, unknown>;

interface Finishing {
  plan: Plan;
  /** For each of the plan's `exhaustive`, every value that the search may see. */
  known: Part[];
  /** How many more buckets the result may have. */
  room: number;
  clock: Clock | undefined;
}

type Clock = Pick<Reader, "checkTime">;

/** The time is looked at once in so many rows. */
const ROWS_PER_CHECK = 1024;

export function finishParts(plan: Plan, parts: Part[], known: Part[], clock?: Clock): Record<string, Result> {
  const finishing = { plan, known, room: LIMITS.buckets, clock };
  const results: Record<string, Result> = {};
  for (let i = 0; i < plan.aggregations.length; i++) {
    const aggregation = plan.aggregations[i];
    put(results, aggregation.common.name, resultOf(finishing, aggregation, parts[i] ?? null));
  }
  return results;
}

function put(result: Result, name: string, value: unknown): void {
  if (name !== "__proto__") result[name] = value;
  else Object.defineProperty(result, name, { value, enumerable: true, writable: true, configurable: true });
}

function resultOf(finishing: Finishing, aggregation: Aggregation, part: Part): Result {
  const result = bodyOf(finishing, aggregation, part);
  const { meta } = aggregation.common;
  return meta === undefined ? result : { meta, ...result };
}

function bodyOf(finishing: Finishing, aggregation: Aggregation, part: Part): Result {
  if (aggregation.kind === "metric") return metricOf(aggregation, part as Measures | null);
  const rows = (part as Buckets | null) ?? emptyRows(aggregation.common, []);
  switch (aggregation.kind) {
    case "cardinality":
      return { value: rows.keys.length + rows.others };
    case "terms":
      return termsOf(finishing, aggregation, rows);
    case "ranges":
      return rangesOf(finishing, aggregation, rows);
    case "filters":
      return filtersOf(finishing, aggregation, rows);
    case "histogram":
      return histogramOf(finishing, aggregation, rows);
  }
}

function metricOf({ type, common }: Metric, measures: Measures | null): Result {
  if (type === "value_count") return { value: measures?.count ?? 0 };
  const result: Result = type === "stats" ? { count: measures?.count ?? 0 } : {};
  for (const figure of type === "stats" ? (["min", "max", "avg", "sum"] as const) : [type]) {
    const name = type === "stats" ? figure : "value";
    const value = measures ? figureOf(common, figure, measures) : figure === "sum" ? 0 : null;
    result[name] = value;
    if ((measures || type === "sum") && common.spell)
      result[`${name}_as_string`] = common.spell(Math.trunc(Number(value)));
  }
  return result;
}

function figureOf({ name, source }: Common, figure: "min" | "max" | "avg" | "sum", measures: Measures): Value {
  if (figure === "min" || figure === "max") return measures[figure];
  if (figure === "avg") return quotient(measures.sum, measures.count);
  if (source.field.type !== "double") return wholeSum(measures.sum);
  const sum = quotient(measures.sum, 1);
  if (Number.isFinite(sum)) return sum;
  throw queryError(`The sum in ${quoted(name)} is too large for a double. Leave out the largest values with a filter.`);
}

function termsOf(finishing: Finishing, terms: Terms, found: Buckets): Result {
  const { common, size, minDocCount, admits } = terms;
  const known =
    minDocCount === 0 ? (finishing.known[finishing.plan.exhaustive.indexOf(terms)] as Buckets | null) : null;
  const listed = admits ? known?.keys.filter(admits) : known?.keys;
  const rows = listed ? withKeys(common, found, endsOf(listed, size + found.keys.length)) : found;
  const chosen = choose(finishing, terms, rows, size);
  spend(finishing, common, chosen.length);
  let others = rows.others;
  for (let row = 0; row < rows.counts.length; row++) if (rows.counts[row] >= minDocCount) others += rows.counts[row];
  const buckets = chosen.map((row) => {
    others -= rows.counts[row];
    return bucketOf(finishing, common, rows, row, labelOf(common, rows.keys[row]));
  });
  return { doc_count_error_upper_bound: 0, sum_other_doc_count: others, buckets };
}

/** Empty buckets differ only in their keys, so only the first or the last few can be chosen. */
function endsOf(keys: Value[], count: number): Value[] {
  return keys.length <= 2 * count ? keys : [...keys.slice(0, count), ...keys.slice(-count)];
}

function rangesOf(finishing: Finishing, { common, spans, keyed }: Ranges, found: Buckets): Result {
  spend(finishing, common, spans.length);
  const rows = withKeys(common, found, [...spans.keys()]);
  const buckets = spans.map(({ label }, row) => bucketOf(finishing, common, rows, row, { ...label }));
  return { buckets: keyed ? Object.fromEntries(buckets.map(({ key, ...bucket }) => [key, bucket])) : buckets };
}

function filtersOf(finishing: Finishing, { common, queries, shape }: Filters, found: Buckets): Result {
  spend(finishing, common, queries.length);
  const rows = withKeys(common, found, [...queries.keys()]);
  const buckets = queries.map((_, row) => bucketOf(finishing, common, rows, row, {}));
  if (shape === "bucket") return buckets[0];
  return { buckets: shape === "list" ? buckets : Object.fromEntries(shape.map((name, row) => [name, buckets[row]])) };
}

function histogramOf(finishing: Finishing, histogram: Histogram, found: Buckets): Result {
  const { common, grid, minDocCount, keyed } = histogram;
  const rows = minDocCount > 0 ? found : withKeys(common, found, cellsOf(finishing, histogram, found.keys as number[]));
  const chosen = choose(finishing, histogram, rows, Number.POSITIVE_INFINITY);
  spend(finishing, common, chosen.length);
  const buckets = chosen.map((row) =>
    bucketOf(finishing, common, rows, row, labelOf(common, grid.key(rows.keys[row] as number))),
  );
  if (!keyed) return { buckets };
  const nameOf = ({ key, key_as_string: spelled }: Result): unknown => spelled ?? javaDouble(key as number);
  const named = Object.fromEntries(buckets.map((bucket) => [nameOf(bucket), bucket]));
  if (Object.keys(named).length === buckets.length) return { buckets: named };
  throw queryError(`The "format" of ${quoted(common.name)} spells two buckets alike. Make it finer, or drop "keyed".`);
}

/** Every cell from the first to the last of those found and the bounds. */
function cellsOf({ room, clock }: Finishing, { common, grid, bounds }: Histogram, found: number[]): number[] {
  const ends = [...found.slice(0, 1), ...found.slice(-1), ...bounds];
  if (ends.length === 0 || (found.length === 0 && bounds.length < 2)) return [];
  const last = Math.max(...ends);
  const cells = [Math.min(...ends)];
  if (!((last - cells[0]) / grid.widest <= room)) throw tooMany(common);
  for (let cell = cells[0]; cell < last; cells.push(cell)) {
    if (cells.length % ROWS_PER_CHECK === 0) clock?.checkTime();
    cell = grid.next(cell);
    if (cells.length > room) throw tooMany(common);
  }
  return cells;
}

/** With an empty row for each of these rising keys that has none. */
function withKeys(common: Named, rows: Buckets, keys: Value[]): Buckets {
  return mergeParts(rows, emptyRows(common, keys)) as Buckets;
}

/** The first `size` rows that have enough documents, in order. */
function choose(finishing: Finishing, aggregation: Terms | Histogram, rows: Buckets, size: number): number[] {
  const { common, order, minDocCount } = aggregation;
  const columns = order.map((criterion) => figuresOf(finishing, common, criterion, rows));
  const compare = (a: number, b: number): number => {
    for (let i = 0; i < columns.length; i++) {
      const column = columns[i];
      const left = column ? column[a] : a;
      const right = column ? column[b] : b;
      if (left === right) continue;
      // A bucket with no figure goes last, either way.
      return left === null ? 1 : right === null ? -1 : order[i].sign * compareValues(left, right);
    }
    return a - b;
  };
  const chosen: number[] = [];
  let worst = -1;
  for (let row = 0; row < rows.keys.length; row++) {
    if (rows.counts[row] < minDocCount || (worst >= 0 && compare(row, worst) > 0)) continue;
    if (chosen.push(row) < 2 * size) continue;
    chosen.sort(compare).length = size;
    worst = chosen[size - 1];
  }
  chosen.sort(compare);
  return chosen.length > size ? chosen.slice(0, size) : chosen;
}

/** What a criterion compares in each row. For the key there is nothing: the rows are in its order. */
function figuresOf(
  finishing: Finishing,
  { subs }: Common,
  { by, property }: Criterion,
  rows: Buckets,
): (Value | null)[] | undefined {
  if (typeof by === "string") return by === "_count" ? rows.counts : undefined;
  return rows.subs[by].map((part) => bodyOf(finishing, subs[by], part)[property] as Value | null);
}

function labelOf({ spell }: Common, key: Value): Result {
  return spell ? { key_as_string: spell(key as number), key } : { key };
}

function bucketOf(finishing: Finishing, { subs }: Named, rows: Buckets, row: number, bucket: Result): Result {
  if (row % ROWS_PER_CHECK === 0) finishing.clock?.checkTime();
  bucket.doc_count = rows.counts[row];
  for (let i = 0; i < subs.length; i++)
    put(bucket, subs[i].common.name, resultOf(finishing, subs[i], rows.subs[i][row]));
  return bucket;
}

function spend(finishing: Finishing, common: Named, buckets: number): void {
  finishing.room -= buckets;
  if (finishing.room < 0) throw tooMany(common);
}

function tooMany({ name }: Named): Error {
  return queryError(
    `With ${quoted(name)}, the result is past the limit of ${LIMITS.buckets.toLocaleString("en-US")} buckets. ` +
      'Use a wider interval, a smaller "size" or a "min_doc_count" of 1, or narrow the query.',
  );
}
