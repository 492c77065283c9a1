// Top k, by MaxScore a list at a time. A list proposes a batch of the documents whose impact could still reach the
// threshold; each other list adds its own impact and drops those that no longer can; the few left are scored exactly.

import { Span, span } from "../buffer";
import { borrowSpan } from "./arena";
import { emptyBitmap, hasBit, listWord, setBit } from "./bitmap";
import { Bound, base, bound, boundCount, findBounds, moveBound, unit } from "./bounds";
import { spend } from "./clock";
import { impactAtRank } from "./impacts";
import { ABSENT, List } from "./list";
import { estimateAny, Kind, Node, scope } from "./node";
import { ceiling, score } from "./score";
import { couldEnter, offer, threshold, topSize } from "./top";

/** Batches start small, so that the threshold rises early, and double up to this. */
const LARGEST_BATCH: u32 = 512;
const FIRST_BATCH: u32 = 16;
/** After so many exact scores it is worth finding out whether they are all ties that came too late. */
const MANY_SCORED: u32 = 256;

const docs = span<u32>(LARGEST_BATCH + 64);
const sums = span<f32>(LARGEST_BATCH + 64);
let root = changetype<Node>(0);
/** The first so many bounds have proposed their documents, or are doing so. */
let led: u32 = 0;
let batch: u32 = 0;
/** Where several clauses are ranked in turn: the documents that have been offered. */
let offered = changetype<Span<u64>>(0);
let scored: u32 = 0;
let rootCeiling: f64 = 0;

/** A pass offers only scores from `lowest` up to `beyond`. */
let lowest: f64 = 0;
let beyond: f64 = 0;

/** What the lists must add up to for a document to be worth scoring. */
function needed(): f32 {
  return f32((threshold > lowest ? threshold : lowest) / unit) - base;
}

/** Offers the split's best matches to the heap. `within`, if given, holds all its matches. */
export function rank(node: Node, within: List | null): void {
  root = node;
  scored = 0;
  rootCeiling = -1;
  offered = changetype<Span<u64>>(0);
  if (!node.isBestOf || node.shouldCount < 2) {
    rankBy(node, within);
    return;
  }
  // A document that belongs in the top is there by one clause alone, so each is ranked by its own, far tighter, bounds.
  offered = emptyBitmap(scope.words);
  let first = node.should;
  for (let clause = first.next; clause; clause = clause.next)
    if (totalWeight(clause) > totalWeight(first)) first = clause;
  rankBy(first, null);
  for (let clause = node.should; clause; clause = clause.next) {
    if (clause !== first && totalWeight(clause) * (1 + f32.EPSILON) >= threshold) rankBy(clause, null);
  }
}

/** No document scores more, since a saturation is below 1. */
function totalWeight(node: Node): f64 {
  let weight = node.weight;
  for (let clause = node.must; clause; clause = clause.next) weight += totalWeight(clause);
  for (let clause = node.should; clause; clause = clause.next) weight += totalWeight(clause);
  return weight;
}

/** Finds the documents that `node` could bring into the top, and offers them with the root's score. */
function rankBy(node: Node, within: List | null): void {
  findBounds(node, within);
  if (boundCount === 0) return;
  lowest = guessThreshold();
  beyond = Infinity;
  if (lowest > 0 && lowest > threshold) {
    pass();
    if (threshold >= lowest) return;
    beyond = lowest;
    findBounds(node, within);
  }
  lowest = -Infinity;
  pass();
}

/**
 * A score that enough documents probably reach by one list alone. Starting from it saves scoring the many that would
 * enter the heap only to leave it again. A wrong guess costs a second pass, never a hit.
 */
