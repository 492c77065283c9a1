import { DATE, FRACTION, INTEGER, TEXT, WIDE_INTEGER } from "../../src/schema/kinds";
import { COLON, isDigit, LOWER_CASE, MINUS, PLUS, POINT, SPACE, ZERO } from "./output";

/** Whether a number near the largest double is one. */
declare function isFiniteNumber(start: usize, length: usize): bool;
/** The kinds of a date in any spelling, or `TEXT`. `field` tells apart the fields of one survey. */
declare function spelledDateKinds(start: usize, length: usize, field: u32): u32;

const LETTER_E: u8 = 0x65;
export const LETTER_T: u8 = 0x54;
const LETTER_Z: u8 = 0x5a;
/** No spelling of a date is longer. */
const DATE_BYTES: usize = 96;

export function skipDigits(at: usize, end: usize): usize {
  while (at < end && isDigit(load<u8>(at))) at++;
  return at;
}

function valueOfDigits(at: usize, end: usize): u64 {
  let value: u64 = 0;
  for (; at < end; at++) value = value * 10 + (load<u8>(at) - ZERO);
  return value;
}

/** The kind of a number as JSON writes it. Anything else, such as `007`, is `TEXT`. */
export function numberKind(start: usize, end: usize): u32 {
  const negative = load<u8>(start) === MINUS;
  const first = start + usize(negative);
  let at = skipDigits(first, end);
  const digits = at - first;
  if (digits === 0 || (digits > 1 && load<u8>(first) === ZERO)) return TEXT;
  if (at === end) {
    if (digits < 16) return INTEGER;
    const value = valueOfDigits(first, end);
    if (digits > 19 || value > u64(i64.MAX_VALUE) + u64(negative)) return TEXT;
    return value <= u64(f64.MAX_SAFE_INTEGER) ? INTEGER : WIDE_INTEGER;
  }
  if (load<u8>(at) === POINT) {
    const fraction = at + 1;
    at = skipDigits(fraction, end);
    if (at === fraction) return TEXT;
  }
  let exponent = at;
  if (at < end && (load<u8>(at) | LOWER_CASE) === LETTER_E) {
    exponent = at + 1 + usize(load<u8>(at + 1) === MINUS || load<u8>(at + 1) === PLUS);
    at = skipDigits(exponent, end);
    if (at === exponent) return TEXT;
  }
  if (at !== end) return TEXT;
  return (digits < 200 && end - exponent < 3) || isFiniteNumber(start, end - start) ? FRACTION : TEXT;
}

/** The value of two digits, or 100. */
function pair(at: usize): u32 {
  const tens = load<u8>(at);
  const ones = load<u8>(at + 1);
  return isDigit(tens) && isDigit(ones) ? u32(tens - ZERO) * 10 + (ones - ZERO) : 100;
}

export function daysInMonth(year: u32, month: u32): u32 {
  if (month !== 2) return 30 + ((month + (month >> 3)) & 1);
  return 28 + u32(year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0));
}

/**
 * Whether text is a date in the commonest forms of ISO 8601, which need no call to JavaScript:
 *
 *     2025-03-04[T09:30:00[.123][Z|+01:00]]      a space may stand for the T
 *     0    5  8  10 13 16 19
 */
export function isIsoDate(start: usize, end: usize): bool {
  if (end - start < 10 || load<u8>(start + 4) !== MINUS || load<u8>(start + 7) !== MINUS) return false;
  const month = pair(start + 5);
  if (pair(start) > 99 || pair(start + 2) > 99 || month - 1 >= 12) return false;
  if (pair(start + 8) - 1 >= daysInMonth(pair(start) * 100 + pair(start + 2), month)) return false;
  if (end - start === 10) return true;
  if (end - start < 19 || (load<u8>(start + 10) !== LETTER_T && load<u8>(start + 10) !== SPACE)) return false;
  if (!isHourAndMinute(start + 11) || load<u8>(start + 16) !== COLON || pair(start + 17) > 59) return false;
  let at = start + 19;
  if (at + 1 < end && load<u8>(at) === POINT && isDigit(load<u8>(at + 1))) at = skipDigits(at + 1, min(end, at + 10));
  if (at === end) return true;
  const zone = load<u8>(at);
  if (zone === LETTER_Z) return at + 1 === end;
  return (zone === PLUS || zone === MINUS) && at + 6 === end && isHourAndMinute(at + 1) && pair(at + 1) < 15;
}

function isHourAndMinute(at: usize): bool {
  return pair(at) < 24 && load<u8>(at + 2) === COLON && pair(at + 3) < 60;
}

/** The kinds of a string that is no number: a date's, or `TEXT`. */
export function stringKinds(start: usize, end: usize, field: u32): u32 {
  if (isIsoDate(start, end)) return DATE;
  return end - start > DATE_BYTES ? TEXT : spelledDateKinds(start, end - start, field);
}
