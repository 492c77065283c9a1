// How often a phrase stands in one document.

import { Bytes, create, Span, span } from "../buffer";
import { spend } from "./clock";
import { ABSENT } from "./list";
import { ALL_POSITIONS, Node, readPositions } from "./node";
import { sloppyFrequency } from "./slop";

/** Where the phrase may start, and the positions of the word that is being lined up with those. */
const aligned = create<Bytes>();
const others = create<Bytes>();
/** A phrase of words that a document holds many times is often found among the first so many positions of each. */
const FIRST_POSITIONS: u32 = 32;

/** 0 if the document lacks the phrase. With slop, looser occurrences count for less than 1. */
export function phraseFrequency(phrase: Node, doc: u32): f64 {
  if (phrase.slop > 0) return sloppyFrequency(phrase, doc);
  let mask = u64.MAX_VALUE;
  let isInexact: u32 = 0;
  for (let word = phrase.must; word; word = word.next) {
    const index = word.list.indexOf(doc);
    if (index === ABSENT) return 0;
    const positions = word.positions;
    if (positions.hasMasks) mask &= rotr<u64>(positions.masks.get(index), word.place);
    isInexact |= positions.hasMasks ? positions.wraps.get(index) : 1;
  }
  if (mask === 0) return 0;
  return isInexact ? exactFrequency(phrase, doc, ALL_POSITIONS) : f64(popcnt(mask & unwrappedStarts(phrase)));
}

/** The starts from which a phrase ends before position 64. */
function unwrappedStarts(phrase: Node): u64 {
  return phrase.clauseCount > 64 ? 0 : u64.MAX_VALUE >> (phrase.clauseCount - 1);
}

/** Among at most the first `most` positions of each word. The document has all the words. */
function exactFrequency(phrase: Node, doc: u32, most: u32): u32 {
  const first = phrase.must;
  const firstIndex = first.list.indexOf(doc);
  let count = inline.always(readPositions(first, firstIndex, most, aligned));
  for (let word = first.next; word && count > 0; word = word.next) {
    const index = word.list.indexOf(doc);
    const frequency = inline.always(readPositions(word, index, most, others));
    count = intersect(aligned.as<i32>(), count, others.as<i32>(), frequency);
  }
  return count;
}

/** Keeps the starts that are among the positions, which it compares eight at a time. Both rise. */
function intersect(starts: Span<i32>, count: u32, positions: Span<i32>, frequency: u32): u32 {
  v128.store(positions.at(frequency), i32x4.splat(i32.MAX_VALUE));
  v128.store(positions.at(frequency), i32x4.splat(i32.MAX_VALUE), 16);
  let kept: u32 = 0;
  for (let i: u32 = 0, at = positions.address; i < count; i++) {
    const start = starts.get(i);
    while (load<i32>(at, 28) < start) at += 32;
    const lanes = i32x4.splat(start);
    starts.set(kept, start);
    kept += u32(v128.any_true(v128.or(i32x4.eq(v128.load(at), lanes), i32x4.eq(v128.load(at, 16), lanes))));
  }
  return kept;
}

function holdsExactly(phrase: Node, doc: u32): bool {
  const list = phrase.must.list;
  const isFrequent =
    list.frequencyBound > 2 * FIRST_POSITIONS && list.frequency(list.indexOf(doc)) > 2 * FIRST_POSITIONS;
  return (
    (isFrequent && exactFrequency(phrase, doc, FIRST_POSITIONS) > 0) || exactFrequency(phrase, doc, ALL_POSITIONS) > 0
  );
}

const BATCH: u32 = 1024;
/** For each document of a batch: where the phrase may start, modulo 64, and 1 unless that is known exactly. */
const common = span<u64>(BATCH);
const inexact = span<u8>(BATCH);
const numbers = span<u32>(BATCH);

/** Of documents that have all its words, keeps those that hold the phrase. Returns how many. */
export function siftByPhrase(phrase: Node, docs: Span<u32>, count: u32): u32 {
  for (let word = phrase.must; word && phrase.slop === 0; word = word.next) word.positions.visits += f64(count);
  const unwrapped = unwrappedStarts(phrase);
  let kept: u32 = 0;
  for (let first: u32 = 0; first < count; first += BATCH) {
    const batch = docs.from(first);
    const left = siftByMasks(phrase, batch, min(BATCH, count - first));
    for (let i: u32 = 0; i < left; i++) {
      const doc = batch.get(i);
      let holds = (common.get(i) & unwrapped) !== 0;
      if (inexact.get(i)) holds = phrase.slop > 0 ? sloppyFrequency(phrase, doc) > 0 : holdsExactly(phrase, doc);
      docs.set(kept, doc);
      kept += u32(holds);
    }
  }
  return kept;
}

/** Drops the documents whose words do not line up even modulo 64. */
function siftByMasks(phrase: Node, docs: Span<u32>, count: u32): u32 {
  let lacksMasks = phrase.slop > 0;
  for (let word = phrase.must; word; word = word.next) lacksMasks = lacksMasks || !word.positions.hasMasks;
  for (let i: u32 = 0; i < count; i += 2) v128.store(common.at(i), i64x2.splat(-1));
  for (let i: u32 = 0; i < count; i += 16) v128.store(inexact.at(i), i8x16.splat(i8(lacksMasks)));
  for (let word = phrase.must; word && phrase.slop === 0; word = word.next) {
    if (word.positions.hasMasks) count = siftByMask(word, docs, count);
  }
  for (let word = phrase.must; word && lacksMasks; word = word.next) prefetch(word, docs, count);
  return count;
}

/** Reads each document's first position in a loop that does not wait for it, so that the cache misses overlap. */
function prefetch(word: Node, docs: Span<u32>, count: u32): void {
  const list = word.list;
  const positions = word.positions;
  for (let i: u32 = 0; i < count; i++) numbers.set(i, list.indexOf(docs.get(i)));
  for (let i: u32 = 0; i < count; i++) {
    const index = numbers.get(i);
    numbers.set(i, positions.gap(positions.starts.get(index)) + list.frequency(index));
  }
}

function siftByMask(word: Node, docs: Span<u32>, count: u32): u32 {
  spend(count);
  const offset = u64(word.place);
  const list = word.list;
  const bits = list.bits;
  const isExact = list.shift === 0;
  const masks = word.positions.masks;
  const wraps = word.positions.wraps;
  const starts = common;
  const flags = inexact;
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const doc = docs.get(i);
    const index = isExact ? list.rank(doc, bits.get(doc >> 6)) : list.indexOf(doc);
    const mask = starts.get(i) & rotr<u64>(masks.get(index), offset);
    docs.set(kept, doc);
    starts.set(kept, mask);
    flags.set(kept, flags.get(i) | wraps.get(index));
    kept += u32(mask !== 0);
  }
  return kept;
}
