import { PigeonholeError } from "../errors.ts";
import { dateOrder, isAmbiguousDate, parseDate } from "./dates.ts";
import type { Field, Key } from "./types.ts";

export const MIN_LONG = -(2n ** 63n);
export const MAX_LONG = 2n ** 63n - 1n;
/** The milliseconds, either side of 1970, that a `Date` can hold. */
const MAX_DATE = 8_640_000_000_000_000n;

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
/** A double holds every integer of this many digits, and every power of ten up to it. */
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

const float = new Float64Array(1);
const floatBits = new BigInt64Array(float.buffer);

/**
 * The key of a value, for indexing and queries alike. A number may come as its literal text, which keeps every digit.
 * A misfit's message holds the cause and the remedy; the caller puts the place in front.
 */
export function toKey(field: Field, value: unknown): Key {
  switch (field.type) {
    case "text":
    case "keyword":
      return String(value);
    case "long":
      return longKey(value);
    case "double":
      return doubleKey(value);
    case "date":
      return dateKey(value, field.format);
    case "boolean":
      return booleanKey(value);
  }
}

/** The value of a key. A long past 2^53 is a bigint, and a date is its milliseconds. */
export function fromKey(field: Field, key: Key): string | number | bigint | boolean {
  if (typeof key === "string") return key;
  if (field.type === "boolean") return key !== 0n;
  if (field.type === "double") {
    floatBits[0] = key < 0n ? key ^ MAX_LONG : key;
    return float[0];
  }
  const number = Number(key);
  return Number.isSafeInteger(number) ? number : key;
}

/** Where a number lies among the integers. */
export interface Floor {
  /** The greatest integer that is not above it. Far beyond 64 bits, only some integer that is beyond them too. */
  floor: bigint;
  whole: boolean;
}

/** Exact for a number, a bigint or a decimal's text of any length; undefined for anything else. */
export function floorOf(value: unknown): Floor | undefined {
  if (typeof value === "bigint") return { floor: value, whole: true };
  if (typeof value === "number") {
    return Number.isFinite(value) ? { floor: BigInt(Math.floor(value)), whole: Number.isInteger(value) } : undefined;
  }
  const match = typeof value === "string" ? DECIMAL.exec(value.trim()) : null;
  if (!match) return undefined;
  const [, sign, integer, fraction = "", exponent = "0"] = match;
  const digits = (integer + fraction).replace(/^0+/, "");
  const beforePoint = Math.min(Math.max(digits.length - fraction.length + Number(exponent), 0), 21);
  const magnitude = BigInt(digits.slice(0, beforePoint).padEnd(beforePoint, "0"));
  const whole = beforePoint === 21 || !/[1-9]/.test(digits.slice(beforePoint));
  return { floor: sign === "-" ? -magnitude - (whole ? 0n : 1n) : magnitude, whole };
}

/** A value as a message shows it: quoted, escaped and of a readable length. */
export function quoted(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
  if (typeof value !== "object" || value === null) return typeof value === "function" ? "a function" : String(value);
  return Array.isArray(value) ? "a list" : "an object";
}

function longKey(value: unknown): bigint {
  if (typeof value === "string") {
    const short = shortDecimal(value);
    if (Number.isInteger(short)) return BigInt(short);
  }
  const number = floorOf(value);
  if (!number?.whole) throw misfit(value, "is not a whole number", number ? "double" : "keyword");
  if (number.floor < MIN_LONG || number.floor > MAX_LONG) throw misfit(value, "does not fit in 64 bits");
  return number.floor;
}

function doubleKey(value: unknown): bigint {
  let number = typeof value === "number" || typeof value === "bigint" ? Number(value) : Number.NaN;
  if (typeof value === "string") {
    number = shortDecimal(value);
    if (Number.isNaN(number) && DECIMAL.test(value.trim())) number = Number(value);
  }
  if (!Number.isFinite(number)) throw misfit(value, Number.isNaN(number) ? "is not a number" : "is too large a number");
  float[0] = Math.abs(number);
  // Flipping every bit of the magnitude sets the sign and reverses the order, in one step.
  return number < 0 ? ~floatBits[0] : floatBits[0];
}

function dateKey(value: unknown, format: string | undefined): bigint {
  if (typeof value === "string") {
    const time = parseDate(value, format);
    if (time !== undefined) return BigInt(time);
  }
  const number = floorOf(value);
  if (number?.whole && number.floor >= -MAX_DATE && number.floor <= MAX_DATE) return number.floor;
  if (typeof value === "string" && isAmbiguousDate(value)) {
    throw new PigeonholeError(
      "input",
      `${quoted(value)} could have its day or its month first. ` +
        'Give the field { "type": "date", "format": "dmy" } or "mdy" in --schema, or write the date as yyyy-mm-dd.',
    );
  }
  const order = typeof value === "string" && parseDate(value) !== undefined ? dateOrder(format) : undefined;
  throw misfit(value, order ? `is not a date with its ${order === "dmy" ? "day" : "month"} first` : "is not a date");
}

function booleanKey(value: unknown): bigint {
  const word = typeof value === "string" ? value.trim().toLowerCase() : value;
  if (word === true || word === "true") return 1n;
  if (word === false || word === "false") return 0n;
  throw misfit(value, "is not true or false");
}

const HYPHEN = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;

/** `-123.45` with few enough digits that one division rounds it correctly; NaN for any other text. */
function shortDecimal(text: string): number {
  const start = text.charCodeAt(0) === HYPHEN ? 1 : 0;
  if (text.length - start > EXACT_DIGITS) return Number.NaN;
  let digits = 0;
  let point = -1;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= ZERO && code <= ZERO + 9) digits = digits * 10 + (code - ZERO);
    else if (code === DOT && point < 0 && at > start) point = at;
    else return Number.NaN;
  }
  if (text.length === start) return Number.NaN;
  const magnitude = point < 0 ? digits : digits / POWERS_OF_TEN[text.length - 1 - point];
  return start ? -magnitude : magnitude;
}

function misfit(value: unknown, cause: string, type = "keyword"): PigeonholeError {
  return new PigeonholeError(
    "input",
    `${quoted(value)} ${cause}. Make the field a ${type} in --schema, or correct the value.`,
  );
}
