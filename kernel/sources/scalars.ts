// Parquet's values, in their PLAIN encoding, as JSON.
import { dtoa_buffered } from "util/number";
import {
  AS_BINARY,
  AS_BOOLEAN,
  AS_BYTE_DECIMAL,
  AS_DATE,
  AS_DECIMAL,
  AS_FLOAT,
  AS_INT96,
  AS_SIGNED,
  AS_TIME,
  AS_UNSIGNED,
  AS_UTC_TIMESTAMP,
  AS_UUID,
  DECIMAL_BYTES,
} from "../../src/sources/parquet/codes";
import {
  COLON,
  MINUS,
  PLUS,
  POINT,
  QUOTE,
  writeAscii,
  writeByte,
  writeDigits,
  writeHex,
  writeString,
  writeUnsigned,
  ZERO,
} from "./output";

/** The most that a value writes, beyond the escapes of its bytes. */
export const SCALAR_ROOM: usize = 8 * DECIMAL_BYTES;

const SECONDS_IN_DAY: i64 = 86400;
const JULIAN_DAY_OF_1970: i64 = 2440588;
const BILLION: u64 = 1000000000;

const magnitude = memory.data(DECIMAL_BYTES);
const digits = memory.data(4 * DECIMAL_BYTES);

function floorDivide(value: i64, divisor: i64): i64 {
  return value / divisor - i64(value % divisor < 0);
}

function writeSigned(out: usize, value: i64): usize {
  return value < 0 ? writeUnsigned(writeByte(out, MINUS), 0 - u64(value)) : writeUnsigned(out, value);
}

/** JSON has no NaN or infinity, so those are strings. */
function writeFloat<T extends number>(out: usize, value: T): usize {
  if (value - value !== 0) return writeAscii(out, value > 0 ? '"Infinity"' : value < 0 ? '"-Infinity"' : '"NaN"');
  const length = usize(dtoa_buffered<T>(digits, value));
  for (let i: usize = 0; i < length; i++) store<u8>(out + i, load<u8>(digits + 2 * i));
  return out + length;
}

/** Sign, 5 bits of exponent and 10 of fraction, moved to their places in a single and scaled by the biases. */
function widenHalf(half: u32): f32 {
  const bits = ((half & 0x8000) << 16) | ((half & 0x7fff) << 13);
  if ((half & 0x7c00) === 0x7c00) return reinterpret<f32>(bits | 0x7f800000);
  return reinterpret<f32>(bits) * reinterpret<f32>((2 * 127 - 15) << 23);
}

/** Writes the digits from `at` with a point before the last `scale`. */
function writeScaled(out: usize, at: usize, end: usize, scale: usize): usize {
  while (end - at > 1 && load<u8>(at) === ZERO) at++;
  if (end - at <= scale) out = writeByte(out, ZERO);
  while (end - at > scale) out = writeByte(out, load<u8>(at++));
  if (scale > 0) out = writeByte(out, POINT);
  for (let zeros = scale - (end - at); zeros > 0; zeros--) out = writeByte(out, ZERO);
  while (at < end) out = writeByte(out, load<u8>(at++));
  return out;
}

function writeDecimal(out: usize, value: i64, scale: usize): usize {
  if (value < 0) out = writeByte(out, MINUS);
  return writeScaled(out, digits, writeUnsigned(digits, value < 0 ? 0 - u64(value) : value), scale);
}

/** Two's complement, big-endian, by long division. */
function writeByteDecimal(out: usize, at: usize, length: usize, scale: usize): usize {
  const negative = length > 0 && load<i8>(at) < 0;
  let carry = u32(negative);
  for (let i = length; i > 0; i--, carry >>= 8) {
    carry += u32(load<u8>(at + i - 1)) ^ (negative ? 0xff : 0);
    store<u8>(magnitude + i - 1, carry);
  }
  const end = digits + 3 * DECIMAL_BYTES;
  let start = end;
  let first: usize = 0;
  do {
    let rest: u64 = 0;
    while (first < length && load<u8>(magnitude + first) === 0) first++;
    for (let i = first; i < length; i++) {
      rest = (rest << 8) | load<u8>(magnitude + i);
      store<u8>(magnitude + i, rest / BILLION);
      rest %= BILLION;
    }
    start -= 9;
    writeDigits(start, rest, 9);
  } while (first < length);
  return writeScaled(negative ? writeByte(out, MINUS) : out, start, end, scale);
}

/** Counts in eras of 400 years that start on 1 March, which puts leap days last. */
function writeDay(out: usize, days: i64): usize {
  const era = floorDivide(days + 719468, 146097);
  const dayOfEra = u32(days + 719468 - era * 146097);
  const yearOfEra = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36524 - dayOfEra / 146096) / 365;
  const dayOfYear = dayOfEra - (365 * yearOfEra + yearOfEra / 4 - yearOfEra / 100);
  const sinceMarch = (5 * dayOfYear + 2) / 153;
  const year = era * 400 + yearOfEra + i64(sinceMarch >= 10);
  if (u64(year) <= 9999) out = writeDigits(out, year, 4);
  else out = writeDigits(writeByte(out, year < 0 ? MINUS : PLUS), abs(year), abs(year) > 999999 ? 9 : 6);
  out = writeDigits(writeByte(out, MINUS), ((sinceMarch + 2) % 12) + 1, 2);
  return writeDigits(writeByte(out, MINUS), dayOfYear - (153 * sinceMarch + 2) / 5 + 1, 2);
}

