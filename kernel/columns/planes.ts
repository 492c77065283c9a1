// A column of few distinct values as a bitmap for each, so that many matches are counted 128 at a time.
//
//   | Plane, for each ordinal | bitmap, for each ordinal |
import { allocateZeroed, Span } from "../buffer";
import { Column } from "../format/column";
import { setBit } from "../search/bitmap";
import { scope } from "../search/node";
import { Selection } from "./selection";
import { Tally } from "./tally";

/** With more, the bitmaps would be larger than the column. */
const MOST_PLANES: u32 = 32;
/** Tallying one document costs about as much as so many words of a bitmap. */
const WORDS_PER_DOCUMENT: u32 = 8;
/** Each byte of a sum can take the bits of so many bytes. */
const RUN_WORDS: u32 = 2 * 31;

@unmanaged
class Plane {
  bits: Span<u64>;
  /** No word outside these has a bit. Values often come in runs. */
  from: u32;
  to: u32;
}

function planeAt(planes: usize, ordinal: u32): Plane {
  return changetype<Plane>(planes + ordinal * offsetof<Plane>());
}

export function planesBytes(size: u32): usize {
  return size * (offsetof<Plane>() + 8 * scope.words);
}

/** Whether planes would be faster than the column, for these documents. */
export function suitsPlanes(selection: Selection, size: u32): bool {
  if (!selection.hasBitmap || size > MOST_PLANES) return false;
  return size * scope.words < WORDS_PER_DOCUMENT * (selection.count + scope.words);
}

export function openPlanes(column: Column, size: u32): usize {
  const planes = allocateZeroed(planesBytes(size));
  const bitmaps = changetype<Span<u64>>(planeAt(planes, size));
  for (let ordinal: u32 = 0; ordinal < size; ordinal++)
    planeAt(planes, ordinal).bits = bitmaps.from(ordinal * scope.words);
  for (let doc: u32 = 0; doc < scope.documents; doc++) {
    for (let at = column.start(doc), end = column.start(doc + 1); at < end; at++) {
      const plane = planeAt(planes, column.ordinals.get(at));
      setBit(plane.bits, doc);
      if (plane.to === 0) plane.from = (doc >> 7) << 1;
      plane.to = ((doc >> 7) + 1) << 1;
    }
  }
  return planes;
}

/** As `tallyColumn`, by document. */
export function tallyPlanes(tally: Tally, selection: Selection, planes: usize, size: u32): u32 {
  tally.clear(size);
  for (let ordinal: u32 = 0; ordinal < size; ordinal++)
    tally.add(ordinal, countBoth(planeAt(planes, ordinal), selection.bits));
  return tally.length;
}

function countBoth(plane: Plane, bits: Span<u64>): u32 {
  let sums = i32x4.splat(0);
  for (let word = plane.from; word < plane.to; word += RUN_WORDS) {
    let bytes = i8x16.splat(0);
    const end = bits.at(min(word + RUN_WORDS, plane.to));
    for (let a = bits.at(word), b = plane.bits.at(word); a < end; a += 16, b += 16) {
      bytes = i8x16.add(bytes, i8x16.popcnt(v128.and(v128.load(a), v128.load(b))));
    }
    sums = i32x4.add(sums, i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(bytes)));
  }
  return (
    i32x4.extract_lane(sums, 0) +
    i32x4.extract_lane(sums, 1) +
    i32x4.extract_lane(sums, 2) +
    i32x4.extract_lane(sums, 3)
  );
}
