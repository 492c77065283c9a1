// A posting list as it is searched: decoded once, without its deleted documents, and able to say in constant time
// whether, and where, it holds a document. Every algorithm here builds on that instead of on iterators.
//
//   | List | bits | ranks | docs, unless dense | frequencies | impacts | maxima |
//
// A dense list has a bit for each document of the split. A sparse one has a bit for each cell of 2^shift documents,
// sized so that few are set: most look-ups end at a clear bit, and the rest land on or just before their posting.
import { copy, Span } from "../buffer";
import { decodeAmong, decodedDocs, decodedRepeats, decodePostings } from "../format/postings";
import { allocate } from "../memory";
import { borrow, zero } from "./arena";
import { hasBit, listBits, wordsFor } from "./bitmap";
import { spend } from "./clock";

/** A list is dense from one document in so many. */
export const DENSE: u32 = 32;
/** The least number of cells for each posting of a sparse list. */
const CELLS: u32 = 16;
export const GROUP: u32 = 16;
export const ABSENT: u32 = u32.MAX_VALUE;

@unmanaged
export class List {
  count: u32;
  shift: u32;
  bits: Span<u64>;
  /** For each word of `bits` that is not 0, the index of its first posting. */
  ranks: Span<u32>;
  /** Followed by ABSENT. Address 0 in a dense list. */
  docs: Span<u32>;
  /** Each frequency less one: bytes, or u32 if `isWide`. Only words have these and what follows. */
  repeats: usize;
  isWide: bool;
  /** No frequency is greater. It is 1 if all are. */
  frequencyBound: u32;
  /** See impacts.ts. They hold for the average length `weighedFor`, which is 0 until they are first needed. */
  maxImpact: u8;
  /** Readable in any sparse list, so that a loop can multiply them by 0 instead of asking. */
  impacts: Span<u8>;
  /** The greatest impact in each word of a dense list's bitmap, or in each GROUP of a sparse list's postings. */
  maxima: Span<u8>;
  weighedFor: f64;
  /** The exact best of its saturations, or 0 until that is first needed. */
  ceiling: f64;
  bytes: usize;

  @inline get isDense(): bool {
    return this.docs.address === 0;
  }

  /** The number of postings before a document of a dense list, or a lower bound of it for a cell that is set. */
  @inline rank(cell: u32, word: u64): u32 {
    return this.ranks.get(cell >> 6) + u32(popcnt(word & ((u64(1) << cell) - 1)));
  }

  /** The index of a document's posting, or ABSENT. */
  @inline indexOf(doc: u32): u32 {
    const cell = doc >> this.shift;
    const word = this.bits.get(cell >> 6);
    if (((word >> cell) & 1) === 0) return ABSENT;
    let index = this.rank(cell, word);
    if (this.shift === 0) return index;
    while (this.docs.get(index) < doc) index++;
    return this.docs.get(index) === doc ? index : ABSENT;
  }

  @inline frequency(index: u32): u32 {
    return 1 + (this.isWide ? load<u32>(this.repeats + 4 * index) : u32(load<u8>(this.repeats + index)));
  }

  /** Copies its documents out. */
  listInto(docs: Span<u32>, documents: u32): u32 {
    if (this.isDense) return listBits(this.bits, wordsFor(documents), docs);
    copy(docs.address, this.docs.address, 4 * this.count);
    return this.count;
  }
}

export function groupsOf(postings: u32): u32 {
  return (postings + GROUP - 1) / GROUP;
}

function aligned(bytes: usize): usize {
  return (bytes + 15) & ~15;
}

