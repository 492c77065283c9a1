// BM25 is a weight, which depends on the query, times a saturation below 1, which depends on the posting.
// A posting's impact is its saturation in 255ths, rounded up. Impacts only prune; scores are always exact.
import { Span, span } from "../buffer";
import { B, K1 } from "../constants";
import { leastLengthOf, lengthOf } from "../format/lengths";
import { allocate } from "../memory";
import { borrowSpan } from "./arena";
import { listWord, wordsFor } from "./bitmap";
import { GROUP, groupsOf, List } from "./list";

export const FULL_IMPACT: f64 = 255;
/** Impacts of frequencies up to this, a power of two, come from a table. */
const TABLED: u32 = 8;

/**
 * The lengths of one field in one split.
 *
 *   | Lengths | impact u8 by (frequency - 1, length code) | the section, as format/lengths.ts lays it out | exact |
 */
@unmanaged
export class Lengths {
  average: f64;
  documents: u32;
  /** Each length, where many are too long to be their own code. Else address 0. */
  exact: Span<u32>;
  bytes: usize;

  @inline get table(): Span<u8> {
    return changetype<Span<u8>>(changetype<usize>(this) + offsetof<Lengths>());
  }

  @inline get codes(): Span<u8> {
    return this.table.from(TABLED << 8);
  }

  @inline of(doc: u32): u32 {
    const documents = this.documents;
    return this.exact.address !== 0 ? this.exact.get(doc) : inline.always(lengthOf(this.codes, documents, doc));
  }

  @inline saturation(frequency: f64, length: u32): f64 {
    return frequency / (frequency + K1 * (1 - B + (B * f64(length)) / this.average));
  }

  impact(frequency: u32, code: u32): u8 {
    return u8(floor(FULL_IMPACT * this.saturation(frequency, leastLengthOf(code))) + 1);
  }

  /** Sets the average length of the whole index, which another version may change. */
  useAverage(average: f64): void {
    if (average === this.average) return;
    this.average = average;
    for (let i: u32 = 0; i < TABLED << 8; i++) this.table.set(i, this.impact((i >> 8) + 1, i & 0xff));
  }
}

export function openLengths(frame: usize, bytes: usize, documents: u32): Lengths {
  const exactCount = bytes > 2 * documents ? documents : 0;
  const size = offsetof<Lengths>() + (TABLED << 8) + bytes + 4 * exactCount;
  const lengths = changetype<Lengths>(allocate(size));
  lengths.bytes = size;
  lengths.average = 0;
  lengths.documents = documents;
  memory.copy(lengths.codes.address, frame, bytes);
  lengths.exact = changetype<Span<u32>>(exactCount > 0 ? lengths.codes.at(u32(bytes)) : 0);
  for (let doc: u32 = 0; doc < exactCount; doc++) lengths.exact.set(doc, lengthOf(lengths.codes, documents, doc));
  return lengths;
}

/** Works out a list's impacts, unless it has them for this average length. */
export function weigh(list: List, lengths: Lengths): void {
  if (list.weighedFor === lengths.average) return;
  list.weighedFor = lengths.average;
  list.ceiling = 0;
  if (!list.isDense) {
    weighPostings(list, lengths, list.docs, 0, list.count);
    for (let first: u32 = 0; first < list.count; first += GROUP) {
      const impacts = list.impacts.from(first);
      const count = min(GROUP, list.count - first);
      list.maxima.set(first / GROUP, inline.always(greatest(impacts, count)));
    }
  } else {
    const words = wordsFor(lengths.documents);
    for (let first: u32 = 0, weighed: u32 = 0; first < words; first += CHUNK_WORDS) {
      let count: u32 = 0;
      for (let word = first; word < min(words, first + CHUNK_WORDS); word++) {
        const bits = list.bits.get(word);
        count = inline.always(listWord(bits, word, chunk, count));
      }
      weighPostings(list, lengths, chunk, weighed, count);
      weighed += count;
    }
    for (let word: u32 = 0; word < words; word++) {
      const impacts = list.impacts.from(list.ranks.get(word));
      const count = u32(popcnt(list.bits.get(word)));
      list.maxima.set(word, inline.always(greatest(impacts, count)));
    }
  }
  list.maxImpact = greatest(list.maxima, list.isDense ? wordsFor(lengths.documents) : groupsOf(list.count));
}

const CHUNK_WORDS: u32 = 32;
const chunk = span<u32>(64 * CHUNK_WORDS);

