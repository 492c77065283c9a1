// How often a phrase stands in one document.

import { Bytes, create, Span, span } from "../buffer";
import { spend } from "./clock";
import { ABSENT, List } from "./list";
import { Node } from "./node";

const aligned = create<Bytes>();
const others = create<Bytes>();

/** A word's positions in a document that has it, each less `offset`, appended to `out`. Returns how many. */
function readPositions(word: Node, index: u32, offset: i32, out: Bytes): u32 {
  const frequency = word.list.frequency(index);
  inline.always(spend(frequency));
  word.positions.listInto(changetype<Span<i32>>(out.reserve(4 * frequency)), index, frequency, offset);
  return frequency;
}

/** 0 if the document lacks the phrase. With slop, looser occurrences count for less than 1. */
export function phraseFrequency(phrase: Node, doc: u32): f64 {
  if (phrase.slop > 0) return sloppyFrequency(phrase, doc);
  let mask = u64.MAX_VALUE;
  let isInexact: u32 = 0;
  let offset: u32 = 0;
  for (let word = phrase.must; word; word = word.next, offset++) {
    const index = word.list.indexOf(doc);
    if (index === ABSENT) return 0;
    const positions = word.positions;
    if (positions.hasMasks) mask &= rotr<u64>(positions.masks.get(index), offset);
    isInexact |= positions.hasMasks ? positions.wraps.get(index) : 1;
  }
  if (mask === 0) return 0;
  return isInexact ? exactFrequency(phrase, doc) : f64(popcnt(mask & unwrappedStarts(phrase)));
}

/** The starts from which a phrase ends before position 64. */
function unwrappedStarts(phrase: Node): u64 {
  return phrase.clauseCount > 64 ? 0 : u64.MAX_VALUE >> (phrase.clauseCount - 1);
}

function exactFrequency(phrase: Node, doc: u32): u32 {
  const first = phrase.must;
  aligned.length = others.length = 0;
  const firstIndex = first.list.indexOf(doc);
  let count = inline.always(readPositions(first, firstIndex, 0, aligned));
  const starts = aligned.as<i32>();
  let offset: i32 = 1;
  for (let word = first.next; word && count > 0; word = word.next, offset++) {
    const index = word.list.indexOf(doc);
    const frequency = inline.always(readPositions(word, index, offset, others));
    const positions = others.as<i32>();
    let kept: u32 = 0;
    for (let i: u32 = 0, j: u32 = 0; i < count && j < frequency; ) {
      const start = starts.get(i);
      const position = positions.get(j);
      if (start === position) starts.set(kept++, start);
      i += u32(start <= position);
      j += u32(position <= start);
    }
    count = kept;
  }
  return count;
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
      if (inexact.get(i)) holds = phrase.slop > 0 ? sloppyFrequency(phrase, doc) > 0 : exactFrequency(phrase, doc) > 0;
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
  let offset: u64 = 0;
  for (let word = phrase.must; word && phrase.slop === 0; word = word.next, offset++) {
    if (word.positions.hasMasks) count = siftByMask(word, offset, docs, count);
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

function siftByMask(word: Node, offset: u64, docs: Span<u32>, count: u32): u32 {
  spend(count);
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

/** One word of a sloppy phrase, walking through its positions, each less the word's place in the phrase. */
@unmanaged
class Walker {
  list: List;
  offset: i32;
  position: i32;
  /** Indexes into `aligned`: the next position, and the end of the word's. */
  next: u32;
  end: u32;
}

const walkers = create<Bytes>();
let walkerCount: u32 = 0;
/** The greatest position of any walker. */
let furthest: i32 = 0;
/** Where the value being walked through ends. */
let valueEnd: i32 = 0;

function walker(index: u32): Walker {
  return changetype<Walker>(walkers.start + index * offsetof<Walker>());
}

function sloppyFrequency(phrase: Node, doc: u32): f64 {
  aligned.length = walkers.length = walkerCount = 0;
  for (let word = phrase.must; word; word = word.next) {
    const index = word.list.indexOf(doc);
    if (index === ABSENT) return 0;
    const added = changetype<Walker>(walkers.reserve(offsetof<Walker>()));
    walkers.length += offsetof<Walker>();
    added.list = word.list;
    added.offset = walkerCount++;
    added.next = u32(aligned.length >> 2);
    added.end = added.next + readPositions(word, index, added.offset, aligned);
    aligned.length = 4 * added.end;
  }
  const breaks = phrase.breaks;
  const index = breaks ? breaks.list.indexOf(doc) : ABSENT;
  others.length = 0;
  const breakCount: u32 = index === ABSENT ? 0 : readPositions(breaks, index, 0, others);
  let frequency: f64 = 0;
  for (let value: u32 = 0; value <= breakCount; value++) {
    valueEnd = value < breakCount ? others.as<i32>().get(value) : i32.MAX_VALUE;
    frequency += walkValue(phrase.slop);
    for (let i: u32 = 0; i < walkerCount; i++) while (advance(walker(i)));
  }
  return frequency;
}

function advance(word: Walker): bool {
  if (word.next === word.end || aligned.as<i32>().get(word.next) + word.offset >= valueEnd) return false;
  word.position = aligned.as<i32>().get(word.next++);
  furthest = max(furthest, word.position);
  return true;
}

function isBehind(a: Walker, b: Walker): bool {
  return a.position < b.position || (a.position === b.position && a.offset < b.offset);
}

/** The walker furthest behind, leaving one out. */
function hindmost(except: Walker | null): Walker {
  spend(walkerCount);
  let last = walker(u32(walker(0) === except));
  for (let i: u32 = 1; i < walkerCount; i++) if (walker(i) !== except && isBehind(walker(i), last)) last = walker(i);
  return last;
}

/** A word that the phrase repeats may not use one occurrence twice: moves the one behind until none do. */
function separate(word: Walker): bool {
  for (let i: u32 = 0; i < walkerCount; i++) {
    const other = walker(i);
    if (other === word || other.list !== word.list) continue;
    if (other.position + other.offset !== word.position + word.offset) continue;
    spend(walkerCount);
    if (isBehind(other, word)) word = other;
    if (!advance(word)) return false;
    i = u32.MAX_VALUE;
  }
  return true;
}

/**
 * Slop as Lucene counts it: the word furthest behind moves on until it passes the next, the tightest spread on the
 * way is one occurrence, and an occurrence with a spread within the slop adds 1 / (1 + spread).
 */
function walkValue(slop: i32): f64 {
  furthest = i32.MIN_VALUE;
  for (let i: u32 = 0; i < walkerCount; i++) {
    spend(i);
    for (let j: u32 = 0; j <= i; j++) if (walker(j).list === walker(i).list && !advance(walker(i))) return 0;
  }
  let frequency: f64 = 0;
  for (let isWalking = true; isWalking; ) {
    const word = hindmost(null);
    const next = hindmost(word).position;
    let spread = furthest - word.position;
    while (true) {
      isWalking = advance(word) && separate(word);
      if (!isWalking || word.position > next) break;
      spread = min(spread, furthest - word.position);
    }
    if (spread <= slop) frequency += 1 / f64(1 + spread);
  }
  return frequency;
}
