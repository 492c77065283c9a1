// A frame is the unit of reading: any range that is fetched alone ends in the checksum of the bytes before.
//
//   | payload | low 32 bits of its XXH64 |
import { Bytes } from "../buffer";
import { CHECKSUM_BYTES } from "../constants";

const PRIME_1: u64 = (u64(0x9e3779b1) << 32) | 0x85ebca87;
const PRIME_2: u64 = (u64(0xc2b2ae3d) << 32) | 0x27d4eb4f;
const PRIME_3: u64 = (u64(0x165667b1) << 32) | 0x9e3779f9;
const PRIME_4: u64 = (u64(0x85ebca77) << 32) | 0xc2b2ae63;
const PRIME_5: u64 = (u64(0x27d4eb2f) << 32) | 0x165667c5;

function round(state: u64, input: u64): u64 {
  return rotl<u64>(state + input * PRIME_2, 31) * PRIME_1;
}

function mergeLane(hash: u64, lane: u64): u64 {
  return (hash ^ round(0, lane)) * PRIME_1 + PRIME_4;
}

/** XXH64 with seed 0. */
export function hashBytes(start: usize, length: usize): u64 {
  const end = start + length;
  let at = start;
  let hash = PRIME_5;
  if (length >= 32) {
    let a = PRIME_1 + PRIME_2;
    let b = PRIME_2;
    let c: u64 = 0;
    let d = 0 - PRIME_1;
    for (; at + 32 <= end; at += 32) {
      a = inline.always(round(a, load<u64>(at)));
      b = inline.always(round(b, load<u64>(at, 8)));
      c = inline.always(round(c, load<u64>(at, 16)));
      d = inline.always(round(d, load<u64>(at, 24)));
    }
    hash = rotl<u64>(a, 1) + rotl<u64>(b, 7) + rotl<u64>(c, 12) + rotl<u64>(d, 18);
    hash = mergeLane(mergeLane(mergeLane(mergeLane(hash, a), b), c), d);
  }
  hash += u64(length);
  for (; at + 8 <= end; at += 8) hash = rotl<u64>(hash ^ round(0, load<u64>(at)), 27) * PRIME_1 + PRIME_4;
  for (; at + 4 <= end; at += 4) hash = rotl<u64>(hash ^ (u64(load<u32>(at)) * PRIME_1), 23) * PRIME_2 + PRIME_3;
  for (; at < end; at++) hash = rotl<u64>(hash ^ (u64(load<u8>(at)) * PRIME_5), 11) * PRIME_1;
  hash = (hash ^ (hash >> 33)) * PRIME_2;
  hash = (hash ^ (hash >> 29)) * PRIME_3;
  return hash ^ (hash >> 32);
}

export function checksum(start: usize, length: usize): u32 {
  return u32(hashBytes(start, length));
}

/** Makes a frame of what `out` holds from the offset `from` on. */
export function endFrame(out: Bytes, from: usize): void {
  out.push<u32>(checksum(out.start + from, out.length - from));
}

export function isIntact(frame: usize, length: usize): bool {
  const payload = length - CHECKSUM_BYTES;
  return length >= usize(CHECKSUM_BYTES) && checksum(frame, payload) === load<u32>(frame + payload);
}
