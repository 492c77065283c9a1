// Reads whole dictionaries, for the audits and for `info`.
import { Bytes, create, Span } from "../buffer";
import { skipPacked } from "../codec/packed";
import { CHECKSUM_BYTES, VALUE_BREAK } from "../constants";
import { Cursor, compareTerms } from "../format/dictionary";
import { hashOfTerm } from "../format/fingerprint";
import { decodedDocs, decodedRepeats, decodePostings } from "../format/postings";
import { release } from "../memory";

/** What the last `countBlock` found. */
export let countedTokens: f64 = 0;
export let countedPostings: f64 = 0;
export let countedFingerprint: u32 = 0;

/** Counts the cursor's term from its lists. False if they contradict each other or the split's size. */
function countTerm(cursor: Cursor, lists: usize, documents: u32): bool {
  const count = cursor.documents;
  decodePostings(lists, count, cursor.hasPositions);
  let tokens = count;
  if (cursor.hasPositions) {
    const repeats = decodedRepeats();
    for (let i: u32 = 0; i < count; i++) tokens += repeats.get(i);
    const positions = lists + cursor.postingsBytes;
    const end = positions + cursor.positionsBytes - (cursor.inline === 0 ? CHECKSUM_BYTES : 0);
    if (skipPacked(positions, tokens) !== end) return false;
    if (load<u8>(cursor.term.start) === VALUE_BREAK) return true;
  }
  countedTokens += f64(tokens);
  countedPostings += f64(count);
  countedFingerprint += tokens * hashOfTerm(cursor.term.start, cursor.term.length);
  return decodedDocs().get(count - 1) < documents;
}

/** Counts a block's terms. `lists` holds the postings section from the block's first list on. False on damage. */
export function countBlock(cursor: Cursor, lists: usize, documents: u32): bool {
  countedTokens = countedPostings = countedFingerprint = 0;
  lists -= cursor.nextOffset;
  while (cursor.next()) {
    const at = cursor.inline !== 0 ? cursor.inline : lists + cursor.offset;
    if (!cursor.hasIntactLists(at) || !countTerm(cursor, at, documents)) return false;
  }
  return true;
}

/** Whether a block's lists all lie in the first `length` bytes of the postings section, and match their checksums. */
export function areListsIntact(cursor: Cursor, section: usize, length: usize): bool {
  while (cursor.next()) if (cursor.nextOffset > length || !cursor.hasIntactLists(section + cursor.offset)) return false;
  return true;
}

/** Merges the dictionaries of several splits: a heap of cursors, each on a term, with the least term on top. */
@unmanaged
class Union {
  cursors: Bytes;
  previous: Bytes;
  distinct: f64;
}

export function createUnion(): Union {
  const union = create<Union>();
  union.cursors = create<Bytes>();
  union.previous = create<Bytes>();
  return union;
}

export function destroyUnion(union: Union): void {
  union.cursors.destroy();
  union.previous.destroy();
  release(changetype<usize>(union));
}

function isBefore(a: Cursor, b: Cursor): bool {
  return compareTerms(a.term.start, a.term.length, b.term.start, b.term.length) < 0;
}

/** Adds a cursor that has just been opened on a block. */
export function joinUnion(union: Union, cursor: Cursor): void {
  cursor.next();
  let place = u32(union.cursors.length / sizeof<Cursor>());
  union.cursors.push<Cursor>(cursor);
  const heap = union.cursors.as<Cursor>();
  for (; place > 0 && isBefore(cursor, heap.get((place - 1) >> 1)); place = (place - 1) >> 1) {
    heap.set(place, heap.get((place - 1) >> 1));
  }
  heap.set(place, cursor);
}

function settle(heap: Span<Cursor>, size: u32, cursor: Cursor): void {
  let place: u32 = 0;
  for (let child: u32 = 1; child < size; child = 2 * place + 1) {
    if (child + 1 < size && isBefore(heap.get(child + 1), heap.get(child))) child++;
    if (!isBefore(heap.get(child), cursor)) break;
    heap.set(place, heap.get(child));
    place = child;
  }
  heap.set(place, cursor);
}

/**
 * Counts distinct terms until a cursor's block ends, and returns that cursor, to be opened again and joined.
 * With `stopAtRepeat`, a cursor whose term was met before is returned still on it. 0: no cursor is left.
 */
export function advanceUnion(union: Union, stopAtRepeat: bool): Cursor | null {
  const heap = union.cursors.as<Cursor>();
  const size = u32(union.cursors.length / sizeof<Cursor>());
  const previous = union.previous;
  while (size > 0) {
    const cursor = heap.get(0);
    const term = cursor.term;
    if (union.distinct > 0 && compareTerms(term.start, term.length, previous.start, previous.length) === 0) {
      if (stopAtRepeat) return cursor;
    } else if (!cursor.hasPositions || load<u8>(term.start) !== VALUE_BREAK) {
      union.distinct++;
      previous.length = 0;
      previous.append(term.start, term.length);
    }
    if (cursor.next()) settle(heap, size, cursor);
    else {
      union.cursors.length -= sizeof<Cursor>();
      settle(heap, size - 1, heap.get(size - 1));
      return cursor;
    }
  }
  return null;
}

export function distinctTerms(union: Union): f64 {
  return union.distinct;
}
