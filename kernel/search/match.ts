// Every document that a query matches, a set at a time: the rarest clause proposes, and the others sift.

import { Span } from "../buffer";
import { borrow, borrowSpan, borrowStruct, markArena, rewindArena, zero } from "./arena";
import { clearBits, combine, countBits, emptyBitmap, listBits, Operation, setBits } from "./bitmap";
import { spend } from "./clock";
import { DENSE, List, makeList, sift } from "./list";
import { estimateAny, heaviest, Kind, NO_NODE, Node, rarest, scope, setNode, Tally } from "./node";
import { siftByPhrase } from "./phrase";
import { scanRange, siftByRange } from "./range";
import { score } from "./score";

/** From this many optional clauses on, running each alone costs less than asking all of them about each document. */
const WIDE: u32 = 48;
const VERY_WIDE: u32 = 16384;

/** Documents of the split, in the arena: rising numbers, or a bitmap. Either may belong to a list, so only read them. */
@unmanaged
export class Matches {
  count: u32;
  /** Address 0 in a bitmap. */
  docs: Span<u32>;
  bits: Span<u64>;

  @inline get isBitmap(): bool {
    return this.docs.address === 0;
  }

  /** A copy that may be changed. */
  toArray(): Span<u32> {
    const docs = borrowSpan<u32>(this.count);
    if (this.isBitmap) listBits(this.bits, scope.words, docs);
    else memory.copy(docs.address, this.docs.address, 4 * this.count);
    return docs;
  }

  /** The list has no ranks if it is dense, unless `ranked`. */
  toList(ranked: bool): List {
    if (!this.isBitmap) return makeList(this.docs, this.count, scope.documents, 0, false);
    if (ranked || this.count * DENSE < scope.documents) {
      return makeList(this.toArray(), this.count, scope.documents, 0, false);
    }
    return this.toDenseList();
  }

  /** Of a bitmap. Beside other lists, it must have as many documents as a dense list has. */
  toDenseList(): List {
    const list = borrowStruct<List>();
    list.count = this.count;
    list.bits = this.bits;
    list.ranks = changetype<Span<u32>>(emptyBitmap(scope.words >> 1));
    return list;
  }
}

export function matchesInArray(docs: Span<u32>, count: u32): Matches {
  const matches = borrowStruct<Matches>();
  matches.docs = docs;
  matches.count = count;
  return matches;
}

export function matchesInBitmap(bits: Span<u64>): Matches {
  const matches = borrowStruct<Matches>();
  matches.bits = bits;
  matches.count = countBits(bits, scope.words);
  return matches;
}

function matchesInList(list: List): Matches {
  const matches = matchesInArray(list.docs, list.count);
  matches.bits = list.bits;
  return matches;
}

export function withoutDeleted(bits: Span<u64>): Span<u64> {
  if (scope.deleted.address !== 0) combine(Operation.AND_NOT, bits, bits, scope.deleted, scope.words);
  return bits;
}

export function everyDocument(): Matches {
  const bits = emptyBitmap(scope.words);
  memory.fill(bits.address, 0xff, (scope.documents >> 6) << 3);
  if (scope.documents % 64 > 0) bits.set(scope.documents >> 6, (u64(1) << scope.documents) - 1);
  return matchesInBitmap(withoutDeleted(bits));
}

export function match(node: Node): Matches {
  if (node.isLeaf || node.kind === Kind.TALLIED) return matchesInList(node.list);
  spend(scope.words);
  if (node.kind === Kind.RANGE) return matchesInBitmap(withoutDeleted(scanRange(node)));
  let lead = node.must ? rarest(node.must) : NO_NODE;
  const shouldLeads = node.minShould > 0 && (!lead || estimateAny(node.should) < lead.estimate);
  if (shouldLeads) lead = NO_NODE;
  let matches = lead ? match(lead) : shouldLeads ? matchAny(node.should) : everyDocument();
  let isShouldMet = node.minShould === 0 || (shouldLeads && node.minShould === 1);
  if (!lead && !node.must && !node.not && isShouldMet) return matches;
  const byBitmaps = matches.isBitmap && matches.count >= scope.words;
  if (byBitmaps) {
    matches = narrowBitmap(node, lead, matches.bits, node.minShould > 0 && !shouldLeads);
    isShouldMet = node.minShould <= 1;
    if (node.kind !== Kind.PHRASE && isShouldMet) return matches;
  }
  const docs = matches.toArray();
  const count = byBitmaps ? matches.count : siftByClauses(node, lead, docs, matches.count);
  return matchesInArray(docs, siftByRest(node, isShouldMet, docs, count));
}

