// Aggregations the plain way, over records, and random requests for them.
import { compareNaively, valuesIn } from "../../support/tables.ts";

const NUMERIC = ["n", "sizes", "price"];
const MISSING = { colour: "red", code: "none", tags: "zz", n: 0, sizes: 12, price: 0.1, big: 2n ** 62n };
const FILTERS = new Map([
  [{ term: { colour: "red" } }, (record) => record.colour === "red"],
  [{ term: { colour: "no such" } }, () => false],
  [{ range: { n: { lt: 50 } } }, (record) => valuesIn(record, "n").some((n) => n < 50)],
  [
    { query_string: { query: "+rare +half" } },
    (record) => wordsOf(record).includes("rare") && wordsOf(record).includes("half"),
  ],
  [{ query_string: { query: "half" } }, (record) => wordsOf(record).includes("half")],
  [{ match_all: {} }, () => true],
]);
const SCALE = 2n ** 80n;

function wordsOf(record) {
  return record.text.split(" ");
}

/** Exact for the tables' values. The division is long enough that reading its decimals rounds once. */
function quotientOf(values, divisor) {
  const sum = values.reduce((sum, v) => sum + (typeof v === "bigint" ? v * SCALE : BigInt(v * Number(SCALE))), 0n);
  return Number(`${(sum * 10n ** 200n) / (SCALE * BigInt(divisor))}e-200`);
}

function sumOf(values, field) {
  if (field === "price") return quotientOf(values, 1);
  const sum = values.reduce((sum, value) => sum + BigInt(value), 0n);
  return Number.isSafeInteger(Number(sum)) ? Number(sum) : sum;
}

/** `visible` are the records whose values `min_doc_count: 0` lists. */
export function aggregateNaively(aggs, records, visible) {
  return Object.fromEntries(Object.entries(aggs ?? {}).map(([name, body]) => [name, one(body, records, visible)]));
}

function one({ aggs, ...body }, records, visible) {
  const [[type, options]] = Object.entries(body);
  if (type === "filter" || type === "missing" || type === "filters") {
    const bucket = (holds) => ({
      doc_count: records.filter(holds).length,
      ...aggregateNaively(aggs, records.filter(holds), visible),
    });
    if (type === "missing") return bucket((record) => valuesIn(record, options.field).length === 0);
    if (type === "filter") return bucket(FILTERS.get(options));
    const tests = options.filters.map((filter) => FILTERS.get(filter));
    return { buckets: [...tests, (record) => !tests.some((holds) => holds(record))].map(bucket) };
  }
  const { field, missing, min_doc_count: least = type === "terms" ? 1 : 0 } = options;
  const valuesOf = (record) => (valuesIn(record, field).length > 0 ? valuesIn(record, field) : [missing ?? []].flat());
  const lists = records.map(valuesOf);
  const all = lists.flat().sort(compareNaively);
  const bucket = (label, holds) => {
    const inside = records.filter((_, row) => lists[row].some(holds));
    return { ...label, doc_count: inside.length, ...aggregateNaively(aggs, inside, visible) };
  };
  if (type === "cardinality") return { value: new Set(all).size };
  if (type === "value_count") {
    return { value: lists.flatMap((list) => (typeof list[0] === "string" ? [...new Set(list)] : list)).length };
  }
  if (type === "range") {
    return { buckets: options.ranges.map((range) => bucket(range, (v) => !(v < range.from) && !(v >= range.to))) };
  }
  if (type === "histogram") {
    const { interval, offset } = options;
    const cellOf = (value) => Math.floor((value - offset) / interval);
    const cells = Array.from(
      { length: all.length && cellOf(all.at(-1)) - cellOf(all[0]) + 1 },
      (_, i) => cellOf(all[0]) + i,
    );
    const buckets = cells.map((cell) => bucket({ key: cell * interval + offset }, (value) => cellOf(value) === cell));
    return { buckets: buckets.filter(({ doc_count }) => doc_count >= least) };
  }
  if (type === "terms") {
    const keys = [...new Set(least === 0 ? visible.flatMap(valuesOf) : all)].sort(compareNaively);
    const every = keys
      .filter((key) => options.include?.includes(key) !== false && !options.exclude?.includes(key))
      .map((key) => bucket({ key }, (value) => value === key))
      .filter(({ doc_count }) => doc_count >= least);
    const [[by, direction]] = Object.entries(options.order);
    const figure = (row) => (by === "_count" ? row.doc_count : by === "_key" ? row.key : row.by.max);
    const compare = (a, b) =>
      a === null || b === null ? (a === null) - (b === null) : compareNaively(a, b) * (direction === "asc" ? 1 : -1);
    const buckets = every.toSorted((a, b) => compare(figure(a), figure(b))).slice(0, options.size);
    const count = (rows) => rows.reduce((sum, row) => sum + row.doc_count, 0);
    return { doc_count_error_upper_bound: 0, sum_other_doc_count: count(every) - count(buckets), buckets };
  }
  const avg = all.length > 0 ? quotientOf(all, all.length) : null;
  const stats = { count: all.length, min: all[0] ?? null, max: all.at(-1) ?? null, avg, sum: sumOf(all, field) };
  return type === "stats" ? stats : { value: stats[type] };
}

export function randomAggregation(random, depth) {
  const { pick, chance, below } = random;
  const on = (fields) => {
    const field = pick(fields);
    return chance(0.25) ? { field, missing: MISSING[field] } : { field };
  };
  const kind =
    depth > 0 && chance(0.8)
      ? pick(["terms", "terms", "terms", "range", "histogram", "filters"])
      : pick(["metric", "metric", "count"]);
  if (kind === "metric") return { [pick(["sum", "min", "max", "avg", "stats"])]: on([...NUMERIC, "big"]) };
  if (kind === "count") return { [pick(["value_count", "cardinality"])]: on(Object.keys(MISSING)) };
  const aggs = chance(0.6) ? { inner: randomAggregation(random, depth - 1) } : {};
  if (kind === "filters") {
    const filters = [pick([...FILTERS.keys()]), pick([...FILTERS.keys()])];
    const missing = { field: pick(Object.keys(MISSING)) };
    return { ...pick([{ filter: filters[0] }, { filters: { filters, other_bucket: true } }, { missing }]), aggs };
  }
  if (kind === "range") {
    const ranges = [
      { key: "a", to: below(20) },
      { key: "b", from: 0.5, to: 12 },
      { key: "c", from: 12 + below(99) },
    ];
    return { range: { ...on(NUMERIC), ranges }, aggs };
  }
  if (kind === "histogram") {
    return {
      histogram: { ...on(NUMERIC), interval: pick([17.5, 40, 100]), offset: below(3), min_doc_count: below(3) },
      aggs,
    };
  }
  const by = pick(["_count", "_count", "_count", "_key", "by.max"]);
  if (by === "by.max") aggs.by = { stats: { field: "price" } };
  const order = { [by]: pick(["desc", "desc", "asc"]) };
  const least = pick(depth > 1 ? [1, 1, 1, 0, 3] : [1, 1, 2]);
  const source = on(Object.keys(MISSING));
  const listed = chance(0.25) ? { [pick(["include", "exclude"])]: [MISSING[source.field]] } : {};
  return { terms: { ...source, ...listed, size: pick([1, 3, 10]), order, min_doc_count: least }, aggs };
}
