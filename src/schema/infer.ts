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
  return Kind.DATE | order | (isAmbiguousDate(text) ? Kind.TWO_DAYS : 0);
}

const VALUE_KINDS = Kind.INTEGER | Kind.WIDE_INTEGER | Kind.FRACTION | Kind.BOOLEAN | Kind.DATE | Kind.TEXT;
const ORDERS = Kind.NOT_DAY_FIRST | Kind.NOT_MONTH_FIRST;

function isOnly(kinds: number, allowed: number): boolean {
  return (kinds & VALUE_KINDS & ~allowed) === 0;
}

/** Whether the values are dates, and none of them tells whether the day or the month comes first. */
export function isUndecided({ kinds }: Observed): boolean {
  return isOnly(kinds, Kind.DATE) && (kinds & Kind.TWO_DAYS) !== 0 && (kinds & ORDERS) === 0;
}

/** The narrowest type that holds every value as it is. */
export function inferField(name: string, observed: Observed, analyzer: string): Field {
  const { kinds, doubt } = observed;
  if (isOnly(kinds, Kind.INTEGER | Kind.WIDE_INTEGER)) return { type: "long" };
  if (isOnly(kinds, Kind.INTEGER | Kind.FRACTION)) return { type: "double" };
  if (isOnly(kinds, Kind.BOOLEAN)) return { type: "boolean" };
  if (isUndecided(observed)) {
    const field = JSON.stringify(name);
    throw new PigeonholeError(
      "input",
      `${doubt?.file}, field ${field}: "${doubt?.value}" could have its day or its month first, and no other value ` +
        `tells. In --schema, write { "fields": { ${field}: { "type": "date", "format": "dmy" } } }, or "mdy".`,
    );
  }
  if (isOnly(kinds, Kind.DATE) && !(kinds & Kind.TWO_DAYS)) return { type: "date" };
  const format = isOnly(kinds, Kind.DATE) ? inferOrder(observed) : undefined;
  if (format) return { type: "date", format };
  return kinds & Kind.LONG_VALUE ? { type: "text", analyzer } : { type: "text", analyzer, keyword: true };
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
