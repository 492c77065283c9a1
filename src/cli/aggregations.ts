// The short flags for aggregations, and their results as figures and bars.
import { type Command, InvalidArgumentError } from "commander";
import { stringifyJson } from "../schema/json.ts";
import type { Dsl, SearchResult } from "../search/types.ts";
import { json, repeated } from "./arguments.ts";
import { grouped, padded, shortened, widthOf } from "./format.ts";
import { type Line, styled } from "./output.ts";

const BAR_WIDTH = 30;
const KEY_WIDTH = 40;
const EIGHTHS = " ▏▎▍▌▋▊▉";
const CALENDAR = ["minute", "hour", "day", "week", "month", "quarter", "year"];
const METRICS = ["sum", "avg", "min", "max", "stats", "cardinality"] as const;

type Aggs = Record<string, Dsl>;
type Answer = Record<string, unknown>;

export interface AggregationFlags extends Partial<Record<(typeof METRICS)[number], string[]>> {
  terms?: Aggs;
  histogram?: Aggs;
  aggs?: Aggs;
}

export function withAggregationOptions(search: Command): Command {
  search
    .optionsGroup("Aggregations, over all hits; a figure is also given for each bucket:")
    .option("--terms <field[:n]>", "the most frequent values; default: 10", terms)
    .option("--histogram <field:interval>", `by a number, by ${CALENDAR.join(", ")}, or by 15m, 6h, 2d`, histogram);
  const summaries = ["the sum", "the mean", "the least", "the greatest", "those four, and a count", "distinct values"];
  for (const [at, metric] of METRICS.entries()) search.option(`--${metric} <field>`, summaries[at], repeated);
  return search.option("--aggs <json>", "any others, by name, as in OpenSearch", namedAggs);
}

function terms(text: string, earlier: Aggs = {}): Aggs {
  const [, field = text, size = 10] = /^(.+):(\d+)$/s.exec(text) ?? [];
  return { ...earlier, [field]: { terms: { field, size: Number(size) } } };
}

function histogram(text: string, earlier: Aggs = {}): Aggs {
  const [, field, interval] = /^(.+):([^:]+)$/s.exec(text) ?? [];
  if (!interval) throw new InvalidArgumentError("It must be FIELD:INTERVAL, such as price:10 or ordered:month.");
  const ofDates = { field, [CALENDAR.includes(interval) ? "calendar_interval" : "fixed_interval"]: interval };
  const ofNumbers = { field, interval: Number(interval) };
  const aggregation = Number.isNaN(ofNumbers.interval) ? { date_histogram: ofDates } : { histogram: ofNumbers };
  return { ...earlier, [`${field} by ${interval}`]: aggregation };
}

function namedAggs(text: string, earlier: Aggs = {}): Aggs {
  const aggs = json(text);
  if (isAnswer(aggs)) return { ...earlier, ...(aggs as Aggs) };
  throw new InvalidArgumentError("It must be an object of aggregations by name.");
}

export function aggsOf(flags: AggregationFlags): Aggs | undefined {
  const metrics = METRICS.flatMap((metric) =>
    (flags[metric] ?? []).map((field): [string, Dsl] => [`${metric}(${field})`, { [metric]: { field } }]),
  );
  const inner = metrics.length > 0 ? { aggs: Object.fromEntries(metrics) } : {};
  const buckets = Object.entries({ ...flags.terms, ...flags.histogram }).map(([name, agg]) => [
    name,
    { ...agg, ...inner },
  ]);
  const all = [...buckets, ...metrics, ...Object.entries(flags.aggs ?? {})];
  return all.length > 0 ? Object.fromEntries(all) : undefined;
}

function isAnswer(value: unknown): value is Answer {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function aggregationLines(aggs: NonNullable<SearchResult["aggs"]>, indent = ""): Line[] {
  return Object.entries(aggs).flatMap(([name, answer]): Line[] =>
    hasBuckets(answer)
      ? [[indent, styled("bold", name)], ...bucketLines(answer, `${indent}  `)]
      : [[indent, styled("bold", name), `  ${figuresOf(answer)}`]],
  );
}

/** A `filter` or a `missing` is itself its one bucket. */
function hasBuckets(answer: Answer): boolean {
  return "buckets" in answer || "doc_count" in answer;
}

function figuresOf(answer: Answer): string {
  const figure = (key: string): string => {
    const value = answer[`${key}_as_string`] ?? answer[key] ?? "none";
    if (typeof value === "bigint" || Number.isInteger(value)) return grouped(value as number | bigint);
    if (typeof value === "number") return grouped(Number(value.toPrecision(15)));
    return typeof value === "string" ? value : stringifyJson(value);
  };
  if ("value" in answer) return figure("value");
  const keys = Object.keys(answer).filter((key) => !key.endsWith("_as_string"));
  return keys.map((key) => `${key} ${figure(key)}`).join("  ");
}

function bucketLines(whole: Answer, indent: string): Line[] {
  const { buckets = { "": whole }, sum_other_doc_count: others } = whole;
  const listed: Answer[] = Array.isArray(buckets)
    ? buckets
    : Object.entries(buckets as Record<string, Answer>).map(([key, bucket]) => ({ key, ...bucket }));
  const labels = listed.map(({ key, key_as_string: text = key }, at) => String(text ?? at + 1));
  const areDays = labels.every((label) => /^\d{4}-\d\d-\d\dT00:00:00(\.000)?Z$/.test(label));
  const keys = labels.map((label) => shortened(areDays ? label.slice(0, label.indexOf("T")) : label, KEY_WIDTH));
  const keyWidth = keys.reduce((widest, key) => Math.max(widest, widthOf(key)), 0);
  const most = listed.reduce((largest, { doc_count }) => Math.max(largest, Number(doc_count)), 1);
  const lines = listed.flatMap((bucket, at): Line[] => {
    const count = Number(bucket.doc_count);
    const inner = Object.entries(bucket).filter((entry): entry is [string, Answer] => isAnswer(entry[1]));
    const figures = inner.flatMap(([name, answer]) => (hasBuckets(answer) ? [] : `  ${name} ${figuresOf(answer)}`));
    const bar = barOf(count / most).padEnd(figures.length > 0 ? BAR_WIDTH : 0);
    const label = `${indent}${padded(keys[at], keyWidth)}  ${grouped(count).padStart(grouped(most).length)}`;
    const nested = Object.fromEntries(inner.filter(([, answer]) => hasBuckets(answer)));
    return [[label, styled("accent", bar && `  ${bar}`), ...figures], ...aggregationLines(nested, `${indent}  `)];
  });
  return others ? [...lines, [indent, styled("dim", `and ${grouped(others as number)} with other values`)]] : lines;
}

/** Only an empty bucket has no bar. */
function barOf(share: number): string {
  const eighths = Math.ceil(share * BAR_WIDTH * 8);
  return "█".repeat(eighths >> 3) + EIGHTHS[eighths & 7].trim();
}
