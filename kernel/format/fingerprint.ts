import { hashBytes } from "../codec/checksum";

/** Terms up to this length fit one vector, with their length in its last byte. */
export const SHORT_TERM: usize = 15;

const ODD_1: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;
const ODD_2: u64 = (u64(0xd6e8feb8) << 32) | 0x6659fd93;

export function shortKey(term: usize, length: usize): v128 {
  const lengths = i8x16.splat(i8(length));
  const inside = i8x16.gt_s(lengths, i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  return i8x16.replace_lane(v128.and(v128.load(term), inside), 15, i8(length));
}

export function hashOfKey(key: v128): u32 {
  const mixed = (u64(i64x2.extract_lane(key, 0)) * ODD_1) ^ (u64(i64x2.extract_lane(key, 1)) * ODD_2);
  return u32(((mixed ^ (mixed >> 32)) * ODD_2) >> 32);
}

/**
 * The writer's table is keyed by this hash. Summed over every token, it is also the fingerprint by which the
 * conservation audit tells that each word kept its own count.
 */
export function hashOfTerm(term: usize, length: usize): u32 {
  return length <= SHORT_TERM ? hashOfKey(shortKey(term, length)) : u32(hashBytes(term, length));
}
