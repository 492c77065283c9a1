// Clauses that stand for many terms. Their postings go straight into a bitmap, and are not kept.
import { Span } from "../buffer";
import { Column } from "../format/column";
import { Cursor } from "../format/dictionary";
import { emptyBitmap, setBit, setBits } from "./bitmap";
import { decodeDocuments, decodedDocs } from "../format/postings";
import { matchesInBitmap, withoutDeleted } from "./match";
import { NO_NODE, Node, scope, setNode } from "./node";

export function startUnion(): Span<u64> {
  return emptyBitmap(scope.words);
}

/** Adds the postings of the cursor's term. */
export function addPostings(union: Span<u64>, postings: usize, cursor: Cursor): void {
  decodeDocuments(postings, cursor.documents, cursor.hasPositions);
  setBits(union, decodedDocs(), cursor.documents);
}

export function addDocument(union: Span<u64>, doc: u32): void {
  setBit(union, doc);
}

/**
 * Adds the terms from the cursor's next up to the ordinal `to`, passing over those before `from`.
 * Stops early, and returns true, at a term whose postings are not in the block.
 */
export function addInlineTerms(union: Span<u64>, cursor: Cursor, from: u32, to: u32): bool {
  while (cursor.next() && cursor.ordinal < to) {
    if (cursor.ordinal < from) continue;
    if (cursor.inline === 0) return true;
    addPostings(union, cursor.inline, cursor);
  }
  return false;
}

/** Adds the documents that have an ordinal from `from` up to `to`. */
export function addColumnRange(union: Span<u64>, column: Column, from: u32, to: u32): void {
  const ordinals = column.ordinals;
  const documents = scope.documents;
  if (!column.isSingle) {
    for (let doc: u32 = 0; doc < documents; doc++) {
      for (let i = column.starts.get(doc), end = column.starts.get(doc + 1); i < end; i++) {
        if (ordinals.get(i) - from < to - from) setBit(union, doc);
      }
    }
    return;
  }
  // Moved so that the range starts at the lowest signed number, one comparison tests both ends.
  const offset = i32x4.splat(i32.MIN_VALUE - from);
  const limit = i32x4.splat(i32.MIN_VALUE + (to - from));
  const halves = changetype<Span<u16>>(union);
  for (let doc: u32 = 0; doc < documents; doc += 16) {
    const at = ordinals.at(doc);
    const a = i32x4.gt_s(limit, i32x4.add(v128.load(at), offset));
    const b = i32x4.gt_s(limit, i32x4.add(v128.load(at, 16), offset));
    const c = i32x4.gt_s(limit, i32x4.add(v128.load(at, 32), offset));
    const d = i32x4.gt_s(limit, i32x4.add(v128.load(at, 48), offset));
    const inside = i8x16.bitmask(i8x16.narrow_i16x8_s(i16x8.narrow_i32x4_s(a, b), i16x8.narrow_i32x4_s(c, d)));
    halves.set(doc >> 4, u16(documents - doc < 16 ? inside & ((1 << (documents - doc)) - 1) : inside));
  }
}

/** The union as a clause, or 0 if it is empty. */
export function finishUnion(union: Span<u64>, weight: f64): Node {
  const matches = matchesInBitmap(withoutDeleted(union));
  return matches.count > 0 ? setNode(matches.toList(false), weight) : NO_NODE;
}
