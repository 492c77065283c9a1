// Clauses that stand for many terms. Their postings go straight into a bitmap, and are not kept.
import { Bytes, create, Span } from "../buffer";
import { isIntact } from "../codec/checksum";
import { Cursor } from "../format/dictionary";
import { decodedDocs, decodeFirstDocuments } from "../format/postings";
import { Mark, markArena, rewindArena } from "./arena";
import { combine, emptyBitmap, listBits, Operation, setBit, setBits } from "./bitmap";
import { DENSE, List, makeList } from "./list";
import { matchesInBitmap, withoutDeleted } from "./match";
import { NO_NODE, Node, scope, setNode } from "./node";

const sparse = create<Bytes>();
let beforeUnion = changetype<Mark>(0);
let wantedCount: u32 = 0;

/** The union is sure to hold only its first `wanted` documents, deleted ones included. */
export function startUnion(wanted: u32): Span<u64> {
  wantedCount = wanted;
  beforeUnion = markArena();
  return emptyBitmap(scope.words);
}

/** Adds the postings of the cursor's term. */
export function addPostings(union: Span<u64>, postings: usize, cursor: Cursor): void {
  const count = decodeFirstDocuments(postings, cursor.documents, cursor.hasPositions, wantedCount);
  setBits(union, decodedDocs(), count);
}

export function addDocument(union: Span<u64>, doc: u32): void {
  setBit(union, doc);
}

/** Where the postings section would start if it were all in memory, and up to which offset it is. */
let section: usize = 0;
let windowEnd: usize = 0;
let isWindowChecked = false;

/** Tells `addTerms` that `window` holds the postings section from the offset `start` up to `end`. */
export function setWindow(window: usize, start: usize, end: usize, isChecked: bool): void {
  section = window - start;
  windowEnd = end;
  isWindowChecked = isChecked;
}

/**
 * Adds the terms from the cursor's next up to the ordinal `to`, passing over those before `from`. Stops early, and
 * returns true, at a term whose postings are neither in the block nor intact in the window, or are so many that a kept
 * bitmap would serve better.
 */
export function addTerms(union: Span<u64>, cursor: Cursor, from: u32, to: u32): bool {
  while (cursor.next() && cursor.ordinal < to) {
    if (cursor.ordinal < from) continue;
    let postings = cursor.inline;
    if (postings === 0) {
      postings = section + cursor.offset;
      if (cursor.offset + cursor.postingsBytes > windowEnd || isCommonEntry(cursor)) return true;
      if (!isWindowChecked && !isIntact(postings, cursor.postingsBytes)) return true;
    }
    addPostings(union, postings, cursor);
  }
  return false;
}

export function addList(union: Span<u64>, list: List): void {
  if (list.isDense) combine(Operation.OR, union, union, list.bits, scope.words);
  else setBits(union, list.docs, list.count);
}

export function isCommonEntry(cursor: Cursor): bool {
  return cursor.inline === 0 && cursor.documents * DENSE >= scope.documents;
}

/** The union as a clause, or 0 if it is empty. Nothing else may have been borrowed since it was started. */
export function finishUnion(union: Span<u64>, weight: f64, isWholeQuery: bool): Node {
  const matches = matchesInBitmap(withoutDeleted(union));
  const count = matches.count;
  if (count * DENSE >= scope.documents || (isWholeQuery && count > 0)) return setNode(matches.toDenseList(), weight);
  // A query may have thousands of these, so a sparse one gives its bitmap back.
  const docs = changetype<Span<u32>>(sparse.reserve(4 * count));
  listBits(union, scope.words, docs);
  rewindArena(beforeUnion);
  return count > 0 ? setNode(makeList(docs, count, scope.documents, 0, false), weight) : NO_NODE;
}
