// The exact number of words that each document has in one field.
//
//   frame: | code u8 x documents, padded to whole groups | long documents before each group, u32 | their lengths, u32 |
//
// A short length is its own code. A longer one has the code of a slightly lower length, which is enough for an upper
// bound of its score, and its exact length stands at the end.
import { Bytes, Span } from "../buffer";
import { endFrame } from "../codec/checksum";

const GROUP: u32 = 64;
const FIRST_LONG: u32 = 192;
/** Long codes are a float with three bits of mantissa; this is the one that equals FIRST_LONG. */
const FIRST_LONG_FLOAT: u32 = (4 << 3) | 4;

function codeOf(length: u32): u32 {
  if (length < FIRST_LONG) return length;
  const exponent = 28 - clz(length);
  return min<u32>(255, FIRST_LONG + ((exponent << 3) | ((length >> exponent) & 7)) - FIRST_LONG_FLOAT);
}

export function leastLengthOf(code: u32): u32 {
  if (code < FIRST_LONG) return code;
  const float = code - FIRST_LONG + FIRST_LONG_FLOAT;
  return (8 | (float & 7)) << (float >> 3);
}

function groupsOf(documents: u32): u32 {
  return (documents + GROUP - 1) / GROUP;
}

export function writeLengths(out: Bytes, lengths: Span<u32>, documents: u32): void {
  const padded = groupsOf(documents) * GROUP;
  for (let doc: u32 = 0; doc < padded; doc++) out.push<u8>(doc < documents ? u8(codeOf(lengths.get(doc))) : 0);
  let long: u32 = 0;
  for (let doc: u32 = 0; doc < documents; doc++) {
    if (doc % GROUP === 0) out.push<u32>(long);
    long += u32(lengths.get(doc) >= FIRST_LONG);
  }
  for (let doc: u32 = 0; doc < documents; doc++) if (lengths.get(doc) >= FIRST_LONG) out.push<u32>(lengths.get(doc));
  endFrame(out, 0);
}

export function lengthOf(codes: Span<u8>, documents: u32, doc: u32): u32 {
  const code = u32(codes.get(doc));
  return code < FIRST_LONG ? code : longLengthOf(codes, documents, doc);
}

function longLengthOf(codes: Span<u8>, documents: u32, doc: u32): u32 {
  const groups = groupsOf(documents);
  const before = changetype<Span<u32>>(codes.at(groups * GROUP));
  let isLong: u64 = 0;
  for (let i: u32 = 0; i < GROUP; i += 16) {
    const lanes = i8x16.ge_u(v128.load(codes.at(doc - (doc % GROUP) + i)), i8x16.splat(i8(FIRST_LONG)));
    isLong |= u64(i8x16.bitmask(lanes)) << i;
  }
  return before.from(groups).get(before.get(doc / GROUP) + u32(popcnt(isLong & ((u64(1) << doc) - 1))));
}
