// A value as comparators see it: normalised code points, a set of tokens, or a number.
import { decode, SPACE, widthOf } from "../analysis/utf8";
import { enter, lookUp } from "../analysis/vocabulary";
import { Bytes, create, Span } from "../buffer";
import { hashBytes } from "../codec/checksum";

/**
 *   | Value | item u32 x stored |
 *
 * The items are code points, or the numbers of the tokens that the batch has too.
 */
@unmanaged
export class Value {
  /** How many code points fall in each of 32 classes, for Jaro-Winkler. */
  lowCounts: v128;
  highCounts: v128;
  /** A bit for most items. Two values share no more items than bits, plus those that either has no bit for. */
  signature: u64;
  number: f64;
  /** Its code points or distinct tokens. 0 for null. */
  length: u32;
  stored: u32;

  @inline get items(): Span<u32> {
    return changetype<Span<u32>>(changetype<usize>(this) + offsetof<Value>());
  }

  @inline get bytes(): usize {
    return offsetof<Value>() + 4 * usize(this.stored);
  }

  /** The items that the signature does not show. */
  @inline get hidden(): u32 {
    return this.stored - u32(popcnt(this.signature));
  }
}

const scratch = create<Bytes>();

/** The one value that is being read. The next overwrites it. */
function blank(items: usize): Value {
  const value = changetype<Value>(scratch.reserve(offsetof<Value>() + 4 * items));
  value.signature = 0;
  value.length = value.stored = 0;
  return value;
}

export function numberValue(number: f64): Value {
  const value = blank(0);
  value.number = number;
  value.length = u32(abs(number) <= f64.MAX_VALUE);
  return value;
}

export function isAscii(start: usize, length: usize): bool {
  for (let i: usize = 0; i < length; i += 16) {
    const high = i8x16.bitmask(v128.load(start + i));
    if (high !== 0) return i + usize(ctz(high)) >= length;
  }
  return true;
}

function lowerCase(byte: u32): u32 {
  return byte | (u32(byte - 0x41 < 26) << 5);
}

/** Lower-cases ASCII, collapses its whitespace and trims. Other characters must be normalised already. */
export function textValue(start: usize, length: usize): Value {
  const value = inline.always(blank(length));
  const items = value.items;
  let count: u32 = 0;
  for (let at = start, end = start + length; at < end; at++) {
    let point = u32(load<u8>(at));
    if (point >= 0x80) {
      const width = widthOf(point);
      point = decode(at, width);
      at += width - 1;
    } else if (point <= SPACE && (point === SPACE || point - 9 < 5)) {
      if (count === 0 || items.get(count - 1) === SPACE) continue;
      point = SPACE;
    }
    items.set(count++, inline.always(lowerCase(point)));
  }
  value.length = value.stored = count - u32(count > 0 && items.get(count - 1) === SPACE);
  return value;
}

const lowered = create<Bytes>();
/** An open-addressed table of where each distinct token of one value starts in `lowered`. */
const distinct = create<Bytes>();
/** How many tokens the batch has. */
export let tokenCount: u32 = 0;

/** The distinct runs of ASCII letters and digits and of other characters. Only the batch's tokens get numbers. */
export function tokensValue(start: usize, length: usize, isBatch: bool): Value {
  const value = blank(length);
  const text = lowered.reserve(length + 1);
  for (let i: usize = 0; i < length; i++) {
    const byte = inline.always(lowerCase(load<u8>(start + i)));
    store<u8>(text + i, byte >= 0x80 || byte - 0x61 < 26 || byte - 0x30 < 10 ? byte : 0);
  }
  store<u8>(text + length, 0);
  const mask = u32.MAX_VALUE >> clz(u32(length) | 1);
  const slots = changetype<Span<u32>>(distinct.reserve(4 * (mask + 1)));
  for (let slot: u32 = 0; slot <= mask; slot += 4) v128.store(slots.at(slot), i32x4.splat(0));
  for (let at = text, end = text + length; at < end; at++) {
    const token = at;
    while (load<u8>(at) !== 0) at++;
    if (at === token) continue;
    let slot = u32(hashBytes(token, at - token)) & mask;
    while (slots.get(slot) !== 0 && memory.compare(slots.get(slot), token, at - token + 1) !== 0) {
      slot = (slot + 1) & mask;
    }
    if (slots.get(slot) !== 0) continue;
    slots.set(slot, u32(token));
    value.length++;
    const number = isBatch ? enter(token, at - token) : lookUp(token, at - token);
    if (number < 0) continue;
    tokenCount = max(tokenCount, u32(number + 1));
    value.items.set(value.stored++, number);
    value.signature |= u64(1) << u64(number);
  }
  return value;
}

/** Gives a text its signature: a bit for the first code point of each class, and one for the second. */
export function sign(value: Value): void {
  let signature: u64 = 0;
  for (let i: u32 = 0; i < value.stored; i++) {
    const bit = u64(1) << u64(value.items.get(i) & 31);
    signature |= bit | ((signature & bit) << 32);
  }
  value.signature = signature;
}

/** A longer text could overflow a count. */
export const LONGEST_COUNTED: u32 = 255;

export function countClasses(value: Value): void {
  value.lowCounts = value.highCounts = i8x16.splat(0);
  const counts = changetype<Span<u8>>(changetype<usize>(value) + offsetof<Value>("lowCounts"));
  for (let i: u32 = 0; i < value.stored; i++) {
    const kind = value.items.get(i) & 31;
    counts.set(kind, counts.get(kind) + 1);
  }
}

const LONGEST_DECIMAL = 20;
const digits = memory.data(LONGEST_DECIMAL + 16);

/** Writes an integer so that it ends at `decimalEnd`, and returns its start. */
export function writeDecimal(number: i64): usize {
  let at = decimalEnd();
  let rest = u64(abs(number));
  do {
    const tens = rest <= u64(u32.MAX_VALUE) ? (rest * 0xcccccccd) >> 35 : rest / 10;
    store<u8>(--at, 0x30 + rest - 10 * tens);
    rest = tens;
  } while (rest !== 0);
  if (number < 0) store<u8>(--at, 0x2d);
  return at;
}

export function decimalEnd(): usize {
  return digits + LONGEST_DECIMAL;
}
