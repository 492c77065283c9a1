// Proposes the documents that only dense lists hold, 64 at a time: each list knows its best impact in each word of its
// bitmap, and those are summed in 16-bit lanes.
import { Span } from "../buffer";
import { borrowSpan } from "./arena";
import { docs, finishBatch, mostLeft, needed, ranking, sums } from "./batch";
import { listWord } from "./bitmap";
import { bound, boundCount } from "./bounds";
import { spend } from "./clock";
import { List } from "./list";
import { scope } from "./node";
import { lanesOf, MANY_DOCUMENTS, presenceOf, reaching, sixteenReaching, stepFor, withPresence } from "./presence";
import { ANY_LENGTH, lengthCodes, longestContender, longestWithoutRepeats } from "./ties";

/** With fewer dense lists, `candidatesIn` sifts as well as their presence would. */
const MANY_LISTS: u32 = 3;
const NO_STEPS = changetype<Span<u16>>(memory.data(2 * 64));

export function sweep(): void {
  const most = mostLeft();
  if (needed() > most) return;
  let constant: f32 = 0;
  let scales: f32 = 0;
  for (let i = ranking.led; i < boundCount; i++) {
    constant += bound(i).constant;
    scales += bound(i).scale;
  }
  // One step of a lane is worth this much; all lists at full impact come to 255 x 128 steps.
  const step = scales / 128;
  const words = scope.words;
  const steps = sumWordMaxima(scales);
  const lists = boundCount - ranking.led;
  const fineStep = stepFor(most, lists);
  const dense = lists >= MANY_LISTS ? presenceOf(ranking.led, most, fineStep) : null;
  let count: u32 = 0;
  let least = leastSteps(constant, step);
  let longest = ANY_LENGTH;
  for (let first: u32 = 0; first < words; first += 16) {
    spend(boundCount);
    const lanes = i16x8.splat(i16(least));
    const at = steps.at(first);
    let passing = inline.always(sixteenReaching(at, lanes));
    for (; passing !== 0; passing &= passing - 1) {
      const word = first + ctz(passing);
      if (word >= words || i32(steps.get(word)) < least) continue;
      let bits = longest === ANY_LENGTH ? u64.MAX_VALUE : contendersIn(word, longest);
      if (bits !== 0)
        bits = candidatesIn(word, bits, least < 0 ? Infinity : step * f32(i32(steps.get(word)) - least + 1));
      if (dense && dense.count > 0 && popcnt(bits) >= MANY_DOCUMENTS) {
        bits &= reaching(withPresence(dense, word, NO_STEPS), lanesOf(needed() / fineStep));
      }
      if (bits === 0) continue;
      count = listWord(bits, word, docs, count);
      if (count < ranking.batchSize) continue;
      memory.fill(sums.address, 0, 4 * count);
      finishBatch(count, most, ranking.led);
      count = 0;
      longest = longestContender(ranking.root, word << 6, ranking.led);
      if (needed() > most || longest < 0) return;
      least = leastSteps(constant, step);
    }
  }
  memory.fill(sums.address, 0, 4 * count);
  finishBatch(count, most, ranking.led);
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
  for (let i = ranking.led; i < boundCount; i++) {
    if (bound(i).scale === 0) continue;
    const share = i16x8.splat(i16(i32((bound(i).scale / scales) * 0x7fff)));
    const maxima = bound(i).list.maxima;
    for (let word: u32 = 0; word < words; word += 8) {
      const part = i16x8.q15mulr_sat_s(i16x8.shl(v128.load8x8_u(maxima.at(word)), 7), share);
      v128.store(steps.at(word), i16x8.add_sat_s(v128.load(steps.at(word)), part));
    }
  }
  return steps;
}

/** Those of `all`, in one word, that are worth a look, given that its bound passes the threshold by at most `spare`. */
function candidatesIn(word: u32, all: u64, spare: f32): u64 {
  let any: u64 = 0;
  for (let i = ranking.led; i < boundCount; i++) {
    const other = bound(i);
    const bits = other.list.bits.get(word);
    const isVital = other.scale > 0 && other.scale * f32(i32(other.list.maxima.get(word))) > spare;
    if (other.isRequired || isVital) all &= bits;
    any |= bits;
  }
  for (let clause = ranking.root.not; clause; clause = clause.next) {
    if (clause.isLeaf && clause.list.isDense) all &= ~clause.list.bits.get(word);
  }
  return all & any;
}

/** The documents of a word that could do better than tie. */
function contendersIn(word: u32, longest: i32): u64 {
  if (longestWithoutRepeats === longest) return shortOnes(word, longest);
  let repeating: u64 = 0;
  for (let i = ranking.led; i < boundCount; i++) repeating |= repeatingIn(bound(i).list, word);
  return shortOnes(word, longestWithoutRepeats) | (repeating !== 0 ? repeating & shortOnes(word, longest) : 0);
}

/** The documents of a word that hold a dense list's term more than once. */
function repeatingIn(list: List, word: u32): u64 {
  if (list.frequencyBound <= 1) return 0;
  let bits = list.bits.get(word);
  if (list.isWide || bits === 0) return bits;
  const repeats = list.repeats + list.ranks.get(word);
  const count = u32(popcnt(bits));
  let postings: u64 = 0;
  for (let i: u32 = 0; i < count; i += 16) {
    postings |= u64(i8x16.bitmask(i8x16.ne(v128.load(repeats + i), i8x16.splat(0)))) << i;
  }
  let repeating: u64 = 0;
  for (postings &= u64.MAX_VALUE >> (64 - count); postings !== 0; postings >>= 1, bits &= bits - 1) {
    repeating |= bits & (0 - bits) & (0 - (postings & 1));
  }
  return repeating;
}

/** The documents of a word whose length code is at most `longest`. */
function shortOnes(word: u32, longest: i32): u64 {
  if (longest < 0 || word << 6 >= scope.documents) return 0;
  const codes = lengthCodes().at(word << 6);
  const limit = i8x16.splat(i8(longest));
  let bits: u64 = 0;
  for (let i: u32 = 0; i < 64; i += 16) bits |= u64(i8x16.bitmask(i8x16.le_u(v128.load(codes + i), limit))) << i;
  return bits;
}
