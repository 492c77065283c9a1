// How often each ordinal stands in some documents, in time that follows the documents and not the dictionary.
import { Bytes, create, Span } from "../buffer";
import { Column } from "../format/column";
import { setBit } from "../search/bitmap";
import { Selection } from "./selection";

/** A table this many times longer than the documents is not read through: the ordinals in use are marked. */
const SPARSE: u32 = 4;
/** Set in a count while the document that raised it is being read. */
const COUNTED: u32 = 1 << 31;

/** The work of one aggregation on one set of documents. It lasts until the next at the same depth of nesting. */
@unmanaged
export class Tally {
  /** The number of entries, whose ordinals rise and whose counts are not 0. */
  length: u32;
  ordinals: Bytes;
  counts: Bytes;
  /** See groups.ts. */
  groups: Bytes;
  docs: Bytes;

  @inline clear(room: u32): void {
    this.length = 0;
    this.ordinals.reserve(4 * room);
    this.counts.reserve(4 * room);
  }

  /** Takes no entry for a count of 0, but needs room for it. */
  @inline add(ordinal: u32, count: u32): void {
    this.ordinals.as<u32>().set(this.length, ordinal);
    this.counts.as<u32>().set(this.length, count);
    this.length += u32(count !== 0);
  }
}

const tallies = create<Bytes>();
/** A number for each ordinal, a bit for each number and a bit for each word of bits. All are 0 between calls. */
const table = create<Bytes>();
const marks = create<Bytes>();
const markedWords = create<Bytes>();

export function tallyAt(depth: u32): Tally {
  while (tallies.length <= depth * sizeof<usize>()) {
    const tally = create<Tally>();
    tally.ordinals = create<Bytes>();
    tally.counts = create<Bytes>();
    tally.groups = create<Bytes>();
    tally.docs = create<Bytes>();
    tallies.push<usize>(changetype<usize>(tally));
  }
  return changetype<Tally>(tallies.as<usize>().get(depth));
}

function zeroed<T>(buffer: Bytes, length: u32): Span<T> {
  const bytes = usize(length) << alignof<T>();
  if (bytes > buffer.length) {
    memory.fill(buffer.reserve(bytes - buffer.length), 0, bytes - buffer.length);
    buffer.length = bytes;
  }
  return buffer.as<T>();
}

/** A zero for each ordinal. The caller puts back what it changes. */
export function ordinalTable(size: u32): Span<u32> {
  return zeroed<u32>(table, size);
}

/** With `byDocument`, a value that a list repeats counts once. `size` is the dictionary's. Returns the entries. */
export function tallyColumn(tally: Tally, selection: Selection, column: Column, size: u32, byDocument: bool): u32 {
  const counts = ordinalTable(size);
  const docs = selection.docs();
  const count = selection.count;
  const ordinals = column.ordinals;
  if (column.isSingle) {
    for (let i: u32 = 0; i < count; i++) {
      const ordinal = ordinals.get(docs.get(i));
      counts.set(ordinal, counts.get(ordinal) + 1);
    }
  } else {
    const flag = byDocument ? COUNTED : 0;
    for (let i: u32 = 0; i < count; i++) {
      const start = column.starts.get(docs.get(i));
      const end = column.starts.get(docs.get(i) + 1);
      for (let at = start; at < end; at++) {
        const before = counts.get(ordinals.get(at));
        counts.set(ordinals.get(at), (before + u32(before < COUNTED)) | flag);
      }
      for (let at = start; at < end; at++) counts.set(ordinals.get(at), counts.get(ordinals.get(at)) & ~COUNTED);
    }
  }
  tally.clear(column.isSingle ? min(size, count) + 1 : size);
  if (size / SPARSE > count) takeMarked(tally, counts, selection, column, size);
  else {
    for (let ordinal: u32 = 0; ordinal < size; ordinal++) {
      tally.add(ordinal, counts.get(ordinal));
      counts.set(ordinal, 0);
    }
  }
  return tally.length;
}

function takeMarked(tally: Tally, counts: Span<u32>, selection: Selection, column: Column, size: u32): void {
  const bits = zeroed<u64>(marks, (size >> 6) + 1);
  const words = zeroed<u64>(markedWords, (size >> 12) + 1);
  const docs = selection.docs();
  for (let i: u32 = 0; i < selection.count; i++) {
    for (let at = column.start(docs.get(i)), end = column.start(docs.get(i) + 1); at < end; at++) {
      const ordinal = column.ordinals.get(at);
      inline.always(setBit(bits, ordinal));
      inline.always(setBit(words, ordinal >> 6));
    }
  }
  for (let top: u32 = 0; top <= size >> 12; top++) {
    for (let marked = words.get(top); marked !== 0; marked &= marked - 1) {
      const word = (top << 6) + u32(ctz(marked));
      for (let left = bits.get(word); left !== 0; left &= left - 1) {
        const ordinal = (word << 6) + u32(ctz(left));
        tally.add(ordinal, counts.get(ordinal));
        counts.set(ordinal, 0);
      }
      bits.set(word, 0);
    }
    words.set(top, 0);
  }
}

export function tallyOrdinals(tally: Tally): usize {
  return tally.ordinals.start;
}

export function tallyCounts(tally: Tally): usize {
  return tally.counts.start;
}

export function tallyOrdinal(tally: Tally, entry: u32): u32 {
  return tally.ordinals.as<u32>().get(entry);
}

/** The sum of the counts of some entries. */
export function tallyCount(tally: Tally, from: u32, to: u32): u32 {
  let sum: u32 = 0;
  for (let entry = from; entry < to; entry++) sum += tally.counts.as<u32>().get(entry);
  return sum;
}

/** The number of entries whose ordinal is below this one. */
export function entriesBefore(tally: Tally, ordinal: u32): u32 {
  let low: u32 = 0;
  for (let high = tally.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (tallyOrdinal(tally, middle) < ordinal) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Keeps the `size` entries with the highest counts, of which there are more. A tie goes to the lower ordinal.
 * Returns the sum of the other counts that reach `minCount`.
 */
export function keepCommonest(tally: Tally, size: u32, minCount: u32): u32 {
  const counts = tally.counts.as<u32>();
  const length = tally.length;
  // A heap of the highest counts, with the least on top.
  tally.docs.reserve(4 * size);
  const heap = tally.docs.as<u32>();
  memory.fill(heap.address, 0, 4 * size);
  let others: u32 = 0;
  for (let entry: u32 = 0; entry < length; entry++) {
    const count = counts.get(entry);
    others += select<u32>(count, 0, count >= minCount);
    if (count <= heap.get(0)) continue;
    let place: u32 = 0;
    for (let child: u32 = 1; child < size; child = 2 * place + 1) {
      child += u32(child + 1 < size) & u32(heap.get(child + 1) < heap.get(child));
      if (heap.get(child) >= count) break;
      heap.set(place, heap.get(child));
      place = child;
    }
    heap.set(place, count);
  }
  const least = heap.get(0);
  let ties: u32 = 0;
  for (let i: u32 = 0; i < size; i++) ties += u32(heap.get(i) === least);
  tally.length = 0;
  for (let entry: u32 = 0; tally.length < size; entry++) {
    const count = counts.get(entry);
    if (count < least || (count === least && ties === 0)) continue;
    ties -= u32(count === least);
    others -= select<u32>(count, 0, count >= minCount);
    tally.add(tallyOrdinal(tally, entry), count);
  }
  return others;
}
