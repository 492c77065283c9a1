// Rounded bounds cannot tell a tie from a better score, and short records tie by the thousand. But a tie that comes
// later in input order loses. So once ties appear, exact bounds say how short a later document must be to do better.
import { Span } from "../buffer";
import { leastLengthOf } from "../format/lengths";
import { ceilingOf, Lengths } from "./impacts";
import { List } from "./list";
import { Kind, Node } from "./node";
import { losesTies, threshold } from "./top";

export const ANY_LENGTH: i32 = 255;
/** Exact bounds are worked out after so many ties. */
const MANY_TIES: u32 = 12;

let ties: u32 = 0;
/** The field whose lengths are compared, or address 0; and the answer for the threshold `longestFor`. */
let lengths = changetype<Lengths>(0);
let longest: i32 = ANY_LENGTH;
let longestFor: f64 = 0;

export function forgetTies(): void {
  ties = 0;
  lengths = changetype<Lengths>(0);
  longestFor = -1;
}

export function noteScore(score: f64): void {
  ties += u32(score === threshold);
}

/** Valid once `longestContender` has given a limit. */
export function lengthCodes(): Span<u8> {
  return lengths.codes;
}

/** The highest length code with which this document, or a later one, could enter the heap; -1 if none could. */
export function longestContender(root: Node, doc: u32): i32 {
  if (ties < MANY_TIES || !losesTies(doc)) return ANY_LENGTH;
  if (longestFor !== threshold) {
    longestFor = threshold;
    longest = -1;
    if (ceiling(root, 0) <= threshold) return longest;
    longest = 0;
    for (let bit = 128; bit > 0; bit >>= 1) if (ceiling(root, leastLengthOf(longest | bit)) > threshold) longest |= bit;
  }
  return longest;
}

/** No document of at least this length scores more. It is summed as `score` sums, so a tie equals it to the last bit. */
function ceiling(node: Node, length: u32): f64 {
  if (node.kind === Kind.WORD) return node.weight * saturationCeiling(node.list, node.lengths, length);
  if (node.kind === Kind.PHRASE && node.weight > 0 && node.slop === 0) {
    let least: f64 = 1;
    for (let word = node.must; word; word = word.next)
      least = min(least, saturationCeiling(word.list, node.lengths, length));
    return node.weight * least;
  }
  if (node.kind !== Kind.GROUP) return node.weight;
  let required = node.weight;
  for (let clause = node.must; clause; clause = clause.next) required += ceiling(clause, length);
  let sum: f64 = 0;
  for (let clause = node.should; clause; clause = clause.next) {
    sum = node.tieBreaker === 0 ? max(sum, ceiling(clause, length)) : sum + ceiling(clause, length);
  }
  return required + sum;
}

function saturationCeiling(list: List, own: Lengths, length: u32): f64 {
  if (!lengths) lengths = own;
  return min(ceilingOf(list, own), own.saturation(list.frequencyBound, own === lengths ? length : 0));
}
