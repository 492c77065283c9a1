// Top k, by MaxScore a list at a time. Each sparse list, best first, proposes the documents whose impact could still
// reach the threshold. The dense lists then propose together.
import { Span } from "../buffer";
import { docs, finishBatch, LARGEST_BATCH, mostLeft, needed, ranking, sums } from "./batch";
import { emptyBitmap } from "./bitmap";
import { Bound, bound, boundCount, findBounds, moveBound, unit } from "./bounds";
import { gather, MOST_GATHERED } from "./gather";
import { impactAtRank } from "./impacts";
import { GROUP, groupsOf, List } from "./list";
import { estimateAny, Node, scope } from "./node";
import { sweep } from "./sweep";
import { forgetLimits, forgetTies, longestContender } from "./ties";
import { threshold, topSize } from "./top";

/** Offers the split's best matches to the heap. `within`, if given, holds all its matches. */
export function rank(node: Node, within: List | null): void {
  ranking.root = node;
  forgetTies();
  ranking.offered = changetype<Span<u64>>(0);
  if (!node.isBestOf || node.shouldCount < 2) {
    rankBy(node, within);
    return;
  }
  // A document that belongs in the top is there by one clause alone, so each is ranked by its own, far tighter, bounds.
  ranking.offered = emptyBitmap(scope.words);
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
  ranking.lowest = guessThreshold();
  ranking.beyond = Infinity;
  if (ranking.lowest > 0 && ranking.lowest > threshold) {
    pass();
    if (threshold >= ranking.lowest) return;
    ranking.beyond = ranking.lowest;
    findBounds(node, within);
  }
  ranking.lowest = -Infinity;
  pass();
}

/**
 * A score that enough documents probably reach by one list alone. Starting from it saves scoring the many that would
 * enter the heap only to leave it again. A wrong guess costs a second pass, never a hit.
 */
function guessThreshold(): f64 {
  if (boundCount > 1 && bound(1).isRequired) return 0;
  const excluded = min<f32>(0.9, f32(estimateAny(ranking.root.not)) / f32(scope.documents));
  const wanted = ranking.root.not ? 4 + u32((f32(topSize()) * 1.2) / (1 - excluded)) : topSize();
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
  // Whole groups, so that a list is always left at the start of one.
  ranking.batchSize = GROUP * groupsOf(min(LARGEST_BATCH, topSize()));
  ranking.led = 0;
  forgetLimits();
  const gathers = isWorthGathering();
  for (let i: u32 = 0; i < boundCount; i++) {
    const leader = bound(i);
    if (leader.list.isDense) continue;
    moveBound(i, ranking.led++);
    if (!gathers) propose(leader);
    if (leader.isRequired) return;
  }
  if (gathers) gather();
  if (ranking.led < boundCount) sweep();
}

/** Whether the sparse lists are so many, and so long, that probing one another would cost more than adding them up. */
function isWorthGathering(): bool {
  let lists: u32 = 0;
  let postings: f64 = 0;
  for (let i: u32 = 0; i < boundCount; i++) {
    if (bound(i).list.isDense) continue;
    if (bound(i).isRequired) return false;
    lists++;
    postings += f64(bound(i).list.count);
  }
  return lists <= MOST_GATHERED && postings * (f64(lists) - 4) > f64(scope.documents) / 6;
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
    if (lacking > scale * f32(list.maxImpact) || longestContender(ranking.root, list.docs.get(i), ranking.led - 1) < 0)
      return;
    let count: u32 = 0;
    if (lacking <= 0) {
      count = min(ranking.batchSize, total - i);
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
      while (i < total && count < ranking.batchSize) {
        const groups = i8x16.bitmask(i8x16.ge_u(v128.load(list.maxima.at(i / GROUP)), least));
        i += GROUP * ctz(groups | 0x10000);
        if (groups === 0 || i >= total) continue;
        let passing = i8x16.bitmask(i8x16.ge_u(v128.load(impacts.at(i)), least));
        if (total - i < GROUP) passing &= (1 << (total - i)) - 1;
        for (; passing !== 0; passing &= passing - 1, count++) {
          const index = i + ctz(passing);
          docs.set(count, list.docs.get(index));
          sums.set(count, scale * f32(impacts.get(index)));
        }
        i += GROUP;
      }
    }
    finishBatch(count, rest, ranking.led - 1);
  }
}
