// Files the batch's values of one level, as its look-up will search for them.
import { Bytes, create, Span, span, zeroedSpan } from "../buffer";
import { Comparator } from "./constants";
import {
  BASE,
  ENTRY_BYTES,
  Entry,
  FILTER_BITS_PER_SLOT,
  hashOf,
  LONGEST_LISTED,
  mix,
  pieceKey,
  pieceStart,
  WILD,
} from "./keys";
import { Level } from "./level";
import { Lookup } from "./lookup";
import { tokenCount } from "./value";

const pending = create<Bytes>();
const prefixes = create<Bytes>();

function addEntry(level: Level, index: u32, key: u32): void {
  const value = level.value(index);
  const entry = changetype<Entry>(pending.reserve(ENTRY_BYTES));
  pending.length += ENTRY_BYTES;
  entry.signature = value.signature;
  entry.key = key;
  entry.value = index;
  entry.length = value.length;
  entry.hidden = value.hidden;
}

/** Keys for the value with any one code point replaced, put in or left out. */
function addNeighbours(level: Level, index: u32): void {
  const value = level.value(index);
  const heads = changetype<Span<u32>>(prefixes.reserve(4 * (value.length + 1)));
  heads.set(0, 0);
  for (let i: u32 = 0; i < value.length; i++) heads.set(i + 1, heads.get(i) * BASE + value.items.get(i));
  let tail: u32 = 0;
  let power: u32 = 1;
  for (let i = value.length; ; i--) {
    addEntry(level, index, mix((heads.get(i) * BASE + WILD) * power + tail));
    if (i === 0) break;
    addEntry(level, index, mix((heads.get(i - 1) * BASE + WILD) * power + tail));
    addEntry(level, index, mix(heads.get(i - 1) * power + tail));
    tail += value.items.get(i - 1) * power;
    power *= BASE;
  }
}

/** Keys for `edits + 1` pieces, of which so many edits must leave one untouched. */
function addPieces(level: Level, index: u32): void {
  const value = level.value(index);
  const edits = i32(level.bound);
  const length = i32(value.length);
  for (let piece = 0; piece <= edits; piece++) {
    const hash = hashOf(value, pieceStart(length, piece, edits), pieceStart(length, piece + 1, edits));
    addEntry(level, index, mix(pieceKey(hash, length, piece)));
  }
}

/** Keys for each value's rarest tokens: so many that the others alone could not make it agree. */
function addRareTokens(level: Level): void {
  const uses = zeroedSpan<f64>(tokenCount);
  for (let index: u32 = 0; index < level.count; index++) {
    const items = level.value(index).items;
    for (let i: u32 = 0; i < level.value(index).stored; i++) uses.set(items.get(i), uses.get(items.get(i)) + 1);
  }
  for (let index: u32 = 0; index < level.count; index++) {
    const value = level.value(index);
    sortBy(value.items, value.stored, uses);
    const needed = max(1, i32(ceil(level.bound * f64(value.length) - 1e-6)));
    for (let i = 0; i <= i32(value.stored) - needed; i++) addEntry(level, index, mix(value.items.get(i)));
  }
  uses.release();
}

/** Shell's sort. */
function sortBy(items: Span<u32>, count: u32, keys: Span<f64>): void {
  for (let gap = count; gap > 1; ) {
    gap = gap < 5 ? 1 : u32((u64(gap) * 5 - 1) / 11);
    for (let i = gap; i < count; i++) {
      const item = items.get(i);
      let at = i;
      for (; at >= gap && keys.get(items.get(at - gap)) > keys.get(item); at -= gap) items.set(at, items.get(at - gap));
      items.set(at, item);
    }
  }
}

function arrangeInOrder(lookup: Lookup): void {
  const level = lookup.level;
  const order = span<u32>(level.count);
  const keys = span<f64>(level.count);
  let count: u32 = 0;
  for (let index: u32 = 0; index < level.count; index++) {
    const value = level.value(index);
    keys.set(index, level.comparator >= Comparator.NUMBER ? value.number : f64(value.length));
    if (value.length > 0) order.set(count++, index);
  }
  sortBy(order, count, keys);
  lookup.starts = span<u32>(count + 1);
  for (let i: u32 = 0; i < count; i++) {
    if (i === 0 || keys.get(order.get(i)) !== keys.get(order.get(i - 1))) lookup.starts.set(lookup.groups++, i);
    addEntry(level, order.get(i), level.value(order.get(i)).items.get(0));
  }
  lookup.starts.set(lookup.groups, count);
  lookup.count = count;
  lookup.entries = span<u8>(u32(pending.length)).address;
  memory.copy(lookup.entries, pending.start, pending.length);
  order.release();
  keys.release();
}

function arrangeByKey(lookup: Lookup): void {
  const level = lookup.level;
  if (level.comparator === Comparator.JACCARD) addRareTokens(level);
  lookup.shortest = u32(i32.MAX_VALUE);
  for (let index: u32 = 0; level.comparator !== Comparator.JACCARD && index < level.count; index++) {
    const length = level.value(index).length;
    if (length === 0) continue;
    lookup.shortest = min(lookup.shortest, length);
    lookup.longest = max(lookup.longest, length);
    if (level.comparator === Comparator.EXACT) addEntry(level, index, mix(hashOf(level.value(index), 0, length)));
    else if (i32(level.bound) === 1 && length <= LONGEST_LISTED) addNeighbours(level, index);
    else addPieces(level, index);
  }
  lookup.count = u32(pending.length / ENTRY_BYTES);
  const slotShift = clz(lookup.count | 0xff);
  const slots: u32 = 1 << (32 - slotShift);
  lookup.shift = slotShift - FILTER_BITS_PER_SLOT;
  lookup.filter = zeroedSpan<u8>((slots << FILTER_BITS_PER_SLOT) >> 3);
  lookup.entries = span<u8>(u32(pending.length)).address;
  const starts = zeroedSpan<u32>(slots + 1);
  for (let at = pending.start; at < pending.end; at += ENTRY_BYTES) {
    const key = changetype<Entry>(at).key;
    const bit = key >> lookup.shift;
    lookup.filter.set(bit >> 3, lookup.filter.get(bit >> 3) | (1 << u8(bit & 7)));
    starts.set(key >> slotShift, starts.get(key >> slotShift) + 1);
  }
  for (let slot: u32 = 0; slot < slots; slot++) starts.set(slot + 1, starts.get(slot + 1) + starts.get(slot));
  for (let at = pending.start; at < pending.end; at += ENTRY_BYTES) {
    const slot = changetype<Entry>(at).key >> slotShift;
    starts.set(slot, starts.get(slot) - 1);
    const target = changetype<usize>(lookup.entry(starts.get(slot)));
    for (let i: usize = 0; i < ENTRY_BYTES; i += 8) store<u64>(target + i, load<u64>(at + i));
  }
  lookup.starts = starts;
}

export function createLookup(level: Level): Lookup {
  const lookup = create<Lookup>();
  lookup.level = level;
  lookup.seen = zeroedSpan<u32>(level.count);
  pending.length = 0;
  if (lookup.isSweep || level.comparator >= Comparator.NUMBER) arrangeInOrder(lookup);
  else arrangeByKey(lookup);
  return lookup;
}
