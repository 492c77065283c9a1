// The parameters of the aggregations that make buckets.
import { LIMITS } from "../../limits.ts";
import { between } from "../../query/comparisons.ts";
import { Context, queryError } from "../../query/context.ts";
import { Parameters, soleEntry } from "../../query/parameters.ts";
import { quoted } from "../../schema/values.ts";
import { parseAdmission } from "./admission.ts";
import type { Dates } from "./dates.ts";
import { calendarGrid, calendarUnit, durationOf, fixedGrid, type Grid, numberGrid } from "./grid.ts";
import type { Common, Criterion, Histogram, Ranges, Span, Terms } from "./plan.ts";

const DEFAULT_SIZE = 10;
const COMMONEST_FIRST: readonly Criterion[] = [{ by: "_count", property: "", sign: -1 }];
const BY_KEY: readonly Criterion[] = [{ by: "_key", property: "", sign: 1 }];
const STATS = ["count", "min", "max", "avg", "sum"];
/** For parts that name no field. */
const PLAIN = new Context({ fields: {} }, "search");

export function parseTerms(common: Common, parameters: Parameters, dates: Dates | undefined): Terms {
  const size = parameters.count("size") ?? DEFAULT_SIZE;
  if (size === 0) throw parameters.wrong("size", "1 or more", size);
  // It asks for more accuracy, and the counts are exact.
  parameters.count("shard_size");
  const order = parseOrder(common, parameters) ?? COMMONEST_FIRST;
  const admits = parseAdmission(common, parameters, dates);
  return { kind: "terms", common, size, order, minDocCount: parameters.count("min_doc_count") ?? 1, admits };
}

function parseOrder({ name, subs }: Common, parameters: Parameters): Criterion[] | undefined {
  const entries = parameters.items("order");
  if (entries.length === 0) return undefined;
  if (entries.length > LIMITS.sortKeys)
    throw parameters.wrong("order", `at most ${LIMITS.sortKeys} long`, entries.length);
  return entries.map((entry) => {
    const [path, direction] = soleEntry(entry, `The "order" of ${quoted(name)}`, "one thing to order by");
    const sign = new Parameters(PLAIN, "order", { [path]: direction }).choice(path, "asc", "desc") === "asc" ? 1 : -1;
    if (path === "_count" || path === "_key") return { by: path, property: "", sign };
    for (const [by, sub] of subs.entries()) {
      if (sub.kind !== "metric" && sub.kind !== "cardinality") continue;
      const properties = sub.kind === "metric" && sub.type === "stats" ? STATS : ["value"];
      const spelled = path === sub.common.name ? `${path}.value` : path;
      const property = properties.find((candidate) => spelled === `${sub.common.name}.${candidate}`);
      if (property) return { by, property, sign };
    }
    throw queryError(
      `${quoted(name)} cannot be ordered by ${quoted(path)}. Use _count, _key, or a metric among its ` +
        'sub-aggregations: its name, or for "stats" its name and a part, such as "prices.max".',
    );
  });
}

export function parseRanges(common: Common, parameters: Parameters, dates: Dates | undefined): Ranges {
  const list = parameters.list("ranges");
  if (list.length === 0 || list.length > LIMITS.ranges) {
    throw parameters.wrong("ranges", `from 1 to ${LIMITS.ranges} in number`, list.length);
  }
  const spans = list.map((range) => parseSpan(common, new Parameters(PLAIN, "ranges", range), dates));
  const endOf = ({ label }: Span, end: string, open: number): number => Number(label[end] ?? open * Number.MAX_VALUE);
  spans.sort((a, b) => endOf(a, "from", -1) - endOf(b, "from", -1) || endOf(a, "to", 1) - endOf(b, "to", 1));
  const keyed = parameters.boolean("keyed") ?? false;
  if (keyed && new Set(spans.map(({ label }) => label.key)).size < spans.length) {
    throw queryError(`Two ranges of ${quoted(common.name)} have the same key. Give each its own, or drop "keyed".`);
  }
  return { kind: "ranges", common, spans, keyed };
}

