// Clauses that compare with a value of the field's type: equality and ranges.
import { isAmbiguousDate, SECOND } from "../schema/dates.ts";
import type { Key } from "../schema/types.ts";
import { type Floor, floorOf, MAX_LONG, MIN_LONG, quoted, toKey } from "../schema/values.ts";
import { type Context, queryError } from "./context.ts";
import { type DateOptions, datePosition } from "./date-math.ts";
import type { Target } from "./fields.ts";
import { anyOf, constant, exists, NONE, range, values } from "./nodes.ts";
import type { Bound, Query, Terms } from "./tree.ts";

export type Scalar = string | number | bigint | boolean;

/** One end of a range, as the query gave it. */
export interface End {
  value: Scalar;
  inclusive: boolean;
}

export interface ValueOptions extends DateOptions {
  /** Whether a value of the wrong type matches nothing, instead of being an error. */
  lenient?: boolean;
}

const EXPECTED = { long: "a number", double: "a number", date: "a date", boolean: "true or false" };

export function holdsStrings({ field }: Target): boolean {
  return field.type === "text" || field.type === "keyword";
}

/** Which terms a prefix, wildcard, fuzzy or range clause looks through. */
export function termsOf(target: Target): Terms {
  if (target.analyzer) return "words";
  if (target.field.type !== "text" || target.field.keyword) return "values";
  throw queryError(
    `The whole values of ${quoted(target.name)} are not indexed, so they can only be compared exactly. ` +
      'Search its words, or give the field "keyword": true in the schema.',
  );
}

export function equalsAny(context: Context, target: Target, list: readonly Scalar[], options: ValueOptions): Query {
  if (holdsStrings(target))
    return values(
      target.name,
      list.map((value) => String(value).toWellFormed()),
    );
  const keys: Key[] = [];
  const periods: Period[] = [];
  for (const value of list) {
    const position = positionOf(context, target, value, options, false);
    if (!position?.whole || position.floor < MIN_LONG || position.floor > MAX_LONG) continue;
    const isSpelledDate = target.field.type === "date" && typeof value === "string";
    const last = isSpelledDate ? positionOf(context, target, value, options, true)?.floor : undefined;
    if (last !== undefined && last - position.floor >= SECOND) periods.push({ first: position.floor, last });
    else keys.push(position.floor);
  }
  if (periods.length === 0) return values(target.name, keys);
  const clauses: Query[] = joined(periods).map(({ first, last }) =>
    range(target.name, "values", { key: first, inclusive: true }, { key: last, inclusive: true }),
  );
  context.countClauses(clauses.length);
  if (keys.length > 0) clauses.push(values(target.name, keys));
  return clauses.length === 1 ? clauses[0] : constant(anyOf(clauses));
}

/** The milliseconds of a date that is spelled no finer than its day, hour or minute. */
interface Period {
  first: bigint;
  last: bigint;
}

/** In order, with those that touch or overlap made one. */
function joined(periods: Period[]): Period[] {
  const runs: Period[] = [];
  for (const period of periods.sort((a, b) => Number(a.first - b.first))) {
    const run = runs.at(-1);
    if (!run || period.first > run.last + 1n) runs.push(period);
    else if (period.last > run.last) run.last = period.last;
  }
  return runs;
}

export function between(
  context: Context,
  target: Target,
  from: End | undefined,
  to: End | undefined,
  options: ValueOptions,
): Query {
  if (!from && !to) return exists(target.name);
  if (holdsStrings(target))
    return range(target.name, termsOf(target), stringBound(target, from), stringBound(target, to));
  const lower = from && positionOf(context, target, from.value, options, !from.inclusive);
  const upper = to && positionOf(context, target, to.value, options, to.inclusive);
  if ((from && !lower) || (to && !upper)) return NONE;
  const least = lower ? lower.floor + (lower.whole && from?.inclusive ? 0n : 1n) : MIN_LONG;
  const most = upper ? upper.floor - (upper.whole && !to?.inclusive ? 1n : 0n) : MAX_LONG;
  if (least > most || least > MAX_LONG || most < MIN_LONG) return NONE;
  if (least <= MIN_LONG && most >= MAX_LONG) return exists(target.name);
  return range(
    target.name,
    "values",
    least > MIN_LONG ? { key: least, inclusive: true } : undefined,
    most < MAX_LONG ? { key: most, inclusive: true } : undefined,
  );
}

function stringBound({ analyzer }: Target, end: End | undefined): Bound | undefined {
  if (!end) return undefined;
  const text = String(end.value);
  return { key: analyzer?.foldTerms(text).join(" ") || text, inclusive: end.inclusive };
}

/** Where a value lies among the field's integer keys. Undefined for a misfit that `lenient` lets pass. */
function positionOf(
  context: Context,
  { name, field }: Target,
  value: Scalar,
  options: ValueOptions,
  roundUp: boolean,
): Floor | undefined {
  let position: Floor | undefined;
  if (field.type === "boolean") {
    if (/^(?:true|false)$/i.test(String(value))) position = floorOf(toKey(field, value));
  } else if (field.type === "date") {
    position = datePosition(context, value, field.format, options, roundUp);
    if (!position && !field.format && isAmbiguousDate(String(value))) {
      throw queryError(`${quoted(value)} could have its day or its month first. Write the date as yyyy-mm-dd.`);
    }
  } else {
    position = floorOf(value);
    const number = position || typeof value === "number" ? Number(value) : Number.NaN;
    if (Math.abs(number) === Number.POSITIVE_INFINITY) position = floorOf(Math.sign(number) * Number.MAX_VALUE);
    else if (position && field.type === "double") position = floorOf(toKey(field, value));
  }
  if (position || options.lenient) return position;
  const expected = EXPECTED[field.type as keyof typeof EXPECTED];
  throw queryError(`${quoted(value)} is not ${expected}, which the field ${quoted(name)} holds. Correct the value.`);
}
