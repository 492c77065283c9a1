// Deals documents into buckets, each of which is a run of a tally's entries.
import { Span } from "../buffer";
import { Column } from "../format/column";
import { borrowSpan, borrowStruct, zero } from "../search/arena";
import { hasBit } from "../search/bitmap";
import { scope } from "../search/node";
import { Selection } from "./selection";
import { ordinalTable, Tally, tallyCount, tallyOrdinal } from "./tally";

@unmanaged
class Group extends Selection {
  /** Its entries of the tally. */
  from: u32;
  to: u32;
  /** The document that it took last, so that a list's values bring their document in once. */
  last: u32;
}

export function groupAt(tally: Tally, index: u32): Group {
  return changetype<Group>(tally.groups.start + index * offsetof<Group>());
}

/** Groups are set in turn, from 0, and share no entry. */
export function setGroup(tally: Tally, index: u32, from: u32, to: u32): void {
  tally.groups.reserve((index + 1) * offsetof<Group>());
  const group = groupAt(tally, index);
  group.from = from;
  group.to = to;
  group.last = u32.MAX_VALUE;
}

/** Fills the first `groups` groups, from the selection and the column that were tallied. */
export function fillGroups(tally: Tally, groups: u32, selection: Selection, column: Column, size: u32): void {
  const owners = ordinalTable(size);
  let room: u32 = 0;
  for (let i: u32 = 0; i < groups; i++) room += tallyCount(tally, groupAt(tally, i).from, groupAt(tally, i).to);
  let free = changetype<Span<u32>>(tally.docs.reserve(4 * room));
  for (let i: u32 = 0; i < groups; i++) {
    const group = groupAt(tally, i);
    group.reset(free);
    free = free.from(tallyCount(tally, group.from, group.to));
    setOwner(tally, group, owners, u32(changetype<usize>(group)));
  }
  const docs = selection.docs();
  for (let i: u32 = 0, count = selection.count; i < count; i++) {
    const doc = docs.get(i);
    for (let at = column.start(doc), end = column.start(doc + 1); at < end; at++) {
      const group = changetype<Group>(owners.get(column.ordinals.get(at)));
      if (!group || group.last === doc) continue;
      group.last = doc;
      group.add(doc);
    }
  }
  for (let i: u32 = 0; i < groups; i++) setOwner(tally, groupAt(tally, i), owners, 0);
}

function setOwner(tally: Tally, group: Group, owners: Span<u32>, owner: u32): void {
  for (let entry = group.from; entry < group.to; entry++) owners.set(tallyOrdinal(tally, entry), owner);
}

/** An empty group with room for a whole selection. It takes the place of the tally's groups. */
function soleGroup(tally: Tally, selection: Selection): Group {
  setGroup(tally, 0, 0, 0);
  const group = groupAt(tally, 0);
  group.reset(changetype<Span<u32>>(tally.docs.reserve(4 * selection.count)));
  return group;
}

/** The documents that a bitmap has too. */
export function selectWithin(tally: Tally, selection: Selection, bits: Span<u64>): Selection {
  const within = soleGroup(tally, selection);
  const docs = selection.docs();
  for (let i: u32 = 0; i < selection.count; i++) {
    if (inline.always(hasBit(bits, docs.get(i)))) within.add(docs.get(i));
  }
  return within;
}

/** The documents that have no value in a column which is not single. */
export function selectLacking(tally: Tally, selection: Selection, column: Column): Selection {
  const lacking = soleGroup(tally, selection);
  const docs = selection.docs();
  for (let i: u32 = 0; i < selection.count; i++) {
    if (column.start(docs.get(i)) === column.start(docs.get(i) + 1)) lacking.add(docs.get(i));
  }
  return lacking;
}

/** A column, in the arena, in which every document has the ordinal 0. */
export function constantColumn(): Column {
  const column = borrowStruct<Column>();
  column.ordinals = borrowSpan<u32>(scope.documents);
  zero(column.ordinals.address, 4 * scope.documents);
  return column;
}