function guessThreshold(): f64 {
  if (boundCount > 1 && bound(1).isRequired) return 0;
  const excluded = min<f32>(0.9, f32(estimateAny(root.not)) / f32(scope.documents));
  const wanted = root.not ? 4 + u32((f32(topSize()) * 1.2) / (1 - excluded)) : topSize();
  let guess = f32(threshold > 0 ? threshold / unit : 0);
  const candidates: u32 = bound(0).isRequired ? 1 : boundCount;
  for (let i: u32 = 0; i < candidates; i++) {
    const candidate = bound(i);
    if (candidate.scale === 0 || candidate.most <= guess || candidate.isLoose) continue;
    guess = max(guess, candidate.scale * (f32(impactAtRank(candidate.list, scope.words, wanted)) - 1.01));
  }
  return f64(guess) * unit * (1 - f32.EPSILON);
}

function pass(): void {
  batch = min(LARGEST_BATCH, max(FIRST_BATCH, topSize()));
  led = 0;
  for (let i: u32 = 0; i < boundCount; i++) {
    const leader = bound(i);
    if (leader.list.isDense) continue;
    moveBound(i, led++);
    propose(leader);
    if (leader.isRequired) return;
  }
  if (led < boundCount) sweep();
}

/** The most that the bounds which have not led can add. */
function mostLeft(): f32 {
  let most: f32 = 0;
  for (let i = led; i < boundCount; i++) most += bound(i).most;
  return most;
}

/** Walks a sparse list. */
function propose(leader: Bound): void {
  const list = leader.list;
  const total = list.count;
  const rest = mostLeft();
  const scale = leader.scale;
  const constant = leader.constant;
  for (let i: u32 = 0; i < total; ) {
    const lacking = needed() - rest - constant;
    if (lacking > scale * f32(list.maxImpact) || isSettled(list.docs.get(i))) return;
    let count: u32 = 0;
    if (lacking <= 0) {
      count = min(batch, total - i);
      for (let j: u32 = 0; j < count; j += 4) {
        const impacts = i32x4.extend_low_i16x8_u(v128.load8x8_u(list.impacts.at(i + j)));
        const scaled = f32x4.mul(f32x4.convert_i32x4_s(impacts), f32x4.splat(scale));
        v128.store(docs.at(j), v128.load(list.docs.at(i + j)));
        v128.store(sums.at(j), f32x4.add(scaled, f32x4.splat(constant)));
      }
      i += count;
    } else {
      const least = i8x16.splat(i8(u32(min<f32>(255, ceil(lacking / scale)))));
      const impacts = list.impacts;
      for (; i < total && count < batch; i += 16) {
        let passing = i8x16.bitmask(i8x16.ge_u(v128.load(impacts.at(i)), least));
        if (total - i < 16) passing &= (1 << (total - i)) - 1;
        for (; passing !== 0; passing &= passing - 1, count++) {
          const index = i + ctz(passing);
          docs.set(count, list.docs.get(index));
          sums.set(count, scale * f32(impacts.get(index)));
        }
      }
    }
    finishBatch(count, rest, led - 1);
  }
}

/** Whether no document from this one on can enter, as it could at best tie. */
function isSettled(doc: u32): bool {
  if (scored < MANY_SCORED) return false;
  if (rootCeiling < 0) rootCeiling = ceiling(root);
  return !couldEnter(rootCeiling, doc);
}

/**
 * Takes a batch through the bounds that have not led, which add at most `rest`, and scores what is left.
 * A document in one of the first `done` bounds has had its turn.
 */
