import { PigeonholeError } from "../errors.ts";
import { DMY, dateOrders, isAmbiguousDate, MDY } from "./dates.ts";
import * as Kind from "./kinds.ts";
import type { Field } from "./types.ts";

/** What a field's values have shown. */
export interface Observed {
  /** A union of the bits in kinds.ts. */
  kinds: number;
  /** A value that needs a setting to be read, and its file. */
  doubt?: { value: string; file: string };
}

/** By dotted name. A field that has had no value is absent. */
export type Evidence = Map<string, Observed>;

export function observe(evidence: Evidence, name: string, kinds: number, file: string, doubtful?: string): void {
  const observed = evidence.get(name) ?? { kinds: 0 };
  observed.kinds |= kinds;
  if (doubtful !== undefined) observed.doubt ??= { value: doubtful, file };
  evidence.set(name, observed);
}

/** The kinds of a string that may be a date. */
export function dateKinds(text: string): number {
  const orders = dateOrders(text);
  if (orders === 0) return Kind.TEXT;
  const order = (orders & DMY ? 0 : Kind.NOT_DAY_FIRST) | (orders & MDY ? 0 : Kind.NOT_MONTH_FIRST);
  return (
    Kind.DATE |
    order |
    (/^\d{4}-\d\d-\d\d/.test(text) ? 0 : Kind.SPELLED_DATE) |
    (isAmbiguousDate(text) ? Kind.TWO_DAYS : 0)
  );
}

const VALUE_KINDS = Kind.INTEGER | Kind.WIDE_INTEGER | Kind.FRACTION | Kind.BOOLEAN | Kind.DATE | Kind.TEXT;
const ORDERS = Kind.NOT_DAY_FIRST | Kind.NOT_MONTH_FIRST;

function isOnly(kinds: number, allowed: number): boolean {
  return (kinds & VALUE_KINDS & ~allowed) === 0;
}

/** Whether decimals or dates are among a field's short strings, as when gaps are written `n/a` or `NaN`. */
export function isSpoiled({ kinds }: Observed): boolean {
  return (kinds & Kind.TEXT) !== 0 && (kinds & (Kind.FRACTION | Kind.DATE)) !== 0 && !(kinds & Kind.LONG_VALUE);
}

/** Whether some value can be read in two ways, and none of the others tells which is meant. */
export function isUndecided({ kinds }: Observed): boolean {
  if (kinds & Kind.TWO_NUMBERS) return isOnly(kinds, Kind.INTEGER | Kind.FRACTION);
  return isOnly(kinds, Kind.DATE) && (kinds & Kind.TWO_DAYS) !== 0 && (kinds & ORDERS) === 0;
}

/** Why a value of an undecided field cannot be read, and the setting that settles it. */
export function describeDoubt(name: string, value: string | undefined, kinds: number): string {
  const setting = (type: string, format: string): string =>
    `In --schema, write { "fields": { ${JSON.stringify(name)}: { "type": "${type}", "format": "${format}" } } }`;
  return kinds & Kind.TWO_NUMBERS
    ? `"${value}" could hold a decimal mark or a mark between thousands. ${setting("double", "1,234.5")}, or "1.234,5".`
    : `"${value}" could have its day or its month first. ${setting("date", "dmy")}, or "mdy".`;
}

/** The narrowest type that holds every value as it is. */
export function inferField(name: string, observed: Observed, analyzer: string): Field {
  const { kinds, doubt } = observed;
  if (isUndecided(observed)) {
    const place = `${doubt?.file}, field ${JSON.stringify(name)}`;
    throw new PigeonholeError("input", `${place}: ${describeDoubt(name, doubt?.value, kinds)}`);
  }
  if (isOnly(kinds, Kind.INTEGER | Kind.WIDE_INTEGER)) return { type: "long" };
  if (isOnly(kinds, Kind.INTEGER | Kind.FRACTION)) return { type: "double" };
  if (isOnly(kinds, Kind.BOOLEAN)) return { type: "boolean" };
  if (isOnly(kinds, Kind.DATE) && !(kinds & Kind.TWO_DAYS)) return { type: "date" };
  const format = isOnly(kinds, Kind.DATE) ? inferOrder(observed) : undefined;
  if (format) return { type: "date", format };
  return kinds & Kind.LONG_VALUE ? { type: "text", analyzer } : { type: "text", analyzer, keyword: true };
}

/**
 * Whether a JSON value that `toKey` accepts also leaves the field's inferred type as it is. If it does not, the type
 * was guessed from too small a sample. `text` is a string's content, or else the literal.
 */
export function keepsType({ type }: Field, text: string, isString: boolean): boolean {
  if (type === "text" || type === "keyword") return true;
  if (type === "date") return isString && dateOrders(text) !== 0;
  if (isString) return false;
  const integer = /^-?\d+$/.test(text);
  return type === "long" ? integer : !integer || Number.isSafeInteger(Number(text));
}

/** The order that dates need, if some of them read as two days and the others agree. */
export function inferOrder({ kinds }: Observed): string | undefined {
  if (!(kinds & Kind.TWO_DAYS)) return undefined;
  return (kinds & ORDERS) === Kind.NOT_MONTH_FIRST
    ? "dmy"
    : (kinds & ORDERS) === Kind.NOT_DAY_FIRST
      ? "mdy"
      : undefined;
}