/** Makes a list of rising documents. `repeatBytes` is the size of one frequency, or 0 for none. */
export function makeList(docs: Span<u32>, count: u32, documents: u32, repeatBytes: u32, lasting: bool): List {
  const isDense = count * DENSE >= documents;
  const shift: u32 = isDense ? 0 : 31 - clz(documents / (max<u32>(count, 1) * CELLS) || 1);
  const words = wordsFor(((documents - 1) >> shift) + 1);
  const bitsAt = aligned(offsetof<List>());
  const docsAt = bitsAt + 12 * words;
  const repeatsAt = docsAt + (isDense ? 0 : aligned(4 * count + 4));
  const impactsAt = repeatsAt + aligned(repeatBytes * count);
  const maximaAt = impactsAt + (repeatBytes > 0 ? aligned(count) : 0);
  const bytes = maximaAt + (repeatBytes > 0 ? aligned(isDense ? words : groupsOf(count)) : 0);
  const address = lasting ? allocate(bytes) : borrow(bytes);
  zero(address, docsAt);
  const list = changetype<List>(address);
  const bits = changetype<Span<u64>>(address + bitsAt);
  const ranks = changetype<Span<u32>>(bits.at(words));
  list.count = count;
  list.shift = shift;
  list.bits = bits;
  list.ranks = ranks;
  list.repeats = address + repeatsAt;
  list.isWide = repeatBytes > 1;
  list.impacts = changetype<Span<u8>>(address + (repeatBytes > 0 ? impactsAt : docsAt));
  list.maxima = changetype<Span<u8>>(address + maximaAt);
  list.bytes = bytes;
  // Backwards, so that the last rank stored for a word is that of its first posting.
  let previous = ABSENT;
  let gathered: u64 = 0;
  for (let i = count - 1; i !== ABSENT; i--) {
    const cell = docs.get(i) >> shift;
    const word = cell >> 6;
    gathered = (gathered & (u64(word !== previous) - 1)) | (u64(1) << cell);
    bits.set(word, gathered);
    ranks.set(word, i);
    previous = word;
  }
  if (!isDense) {
    list.docs = changetype<Span<u32>>(address + docsAt);
    copy(list.docs.address, docs.address, 4 * count);
    list.docs.set(count, ABSENT);
  }
  return list;
}

/** Keeps the values that belong to documents not `deleted`, and returns how many. `docs` may be `values`. */
export function dropDeleted(values: Span<u32>, docs: Span<u32>, count: u32, deleted: Span<u64>): u32 {
  if (deleted.address === 0) return count;
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const isDeleted = inline.always(hasBit(deleted, docs.get(i)));
    values.set(kept, values.get(i));
    kept += 1 - isDeleted;
  }
  return kept;
}

/** Decodes postings into one new allocation, or unless `lasting` into the arena. `deleted` is address 0 if none is. */
export function openList(
  at: usize,
  stored: u32,
  hasFrequencies: bool,
  documents: u32,
  deleted: Span<u64>,
  lasting: bool,
): List {
  decodePostings(at, stored, hasFrequencies);
  const docs = decodedDocs();
  const repeats = decodedRepeats();
  if (hasFrequencies) dropDeleted(repeats, docs, stored, deleted);
  const count = dropDeleted(docs, docs, stored, deleted);
  return hasFrequencies ? listOfDecoded(count, documents, lasting) : makeList(docs, count, documents, 0, lasting);
}

/** Decodes into the arena only the postings of a word that are in a sparse list, which has no deleted document. */
export function openListAmong(at: usize, stored: u32, documents: u32, among: List): List {
  return listOfDecoded(decodeAmong(at, stored, among.docs, among.count), documents, false);
}

function listOfDecoded(count: u32, documents: u32, lasting: bool): List {
  const docs = decodedDocs();
  const repeats = decodedRepeats();
  zero(repeats.at(count), 64);
  let any = i32x4.splat(0);
  for (let i: u32 = 0; i < count; i += 4) any = v128.or(any, v128.load(repeats.at(i)));
  const halves = u64(i64x2.extract_lane(any, 0) | i64x2.extract_lane(any, 1));
  const repeatBound = u32(halves) | u32(halves >> 32);
  const isWide = repeatBound > 0xff;
  const list = makeList(docs, count, documents, isWide ? 4 : 1, lasting);
  list.frequencyBound = repeatBound + 1;
  if (isWide) copy(list.repeats, repeats.address, 4 * count);
  else {
    for (let i: u32 = 0; i < count; i += 16) {
      const low = i16x8.narrow_i32x4_u(v128.load(repeats.at(i)), v128.load(repeats.at(i), 16));
      const high = i16x8.narrow_i32x4_u(v128.load(repeats.at(i), 32), v128.load(repeats.at(i), 48));
      v128.store(list.repeats + i, i8x16.narrow_i16x8_u(low, high));
    }
  }
  return list;
}

/** Keeps the documents that the list holds, or else those that it does not. Returns how many. */
export function sift(list: List, docs: Span<u32>, count: u32, held: bool): u32 {
  spend(count);
  let kept: u32 = 0;
  if (list.shift === 0 || held) {
    const bits = list.bits;
    const shift = list.shift;
    const flip = u32(!held);
    for (let i: u32 = 0; i < count; i++) {
      const doc = docs.get(i);
      docs.set(kept, doc);
      kept += inline.always(hasBit(bits, doc >> shift)) ^ flip;
    }
    if (shift === 0) return kept;
    count = kept;
    kept = 0;
  }
  for (let i: u32 = 0; i < count; i++) {
    const doc = docs.get(i);
    docs.set(kept, doc);
    kept += u32((list.indexOf(doc) !== ABSENT) === held);
  }
  return kept;
}
