// Sets of documents, a bit each. Bits past the last document are always 0.
import { Span } from "../buffer";
import { borrowSpan, zero } from "./arena";

/** Rounded up so that loops can take four words at a time. */
export function wordsFor(bits: u32): u32 {
  return ((bits + 255) >> 8) << 2;
}

export function emptyBitmap(words: u32): Span<u64> {
  const bitmap = borrowSpan<u64>(words);
  zero(bitmap.address, 8 * words);
  return bitmap;
}

export function hasBit(bitmap: Span<u64>, bit: u32): u32 {
  return u32(bitmap.get(bit >> 6) >> bit) & 1;
}

export function setBit(bitmap: Span<u64>, bit: u32): void {
  bitmap.set(bit >> 6, bitmap.get(bit >> 6) | (u64(1) << bit));
}

export function setBits(bitmap: Span<u64>, docs: Span<u32>, count: u32): void {
  for (let i: u32 = 0; i < count; i++) inline.always(setBit(bitmap, docs.get(i)));
}

export function clearBits(bitmap: Span<u64>, docs: Span<u32>, count: u32): void {
  for (let i: u32 = 0; i < count; i++) {
    const doc = docs.get(i);
    bitmap.set(doc >> 6, bitmap.get(doc >> 6) & ~(u64(1) << doc));
  }
}

export enum Operation {
  AND = 0,
  OR = 1,
  AND_NOT = 2,
}

function apply(operation: Operation, a: v128, b: v128): v128 {
  return operation === Operation.AND ? v128.and(a, b) : operation === Operation.OR ? v128.or(a, b) : v128.andnot(a, b);
}

function combineBy(operation: Operation, out: usize, a: usize, b: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 32) {
    v128.store(out + i, inline.always(apply(operation, v128.load(a + i), v128.load(b + i))));
    v128.store(out + i, inline.always(apply(operation, v128.load(a + i, 16), v128.load(b + i, 16))), 16);
  }
}

/** `out` may be one of the operands. */
export function combine(operation: Operation, out: Span<u64>, a: Span<u64>, b: Span<u64>, words: u32): void {
  const bytes = usize(words) << 3;
  if (operation === Operation.AND) inline.always(combineBy(Operation.AND, out.address, a.address, b.address, bytes));
  else if (operation === Operation.OR) inline.always(combineBy(Operation.OR, out.address, a.address, b.address, bytes));
  else inline.always(combineBy(Operation.AND_NOT, out.address, a.address, b.address, bytes));
}

export function countBits(bitmap: Span<u64>, words: u32): u32 {
  let count: u64 = 0;
  for (let at = bitmap.address, end = bitmap.at(words); at < end; at += 32) {
    count += popcnt(load<u64>(at)) + popcnt(load<u64>(at, 8)) + (popcnt(load<u64>(at, 16)) + popcnt(load<u64>(at, 24)));
  }
  return u32(count);
}

/** Appends the documents of one word and returns the new count. May write three past it. */
export function listWord(bits: u64, word: u32, docs: Span<u32>, count: u32): u32 {
  const base = word << 6;
  const end = count + u32(popcnt(bits));
  for (let at = docs.at(count); bits !== 0; at += 16) {
    store<u32>(at, base + u32(ctz(bits)));
    bits &= bits - 1;
    store<u32>(at, base + u32(ctz(bits)), 4);
    bits &= bits - 1;
    store<u32>(at, base + u32(ctz(bits)), 8);
    bits &= bits - 1;
    store<u32>(at, base + u32(ctz(bits)), 12);
    bits &= bits - 1;
  }
  return end;
}

export function listBits(bitmap: Span<u64>, words: u32, docs: Span<u32>): u32 {
  let count: u32 = 0;
  for (let word: u32 = 0; word < words; word++) count = inline.always(listWord(bitmap.get(word), word, docs, count));
  return count;
}
