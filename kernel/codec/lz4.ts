// The LZ4 block format: a series of sequences, of which the last has only literals.
//
//   | literal length : 4 bits, match length - 4 : 4 bits | more length | literals | distance u16 | more length |
//
// A length of 15 goes on in the following bytes, which add up until one is below 255.
import { Bytes, copy, Span, zeroedSpan } from "../buffer";

const SHORTEST_MATCH: usize = 4;
const FARTHEST_MATCH: usize = 0xffff;
const LONG: usize = 15;
/** The format keeps matches this far from the end of a block. */
const MATCH_START_MARGIN: usize = 12;
const MATCH_END_MARGIN: usize = 5;
const TABLE_BITS: u32 = 13;
/** Each 2^SKIP_SHIFT bytes without a match lengthen the stride, to get through incompressible data. */
const SKIP_SHIFT: usize = 6;

/** By hash, the low 16 bits of the offset at which five bytes were last seen. */
let table = changetype<Span<u16>>(0);

function slotOf(bytes: u64): u32 {
  return u32(((bytes << 24) * 889523592379) >> (64 - TABLE_BITS));
}

function storeLength(at: usize, length: usize): usize {
  for (length -= LONG; length >= 255; length -= 255) store<u8>(at++, 255);
  store<u8>(at, u8(length));
  return at + 1;
}

function storeLiterals(at: usize, literals: usize, length: usize, matchCode: usize): usize {
  if (length < LONG) {
    store<u8>(at, u8((length << 4) | matchCode));
    v128.store(at, v128.load(literals), 1);
    return at + 1 + length;
  }
  store<u8>(at, u8((LONG << 4) | matchCode));
  at = storeLength(at + 1, length);
  copy(at, literals, length);
  return at + length;
}

export function compress(out: Bytes, source: usize, length: usize): void {
  if (table.address === 0) table = zeroedSpan<u16>(1 << TABLE_BITS);
  const seen = table;
  memory.fill(seen.address, 0, 2 << TABLE_BITS);
  const end = source + length;
  const lastStart = length > MATCH_START_MARGIN ? end - MATCH_START_MARGIN : source;
  const lastEnd = end - MATCH_END_MARGIN;
  let to = out.reserve(length + length / 255 + 32);
  let literals = source;
  let at = source + 1;
  while (at < lastStart) {
    const bytes = load<u64>(at);
    const slot = inline.always(slotOf(bytes));
    const distance = (at - source - usize(seen.get(slot))) & FARTHEST_MATCH;
    seen.set(slot, u16(at - source));
    let difference = bytes ^ load<u64>(at - distance);
    if (u32(difference) !== 0 || distance === 0) {
      at += 1 + ((at - literals) >> SKIP_SHIFT);
      continue;
    }
    let matchEnd = at;
    while (difference === 0 && matchEnd < lastEnd) {
      matchEnd += 8;
      difference = load<u64>(matchEnd) ^ load<u64>(matchEnd - distance);
    }
    matchEnd = min(matchEnd + usize(ctz(difference) >> 3), lastEnd);
    const extra = matchEnd - at - SHORTEST_MATCH;
    to = inline.always(storeLiterals(to, literals, at - literals, min(extra, LONG)));
    store<u16>(to, u16(distance));
    to = extra < LONG ? to + 2 : storeLength(to + 2, extra);
    seen.set(inline.always(slotOf(load<u64>(at + 1))), u16(at + 1 - source));
    seen.set(inline.always(slotOf(load<u64>(matchEnd - 2))), u16(matchEnd - 2 - source));
    literals = at = matchEnd;
  }
  out.end = storeLiterals(to, literals, end - literals, 0);
}

/**
 * Decodes at least `length` bytes. The target has room for the whole block and 32 bytes more.
 * The source has passed its checksum, so it is trusted.
 */
export function decompress(at: usize, target: usize, length: usize): void {
  const end = target + length;
  let to = target;
  while (true) {
    const token = usize(load<u8>(at++));
    let literals = token >> 4;
    if (literals < LONG) v128.store(to, v128.load(at));
    else {
      do literals += load<u8>(at);
      while (load<u8>(at++) === 255);
      copy(to, at, literals);
    }
    at += literals;
    to += literals;
    if (to >= end) return;
    const distance = usize(load<u16>(at));
    at += 2;
    let match = token & LONG;
    if (match < LONG && distance >= 16) {
      v128.store(to, v128.load(to - distance));
      store<u16>(to, load<u16>(to - distance, 16), 16);
      to += match + SHORTEST_MATCH;
      continue;
    }
    if (match === LONG) {
      do match += load<u8>(at);
      while (load<u8>(at++) === 255);
    }
    const matchEnd = to + match + SHORTEST_MATCH;
    if (distance >= 16) for (; to < matchEnd; to += 16) v128.store(to, v128.load(to - distance));
    else for (; to < matchEnd; to++) store<u8>(to, load<u8>(to - distance));
    to = matchEnd;
  }
}
