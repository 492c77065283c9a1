import { DAY, dateOrder, HOUR, MINUTE, readDate, SECOND, zoneOffset } from "../schema/dates.ts";
import { type Floor, floorOf, quoted } from "../schema/values.ts";
import { type Context, queryError } from "./context.ts";

/** How many milliseconds a zone's clocks are ahead of UTC at an instant. */
export type Zone = (instant: number) => number;

/** How a query spells its dates. */
export interface DateOptions {
  /** Tried in turn, as `dateFormats` gives them. Absent: any usual spelling, or else milliseconds. */
  formats?: string[];
  /** For dates that spell no zone, and for rounding. */
  zone?: Zone;
}

const UTC: Zone = () => 0;
/** Longer than any real expression. It bounds the work that one can ask for. */
const LONGEST = 200;
const MATH = /^(?:[+-]\d{0,9}[yMwdhHms]|\/[yMwdhHms])*$/;
const STEP = /([+\-/])(\d*)(.)/g;
const CLOCK_UNITS: Record<string, number> = { w: 7 * DAY, d: DAY, h: HOUR, H: HOUR, m: MINUTE, s: SECOND };
/** 1 January 1970 was a Thursday, and weeks start on Monday. */
const FIRST_MONDAY = 4 * DAY;

const ISO_FORMAT =
  /^(?:strict_)?(?:date(?:_optional_time(?:_nanos)?|_time(?:_no_millis)?|_hour(?:_minute(?:_second(?:_millis|_fraction)?)?)?)?|year(?:_month(?:_day)?)?|basic_date(?:_time(?:_no_millis)?)?)$/;
const YEAR_FIRST_FORMAT = /^[yu]{4}(?:-MM|[-/.]?M+[-/.]?d+(?:(?: |'T')[Hh].*)?)?$/;
const EPOCH_UNITS = new Map([
  ["epoch_millis", 0],
  ["epoch_second", 3],
]);

/** The alternatives of an OpenSearch `format`, such as `dd/MM/yyyy||epoch_millis`. */
export function dateFormats(format: string): string[] {
  const formats = format.split("||").map((name) => name.trim());
  for (const name of formats) {
    if (EPOCH_UNITS.has(name) || ISO_FORMAT.test(name) || YEAR_FIRST_FORMAT.test(name) || dateOrder(name)) continue;
    throw queryError(
      `The date format ${quoted(name)} is not supported. Use strict_date_optional_time, epoch_millis, epoch_second ` +
        "or a pattern such as yyyy-MM-dd, dd/MM/yyyy or MM/dd/yyyy.",
    );
  }
  return [...new Set(formats)];
}

/** An offset such as `+01:00`, or an IANA name such as `Europe/Paris`. */
export function zoneNamed(context: Context, name: string): Zone {
  context.zones ??= new Map();
  const zone = context.zones.get(name.toLowerCase()) ?? makeZone(name);
  context.zones.set(name.toLowerCase(), zone);
  return zone;
}

function makeZone(name: string): Zone {
  const fixed = zoneOffset(name);
  if (fixed !== undefined) return () => fixed;
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
  } catch {
    throw queryError(`Unknown time zone ${quoted(name)}. Use an offset such as +01:00 or a name such as Europe/Paris.`);
  }
  return (instant) => {
    if (Number.isNaN(new Date(instant).getTime())) return Number.NaN;
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT(?:(.)(\d+):(\d+)(?::(\d+))?)?/.exec(format.format(instant)) ?? [];
    return (sign === "+" ? 1 : -1) * (+hours * HOUR + +minutes * MINUTE + +seconds * SECOND);
  };
}

/**
 * The milliseconds of a date, of `now-1d/d` or of `2025-03-04||+1M`; undefined if it is none of these.
 * `roundUp` takes the last millisecond of a rounding or of a partly spelled time, as `gt` and `lte` do.
 */
export function datePosition(
  context: Context,
  value: unknown,
  fieldFormat: string | undefined,
  { formats, zone = UTC }: DateOptions,
  roundUp: boolean,
): Floor | undefined {
  if (typeof value !== "string" && !formats) return floorOf(value);
  const text = String(value);
  if (text.length > LONGEST) return undefined;
  const bars = text.indexOf("||");
  if (text.startsWith("now")) {
    context.now ??= Date.now();
    return floorOf(calculate(context, context.now, text.slice("now".length), zone, roundUp));
  }
  const anchor = bars < 0 ? text : text.slice(0, bars);
  for (const format of formats ?? ["date", "epoch_millis"]) {
    const exponent = EPOCH_UNITS.get(format);
    const date = exponent === undefined ? readDate(anchor, dateOrder(format) ?? fieldFormat) : undefined;
    let position = exponent === undefined ? undefined : floorOf(exponent ? `${anchor}e${exponent}` : anchor);
    if (date) {
      const clock = date.clock + (roundUp && bars < 0 ? date.precision - 1 : 0);
      position = floorOf(date.offset === undefined ? instantOf(clock, zone) : clock - date.offset);
    }
    if (!position) continue;
    return bars < 0
      ? position
      : floorOf(calculate(context, Number(position.floor), text.slice(bars + 2), zone, roundUp));
  }
  return undefined;
}

/** NaN if the expression is malformed or leaves the calendar. */
function calculate(context: Context, anchor: number, math: string, zone: Zone, roundUp: boolean): number {
  if (!MATH.test(math)) return Number.NaN;
  let instant = anchor;
  for (const [, operator, digits, unit] of math.matchAll(STEP)) {
    context.countClauses(1);
    const clock = instant + zone(instant);
    // Hours and less are spans of time. Days and more are steps in the calendar, whose length the zone decides.
    const isSpan = CLOCK_UNITS[unit] < DAY;
    const target =
      operator === "/"
        ? add(startOf(clock, unit), roundUp ? 1 : 0, unit)
        : add(clock, Number(operator + (digits || 1)), unit);
    instant = isSpan ? instant + target - clock : instantOf(target, zone);
    if (operator === "/" && roundUp) instant--;
  }
  return instant;
}

export function add(clock: number, count: number, unit: string): number {
  if (unit in CLOCK_UNITS) return clock + count * CLOCK_UNITS[unit];
  const date = new Date(clock);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + count * (unit === "y" ? 12 : 1));
  // A day that the month lacks has run over into the next: step back to the month's last.
  return date.getUTCDate() === day ? date.getTime() : date.setUTCDate(0);
}

export function startOf(clock: number, unit: string): number {
  const length = CLOCK_UNITS[unit] ?? DAY;
  const start = Math.floor((clock - FIRST_MONDAY) / length) * length + FIRST_MONDAY;
  if (unit in CLOCK_UNITS) return start;
  return unit === "y" ? new Date(start).setUTCMonth(0, 1) : new Date(start).setUTCDate(1);
}

/** A time that the clocks show twice is its first showing, and one that they skip moves forward by the gap. */
export function instantOf(clock: number, zone: Zone): number {
  const before = zone(clock - DAY);
  if (zone(clock - before) === before) return clock - before;
  const after = zone(clock + DAY);
  return clock - (zone(clock - after) === after ? after : before);
}
