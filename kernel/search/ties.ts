// Rounded bounds cannot tell a tie from a better score, and short records tie by the thousand. But a tie that comes
// later in input order loses. So once ties appear, exact bounds say how short a later document must be to do better.
import { Span } from "../buffer";
import { leastLengthOf } from "../format/lengths";
import { bound } from "./bounds";
import { spend } from "./clock";
import { ceilingOf, Lengths } from "./impacts";
import { List } from "./list";
import { Kind, Node } from "./node";
import { losesTies, threshold } from "./top";

export const ANY_LENGTH: i32 = 255;
/** Exact bounds are worked out after so many ties. */
const MANY_TIES: u32 = 12;

let ties: u32 = 0;
/** The field whose lengths are compared, or address 0. */
let lengths = changetype<Lengths>(0);
/** The answer for this threshold and so many bounds done. */
let longest: i32 = ANY_LENGTH;
let longestFor: f64 = 0;
let doneCount: u32 = 0;
/** Set by `longestContender`: the same for a document that holds no word twice. */
export let longestWithoutRepeats: i32 = ANY_LENGTH;

export function forgetTies(): void {
  ties = 0;
  lengths = changetype<Lengths>(0);
}

/** Call whenever the bounds have changed. */
export function forgetLimits(): void {
  longestFor = -1;
}

export function noteScore(score: f64): void {
  ties += u32(score === threshold);
}

/** Valid once `longestContender` has given a limit. */
export function lengthCodes(): Span<u8> {
  return lengths.codes;
}

/**
 * The highest length code with which this document, or a later one, could enter the heap; -1 if none could.
 * Those in the lists of the first `done` bounds are left aside.
 */
export function longestContender(root: Node, doc: u32, done: u32): i32 {
  if (ties < MANY_TIES || !losesTies(doc)) return ANY_LENGTH;
  if (longestFor !== threshold || doneCount !== done) {
    longestFor = threshold;
    doneCount = done;
    longest = longestAbove(root, u32.MAX_VALUE);
    longestWithoutRepeats = longest < 0 ? longest : longestAbove(root, 1);
  }
  return longest;
}

function longestAbove(root: Node, frequency: u32): i32 {
  if (ceiling(root, frequency, 0) <= threshold) return -1;
  let code = 0;
  for (let bit = 128; bit > 0; bit >>= 1)
    if (ceiling(root, frequency, leastLengthOf(code | bit)) > threshold) code |= bit;
  return code;
}

/**
 * No document scores more that has at least this length, and each word at most so often. It is summed as `score` sums,
 * so a tie equals it to the last bit.
 */
function ceiling(node: Node, frequency: u32, length: u32): f64 {
  if (node.isLeaf && isDone(node.list)) return 0;
  if (node.kind === Kind.WORD) return node.weight * saturationCeiling(node.list, node.lengths, frequency, length);
  if (node.kind === Kind.PHRASE && node.weight > 0 && node.slop === 0) {
    let least: f64 = 1;
    for (let word = node.must; word; word = word.next) {
      least = isDone(word.list) ? 0 : min(least, saturationCeiling(word.list, node.lengths, frequency, length));
    }
    return node.weight * least;
  }
  if (node.kind !== Kind.GROUP) return node.weight;
  let required = node.weight;
  for (let clause = node.must; clause; clause = clause.next) required += ceiling(clause, frequency, length);
  let sum: f64 = 0;
  for (let clause = node.should; clause; clause = clause.next) {
    const part = ceiling(clause, frequency, length);
    sum = node.tieBreaker === 0 ? max(sum, part) : sum + part;
  }
  return required + sum;
}

function isDone(list: List): bool {
  spend(doneCount);
  for (let i: u32 = 0; i < doneCount; i++) if (bound(i).list === list) return true;
  return false;
}

function saturationCeiling(list: List, own: Lengths, frequency: u32, length: u32): f64 {
  if (!lengths) lengths = own;
  return min(ceilingOf(list, own), own.saturation(min(frequency, list.frequencyBound), own === lengths ? length : 0));
}
