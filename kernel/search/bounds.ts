// Flattens any query into lists whose impacts bound its score. A match is in every required list; if there is none,
// it is in some optional one; and it scores at most `base` plus what its lists add.
import { Bytes, create } from "../buffer";
import { borrowStruct } from "./arena";
import { FULL_IMPACT, Lengths, weigh } from "./impacts";
import { List } from "./list";
import { everyDocument, match, matchAny, settleWide } from "./match";
import { heaviest, Kind, NO_NODE, Node, rarest, scope } from "./node";

/** A document in `list` gains at most `constant` plus `scale` times its impact. */
@unmanaged
export class Bound {
  list: List;
  scale: f32;
  constant: f32;
  /** The most that it adds to any document. */
  most: f32;
  isRequired: bool;
  /** Whether a document in the list may well gain nothing, as one word of a phrase does. */
  isLoose: bool;
}

const bounds = create<Bytes>();
let rootEstimate: u32 = 0;
let isWithin = false;
export let boundCount: u32 = 0;
export let base: f32 = 0;
/** Bounds are in units of the heaviest weight, so that no boost can overflow or vanish in 32 bits. */
export let unit: f64 = 1;

export function bound(index: u32): Bound {
  return bounds.as<Bound>().get(index);
}

/** Moves a bound to an earlier place, keeping the order of the others. */
export function moveBound(from: u32, to: u32): void {
  const moved = bound(from);
  for (; from > to; from--) bounds.as<Bound>().set(from, bound(from - 1));
  bounds.as<Bound>().set(to, moved);
}

/** Lays out the bounds in the order of probing: required ones, rarest first; sparse ones, then dense, best first. */
export function findBounds(root: Node, within: List | null): void {
  bounds.length = boundCount = 0;
  base = 0;
  isWithin = within !== null;
  rootEstimate = within ? within.count : root.estimate;
  unit = heaviest(root) || 1;
  if (within) add(within, true, 0);
  flatten(root, true, true);

  let total = base;
  for (let i: u32 = 0; i < boundCount; i++) total += bound(i).most;
  // Covers the rounding of every sum and difference of these in 32 bits.
  base += total * f32(boundCount + 8) * 2 * f32.EPSILON;
}

function comesBefore(a: Bound, b: Bound): bool {
  if (a.isRequired !== b.isRequired) return a.isRequired;
  if (a.isRequired) return a.list.count < b.list.count;
  return a.list.isDense !== b.list.isDense ? b.list.isDense : a.most > b.most;
}

function insert(list: List, isRequired: bool, scale: f64, constant: f64): Bound {
  const added = borrowStruct<Bound>();
  added.list = list;
  added.isRequired = isRequired;
  added.scale = f32(scale / unit);
  added.constant = f32(constant / unit);
  added.most = added.constant + added.scale * f32(list.maxImpact);
  bounds.push<Bound>(added);
  let place = boundCount;
  while (place > 0 && comesBefore(added, bound(place - 1))) place--;
  moveBound(boundCount++, place);
  return added;
}

function add(list: List, isRequired: bool, constant: f64): void {
  insert(list, isRequired, 0, constant);
}

function addWeighed(list: List, isRequired: bool, weight: f64, lengths: Lengths): Bound {
  weigh(list, lengths);
  return insert(list, isRequired, weight / FULL_IMPACT, 0);
}

/** Among few documents, looking at each one's value when it is scored costs less than a scan of the column. */
function isLookedUp(node: Node): bool {
  return node.kind === Kind.RANGE && rootEstimate < scope.documents / 16;
}

function flatten(node: Node, isRequired: bool, isOnlyProposer: bool): void {
  if (node.kind === Kind.WORD) addWeighed(node.list, isRequired, node.weight, node.lengths);
  else if (node.kind === Kind.PHRASE) {
    // An exact phrase occurs no more often than its rarest word.
    const lead = rarest(node.must);
    if (node.weight > 0 && node.slop === 0) addWeighed(lead.list, isRequired, node.weight, node.lengths).isLoose = true;
    else add(lead.list, isRequired, node.weight);
    for (let word = node.must; word && isRequired; word = word.next) if (word !== lead) add(word.list, true, 0);
  } else if (node.kind === Kind.RANGE) {
    if (isRequired && isLookedUp(node)) base += f32(node.weight / unit);
    else add(match(node).toList(false), isRequired, node.weight);
  } else if (node.kind !== Kind.GROUP) add(node.list, isRequired, node.weight);
  else {
    settleWide(node);
    if (node.weight > 0 && !isRequired && node.must && rarest(node.must).isLeaf)
      add(rarest(node.must).list, false, node.weight);
    else base += f32(node.weight / unit);
    if (!node.must && node.minShould === 0) add(everyDocument().toList(false), isRequired, 0);
    // A required union needs no list of its own if its lists are the only ones that can propose documents.
    let proposers = u32(node.should !== NO_NODE);
    for (let clause = node.must; clause; clause = clause.next) proposers += u32(!isLookedUp(clause));
    const isAlone = isOnlyProposer && proposers === 1;
    for (let clause = node.must; clause; clause = clause.next) flatten(clause, isRequired, isAlone);
    const isShouldRequired = isRequired && node.minShould > 0;
    const isOne = node.shouldCount === 1;
    if (isShouldRequired && !isOne && !isAlone && !isWithin) add(matchAny(node.should).toList(false), true, 0);
    for (let clause = node.should; clause; clause = clause.next) flatten(clause, isShouldRequired && isOne, false);
  }
}
