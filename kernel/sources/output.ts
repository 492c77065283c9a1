import { Bytes, create } from "../buffer";

export const TAB: u8 = 0x09;
export const LF: u8 = 0x0a;
export const CR: u8 = 0x0d;
export const SPACE: u8 = 0x20;
export const QUOTE: u8 = 0x22;
export const PLUS: u8 = 0x2b;
export const COMMA: u8 = 0x2c;
export const MINUS: u8 = 0x2d;
export const POINT: u8 = 0x2e;
export const ZERO: u8 = 0x30;
export const COLON: u8 = 0x3a;
export const OPEN_LIST: u8 = 0x5b;
export const BACKSLASH: u8 = 0x5c;
export const CLOSE_LIST: u8 = 0x5d;
export const OPEN_OBJECT: u8 = 0x7b;
export const CLOSE_OBJECT: u8 = 0x7d;
/** Set in a lower-case ASCII letter, clear in its capital. */
export const LOWER_CASE: u8 = 0x20;

/** The most bytes that one byte of text takes in JSON: `\u001f`. */
export const MOST_ESCAPED: usize = 6;

/** The JSON that the last conversion wrote. */
export const output = create<Bytes>();

export function outputStart(): usize {
  return output.start;
}

export function outputLength(): usize {
  return output.length;
}

/** What the last call that cut or converted input found in the part it took. */
@unmanaged
class Tally {
  lines: u32;
  records: u32;
}

export const tally = create<Tally>();

export function talliedLines(): u32 {
  return tally.lines;
}

export function talliedRecords(): u32 {
  return tally.records;
}

export function isDigit(byte: u8): bool {
  return u32(byte) - ZERO < 10;
}

export function equal(bytes: v128, byte: u8): v128 {
  return i8x16.eq(bytes, i8x16.splat(byte));
}

/** The first `a` or `b` from `at`, or `end`. */
export function find(at: usize, end: usize, a: u8, b: u8): usize {
  for (; at < end; at += 16) {
    const bytes = v128.load(at);
    const found = v128.or(equal(bytes, a), equal(bytes, b));
    if (v128.any_true(found)) return min(end, at + ctz(i8x16.bitmask(found)));
  }
  return end;
}

// Each `write` function takes the address to write at, and returns the address after what it wrote.

export function writeByte(out: usize, byte: u8): usize {
  store<u8>(out, byte);
  return out + 1;
}

/** Writes a literal of ASCII. */
export function writeAscii(out: usize, text: string): usize {
  const length = usize(text.length);
  for (let i: usize = 0; i < length; i += 8) {
    const units = v128.load(changetype<usize>(text) + 2 * i);
    v128.store_lane<u64>(out + i, i8x16.narrow_i16x8_u(units, units), 0);
  }
  return out + length;
}

/** Writes `value` in exactly `digits` digits. */
export function writeDigits(out: usize, value: u64, digits: usize): usize {
  for (let at = out + digits; at > out; value /= 10) store<u8>(--at, ZERO + u8(value % 10));
  return out + digits;
}

export function writeUnsigned(out: usize, value: u64): usize {
  let digits: usize = 1;
  for (let rest = value; rest >= 10; rest /= 10) digits++;
  return writeDigits(out, value, digits);
}

export function writeHex(out: usize, byte: u8): usize {
  const digits = "0123456789abcdef";
  return writeByte(writeByte(out, u8(digits.charCodeAt(byte >> 4))), u8(digits.charCodeAt(byte & 15)));
}

/** Writes a quote, a backslash or a control character as JSON spells it. */
export function writeEscape(out: usize, byte: u8): usize {
  if (byte >= SPACE) return writeByte(writeByte(out, BACKSLASH), byte);
  if (byte === LF) return writeAscii(out, "\\n");
  if (byte === CR) return writeAscii(out, "\\r");
  if (byte === TAB) return writeAscii(out, "\\t");
  return writeHex(writeAscii(out, "\\u00"), byte);
}

export function needsEscape(bytes: v128): v128 {
  return v128.or(i8x16.lt_u(bytes, i8x16.splat(SPACE)), v128.or(equal(bytes, QUOTE), equal(bytes, BACKSLASH)));
}

/** Writes text as a JSON string. With `doubledQuotes`, two quotes stand for one, as in a table's cell. */
export function writeString(out: usize, at: usize, end: usize, doubledQuotes: bool = false): usize {
  out = writeByte(out, QUOTE);
  while (at < end) {
    const bytes = v128.load(at);
    const special = inline.always(needsEscape(bytes));
    v128.store(out, bytes);
    if (at + 16 <= end && !v128.any_true(special)) {
      at += 16;
      out += 16;
      continue;
    }
    const plain = min<usize>(ctz(i8x16.bitmask(special)), end - at);
    at += plain;
    out += plain;
    if (at === end) break;
    const byte = load<u8>(at++);
    out = writeEscape(out, byte);
    if (doubledQuotes && byte === QUOTE && at < end && load<u8>(at) === QUOTE) at++;
  }
  return writeByte(out, QUOTE);
}
