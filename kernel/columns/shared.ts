// Numbers the values of several splits' dictionaries together, so that their counts add up without comparing values.
//
//   terms: | length u32 | bytes |, for each term of each dictionary in turn
import { Bytes, create, Span, span } from "../buffer";
import { Cursor, compareTerms } from "../format/dictionary";

/** One dictionary, as far as it has been merged. */
@unmanaged
class Source {
  /** Offsets into `terms`. */
  at: usize;
  end: usize;
  /** The place of its current term among those of all dictionaries. */
  place: u32;

  @inline get length(): usize {
    return load<u32>(terms.start + this.at);
  }

  @inline get term(): usize {
    return terms.start + this.at + sizeof<u32>();
  }
}

const terms = create<Bytes>();
const sources = create<Bytes>();
let termCount: u32 = 0;

export function startShared(): void {
  terms.clear();
  sources.clear();
  termCount = 0;
}

/** Starts on a dictionary, which has at least one term. */
export function addShared(): void {
  const source = changetype<Source>(sources.reserve(offsetof<Source>()));
  sources.length += offsetof<Source>();
  source.at = terms.length;
  source.place = termCount;
}

/** Takes the block that the cursor is before. */
export function readShared(cursor: Cursor): void {
  for (; cursor.next(); termCount++) {
    terms.push<u32>(u32(cursor.term.length));
    terms.append(cursor.term.start, cursor.term.length);
  }
  changetype<Source>(sources.end - offsetof<Source>()).end = terms.length;
}

/** For each term that was read, its ordinal among the distinct ones. The caller releases them. */
export function finishShared(): Span<u32> {
  const ordinals = span<u32>(termCount);
  let size = u32(sources.length / offsetof<Source>());
  const heap = span<usize>(size);
  for (let i: u32 = 0; i < size; i++) heap.set(i, sources.start + i * offsetof<Source>());
  for (let i = size >> 1; i > 0; i--) sink(heap, size, i - 1);
  let distinct: u32 = 0;
  let previous: usize = 0;
  let previousLength: usize = 0;
  while (size > 0) {
    const least = changetype<Source>(heap.get(0));
    if (distinct === 0 || compareTerms(previous, previousLength, least.term, least.length) !== 0) distinct++;
    previous = least.term;
    previousLength = least.length;
    ordinals.set(least.place++, distinct - 1);
    least.at += sizeof<u32>() + previousLength;
    if (least.at === least.end) heap.set(0, heap.get(--size));
    sink(heap, size, 0);
  }
  heap.release();
  startShared();
  return ordinals;
}

function precedes(a: usize, b: usize): bool {
  const left = changetype<Source>(a);
  const right = changetype<Source>(b);
  return compareTerms(left.term, left.length, right.term, right.length) < 0;
}

function sink(heap: Span<usize>, size: u32, place: u32): void {
  const sinking = heap.get(place);
  for (let child: u32 = 2 * place + 1; child < size; child = 2 * place + 1) {
    if (child + 1 < size) child += u32(precedes(heap.get(child + 1), heap.get(child)));
    if (!precedes(heap.get(child), sinking)) break;
    heap.set(place, heap.get(child));
    place = child;
  }
  heap.set(place, sinking);
}
