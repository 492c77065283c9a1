export type DateOrder = "dmy" | "mdy";

/** Bits of `dateOrders`. */
export const DMY = 1;
export const MDY = 2;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A date as it was spelled, before a zone is assumed for it. */
export interface SpelledDate {
  /** What the calendar and clock show, as milliseconds since 1970. */
  clock: number;
  /** Milliseconds ahead of UTC, if a zone was spelled. */
  offset: number | undefined;
  /** The smallest unit that was spelled, in milliseconds, and a day at most. */
  precision: number;
}

/** No spelling is longer, and the bound keeps the patterns below quick on any text. */
const LONGEST = 96;
const MONTHS = "january february march april may june july august september october november december".split(" ");
/** The names that RFC 2822 defines, as hours ahead of UTC. */
const ZONES = new Map(
  Object.entries({
    z: 0,
    ut: 0,
    utc: 0,
    gmt: 0,
    est: -5,
    edt: -4,
    cst: -6,
    cdt: -5,
    mst: -7,
    mdt: -6,
    pst: -8,
    pdt: -7,
  }),
);

const WEEKDAY = /^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? +/;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?|[a-z]{3,9})\2(\d\d?)(?!\d)/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)/;
const DAY_THEN_NAME = /^(\d\d?)(?:st|nd|rd|th|\.)?(?: of)?[-/ ]*([a-z]{3,9})\.?,?[-/ ]*(\d{4}|\d\d)(?!\d)/;
const NAME_THEN_DAY = /^([a-z]{3,9})\.?[-/ ]+(\d\d?)(?:st|nd|rd|th)?(?:, *|[-/ ]+)(\d{4}|\d\d)(?!\d)/;
const CTIME = /^([a-z]{3} +\d\d?)( \d\d:\d\d:\d\d.*)( \d{4})$/;
const COMPACT = /^((?:19|20|21)\d\d)(\d\d)(\d\d)(?:t(\d\d)(\d\d)(\d\d)(.*))?$/;
const YEAR_OR_MONTH = /^(\d{4})(?:-(\d\d))?$/;
const LIKELY_CODE = /^(?:\d+|\d+-\d+|\d\d?[-.]\d\d?[-.]\d\d)$/;
const TIME = /^(?:t|:|,? +(?:at )?)(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)?(?: *([ap])\.?m\.?)? *(.*)$/;
const OFFSET = /^(?:gmt|utc?)?([+-])(\d\d?)(?::?(\d\d))?(?: utc)?$/;

/** Milliseconds since 1970, or undefined if the text is no date, or could be two and `format` does not say which. */
export function parseDate(text: string, format?: string): number | undefined {
  const iso = parseIso(text);
  if (!Number.isNaN(iso)) return iso;
  const date = readDate(text, format);
  return date && date.clock - (date.offset ?? 0);
}

/** Reduces "dmy", "mdy" or a pattern such as "dd/MM/yyyy" or "%m/%d/%Y" to whether the day or the month leads. */
export function dateOrder(format: string | undefined): DateOrder | undefined {
  if (format === undefined || format === "dmy" || format === "mdy") return format;
  if (/^%?d+[-/. ]+%?m+[-/. ]+%?[yu]/i.test(format)) return "dmy";
  if (/^%?m+[-/. ]+%?d+[-/., ]+%?[yu]/i.test(format)) return "mdy";
  return undefined;
}

/** The orders under which the text is a date. Spellings that are more often codes (2025, 2010-11, 1.2.25) have none. */
export function dateOrders(text: string): number {
  if (!Number.isNaN(parseIso(text))) return DMY | MDY;
  if (text.length > LONGEST || LIKELY_CODE.test(text.trim())) return 0;
  return (readDate(text, "dmy") ? DMY : 0) | (readDate(text, "mdy") ? MDY : 0);
}

/** Whether only a format can say which day is meant. By custom, a date with dots has its day first. */
export function isAmbiguousDate(text: string): boolean {
  return parseDate(text) === undefined && readDate(text, "dmy") !== undefined && readDate(text, "mdy") !== undefined;
}

/** Reads any of the usual spellings. */
export function readDate(spelling: string, format?: string): SpelledDate | undefined {
  if (spelling.length > LONGEST || !/\d/.test(spelling)) return undefined;
  const text = spelling.trim().toLowerCase().replace(/\s/g, " ").replace(WEEKDAY, "").replace(CTIME, "$1$3$2");
  let match = YEAR_FIRST.exec(text);
  if (match) return withTime(midnight(+match[1], monthOf(match[3]), +match[4]), text.slice(match[0].length));
  match = YEAR_LAST.exec(text);
  if (match) return withTime(orderedMidnight(match, dateOrder(format)), text.slice(match[0].length));
  match = DAY_THEN_NAME.exec(text);
  if (match) return withTime(midnight(yearOf(match[3]), monthOf(match[2]), +match[1]), text.slice(match[0].length));
  match = NAME_THEN_DAY.exec(text);
  if (match) return withTime(midnight(yearOf(match[3]), monthOf(match[1]), +match[2]), text.slice(match[0].length));
  match = COMPACT.exec(text);
  if (match) {
    const time = match[4] ? `t${match[4]}:${match[5]}:${match[6]}${match[7]}` : "";
    return withTime(midnight(+match[1], +match[2], +match[3]), time);
  }
  match = YEAR_OR_MONTH.exec(text);
  return match ? withTime(midnight(+match[1], +(match[2] ?? 1), 1), "") : undefined;
}

