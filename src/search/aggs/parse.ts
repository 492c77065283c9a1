import { LIMITS } from "../../limits.ts";
import { Context, queryError } from "../../query/context.ts";
import { isObject, Parameters } from "../../query/parameters.ts";
import type { Schema } from "../../schema/types.ts";
import { quoted } from "../../schema/values.ts";
import { isNumeric } from "../../split/keys.ts";
import { givenValue, valueField } from "../values.ts";
import { type Dates, datesOf } from "./dates.ts";
import { parseDateHistogram, parseHistogram, parseRanges, parseTerms } from "./parse-buckets.ts";
import { FILTERS, parseFilters } from "./parse-filters.ts";
import { type Aggregation, type Common, METRICS, type MetricType, type Plan } from "./plan.ts";

const BUCKETS = ["terms", "range", "date_range", "histogram", "date_histogram", ...FILTERS];
const TYPES: string[] = [...METRICS, "cardinality", ...BUCKETS];
const ON_ANY_FIELD = ["terms", "value_count", "cardinality"];

interface Parsing {
  context: Context;
  plan: Plan;
  count: number;
}

/** Checks a request's `aggs`. Anything unknown is an error that names it. */
export function parseAggregations(aggs: unknown, schema: Schema, now?: number): Plan {
  const context = new Context(schema, "search");
  context.now = now;
  const plan: Plan = { aggregations: [], exhaustive: [] };
  plan.aggregations = parseLevel({ context, plan, count: 0 }, aggs, 1);
  return plan;
}

function parseLevel(parsing: Parsing, aggs: unknown, depth: number): Aggregation[] {
  if (!isObject(aggs)) throw queryError(`"aggs" must be an object of aggregations by name, not ${quoted(aggs)}.`);
  const names = Object.keys(aggs);
  parsing.count += names.length;
  if (parsing.count > LIMITS.aggregations || (depth > LIMITS.aggregationDepth && names.length > 0)) {
    throw queryError(
      `The request is past the limit of ${LIMITS.aggregations} aggregations, ${LIMITS.aggregationDepth} deep. Split it.`,
    );
  }
  return names.map((name) => parseOne(parsing, name, aggs[name], depth));
}

function parseOne(parsing: Parsing, name: string, definition: unknown, depth: number): Aggregation {
  if (!isObject(definition)) throw refusal(name, `must be an object, not ${quoted(definition)}`);
  if (depth > 1 && /^(?:key|key_as_string|doc_count|(?:from|to)(?:_as_string)?)$/.test(name)) {
    throw refusal(name, "has a name that buckets use themselves. Rename it");
  }
  const type = typeOf(name, definition);
  const inner = definition.aggs ?? definition.aggregations;
  if (definition.aggs && definition.aggregations) throw refusal(name, 'has both "aggs" and "aggregations". Keep one');
  const subs = inner === undefined ? [] : parseLevel(parsing, inner, depth + 1);
  if (subs.length > 0 && !BUCKETS.includes(type))
    throw refusal(name, `is a "${type}", which takes no sub-aggregations`);
  const { meta } = definition;
  if (FILTERS.includes(type)) return parseFilters(parsing.context, type, definition[type], { name, meta, subs });

  const parameters = new Parameters(parsing.context, type, definition[type]);
  const field = parameters.string("field");
  if (field === undefined) throw refusal(name, `needs a "field" in its "${type}"`);
  const source = valueField(parsing.context, field, "aggregate");
  const holds = source.field.type;
  const needsDates = type === "date_range" || type === "date_histogram";
  if (needsDates ? holds !== "date" : !isNumeric(source.field) && !ON_ANY_FIELD.includes(type)) {
    throw refusal(
      name,
      `needs ${needsDates ? "dates" : "numbers"}, but ${quoted(field)} is a ${holds} field. Use "terms", or give it another type in the schema: a build then names the value that does not fit`,
    );
  }
  const dates = holds === "date" ? datesOf(parsing.context, parameters, source) : undefined;
  const given = parameters.raw("missing");
  const missing =
    given === undefined ? undefined : (dates?.read("missing", given) ?? givenValue(source, given, '"missing"'));
  const spell = dates?.spell ?? (holds === "boolean" && type === "terms" ? spellBoolean : undefined);
  const aggregation = parseBody(type, { name, source, missing, spell, meta, subs }, parameters, dates);
  parameters.finish();
  if (aggregation.kind === "terms" && aggregation.minDocCount === 0) parsing.plan.exhaustive.push(aggregation);
  return aggregation;
}

function typeOf(name: string, definition: Record<string, unknown>): string {
  let type: string | undefined;
  for (const key of Object.keys(definition)) {
    if (key === "aggs" || key === "aggregations" || key === "meta") continue;
    if (!TYPES.includes(key)) throw refusal(name, `has the unsupported type ${quoted(key)}. Use ${TYPES.join(", ")}`);
    if (type) throw refusal(name, `has both "${type}" and "${key}". Give each a name of its own`);
    type = key;
  }
  if (type) return type;
  throw refusal(name, 'has no type. Give it one, such as { terms: { field: "colour" } }');
}

function parseBody(type: string, common: Common, parameters: Parameters, dates: Dates | undefined): Aggregation {
  switch (type) {
    case "terms":
      return parseTerms(common, parameters, dates);
    case "range":
    case "date_range":
      return parseRanges(common, parameters, dates);
    case "histogram":
      return parseHistogram(common, parameters);
    case "date_histogram":
      return parseDateHistogram(common, parameters, dates as Dates);
    case "cardinality":
      // It asks for more accuracy, and the count is exact.
      parameters.count("precision_threshold");
      return { kind: "cardinality", common };
    default:
      return { kind: "metric", common, type: type as MetricType };
  }
}

function spellBoolean(value: number): string {
  return String(value !== 0);
}

function refusal(name: string, problem: string): Error {
  return queryError(`The aggregation ${quoted(name)} ${problem}.`);
}