function parseSpan({ source }: Common, parameters: Parameters, dates: Dates | undefined): Span {
  const label: Span["label"] = { key: "" };
  const spellings: string[] = [];
  const [from, to] = ["from", "to"].map((end) => {
    const given = parameters.raw(end);
    if (given === undefined) return void spellings.push("*");
    const number = dates ? dates.read(end, given) : finite(parameters, end, given);
    spellings.push(dates ? dates.spell(number) : javaDouble(number));
    label[end] = typeof given === "bigint" && !Number.isSafeInteger(number) ? given : number;
    if (dates) label[`${end}_as_string`] = spellings.at(-1);
    return { value: dates ? number : parameters.scalar(end), inclusive: end === "from" };
  });
  label.key = parameters.string("key") ?? spellings.join("-");
  parameters.finish();
  const field = source.field.type === "double" ? source.field : { type: "long" as const };
  const range = between(PLAIN, { name: source.name, field, analyzer: undefined, boost: 1 }, from, to, {});
  if (range.kind === "range") return { label, keys: [range.from?.key, range.to?.key] };
  return { label, keys: range.kind === "none" ? undefined : [undefined, undefined] };
}

/** As OpenSearch spells a number in a key: `50.0`, `1.0E7`. */
export function javaDouble(number: number): string {
  const size = Math.abs(number);
  const [digits, exponent] = (
    size === 0 || (size >= 1e-3 && size < 1e7) ? String(number) : number.toExponential()
  ).split("e");
  return (digits.includes(".") ? digits : `${digits}.0`) + (exponent ? `E${Number(exponent)}` : "");
}

function finite(parameters: Parameters, name: string, given: unknown): number {
  const isNumeral = typeof given === "string" ? given.trim() !== "" : ["number", "bigint"].includes(typeof given);
  if (isNumeral && Number.isFinite(Number(given))) return Number(given);
  throw parameters.wrong(name, "a number", given);
}

export function parseHistogram(common: Common, parameters: Parameters): Histogram {
  const interval = finite(parameters, "interval", parameters.raw("interval"));
  if (interval <= 0) throw parameters.wrong("interval", "more than 0", interval);
  const grid = numberGrid(interval, finite(parameters, "offset", parameters.raw("offset") ?? 0));
  return histogramOn(grid, common, parameters, (name, given) => finite(parameters, name, given));
}

export function parseDateHistogram(common: Common, parameters: Parameters, dates: Dates): Histogram {
  const names = ["calendar_interval", "fixed_interval", "interval"].filter(
    (name) => parameters.raw(name) !== undefined,
  );
  if (names.length !== 1) {
    throw queryError(
      `${quoted(common.name)} needs either a "calendar_interval", such as month, or a "fixed_interval", such as 90m.`,
    );
  }
  const [name] = names;
  const interval = String(parameters.scalar(name));
  const shift = parameters.raw("offset") ?? 0;
  const offset = Number.isSafeInteger(shift) ? (shift as number) : durationOf(String(shift));
  if (offset === undefined) throw parameters.wrong("offset", "a length of time, such as +6h or -1d", shift);
  const unit = name === "fixed_interval" ? undefined : calendarUnit(interval);
  const length = name === "calendar_interval" ? 0 : (durationOf(interval) ?? 0);
  if (!unit && length <= 0) {
    const expected =
      name === "calendar_interval"
        ? 'second, minute, hour, day, week, month, quarter or year (a multiple is a "fixed_interval")'
        : 'a whole number of ms, s, m, h or d, such as 90m (a week, month or year is a "calendar_interval")';
    throw parameters.wrong(name, expected, interval);
  }
  const grid = unit ? calendarGrid(unit, offset, dates.zone) : fixedGrid(length, offset, dates.zone);
  return histogramOn(grid, common, parameters, dates.read);
}

function histogramOn(grid: Grid, common: Common, parameters: Parameters, read: Dates["read"]): Histogram {
  const extent = new Parameters(PLAIN, "extended_bounds", parameters.raw("extended_bounds") ?? {});
  const ends = ["min", "max"].flatMap((end) => (extent.raw(end) === undefined ? [] : read(end, extent.raw(end))));
  extent.finish();
  if (ends[0] > ends[1]) throw extent.wrong("min", 'at most "max"', extent.raw("min"));
  return {
    kind: "histogram",
    common,
    grid,
    order: parseOrder(common, parameters) ?? BY_KEY,
    minDocCount: parameters.count("min_doc_count") ?? 0,
    bounds: ends.map((end) => grid.floor(grid.position(end))),
    keyed: parameters.boolean("keyed") ?? false,
  };
}
