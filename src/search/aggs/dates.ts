// How an aggregation on a date field reads and spells dates: its `format` and `time_zone`.
import { type Context, queryError } from "../../query/context.ts";
import { dateFormats, datePosition, type Zone, zoneNamed } from "../../query/date-math.ts";
import type { Parameters } from "../../query/parameters.ts";
import { DAY, HOUR, MINUTE } from "../../schema/dates.ts";
import { quoted } from "../../schema/values.ts";
import type { ValueField } from "../values.ts";
import type { Spelling } from "./plan.ts";

export interface Dates {
  zone: Zone;
  spell: Spelling;
  /** The milliseconds of the parameter `name`, which may use date math. */
  read(name: string, given: unknown): number;
}

/** Spells one part of a date. The clock's UTC fields are the local time. */
type Part = (clock: Date, offset: number) => string;

const UTC: Zone = () => 0;
const DATE_TIME = "yyyy-MM-dd'T'HH:mm:ss";
const NAMED = new Map([
  ["date_optional_time", `${DATE_TIME}.SSSXXX`],
  ["date_time", `${DATE_TIME}.SSSXXX`],
  ["date_time_no_millis", `${DATE_TIME}XXX`],
  ["date_hour_minute_second", DATE_TIME],
  ["date_hour_minute", "yyyy-MM-dd'T'HH:mm"],
  ["date_hour", "yyyy-MM-dd'T'HH"],
  ["date", "yyyy-MM-dd"],
  ["year_month_day", "yyyy-MM-dd"],
  ["year_month", "yyyy-MM"],
  ["year", "yyyy"],
  ["basic_date", "yyyyMMdd"],
]);
const LONGEST_FORMAT = 200;
const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

const NUMBERS: Record<string, (clock: Date) => number> = {
  y: (clock) => clock.getUTCFullYear(),
  u: (clock) => clock.getUTCFullYear(),
  Q: (clock) => Math.floor(clock.getUTCMonth() / 3) + 1,
  M: (clock) => clock.getUTCMonth() + 1,
  d: (clock) => clock.getUTCDate(),
  H: (clock) => clock.getUTCHours(),
  h: (clock) => clock.getUTCHours() % 12 || 12,
  m: (clock) => clock.getUTCMinutes(),
  s: (clock) => clock.getUTCSeconds(),
};
const WORDS: Record<string, Part> = {
  yy: (clock) => padded(clock.getUTCFullYear(), 2).slice(-2),
  MMM: (clock) => MONTHS[clock.getUTCMonth()].slice(0, 3),
  MMMM: (clock) => MONTHS[clock.getUTCMonth()],
  E: (clock) => DAYS[clock.getUTCDay()].slice(0, 3),
  EEE: (clock) => DAYS[clock.getUTCDay()].slice(0, 3),
  EEEE: (clock) => DAYS[clock.getUTCDay()],
  a: (clock) => (clock.getUTCHours() < 12 ? "AM" : "PM"),
  SSS: (clock) => padded(clock.getUTCMilliseconds(), 3),
  XXX: (_, offset) => (offset === 0 ? "Z" : spellOffset(offset, ":")),
  Z: (_, offset) => spellOffset(offset, ""),
};

export function datesOf(context: Context, parameters: Parameters, { field }: ValueField): Dates {
  const zoneName = parameters.string("time_zone");
  const format = parameters.string("format");
  const zone = zoneName === undefined ? UTC : byDay(zoneNamed(context, zoneName));
  return {
    zone,
    spell: spelling(format?.split("||")[0].trim() ?? "date_time", zone),
    read(name, given) {
      const value = parameters.scalar(name, given);
      const formats = typeof value === "string" ? readableFormats(format) : undefined;
      const time = Number(datePosition(context, value, field.format, { formats, zone }, false)?.floor);
      if (Number.isNaN(new Date(time).getTime()))
        throw parameters.wrong(name, "a date, such as 2025-03-04 or now-1d", given);
      return time;
    },
  };
}

/** A format such as `MMM yyyy` only spells, and then dates are read in their usual forms. */
function readableFormats(format: string | undefined): string[] | undefined {
  try {
    return format === undefined ? undefined : dateFormats(format);
  } catch {
    return undefined;
  }
}

/** Asking a named zone is slow, and its offset is the same all day on all days but two or so a year. */
function byDay(zone: Zone): Zone {
  const offsets = new Map<number, number>();
  const atMidnight = (day: number): number => {
    const offset = offsets.get(day) ?? zone(day * DAY);
    offsets.set(day, offset);
    return offset;
  };
  return (instant) => {
    const day = Math.floor(instant / DAY);
    const offset = atMidnight(day);
    return offset === atMidnight(day + 1) ? offset : zone(instant);
  };
}

function spelling(format: string, zone: Zone): Spelling {
  if (format === "epoch_millis") return String;
  if (format === "epoch_second") return (time) => String(time / 1000);
  if (format.length > LONGEST_FORMAT) throw unsupported(format, `more than ${LONGEST_FORMAT} characters`);
  const pattern = NAMED.get(format.replace(/^strict_/, "")) ?? format;
  const parts = (pattern.match(/'[^']*'|([a-z])\1*|./gis) ?? []).map((token) => partOf(token, format));
  return (time) => {
    const offset = zone(time);
    const clock = new Date(time + offset);
    if (Number.isNaN(clock.getTime())) return String(time);
    let text = "";
    for (const part of parts) text += part(clock, offset);
    return text;
  };
}

function partOf(token: string, format: string): Part {
  if (Object.hasOwn(WORDS, token)) return WORDS[token];
  if (!/^[a-z]/i.test(token)) {
    const text = token.length > 1 ? token.slice(1, -1) || "'" : token;
    return () => text;
  }
  const number = NUMBERS[token[0]];
  if (!number || token.length > (/[yu]/.test(token) ? 4 : 2)) throw unsupported(format, quoted(token));
  // ISO 8601 marks a year that runs over its four digits.
  return (clock) => (token.length === 4 && number(clock) > 9999 ? "+" : "") + padded(number(clock), token.length);
}

function unsupported(format: string, part: string): Error {
  return queryError(
    `The date format ${quoted(format)} has ${part}, which is not supported. Use strict_date_optional_time, ` +
      "epoch_millis, or a pattern of yyyy, Q, MM, MMM, dd, EEE, HH, hh, a, mm, ss, SSS, XXX and 'quoted text'.",
  );
}

function padded(number: number, digits: number): string {
  return (number < 0 ? "-" : "") + String(Math.abs(number)).padStart(digits, "0");
}

function spellOffset(offset: number, colon: string): string {
  const size = Math.abs(offset);
  const [hours, minutes] = [size / HOUR, (size % HOUR) / MINUTE].map((part) => padded(Math.floor(part), 2));
  return `${offset < 0 ? "-" : "+"}${hours}${colon}${minutes}`;
}
