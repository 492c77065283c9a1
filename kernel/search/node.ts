// A query, bound to the lists of one split. TypeScript builds it from the leaves up; it lives in the arena.
import { Bytes, Span } from "../buffer";
import { Role } from "../constants";
import { Column } from "../format/column";
import { borrowStruct, resetArena } from "./arena";
import { wordsFor } from "./bitmap";
import { spend } from "./clock";
import { Lengths } from "./impacts";
import { List } from "./list";
import { Positions } from "./positions";

/** The split being searched. */
@unmanaged
class Scope {
  documents: u32;
  /** The size of its bitmaps. */
  words: u32;
  /** Address 0 if no document is. */
  deleted: Span<u64>;
  /** Names the split in hits. */
  number: u32;
  /** A document's sequence number is `base` plus what `runs` say, or plus its own number if those are address 0. */
  base: f64;
  runs: Bytes;
}

export const scope = changetype<Scope>(memory.data(offsetof<Scope>()));

/** Frees every node, and starts on a split. */
export function enterSplit(number: u32, documents: u32, deleted: Span<u64>, base: f64, runs: Bytes): void {
  resetArena();
  scope.number = number;
  scope.documents = documents;
  scope.words = wordsFor(documents);
  scope.deleted = deleted;
  scope.base = base;
  scope.runs = runs;
}

export enum Kind {
  /** The documents of `list`, scoring `weight`. */
  SET = 0,
  /** The documents of `list`, scoring `weight` times their saturation. */
  WORD = 1,
  /** Its words are its `must`. Scores `weight` times the saturation of its own frequency. */
  PHRASE = 2,
  /** Scores `weight`, plus its `must`, plus its `should`. With no clauses it is every document. */
  GROUP = 3,
  /** Stands for many optional clauses that have been run one by one: `list` is their union, `tallies` their results. */
  TALLIED = 4,
  /** The documents with an ordinal in `column` from `from` up to `to`, scoring `weight`. */
  RANGE = 5,
}

/** What the optional clauses of a group found in one document. */
@unmanaged
export class Tally {
  sum: f64;
  best: f64;
  matched: u64;
}

@unmanaged
export class Node {
  weight: f64;
  /** A group scores its best `should` plus this share of the others. */
  tieBreaker: f64;
  kind: Kind;
  /** At least as many documents as it matches. */
  estimate: u32;
  /** The next clause in the same role. */
  next: Node;
  list: List;
  lengths: Lengths;
  positions: Positions;
  tallies: usize;
  column: Column;
  from: u32;
  to: u32;
  must: Node;
  should: Node;
  not: Node;
  clauseCount: u32;
  shouldCount: u32;
  minShould: u32;
  slop: u32;
  /** For a word of a phrase: how many words stand before it. */
  place: u32;
  /** For a phrase with slop, in a field that holds lists: the word that parts their values. */
  breaks: Node;

  @inline get isLeaf(): bool {
    return this.kind <= Kind.WORD;
  }

  /** Whether it is a group that scores just its best optional clause, and has no others. */
  @inline get isBestOf(): bool {
    return this.kind === Kind.GROUP && this.tieBreaker === 0 && this.clauseCount === this.shouldCount;
  }

  @inline tally(index: u32): Tally {
    return changetype<Tally>(this.tallies + index * offsetof<Tally>());
  }
}

/** Ends a chain of clauses. It is falsy. */
export const NO_NODE = changetype<Node>(0);

export function setNode(list: List, weight: f64): Node {
  const node = borrowStruct<Node>();
  node.list = list;
  node.weight = weight;
  node.estimate = list.count;
  return node;
}

/** A set of which only the size is known. */
export function countNode(count: u32): Node {
  const node = borrowStruct<Node>();
  node.estimate = count;
  return node;
}

/** `lengths` are address 0 in a word that does not score. */
export function wordNode(list: List, weight: f64, lengths: Lengths, positions: Positions): Node {
  const node = setNode(list, weight);
  if (weight > 0) node.kind = Kind.WORD;
  node.lengths = lengths;
  node.positions = positions;
  return node;
}

export function groupNode(weight: f64, minShould: u32, tieBreaker: f64): Node {
  const node = borrowStruct<Node>();
  node.kind = Kind.GROUP;
  node.weight = weight;
  node.minShould = minShould;
  node.tieBreaker = tieBreaker;
  node.estimate = scope.documents;
  return node;
}

export function rangeNode(weight: f64, column: Column, from: u32, to: u32): Node {
  const node = groupNode(weight, 0, 1);
  node.kind = Kind.RANGE;
  node.column = column;
  node.from = from;
  node.to = to;
  return node;
}

export function phraseNode(weight: f64, lengths: Lengths, slop: u32, breaks: Node): Node {
  const node = groupNode(weight, 0, 1);
  node.kind = Kind.PHRASE;
  node.lengths = lengths;
  node.slop = slop;
  node.breaks = breaks;
  return node;
}

/** Puts a clause before the others in its role, so add them last to first. */
export function addClause(group: Node, role: Role, clause: Node): void {
  group.clauseCount++;
  if (role === Role.MUST) {
    clause.next = group.must;
    group.must = clause;
    group.estimate = min(group.estimate, clause.estimate);
  } else if (role === Role.SHOULD) {
    clause.next = group.should;
    group.should = clause;
    group.shouldCount++;
  } else {
    clause.next = group.not;
    group.not = clause;
  }
}

/** A word looks no further than this for its place, so that a very long phrase is not sorted in square time. */
const FURTHEST_PLACE = 8;

/** Add a phrase's words last to first. They stay in that order under slop, and otherwise the rarest come first. */
export function addWord(phrase: Node, word: Node, place: u32): void {
  word.place = place;
  addClause(phrase, Role.MUST, word);
  let before = NO_NODE;
  for (let i = 0, other = word.next; phrase.slop === 0 && other && i < FURTHEST_PLACE; other = other.next, i++) {
    if (other.estimate >= word.estimate) break;
    before = other;
  }
  if (!before) return;
  phrase.must = word.next;
  word.next = before.next;
  before.next = word;
}

export const ALL_POSITIONS = u32.MAX_VALUE;

/** Writes at most `most` positions of a word's posting after the end of `out`, each less its place. Returns how many. */
export function readPositions(word: Node, index: u32, most: u32, out: Bytes): u32 {
  const count = min(most, word.list.frequency(index));
  inline.always(spend(count));
  word.positions.listInto(changetype<Span<i32>>(out.reserve(4 * count)), index, count, word.place);
  return count;
}

export function estimateAny(first: Node): u32 {
  let estimate: u32 = 0;
  for (let clause = first; clause; clause = clause.next) estimate = min(scope.documents, estimate + clause.estimate);
  return estimate;
}

/** The clause with the lowest estimate, of at least one. */
export function rarest(first: Node): Node {
  let best = first;
  for (let clause = first.next; clause; clause = clause.next) if (clause.estimate < best.estimate) best = clause;
  return best;
}

/** The greatest weight in a node. */
export function heaviest(node: Node): f64 {
  let weight = node.weight;
  if (node.kind !== Kind.GROUP) return weight;
  for (let clause = node.must; clause; clause = clause.next) weight = max(weight, heaviest(clause));
  for (let clause = node.should; clause; clause = clause.next) weight = max(weight, heaviest(clause));
  return weight;
}
