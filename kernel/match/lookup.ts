// Finds the values of the batch that agree with one value of the reference, without comparing it with them all.
// Each way of looking passes over only values that cannot agree: docs/matching.md has the arguments.
import { Bytes, create, Span, span, zeroedSpan } from "../buffer";
import { addWork, agrees, LONGEST_PREFIX, leastShared } from "./compare";
import { Comparator } from "./constants";
import { Level } from "./level";
import { tokenCount, Value } from "./value";

/** With more edits than this, a value has so many pieces to look up that a sweep is faster. */
const MOST_PIECED_EDITS = 8;
/** A value this short has pieces too common to tell much, so its neighbours at one edit are listed instead. */
const LONGEST_LISTED: u32 = 16;
const BASE: u32 = 0x9e3779b1;
/** Stands for any code point. */
const WILD: u32 = 0x110000;
const FILTER_BITS_PER_SLOT: u32 = 4;

/** A value of the batch under one of its keys, with enough of it to rule most comparisons out. */
@unmanaged
class Entry {
  signature: u64;
  /** In a sweep, its first item. */
  key: u32;
  value: u32;
  length: u32;
  hidden: u32;
}

const ENTRY_BYTES = offsetof<Entry>();

/** The values that the last `find` found. */
export const found = create<Bytes>();
const pending = create<Bytes>();
const prefixes = create<Bytes>();

@unmanaged
export class Lookup {
  level: Level;
  /** By slot of their key; or for a sweep, by length; or by number. */
  entries: usize;
  count: u32;
  /** Where each slot's entries start, or those of each length. */
  starts: Span<u32>;
  groups: u32;
  /** A bit for each leading part of a key, which answers most look-ups from the processor's cache. */
  filter: Span<u8>;
  shift: u32;
  shortest: u32;
  longest: u32;
  /** For each value, the last `find` that compared it. */
  seen: Span<u32>;
  turn: u32;

  @inline entry(index: u32): Entry {
    return changetype<Entry>(this.entries + usize(index) * ENTRY_BYTES);
  }

  @inline get isSweep(): bool {
    const level = this.level;
    if (level.comparator === Comparator.LEVENSHTEIN) return level.bound > MOST_PIECED_EDITS;
    return (
      level.comparator === Comparator.JARO_WINKLER || (level.comparator === Comparator.JACCARD && level.bound <= 0)
    );
  }

  find(value: Value): void {
    found.length = 0;
    if (value.length === 0 || this.count === 0) return;
    this.turn++;
    const comparator = this.level.comparator;
    if (comparator >= Comparator.NUMBER) this.findNear(value);
    else if (this.isSweep) this.sweep(value);
    else if (comparator === Comparator.LEVENSHTEIN) this.findEdited(value);
    else if (comparator === Comparator.EXACT) this.visit(hashOf(value, 0, value.length), value);
    else if (f64(value.stored) >= this.level.bound * f64(value.length) - 1e-6) {
      for (let i: u32 = 0; i < value.stored; i++) this.visit(value.items.get(i), value);
    }
  }

  @inline private visit(hash: u32, value: Value): void {
    const key = mix(hash);
    const bit = key >> this.shift;
    if ((u32(this.filter.get(bit >> 3)) >> (bit & 7)) & 1) this.visitSlot(key, value);
  }

  private visitSlot(key: u32, value: Value): void {
    const level = this.level;
    const slot = key >> (this.shift + FILTER_BITS_PER_SLOT);
    const end = this.starts.get(slot + 1);
    const isEdits = level.comparator === Comparator.LEVENSHTEIN;
    const edits = i32(level.bound);
    addWork(15 + 3 * (end - this.starts.get(slot)));
    for (let index = this.starts.get(slot); index < end; index++) {
      const entry = this.entry(index);
      if (entry.key !== key) continue;
      if (value.signature === 0) level.complete(value);
      const shared = i32(popcnt(entry.signature & value.signature)) + i32(min(entry.hidden, value.hidden));
      if (isEdits && shared + edits < i32(max(entry.length, value.length))) continue;
      if (level.comparator === Comparator.JACCARD) {
        if (f64(shared) < level.bound * f64(entry.length + value.length - shared) - 1e-6) continue;
      }
      if (this.seen.get(entry.value) === this.turn) continue;
      this.seen.set(entry.value, this.turn);
      this.compare(entry, value);
    }
  }