/** The union of clauses. */
export function matchAny(first: Node): Matches {
  if (first && !first.next) return match(first);
  const bits = emptyBitmap(scope.words);
  const mark = markArena();
  for (let clause = first; clause; clause = clause.next) {
    rewindArena(mark);
    spend(scope.words);
    const matches = match(clause);
    if (matches.isBitmap) combine(Operation.OR, bits, bits, matches.bits, scope.words);
    else setBits(bits, matches.docs, matches.count);
  }
  return matchesInBitmap(bits);
}

/** Applies a group's `must` and `not`, and if asked that some `should` matches, to the bitmap of its lead. */
function narrowBitmap(group: Node, lead: Node, bits: Span<u64>, needsShould: bool): Matches {
  const out = borrowSpan<u64>(scope.words);
  const mark = markArena();
  for (let clause = group.must; clause; clause = clause.next) {
    if (clause !== lead) bits = intersect(out, bits, match(clause));
    rewindArena(mark);
    spend(scope.words);
  }
  if (needsShould) bits = intersect(out, bits, matchAny(group.should));
  for (let clause = group.not; clause; clause = clause.next) {
    const excluded = match(clause);
    if (excluded.isBitmap) combine(Operation.AND_NOT, out, bits, excluded.bits, scope.words);
    else {
      if (bits !== out) memory.copy(out.address, bits.address, 8 * scope.words);
      clearBits(out, excluded.docs, excluded.count);
    }
    bits = out;
  }
  return matchesInBitmap(bits);
}

function intersect(out: Span<u64>, bits: Span<u64>, other: Matches): Span<u64> {
  const otherBits = other.isBitmap ? other.bits : emptyBitmap(scope.words);
  if (!other.isBitmap) setBits(otherBits, other.docs, other.count);
  combine(Operation.AND, out, bits, otherBits, scope.words);
  return out;
}

/** Keeps the documents that match a node, and returns how many. */
function siftBy(node: Node, docs: Span<u32>, count: u32): u32 {
  if (node.isLeaf) return sift(node.list, docs, count, true);
  if (node.kind === Kind.RANGE) return siftByRange(node, docs, count);
  return siftByRest(node, node.minShould === 0, docs, siftByClauses(node, NO_NODE, docs, count));
}

/** Applies `must`, but for the one that proposed the documents, and `not`. Cheap clauses go first. */
function siftByClauses(group: Node, lead: Node, docs: Span<u32>, count: u32): u32 {
  for (let clause = group.must; clause; clause = clause.next) {
    if (clause !== lead && clause.isLeaf && !clause.list.isDense) count = sift(clause.list, docs, count, true);
  }
  for (let clause = group.must; clause; clause = clause.next) {
    if (clause !== lead && clause.isLeaf && clause.list.isDense) count = sift(clause.list, docs, count, true);
  }
  for (let clause = group.must; clause; clause = clause.next) {
    if (clause !== lead && !clause.isLeaf) count = siftBy(clause, docs, count);
  }
  for (let clause = group.not; clause; clause = clause.next) {
    count = clause.isLeaf ? sift(clause.list, docs, count, false) : siftOneByOne(clause, docs, count, false);
  }
  return count;
}

/** Applies what `siftByClauses` leaves: a phrase's positions, and the number of `should` that match. */
function siftByRest(node: Node, isShouldMet: bool, docs: Span<u32>, count: u32): u32 {
  if (node.kind === Kind.PHRASE) return siftByPhrase(node, docs, count);
  return isShouldMet ? count : siftOneByOne(node, docs, count, true);
}