/** Milliseconds ahead of UTC of a zone such as "Z", "EST" or "+01:00". */
export function zoneOffset(zone: string): number | undefined {
  const text = zone.toLowerCase();
  const hours = ZONES.get(text);
  if (hours !== undefined) return hours * HOUR;
  const match = OFFSET.exec(text);
  if (!match || +match[2] > 18 || +match[3] > 59) return undefined;
  return (match[1] === "-" ? -1 : 1) * (+match[2] * HOUR + +(match[3] ?? 0) * MINUTE);
}

function orderedMidnight([, first, separator, second, year]: string[], order: DateOrder | undefined): number {
  const dayFirst = midnight(yearOf(year), +second, +first);
  const monthFirst = midnight(yearOf(year), +first, +second);
  if (order) return order === "dmy" ? dayFirst : monthFirst;
  if (Number.isNaN(dayFirst)) return monthFirst;
  return Number.isNaN(monthFirst) || dayFirst === monthFirst || separator === "." ? dayFirst : Number.NaN;
}

function withTime(day: number, time: string): SpelledDate | undefined {
  if (Number.isNaN(day)) return undefined;
  if (time === "") return { clock: day, offset: undefined, precision: DAY };
  const match = TIME.exec(time);
  if (!match) return undefined;
  const [, hours, minutes, seconds, fraction, half, zone] = match;
  if (!minutes && !half && !time.startsWith("t")) return undefined;
  if (+hours > (half ? 12 : 23) || +minutes > 59 || +seconds > 59) return undefined;
  const offset = zone ? zoneOffset(zone.replace(/ *(?:\(.*\)|\[.*\])$/, "")) : undefined;
  if (zone && offset === undefined) return undefined;
  const hour = half ? (+hours % 12) + (half === "p" ? 12 : 0) : +hours;
  const milliseconds = fraction ? +fraction.padEnd(3, "0").slice(0, 3) : 0;
  return {
    clock: day + hour * HOUR + +(minutes ?? 0) * MINUTE + +(seconds ?? 0) * SECOND + milliseconds,
    offset,
    precision: fraction ? 1 : seconds ? SECOND : minutes ? MINUTE : HOUR,
  };
}

/** Two digits follow POSIX: 69 to 99 are in the 1900s, the rest in the 2000s. */
function yearOf(digits: string): number {
  return digits.length === 4 ? +digits : +digits + (+digits < 69 ? 2000 : 1900);
}

function monthOf(text: string): number {
  return text.length < 3 ? +text : MONTHS.findIndex((name) => name.startsWith(text)) + 1;
}

const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const DAYS_BEFORE_1970 = 719_528;

/** The start of a day in the years 0 to 9999, or NaN if there is no such day. */
function midnight(year: number, month: number, day: number): number {
  if (!(year >= 0 && month >= 1 && month <= 12 && day >= 1)) return Number.NaN;
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0;
  const dayOfYear = DAYS_BEFORE_MONTH[month - 1] + (month > 2 ? leap : 0) + day - 1;
  if (dayOfYear >= DAYS_BEFORE_MONTH[month] + (month > 1 ? leap : 0)) return Number.NaN;
  const leapDays = ((year + 3) >> 2) - (((year + 99) / 100) | 0) + (((year + 399) / 400) | 0);
  return (year * 365 + leapDays + dayOfYear - DAYS_BEFORE_1970) * DAY;
}

const SPACE = 0x20;
const PLUS = 0x2b;
const HYPHEN = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const LETTER_T = 0x54;
const LETTER_Z = 0x5a;
/** Stays negative when it is added to any two digits' hundreds. */
const NOT_DIGITS = -100_000;

function twoDigits(text: string, at: number): number {
  const tens = text.charCodeAt(at) - ZERO;
  const units = text.charCodeAt(at + 1) - ZERO;
  return tens >= 0 && tens <= 9 && units >= 0 && units <= 9 ? tens * 10 + units : NOT_DIGITS;
}

/** `yyyy-mm-dd[Thh:mm:ss[.fff][Z|+hh:mm]]`, which is most dates, without allocating. NaN leaves the text to `readDate`. */
function parseIso(text: string): number {
  const end = text.length;
  if (end < 10 || end > LONGEST || text.charCodeAt(4) !== HYPHEN || text.charCodeAt(7) !== HYPHEN) return Number.NaN;
  const day = midnight(twoDigits(text, 0) * 100 + twoDigits(text, 2), twoDigits(text, 5), twoDigits(text, 8));
  if (end === 10) return day;
  const separator = text.charCodeAt(10);
  if (end < 19 || (separator !== LETTER_T && separator !== SPACE)) return Number.NaN;
  const seconds = twoDigits(text, 17);
  if (text.charCodeAt(16) !== COLON || seconds < 0 || seconds > 59) return Number.NaN;
  let clock = day + hoursAndMinutes(text, 11, 23) + seconds * SECOND;
  let at = 19;
  if (at < end && text.charCodeAt(at) === DOT) {
    for (let scale = 100; ++at < end; scale = (scale / 10) | 0) {
      const digit = text.charCodeAt(at) - ZERO;
      if (digit < 0 || digit > 9) break;
      clock += digit * scale;
    }
    if (at === 20) return Number.NaN;
  }
  if (at === end) return clock;
  const sign = text.charCodeAt(at);
  if (sign === LETTER_Z && at + 1 === end) return clock;
  if ((sign !== PLUS && sign !== HYPHEN) || at + 6 !== end) return Number.NaN;
  return clock + (sign === PLUS ? -1 : 1) * hoursAndMinutes(text, at + 1, 18);
}

function hoursAndMinutes(text: string, at: number, lastHour: number): number {
  const hours = twoDigits(text, at);
  const minutes = twoDigits(text, at + 3);
  if (hours < 0 || hours > lastHour || minutes < 0 || minutes > 59 || text.charCodeAt(at + 2) !== COLON) {
    return Number.NaN;
  }
  return hours * HOUR + minutes * MINUTE;
}