function ticksInSecond(scale: usize): i64 {
  return scale === 3 ? 1000 : scale === 6 ? 1000000 : BILLION;
}

/** The fraction has as many groups of three digits as it needs. */
function writeClock(out: usize, ticks: u64, scale: usize): usize {
  const seconds = ticks / ticksInSecond(scale);
  let fraction = ticks % ticksInSecond(scale);
  out = writeByte(writeDigits(out, seconds / 3600, 2), COLON);
  out = writeDigits(writeByte(writeDigits(out, (seconds / 60) % 60, 2), COLON), seconds % 60, 2);
  if (fraction === 0) return out;
  for (; fraction % 1000 === 0; fraction /= 1000) scale -= 3;
  return writeDigits(writeByte(out, POINT), fraction, scale);
}

function writeTimestamp(out: usize, days: i64, ticks: i64, scale: usize): usize {
  const ticksInDay = SECONDS_IN_DAY * ticksInSecond(scale);
  const whole = floorDivide(ticks, ticksInDay);
  return writeClock(writeAscii(writeDay(out, days + whole), "T"), ticks - whole * ticksInDay, scale);
}

/** Spark lets its count of microseconds overflow as it writes a far date, so it must overflow back here. */
function writeInt96(out: usize, nanoseconds: i64, julianDay: i64): usize {
  const microsInDay = SECONDS_IN_DAY * ticksInSecond(6);
  const micros = (julianDay - JULIAN_DAY_OF_1970) * microsInDay + nanoseconds / 1000;
  const days = floorDivide(micros, microsInDay);
  return writeTimestamp(out, days, (micros - days * microsInDay) * 1000 + (nanoseconds % 1000), 9);
}

function isUtf8(at: usize, end: usize): bool {
  while (at < end) {
    const lead = u32(load<u8>(at++));
    if (lead < 0x80) continue;
    const trail = clz(~(lead << 24)) - 1;
    if (trail - 1 > 2 || at + trail > end) return false;
    let code = lead & (0x3f >> trail);
    for (const stop = at + trail; at < stop; at++) {
      if (load<u8>(at) >> 6 !== 2) return false;
      code = (code << 6) | (load<u8>(at) & 0x3f);
    }
    const least: u32 = trail === 1 ? 0x80 : trail === 2 ? 0x800 : 0x10000;
    if (code < least || code > 0x10ffff || code >> 11 === 0x1b) return false;
  }
  return true;
}

function writeQuoted(out: usize, at: usize, length: usize, form: u32, scale: usize): usize {
  const integer = length === 4 ? i64(load<i32>(at)) : load<i64>(at);
  if (form === AS_DATE) return writeDay(out, integer);
  if (form === AS_TIME) return writeClock(out, integer, scale);
  if (form === AS_INT96) return writeInt96(out, integer, load<i32>(at + sizeof<i64>()));
  if (form !== AS_UUID && form !== AS_BINARY) {
    out = writeTimestamp(out, 0, integer, scale);
    return form === AS_UTC_TIMESTAMP ? writeAscii(out, "Z") : out;
  }
  if (form === AS_BINARY) out = writeAscii(out, "\\\\x");
  for (let i: usize = 0; i < length; i++) {
    if (form === AS_UUID && i >= 4 && i <= 10 && i % 2 === 0) out = writeByte(out, MINUS);
    out = writeHex(out, load<u8>(at + i));
  }
  return out;
}

/** Any form but `AS_STRING`. `scale` counts the digits after the point, of a decimal or of a second. */
export function writeScalar(out: usize, at: usize, length: usize, form: u32, scale: usize): usize {
  if (form === AS_SIGNED) return writeSigned(out, length === 4 ? i64(load<i32>(at)) : load<i64>(at));
  if (form === AS_UNSIGNED) return writeUnsigned(out, length === 4 ? u64(load<u32>(at)) : load<u64>(at));
  if (form === AS_BOOLEAN) return writeAscii(out, load<u8>(at) ? "true" : "false");
  if (form === AS_FLOAT && length === 8) return writeFloat<f64>(out, load<f64>(at));
  if (form === AS_FLOAT && length === 4) return writeFloat<f32>(out, load<f32>(at));
  if (form === AS_FLOAT) return writeFloat<f64>(out, widenHalf(load<u16>(at)));
  if (form === AS_DECIMAL) return writeDecimal(out, length === 4 ? i64(load<i32>(at)) : load<i64>(at), scale);
  if (form === AS_BYTE_DECIMAL) return writeByteDecimal(out, at, length, scale);
  if (form === AS_BINARY && isUtf8(at, at + length)) return writeString(out, at, at + length);
  return writeByte(writeQuoted(writeByte(out, QUOTE), at, length, form, scale), QUOTE);
}
