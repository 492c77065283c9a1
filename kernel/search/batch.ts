// A batch of proposed documents on its way to the heap: each list adds its impact and drops those that can no longer
// reach the threshold, and the few left are scored exactly.
import { Span, span } from "../buffer";
import { hasBit, setBit } from "./bitmap";
import { Bound, base, bound, boundCount, unit } from "./bounds";
import { spend } from "./clock";
import { ABSENT, List, sift } from "./list";
import { Kind, Node } from "./node";
import { score } from "./score";
import { ANY_LENGTH, lengthCodes, longestContender, noteScore } from "./ties";
import { offer, threshold } from "./top";

/** Batches start small, so that the threshold rises early, and double up to this. */
export const LARGEST_BATCH: u32 = 512;

/** The batch: rising documents, and the most that the lists so far add to each. */
export const docs = span<u32>(LARGEST_BATCH + 64);
export const sums = span<f32>(LARGEST_BATCH + 64);

const SCORED_AT_ONCE: u32 = 12;
const scores = span<f64>(SCORED_AT_ONCE);

@unmanaged
class Ranking {
  /** A pass offers only scores from `lowest` up to `beyond`. */
  lowest: f64;
  beyond: f64;
  root: Node;
  /** The first so many bounds have proposed their documents, or are doing so. */
  led: u32;
  batchSize: u32;
  /** Where several clauses are ranked in turn: the documents that have been offered. Else address 0. */
  offered: Span<u64>;
}

export const ranking = changetype<Ranking>(memory.data(offsetof<Ranking>()));

/** What the lists must add up to for a document to be worth scoring. */
export function needed(): f32 {
  return f32(max(threshold, ranking.lowest) / unit) - base;
}

/** The most that the bounds which have not led can add. */
export function mostLeft(): f32 {
  let most: f32 = 0;
  for (let i = ranking.led; i < boundCount; i++) most += bound(i).most;
  return most;
}

/**
 * Takes a batch through the bounds that have not led, which add at most `rest`, and scores what is left.
 * A document in one of the first `done` bounds has had its turn.
 */
export function finishBatch(count: u32, rest: f32, done: u32): void {
  ranking.batchSize = min(LARGEST_BATCH, 2 * ranking.batchSize);
  let target = needed();
  if (count > 0) count = dropLong(count, longestContender(ranking.root, docs.get(0), done));
  for (let clause = ranking.root.not; clause; clause = clause.next)
    if (clause.isLeaf) count = exclude(clause.list, count);
  for (let i = ranking.led; i < boundCount && count > 0; i++) {
    const other = bound(i);
    spend(count);
    rest = max<f32>(0, rest - other.most);
    const least = target - rest;
    count = other.list.shift === 0 ? probeBitmap(other, count, least) : probeCells(other, count, least);
  }
  if (ranking.root.kind === Kind.PHRASE && ranking.root.slop === 0) {
    for (let word = ranking.root.must; word; word = word.next) word.positions.visits += f64(count);
  }
  for (let next: u32 = 0; next < count; target = needed()) {
    // Several are scored before any is offered. The heap's branches would otherwise keep their cache misses apart.
    let chosen: u32 = 0;
    for (; next < count && chosen < SCORED_AT_ONCE; next++) {
      docs.set(chosen, docs.get(next));
      chosen += u32(sums.get(next) >= target);
    }
    for (let i: u32 = 0; i < done; i++) chosen = sift(bound(i).list, docs, chosen, false);
    for (let i: u32 = 0; i < chosen; i++) scores.set(i, score(ranking.root, docs.get(i)));
    for (let i: u32 = 0; i < chosen; i++) consider(scores.get(i), docs.get(i));
  }
}

function consider(exact: f64, doc: u32): void {
  noteScore(exact);
  if (exact < 0 || exact < threshold || exact < ranking.lowest) return;
  if (ranking.offered.address !== 0) {
    if (hasBit(ranking.offered, doc)) return;
    setBit(ranking.offered, doc);
  } else if (exact >= ranking.beyond) return;
  offer(exact, doc);
}

function dropLong(count: u32, longest: i32): u32 {
  if (longest === ANY_LENGTH) return count;
  const codes = lengthCodes();
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count && longest >= 0; i++) {
    const doc = docs.get(i);
    docs.set(kept, doc);
    sums.set(kept, sums.get(i));
    kept += u32(i32(codes.get(doc)) <= longest);
  }
  return kept;
}

function exclude(list: List, count: u32): u32 {
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const doc = docs.get(i);
    docs.set(kept, doc);
    sums.set(kept, sums.get(i));
    kept += list.shift === 0 ? hasBit(list.bits, doc) ^ 1 : u32(list.indexOf(doc) === ABSENT);
  }
  spend(count);
  return kept;
}

/** Whether a document is in the list is hard to predict here, so nothing branches on it. */
function probeBitmap(other: Bound, count: u32, least: f32): u32 {
  const list = other.list;
  const bits = list.bits;
  const impacts = list.impacts;
  const scale = other.scale;
  const constant = other.constant;
  const isOptional = u32(!other.isRequired);
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const doc = docs.get(i);
    const word = bits.get(doc >> 6);
    const held = u32(word >> doc) & 1;
    const sum =
      sums.get(i) +
      (scale > 0 ? scale * f32(i32(impacts.get(list.rank(doc, word))) & -held) : constant * f32(i32(held)));
    docs.set(kept, doc);
    sums.set(kept, sum);
    kept += u32(sum >= least) & (held | isOptional);
  }
  return kept;
}

function probeCells(other: Bound, count: u32, least: f32): u32 {
  const list = other.list;
  const isOptional = !other.isRequired;
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const doc = docs.get(i);
    const index = list.indexOf(doc);
    let sum = sums.get(i);
    if (index !== ABSENT) sum += other.constant + other.scale * f32(i32(list.impacts.get(index)));
    else if (!isOptional) continue;
    docs.set(kept, doc);
    sums.set(kept, sum);
    kept += u32(sum >= least);
  }
  return kept;
}
