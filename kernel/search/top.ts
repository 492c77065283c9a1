// The best hits so far, across splits: a heap with the worst on top. A tie goes to the lower sequence number.
import { Bytes, create } from "../buffer";
import { sequenceIn } from "../format/sequence";
import { scope } from "./node";

/** src/search/top.ts reads these as four doubles each. */
@unmanaged
class Hit {
  score: f64;
  sequence: f64;
  split: f64;
  doc: f64;

  /** Neither number is negative, so they order as their bits do, and integers compare without a branch. */
  @inline isWorse(score: f64, sequence: f64): bool {
    const isLater = i64(reinterpret<i64>(this.sequence) > reinterpret<i64>(sequence));
    return reinterpret<i64>(this.score) < reinterpret<i64>(score) + isLater;
  }
}

const heap = create<Bytes>();
let capacity: u32 = 0;
let hitCount: u32 = 0;
/** A document that scores less cannot enter. */
export let threshold: f64 = 0;

function hit(index: u32): Hit {
  return changetype<Hit>(heap.start + index * offsetof<Hit>());
}

function move(to: Hit, from: Hit): void {
  v128.store(changetype<usize>(to), v128.load(changetype<usize>(from)));
  v128.store(changetype<usize>(to), v128.load(changetype<usize>(from), 16), 16);
}

export function startTop(size: u32): void {
  heap.reserve((size + 1) * offsetof<Hit>());
  capacity = size;
  hitCount = 0;
  threshold = -Infinity;
}

export function topCount(): u32 {
  return hitCount;
}

export function topSize(): u32 {
  return capacity;
}

export function sequenceOf(doc: u32): f64 {
  return scope.base + (changetype<usize>(scope.runs) === 0 ? f64(doc) : sequenceIn(scope.runs, doc));
}

/** The sequence number from which a tie with the worst hit loses. */
export function firstLoser(): f64 {
  return hitCount === capacity ? hit(0).sequence : Infinity;
}

/** Whether a document of the current split, and any after it, must score more than the threshold to enter. */
export function losesTies(doc: u32): bool {
  return sequenceOf(doc) >= firstLoser();
}

export function offer(score: f64, doc: u32): void {
  if (score >= threshold) offerHit(score, inline.always(sequenceOf(doc)), scope.number, doc);
}

export function offerHit(score: f64, sequence: f64, split: u32, doc: u32): void {
  let place: u32;
  if (hitCount < capacity) {
    for (place = hitCount++; place > 0; place = (place - 1) >> 1) {
      if (hit((place - 1) >> 1).isWorse(score, sequence)) break;
      inline.always(move(hit(place), hit((place - 1) >> 1)));
    }
  } else if (hit(0).isWorse(score, sequence)) place = inline.always(sink(score, sequence, hitCount));
  else return;
  const added = hit(place);
  added.score = score;
  added.sequence = sequence;
  added.split = split;
  added.doc = doc;
  if (hitCount === capacity) threshold = hit(0).score;
}

/** Moves the hole at the top down to where such a hit belongs, in a heap of `size`. */
function sink(score: f64, sequence: f64, size: u32): u32 {
  let place: u32 = 0;
  for (let child: u32 = 1; child < size; child = 2 * place + 1) {
    const left = hit(child);
    child += u32(child + 1 < size) & u32(hit(child + 1).isWorse(left.score, left.sequence));
    if (!hit(child).isWorse(score, sequence)) break;
    inline.always(move(hit(place), hit(child)));
    place = child;
  }
  return place;
}

/** Sorts the hits, best first, and returns their address. The heap is spent. */
export function finishTop(): usize {
  const spare = hit(capacity);
  for (let size = hitCount; size > 1; ) {
    move(spare, hit(--size));
    move(hit(size), hit(0));
    move(hit(sink(spare.score, spare.sequence, size)), spare);
  }
  return heap.start;
}