function siftOneByOne(node: Node, docs: Span<u32>, count: u32, matching: bool): u32 {
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const doc = docs.get(i);
    docs.set(kept, doc);
    kept += u32(score(node, doc) >= 0 === matching);
  }
  return kept;
}

/** Call once a group has all its clauses. Returns the node to use for it. */
export function closeGroup(group: Node): Node {
  // The best of many clauses can often be ranked clause by clause, so it waits until a ranking says otherwise.
  if (!group.isBestOf || group.shouldCount >= VERY_WIDE) settleWide(group);
  if (group.minShould > 0) group.estimate = min(group.estimate, estimateAny(group.should));
  let exclusions: u32 = 0;
  for (let clause = group.not; clause; clause = clause.next) exclusions++;
  if (exclusions >= WIDE) group.not = setNode(matchAny(group.not).toList(false), 0);
  return group;
}

/** Replaces many optional clauses by one that holds their results. */
export function settleWide(group: Node): void {
  if (group.shouldCount < WIDE || !group.should.next) return;
  const isPlainUnion = group.minShould <= 1 && heaviest(group) === 0;
  group.should = isPlainUnion ? setNode(matchAny(group.should).toList(false), 0) : tally(group.should);
}

/** Runs clauses one after another, adding up each document's scores in their order, as `score` would. */
function tally(first: Node): Node {
  const node = setNode(matchAny(first).toList(true), 0);
  const list = node.list;
  node.kind = Kind.TALLIED;
  node.tallies = borrow(list.count * offsetof<Tally>());
  zero(node.tallies, list.count * offsetof<Tally>());
  const spare = borrowSpan<u32>(list.count);
  const mark = markArena();
  for (let clause = first; clause; clause = clause.next) {
    rewindArena(mark);
    spend(scope.words);
    const matches = match(clause);
    if (matches.isBitmap) listBits(matches.bits, scope.words, spare);
    const docs = matches.isBitmap ? spare : matches.docs;
    for (let i: u32 = 0; i < matches.count; i++) {
      const part = score(clause, docs.get(i));
      const found = node.tally(list.indexOf(docs.get(i)));
      found.sum += part;
      if (part > found.best) found.best = part;
      found.matched++;
      if (found.sum > node.weight) node.weight = found.sum;
    }
  }
  return node;
}

/** The size of a plain union, without making it, or -1 if the node is no such union or making it costs less. */
export function countUnion(group: Node): i32 {
  if (group.kind !== Kind.GROUP || group.must || group.not || group.minShould !== 1) return -1;
  let dense: List | null = null;
  let largest = NO_NODE;
  let probes: u32 = 0;
  for (let clause = group.should; clause; clause = clause.next) {
    if (!clause.isLeaf) return -1;
    if (clause.list.isDense) dense = clause.list;
    else probes += clause.estimate;
    if (!largest || clause.estimate > largest.estimate) largest = clause;
  }
  if (!largest || probes * (group.shouldCount - 1) > 8 * scope.words + 2 * probes) return -1;
  let count = largest.estimate;
  if (dense) {
    dense = unionOfDense(group, largest.list);
    count = dense.count;
  }
  // Each sparse list adds the documents that neither the largest nor a later one has.
  for (let clause = group.should; clause; clause = clause.next) {
    if (clause === largest || clause.list.isDense) continue;
    const docs = borrowSpan<u32>(clause.estimate);
    let left = sift(dense ? dense : largest.list, docs, clause.list.listInto(docs, scope.documents), false);
    for (let later = clause.next; later; later = later.next) {
      if (later !== largest && !later.list.isDense) left = sift(later.list, docs, left, false);
    }
    count += left;
  }
  return count;
}

function unionOfDense(group: Node, largest: List): List {
  let union = largest;
  for (let clause = group.should; clause; clause = clause.next) {
    if (clause.list === largest || !clause.list.isDense) continue;
    const bits = union.bits;
    if (union === largest) {
      union = borrowStruct<List>();
      union.bits = borrowSpan<u64>(scope.words);
    }
    combine(Operation.OR, union.bits, bits, clause.list.bits, scope.words);
  }
  if (union !== largest) union.count = countBits(union.bits, scope.words);
  return union;
}
