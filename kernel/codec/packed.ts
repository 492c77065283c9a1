// Every sequence of integers in a split is packed the same way: in blocks of 128, each as wide as its largest value.
//
//   | width u8 x blocks | for each block: count x width bits, low bits first, padded to a byte |
//
// The widths come first, so finding a block touches none of those before it. Values lie one after another, so any one
// of them is a single unaligned load away, and a short last block wastes nothing. The reader knows the count.
import { Bytes, Span } from "../buffer";

export const BLOCK: u32 = 128;

/** Wider values do not fit a 32-bit lane at every bit offset. */
const WIDEST_VECTOR: u32 = 25;

/** How to spread eight values of one width over two vectors. */
@unmanaged
class Spread {
  lowBytes: v128;
  highBytes: v128;
  /** WebAssembly has no shift by lane, so a multiplication moves each value to bit 7. */
  lowFactors: v128;
  highFactors: v128;
}

const spreads = memory.data(i32(WIDEST_VECTOR + 1) * offsetof<Spread>(), 16);
for (let width: u32 = 0; width <= WIDEST_VECTOR; width++) {
  const spread = spreads + width * offsetof<Spread>();
  for (let lane: u32 = 0; lane < 8; lane++) {
    const bit = (lane & 3) * width + (lane < 4 ? 0 : (4 * width) & 7);
    store<u32>(spread + 4 * lane, (bit >> 3) * 0x01010101 + 0x03020100, offsetof<Spread>("lowBytes"));
    store<u32>(spread + 4 * lane, 1 << (7 - (bit & 7)), offsetof<Spread>("lowFactors"));
  }
}

export function blocksOf(count: u32): u32 {
  return (count + BLOCK - 1) / BLOCK;
}

export function pack(out: Bytes, values: Span<u32>, count: u32): void {
  const widths = out.length;
  out.reserve(blocksOf(count));
  out.length += blocksOf(count);
  for (let first: u32 = 0; first < count; first += BLOCK) {
    const length = min(BLOCK, count - first);
    const width = widthOf(values.from(first), length);
    store<u8>(out.start + widths + first / BLOCK, width);
    if (width > 0) packBlock(out.reserve(4 * length), width, values.from(first), length);
    out.length += blockBytes(width, length);
  }
}

function packBlock(at: usize, width: u32, values: Span<u32>, count: u32): void {
  let pending: u64 = 0;
  let bits: u32 = 0;
  const step: u32 = width <= 28 ? 2 : 1;
  for (let i: u32 = 0; i < count; i += step) {
    const second = step === 2 && i + 1 < count ? u64(values.get(i + 1)) << width : 0;
    pending |= (u64(values.get(i)) | second) << bits;
    store<u64>(at, pending);
    bits += step * width;
    at += bits >> 3;
    pending >>= bits & ~7;
    bits &= 7;
  }
}

function widthOf(values: Span<u32>, count: u32): u32 {
  let lanes = i32x4.splat(0);
  let i: u32 = 0;
  for (; i + 4 <= count; i += 4) lanes = v128.or(lanes, v128.load(values.at(i)));
  const halves = i64x2.extract_lane(lanes, 0) | i64x2.extract_lane(lanes, 1);
  let any = u32(halves) | u32(halves >>> 32);
  for (; i < count; i++) any |= values.get(i);
  return 32 - clz(any);
}

export function widthsOf(packed: usize): Span<u8> {
  return changetype<Span<u8>>(packed);
}

export function firstBlock(packed: usize, count: u32): usize {
  return packed + blocksOf(count);
}

export function blockBytes(width: u32, count: u32): usize {
  return (count * width + 7) >> 3;
}

export function valueInBlock(block: usize, width: u32, index: u32): u32 {
  const bit = index * width;
  return u32((load<u64>(block + (bit >> 3)) >> (bit & 7)) & ((u64(1) << width) - 1));
}

/** Returns the address after the packed values. May write seven values past `count`. */
export function unpack(packed: usize, count: u32, values: Span<u32>): usize {
  let at = firstBlock(packed, count);
  for (let first: u32 = 0; first < count; first += BLOCK) {
    const length = min(BLOCK, count - first);
    const width = widthsOf(packed).get(first / BLOCK);
    inline.always(unpackBlock(at, width, length, values.from(first)));
    at += blockBytes(width, length);
  }
  return at;
}

export function unpackBlock(block: usize, width: u32, count: u32, values: Span<u32>): void {
  if (width > WIDEST_VECTOR) {
    for (let i: u32 = 0; i < count; i++) values.set(i, valueInBlock(block, width, i));
    return;
  }
  const spread = changetype<Spread>(spreads + width * offsetof<Spread>());
  const lowBytes = spread.lowBytes;
  const highBytes = spread.highBytes;
  const lowFactors = spread.lowFactors;
  const highFactors = spread.highFactors;
  const mask = i32x4.splat((1 << width) - 1);
  for (let i: u32 = 0, at = block; i < count; i += 8, at += width) {
    const low = i32x4.mul(i8x16.swizzle(v128.load(at), lowBytes), lowFactors);
    const high = i32x4.mul(i8x16.swizzle(v128.load(at + (width >> 1)), highBytes), highFactors);
    v128.store(values.at(i), v128.and(i32x4.shr_u(low, 7), mask));
    v128.store(values.at(i), v128.and(i32x4.shr_u(high, 7), mask), 16);
  }
}

export function skipPacked(packed: usize, count: u32): usize {
  const widths = widthsOf(packed);
  const whole = count / BLOCK;
  let sum: usize = 0;
  for (let block: u32 = 0; block < whole; block++) sum += widths.get(block);
  return firstBlock(packed, count) + sum * (BLOCK / 8) + blockBytes(widths.get(whole), count % BLOCK);
}

/**
 * Writes for each value `start` plus the running sum of the values up to it, each increased by `step`.
 * `out` may overlap the values if it does not start after them.
 */
export function accumulate(values: Span<u32>, count: u32, start: u32, step: u32, out: Span<u32> = values): void {
  const zero = i32x4.splat(0);
  const steps = i32x4.splat(step);
  let carry = i32x4.splat(start);
  for (let i: u32 = 0; i < count; i += 4) {
    let sums = i32x4.add(v128.load(values.at(i)), steps);
    sums = i32x4.add(sums, v128.shuffle<u32>(zero, sums, 3, 4, 5, 6));
    sums = i32x4.add(sums, v128.shuffle<u32>(zero, sums, 2, 3, 4, 5));
    v128.store(out.at(i), i32x4.add(sums, carry));
    carry = i32x4.add(carry, v128.shuffle<u32>(sums, sums, 3, 3, 3, 3));
  }
}

/** Unpacks sizes as where each starts, from 0, and where the last ends: `count + 1` values. */
export function unpackStarts(at: usize, count: u32, starts: Span<u32>): usize {
  const end = unpack(at, count, starts.from(1));
  starts.set(0, 0);
  accumulate(starts, count + 1, 0, 0);
  return end;
}

/** Packs rising document numbers as the count of documents skipped before each. Overwrites them. */
export function packDocuments(out: Bytes, docs: Span<u32>, count: u32): void {
  let next: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const doc = docs.get(i);
    docs.set(i, doc - next);
    next = doc + 1;
  }
  pack(out, docs, count);
}

export function unpackDocuments(at: usize, count: u32, docs: Span<u32>): usize {
  const end = unpack(at, count, docs);
  accumulate(docs, count, u32.MAX_VALUE, 1);
  return end;
}
