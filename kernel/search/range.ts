// A range of ordinals, tested on a column: for every document at once, or for those that other clauses propose.
import { Span } from "../buffer";
import { emptyBitmap, setBit } from "./bitmap";
import { Node, scope } from "./node";

export function isInRange(range: Node, doc: u32): bool {
  const column = range.column;
  for (let i = column.start(doc), end = column.start(doc + 1); i < end; i++) {
    if (column.ordinals.get(i) - range.from < range.to - range.from) return true;
  }
  return false;
}

/** Keeps the documents in the range, and returns how many. */
export function siftByRange(range: Node, docs: Span<u32>, count: u32): u32 {
  const ordinals = range.column.ordinals;
  const isSingle = range.column.isSingle;
  const from = range.from;
  const width = range.to - from;
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const doc = docs.get(i);
    docs.set(kept, doc);
    kept += u32(isSingle ? ordinals.get(doc) - from < width : isInRange(range, doc));
  }
  return kept;
}

/** A bitmap of the documents in the range, deleted ones too. */
export function scanRange(range: Node): Span<u64> {
  const bits = emptyBitmap(scope.words);
  const ordinals = range.column.ordinals;
  const documents = scope.documents;
  const from = range.from;
  const to = range.to;
  if (!range.column.isSingle) {
    for (let doc: u32 = 0; doc < documents; doc++) if (inline.always(isInRange(range, doc))) setBit(bits, doc);
    return bits;
  }
  // Moved so that the range starts at the lowest signed number, one comparison tests both ends.
  const offset = i32x4.splat(i32.MIN_VALUE - from);
  const limit = i32x4.splat(i32.MIN_VALUE + (to - from));
  const halves = changetype<Span<u16>>(bits);
  for (let doc: u32 = 0; doc < documents; doc += 16) {
    const at = ordinals.at(doc);
    const a = i32x4.gt_s(limit, i32x4.add(v128.load(at), offset));
    const b = i32x4.gt_s(limit, i32x4.add(v128.load(at, 16), offset));
    const c = i32x4.gt_s(limit, i32x4.add(v128.load(at, 32), offset));
    const d = i32x4.gt_s(limit, i32x4.add(v128.load(at, 48), offset));
    const inside = i8x16.bitmask(i8x16.narrow_i16x8_s(i16x8.narrow_i32x4_s(a, b), i16x8.narrow_i32x4_s(c, d)));
    halves.set(doc >> 4, u16(documents - doc < 16 ? inside & ((1 << (documents - doc)) - 1) : inside));
  }
  return bits;
}
