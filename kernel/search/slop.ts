// How often a phrase with slop stands in one document.
import { Bytes, create } from "../buffer";
import { spend } from "./clock";
import { ABSENT, List } from "./list";
import { ALL_POSITIONS, Node, readPositions } from "./node";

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

/** The positions of all the words, one word after another, and those of the breaks between a list's values. */
const aligned = create<Bytes>();
const valueEnds = create<Bytes>();
const walkers = create<Bytes>();
let walkerCount: u32 = 0;
/** The greatest position of any walker. */
let furthest: i32 = 0;
/** Where the value being walked through ends. */
let valueEnd: i32 = 0;

function walker(index: u32): Walker {
  return changetype<Walker>(walkers.start + index * offsetof<Walker>());
}

export function sloppyFrequency(phrase: Node, doc: u32): f64 {
  aligned.length = walkers.length = walkerCount = 0;
  for (let word = phrase.must; word; word = word.next) {
    const index = word.list.indexOf(doc);
    if (index === ABSENT) return 0;
    const added = changetype<Walker>(walkers.reserve(offsetof<Walker>()));
    walkers.length += offsetof<Walker>();
    added.list = word.list;
    walkerCount++;
    added.offset = word.place;
    added.next = u32(aligned.length >> 2);
    added.end = added.next + readPositions(word, index, ALL_POSITIONS, aligned);
    aligned.length = 4 * added.end;
  }
  const breaks = phrase.breaks;
  const index = breaks ? breaks.list.indexOf(doc) : ABSENT;
  const breakCount: u32 = index === ABSENT ? 0 : readPositions(breaks, index, ALL_POSITIONS, valueEnds);
  let frequency: f64 = 0;
  for (let value: u32 = 0; value <= breakCount; value++) {
    valueEnd = value < breakCount ? valueEnds.as<i32>().get(value) : i32.MAX_VALUE;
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