  @inline private compare(entry: Entry, value: Value): void {
    const level = this.level;
    if (agrees(level.comparator, level.bound, value, level.value(entry.value))) found.push<u32>(entry.value);
  }

  private findEdited(value: Value): void {
    const edits = i32(this.level.bound);
    const length = i32(value.length);
    let from = max(length - edits, i32(this.shortest));
    const to = min(length + edits, i32(this.longest));
    if (from > to) return;
    if (edits === 1 && from <= i32(LONGEST_LISTED)) {
      const whole = inline.always(hashOf(value, 0, length));
      this.visit(whole, value);
      let power: u32 = 1;
      for (let i = length - 1; i >= 0; i--) {
        this.visit(whole + (WILD - value.items.get(i)) * power, value);
        power *= BASE;
      }
      addWork(4 * length);
      from = LONGEST_LISTED + 1;
    }
    for (let other = from; other <= to; other++) {
      const longer = length - other;
      for (let piece = 0, start = 0; piece <= edits; piece++) {
        const end = pieceStart(other, piece + 1, edits);
        // Some piece is untouched with at most `piece` edits before it, and at most the others after it.
        const first = max(max(-piece, longer - (edits - piece)), -start);
        const last = min(min(piece, longer + (edits - piece)), length - end);
        for (let moved = first; moved <= last; moved++) {
          this.visit(pieceKey(inline.always(hashOf(value, start + moved, end + moved)), other, piece), value);
          addWork(6 + end - start);
        }
        start = end;
      }
    }
  }

  private sweep(value: Value): void {
    const level = this.level;
    level.complete(value);
    const signature = value.signature;
    const hidden = value.hidden;
    const first = value.items.get(0);
    for (let group: u32 = 0; group < this.groups; group++) {
      const start = this.starts.get(group);
      const end = this.starts.get(group + 1);
      const length = this.entry(start).length;
      const least = leastShared(level.comparator, level.bound, value.length, length, LONGEST_PREFIX);
      if (least > i32(min(length, value.length))) continue;
      const unboosted = leastShared(level.comparator, level.bound, value.length, length, 0);
      addWork(20 + end - start);
      const stop = changetype<usize>(this.entry(end));
      for (let at = changetype<usize>(this.entry(start)); at < stop; at += ENTRY_BYTES) {
        const entry = changetype<Entry>(at);
        const shared = i32(popcnt(entry.signature & signature)) + i32(min(entry.hidden, hidden));
        if (shared >= select(least, unboosted, entry.key === first)) this.compare(entry, value);
      }
    }
  }

  private findNear(value: Value): void {
    const level = this.level;
    let low: u32 = 0;
    for (let high = this.count; low < high; ) {
      const middle = (low + high) >> 1;
      if (value.number - level.value(this.entry(middle).value).number > level.bound) low = middle + 1;
      else high = middle;
    }
    addWork(60);
    for (; low < this.count && level.value(this.entry(low).value).number - value.number <= level.bound; low++) {
      found.push<u32>(this.entry(low).value);
    }
  }
}

function mix(hash: u32): u32 {
  return (hash ^ (hash >> 15)) * 0x85ebca6b;
}

function hashOf(value: Value, from: u32, to: u32): u32 {
  let hash: u32 = 0;
  for (let i = from; i < to; i++) hash = hash * BASE + value.items.get(i);
  return hash;
}

function pieceStart(length: i32, piece: i32, edits: i32): i32 {
  return (length * piece) / (edits + 1);
}

function pieceKey(hash: u32, length: i32, piece: i32): u32 {
  return (hash * BASE + length) * BASE + piece;
}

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
    v128.store(target, v128.load(at));
    store<u64>(target, load<u64>(at, 16), 16);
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