function finishBatch(count: u32, rest: f32, done: u32): void {
  batch = min(LARGEST_BATCH, 2 * batch);
  let target = needed();
  for (let clause = root.not; clause; clause = clause.next) if (clause.isLeaf) count = exclude(clause.list, count);
  for (let i = led; i < boundCount && count > 0; i++) {
    const other = bound(i);
    spend(count);
    rest = max<f32>(0, rest - other.most);
    const least = target - rest;
    count = other.list.shift === 0 ? probeBitmap(other, count, least) : probeCells(other, count, least);
  }
  if (root.kind === Kind.PHRASE && root.slop === 0) {
    for (let word = root.must; word; word = word.next) word.positions.visits += f64(count);
  }
  for (let i: u32 = 0; i < count; i++) {
    if (sums.get(i) < target) continue;
    const doc = docs.get(i);
    let earlier: u32 = 0;
    while (earlier < done && bound(earlier).list.indexOf(doc) === ABSENT) earlier++;
    if (earlier < done) continue;
    const exact = score(root, doc);
    scored++;
    if (exact < 0 || exact < threshold || exact < lowest || (exact >= beyond && offered.address === 0)) continue;
    if (offered.address !== 0) {
      if (hasBit(offered, doc)) continue;
      setBit(offered, doc);
    }
    offer(exact, doc);
    target = needed();
  }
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

/**
 * Finds the documents that only dense lists hold, 64 at a time: each list knows its best impact in each word of its
 * bitmap, and those are summed in 16-bit lanes.
 */
function sweep(): void {
  const most = mostLeft();
  if (needed() > most) return;
  let constant: f32 = 0;
  let scales: f32 = 0;
  for (let i = led; i < boundCount; i++) {
    constant += bound(i).constant;
    scales += bound(i).scale;
  }
  // One step of a lane is worth this much; all lists at full impact come to 255 x 128 steps.
  const step = scales / 128;
  const words = scope.words;
  const steps = sumWordMaxima(scales);
  let count: u32 = 0;
  let least = leastSteps(constant, step);
  for (let first: u32 = 0; first < words; first += 16) {
    const lanes = i16x8.splat(i16(least));
    const low = i16x8.ge_s(v128.load(steps.at(first)), lanes);
    let passing = i8x16.bitmask(i8x16.narrow_i16x8_s(low, i16x8.ge_s(v128.load(steps.at(first), 16), lanes)));
    for (; passing !== 0; passing &= passing - 1) {
      const word = first + ctz(passing);
      if (word >= words || i32(steps.get(word)) < least) continue;
      count = listWord(candidatesIn(word, step * f32(i32(steps.get(word)) - least + 1)), word, docs, count);
      if (count < batch) continue;
      memory.fill(sums.address, 0, 4 * count);
      finishBatch(count, most, led);
      count = 0;
      if (needed() > most || (word + 1 < words && isSettled((word + 1) << 6))) return;
      least = leastSteps(constant, step);
    }
  }
  memory.fill(sums.address, 0, 4 * count);
  finishBatch(count, most, led);
}

/** Each list's part of a word's sum may have been rounded down by a step. */
function leastSteps(constant: f32, step: f32): i32 {
  const lacking = needed() - constant;
  return lacking <= 0 || step === 0 ? -0x8000 : i32(min<f32>(0x7fff, lacking / step)) - 2 * i32(boundCount);
}

function sumWordMaxima(scales: f32): Span<i16> {
  const words = scope.words;
  const steps = borrowSpan<i16>(words);
  memory.fill(steps.address, 0, 2 * words);
  for (let i = led; i < boundCount; i++) {
    if (bound(i).scale === 0) continue;
    const share = i16x8.splat(i16(i32((bound(i).scale / scales) * 0x7fff)));
    const maxima = bound(i).list.wordMaxima;
    for (let word: u32 = 0; word < words; word += 8) {
      const part = i16x8.q15mulr_sat_s(i16x8.shl(v128.load8x8_u(maxima.at(word)), 7), share);
      v128.store(steps.at(word), i16x8.add_sat_s(v128.load(steps.at(word)), part));
    }
  }
  return steps;
}

/** The documents of a word that are worth a look, given that its bound passes the threshold by at most `spare`. */
function candidatesIn(word: u32, spare: f32): u64 {
  spend(boundCount);
  const isOpen = needed() <= 0;
  let all = u64.MAX_VALUE;
  let any: u64 = 0;
  for (let i = led; i < boundCount; i++) {
    const other = bound(i);
    const bits = other.list.bits.get(word);
    const isVital = !isOpen && other.scale > 0 && other.scale * f32(i32(other.list.wordMaxima.get(word))) > spare;
    if (other.isRequired || isVital) all &= bits;
    any |= bits;
  }
  return all & any;
}