/** Works out the impacts of `count` postings from `first` on, whose documents are `docs`. */
function weighPostings(list: List, lengths: Lengths, docs: Span<u32>, first: u32, count: u32): void {
  const impacts = list.impacts.from(first);
  const codes = lengths.codes;
  const table = lengths.table;
  const repeats = changetype<Span<u8>>(list.repeats + first);
  if (!list.isWide) {
    // Without a branch, or a call, so that the loads of many lengths are under way at once.
    for (let i: u32 = 0; i < count; i++) {
      impacts.set(i, table.get(((u32(repeats.get(i)) & (TABLED - 1)) << 8) | codes.get(docs.get(i))));
    }
  }
  for (let group: u32 = 0; group < count; group += 16) {
    let left = list.isWide ? 0xffff : i8x16.bitmask(i8x16.ge_u(v128.load(repeats.at(group)), i8x16.splat(i8(TABLED))));
    for (; left !== 0; left &= left - 1) {
      const i = group + ctz(left);
      if (i < count) impacts.set(i, lengths.impact(list.frequency(first + i), codes.get(docs.get(i))));
    }
  }
}

function greatest(values: Span<u8>, count: u32): u8 {
  let lanes = i8x16.splat(0);
  let i: u32 = 0;
  for (; i + 16 < count; i += 16) lanes = i8x16.max_u(lanes, v128.load(values.at(i)));
  const inside = i8x16.gt_s(i8x16.splat(i8(count - i)), i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  lanes = i8x16.max_u(lanes, v128.and(v128.load(values.at(i)), inside));
  lanes = i8x16.max_u(lanes, v128.shuffle<u64>(lanes, lanes, 1, 0));
  lanes = i8x16.max_u(lanes, i64x2.shr_u(lanes, 32));
  lanes = i8x16.max_u(lanes, i64x2.shr_u(lanes, 16));
  return i8x16.extract_lane_u(i8x16.max_u(lanes, i64x2.shr_u(lanes, 8)), 0);
}

/** An impact that at least `rank` postings of a weighed list reach, and not far below the best such; or 0. */
export function impactAtRank(list: List, words: u32, rank: u32): u32 {
  const byMaxima = list.isDense || list.count / GROUP >= 8 * rank;
  const values = byMaxima ? list.maxima : list.impacts;
  const vectors = (list.isDense ? words : byMaxima ? list.count / GROUP : list.count) >> 4;
  // The best of each of several times as many groups as are wanted: few groups hold two of the best.
  const groups = min(vectors, (rank >> 1) + 1);
  if (groups << 4 < rank) return 0;
  const maxima = borrowSpan<v128>(groups);
  for (let group: u32 = 0; group < groups; group++) {
    let lanes = i8x16.splat(0);
    for (let i = group; i < vectors; i += groups) lanes = i8x16.max_u(lanes, v128.load(values.at(i << 4)));
    maxima.set(group, lanes);
  }
  let impact: u32 = 0;
  for (let bit: u32 = 128; bit > 0; bit >>= 1) {
    const least = i8x16.splat(i8(impact | bit));
    let reached: u32 = 0;
    for (let i: u32 = 0; i < groups; i++) reached += popcnt(i8x16.bitmask(i8x16.ge_u(maxima.get(i), least)));
    impact |= select(bit, 0, reached >= rank);
  }
  return impact;
}

/** A bound on the list's saturations that is exact where it can be, so that a run of ties for first place can end. */
export function ceilingOf(list: List, lengths: Lengths): f64 {
  weigh(list, lengths);
  if (list.ceiling > 0) return list.ceiling;
  const best = list.maxImpact;
  let ceiling = f64(best - 1) / FULL_IMPACT + f64.EPSILON;
  if (list.isDense) {
    for (let word: u32 = 0, words = wordsFor(lengths.documents); word < words; word++) {
      if (list.maxima.get(word) !== best) continue;
      for (let bits = list.bits.get(word), i = list.ranks.get(word); bits !== 0; bits &= bits - 1, i++) {
        if (list.impacts.get(i) !== best) continue;
        ceiling = max(ceiling, lengths.saturation(list.frequency(i), lengths.of((word << 6) + u32(ctz(bits)))));
      }
    }
  } else {
    for (let i: u32 = 0; i < list.count; i++) {
      if (list.impacts.get(i) !== best) continue;
      ceiling = max(ceiling, lengths.saturation(list.frequency(i), lengths.of(list.docs.get(i))));
    }
  }
  list.ceiling = ceiling;
  return ceiling;
}
