// Finds the values of the batch that agree with one value of the reference, without comparing it with them all.
// Each way of looking passes over only values that cannot agree: docs/matching.md has the arguments.
import { Bytes, create, Span } from "../buffer";
import { addWork, agrees, LONGEST_PREFIX, leastShared } from "./compare";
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
import { Value } from "./value";

/** With more edits than this, a value has so many pieces to look up that a sweep is faster. */
const MOST_PIECED_EDITS = 8;
/** The values that the last `find` found. */
export const found = create<Bytes>();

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
