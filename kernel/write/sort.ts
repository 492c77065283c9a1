// Sorts terms by their bytes: a radix sort from the first byte on, over eight bytes at a time kept beside each term.
import { Bytes, create, Span, span } from "../buffer";
import { headOf } from "../format/blocks";
import { compareTerms } from "../format/dictionary";
import { Terms } from "./terms";

const FEW: u32 = 24;

/** Terms that agree in their first `depth` bytes and are still to be sorted. */
@unmanaged
class Range {
  from: u32;
  to: u32;
  depth: u32;
}

const pending = create<Bytes>();
const starts = changetype<Span<u32>>(memory.data(4 * 256));

function postpone(from: u32, to: u32, depth: u32): void {
  const range = changetype<Range>(pending.reserve(offsetof<Range>()));
  range.from = from;
  range.to = to;
  range.depth = depth;
  pending.length += offsetof<Range>();
}

/** The terms' numbers in byte order of the terms, in a new allocation. */
export function sortTerms(terms: Terms): Span<u32> {
  const ids = span<u32>(terms.count);
  const chunks = span<u64>(terms.count);
  const spareIds = span<u32>(terms.count);
  const spareChunks = span<u64>(terms.count);
  for (let id: u32 = 0; id < terms.count; id++) ids.set(id, id);
  postpone(0, terms.count, 0);
  while (pending.length > 0) {
    pending.length -= offsetof<Range>();
    const range = changetype<Range>(pending.end);
    const from = range.from;
    const count = range.to - from;
    const depth = range.depth;
    if (depth % 8 === 0) loadChunks(terms, ids.from(from), chunks.from(from), count, depth);
    if (count <= FEW) {
      insertionSort(terms, ids.from(from), chunks.from(from), count);
      continue;
    }
    const agreed = agreedBytes(chunks.from(from), count);
    if (agreed === 8) {
      postpone(from, from + count, (depth & ~7) + 8);
      continue;
    }
    distribute(ids.from(from), chunks.from(from), spareIds, spareChunks, count, 56 - 8 * agreed);
    for (let byte: u32 = 0, start: u32 = 0; byte < 256; start = starts.get(byte++)) {
      if (starts.get(byte) - start > 1) postpone(from + start, from + starts.get(byte), (depth & ~7) + agreed + 1);
    }
  }
  chunks.release();
  spareIds.release();
  spareChunks.release();
  return ids;
}

function loadChunks(terms: Terms, ids: Span<u32>, chunks: Span<u64>, count: u32, depth: usize): void {
  let allEnded = true;
  for (let i: u32 = 0; i < count; i++) {
    const length = terms.length(ids.get(i));
    let chunk: u64 = 0;
    if (length > depth) {
      chunk = headOf(terms.start(ids.get(i)) + depth, length - depth);
      allEnded = false;
    }
    chunks.set(i, chunk);
  }
  // Such terms differ only in how many zero bytes they end in.
  if (allEnded) for (let i: u32 = 0; i < count; i++) chunks.set(i, terms.length(ids.get(i)));
}

function agreedBytes(chunks: Span<u64>, count: u32): u32 {
  let differences: u64 = 0;
  for (let i: u32 = 1; i < count; i++) differences |= chunks.get(i) ^ chunks.get(0);
  return u32(clz(differences) >> 3);
}

/** Orders by one byte of the chunks, and leaves in `starts` where each byte's terms end. */
function distribute(
  ids: Span<u32>,
  chunks: Span<u64>,
  spareIds: Span<u32>,
  spareChunks: Span<u64>,
  count: u32,
  shift: u64,
): void {
  memory.fill(starts.address, 0, 4 * 256);
  for (let i: u32 = 0; i < count; i++) {
    const byte = u32(chunks.get(i) >> shift) & 0xff;
    starts.set(byte, starts.get(byte) + 1);
  }
  for (let byte: u32 = 0, start: u32 = 0; byte < 256; byte++) {
    const size = starts.get(byte);
    starts.set(byte, start);
    start += size;
  }
  for (let i: u32 = 0; i < count; i++) {
    const byte = u32(chunks.get(i) >> shift) & 0xff;
    const place = starts.get(byte);
    starts.set(byte, place + 1);
    spareIds.set(place, ids.get(i));
    spareChunks.set(place, chunks.get(i));
  }
  memory.copy(ids.address, spareIds.address, 4 * count);
  memory.copy(chunks.address, spareChunks.address, 8 * count);
}

function insertionSort(terms: Terms, ids: Span<u32>, chunks: Span<u64>, count: u32): void {
  for (let i: u32 = 1; i < count; i++) {
    const id = ids.get(i);
    const chunk = chunks.get(i);
    let place = i;
    for (; place > 0 && chunks.get(place - 1) >= chunk; place--) {
      const other = ids.get(place - 1);
      const tied = chunks.get(place - 1) === chunk;
      if (tied && compareTerms(terms.start(other), terms.length(other), terms.start(id), terms.length(id)) < 0) break;
      ids.set(place, other);
      chunks.set(place, chunks.get(place - 1));
    }
    ids.set(place, id);
    chunks.set(place, chunk);
  }
}
