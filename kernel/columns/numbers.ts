// A numeric dictionary as an array of its keys, and exact sums over it.
import { Span, span } from "../buffer";
import { Column } from "../format/column";
import { Cursor } from "../format/dictionary";
import { borrowSpan } from "../search/arena";
import { DIGIT_BITS, ONES_DIGIT } from "./constants";
import { Selection } from "./selection";

const FRACTION_BITS: u32 = 52;
/** The last bit of a double whose exponent field is `e` is worth 2^(e - BIAS). */
const BIAS: u32 = 1075;
const DIGIT_MASK: u64 = (u64(1) << DIGIT_BITS) - 1;
/** Enough for the largest double, and for the carries of adding it 2^32 times. */
const DIGITS: u32 = 2 * ONES_DIGIT + 4;

/** The sum, as a fixed-point number that holds any double. A digit has room for the carries of 2^31 values. */
const digits = changetype<Span<i64>>(memory.data(8 * DIGITS));
/** Only the digits from `low` up to `high` may differ from 0. */
let low: u32 = 0;
let high: u32 = 0;
let least: u32 = 0;
let greatest: u32 = 0;

export function allocateKeys(size: u32): Span<i64> {
  return span<i64>(size);
}

/** Decodes the block that the cursor is before. See src/split/keys.ts. */
export function readKeys(keys: Span<i64>, cursor: Cursor): void {
  while (cursor.next()) keys.set(cursor.ordinal, bswap<i64>(load<i64>(cursor.term.start)) ^ i64.MIN_VALUE);
}

/** The keys of a dictionary of one, in the arena. */
export function constantKeys(key: i64): Span<i64> {
  const keys = borrowSpan<i64>(1);
  keys.set(0, key);
  return keys;
}

function bitsOf(key: i64): u64 {
  return key < 0 ? key ^ i64.MAX_VALUE : key;
}

export function numberAt(keys: Span<i64>, ordinal: u32, isDouble: bool): f64 {
  return isDouble ? reinterpret<f64>(bitsOf(keys.get(ordinal))) : f64(keys.get(ordinal));
}

function addDouble(bits: u64): void {
  const exponent = u32(bits >> FRACTION_BITS) & 0x7ff;
  const mantissa = (bits & ((u64(1) << FRACTION_BITS) - 1)) | (u64(exponent > 0) << FRACTION_BITS);
  if (mantissa === 0) return;
  const bit = max<u32>(exponent, 1) + ONES_DIGIT * DIGIT_BITS - BIAS;
  const digit = bit / DIGIT_BITS;
  const shift = bit % DIGIT_BITS;
  const sign = (i64(bits) >> 63) | 1;
  const upper = mantissa >> (DIGIT_BITS - shift);
  digits.set(digit, digits.get(digit) + sign * i64((mantissa << shift) & DIGIT_MASK));
  digits.set(digit + 1, digits.get(digit + 1) + sign * i64(upper & DIGIT_MASK));
  digits.set(digit + 2, digits.get(digit + 2) + sign * i64(upper >> DIGIT_BITS));
  low = min(low, digit);
  high = max(high, digit + 3);
}

/**
 * Counts the values of some documents, and finds their least and greatest ordinal. Unless `keys` is address 0, it also
 * sums them.
 */
export function measure(selection: Selection, column: Column, keys: Span<i64>, isDouble: bool): u32 {
  for (let digit = low; digit < high; digit++) digits.set(digit, 0);
  low = DIGITS;
  high = 0;
  let count: u32 = 0;
  let first = u32.MAX_VALUE;
  let last: u32 = 0;
  let lower: i64 = 0;
  let upper: i64 = 0;
  const docs = selection.docs();
  for (let i: u32 = 0, selected = selection.count; i < selected; i++) {
    for (let at = column.start(docs.get(i)), end = column.start(docs.get(i) + 1); at < end; at++) {
      const ordinal = column.ordinals.get(at);
      count++;
      first = min(first, ordinal);
      last = max(last, ordinal);
      if (keys.address === 0) continue;
      const key = keys.get(ordinal);
      if (isDouble) inline.always(addDouble(inline.always(bitsOf(key))));
      else {
        lower += key & DIGIT_MASK;
        upper += key >> DIGIT_BITS;
      }
    }
  }
  least = first;
  greatest = last;
  if (!isDouble) {
    digits.set(ONES_DIGIT, lower);
    low = ONES_DIGIT;
    digits.set(ONES_DIGIT + 1, upper);
    high = ONES_DIGIT + 2;
  }
  carry();
  return count;
}

/** Brings every digit within 2^31 of 0, so that TypeScript can add up millions of sums as doubles. */
function carry(): void {
  let carried: i64 = 0;
  for (let digit = low; digit < high || carried !== 0; digit++) {
    const value = digits.get(digit) + carried;
    digits.set(digit, i64(i32(value)));
    carried = (value - i64(i32(value))) >> DIGIT_BITS;
    high = max(high, digit + 1);
  }
  while (high > low && digits.get(high - 1) === 0) high--;
}

export function leastOrdinal(): u32 {
  return least;
}

export function greatestOrdinal(): u32 {
  return greatest;
}

export function sumStart(): u32 {
  return low;
}

export function sumEnd(): u32 {
  return high;
}

export function sumDigit(digit: u32): i32 {
  return i32(digits.get(digit));
}
