// BM25 is a weight, which depends on the query, times a saturation below 1, which depends on the posting.
// A posting's impact is its saturation in 255ths, rounded up. Impacts only prune; scores are always exact.
import { Span } from "../buffer";
import { B, K1 } from "../constants";
import { leastLengthOf, lengthOf } from "../format/lengths";
import { allocate } from "../memory";
import { wordsFor } from "./bitmap";
import { List } from "./list";

export const FULL_IMPACT: f64 = 255;
/** Impacts of frequencies up to this come from a table. */
const TABLED: u32 = 8;

/**
 * The lengths of one field in one split.
 *
 *   | Lengths | impact u8 by (frequency - 1, length code) | the section, as format/lengths.ts lays it out |
 */
@unmanaged
export class Lengths {
  average: f64;
  documents: u32;

  @inline get table(): Span<u8> {
    return changetype<Span<u8>>(changetype<usize>(this) + offsetof<Lengths>());
  }

  @inline get codes(): Span<u8> {
    return this.table.from(TABLED << 8);
  }

  @inline of(doc: u32): u32 {
    const documents = this.documents;
    return inline.always(lengthOf(this.codes, documents, doc));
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

  @inline impactOf(list: List, index: u32, doc: u32): u8 {
    const frequency = list.frequency(index);
    const code = u32(this.codes.get(doc));
    return frequency <= TABLED ? this.table.get(((frequency - 1) << 8) | code) : this.impact(frequency, code);
  }
}

export function openLengths(frame: usize, bytes: usize, documents: u32): Lengths {
  const lengths = changetype<Lengths>(allocate(offsetof<Lengths>() + (TABLED << 8) + bytes));
  lengths.average = 0;
  lengths.documents = documents;
  memory.copy(lengths.codes.address, frame, bytes);
  return lengths;
}

/** Works out a list's impacts, unless it has them for this average length. */
export function weigh(list: List, lengths: Lengths): void {
  if (list.weighedFor === lengths.average) return;
  list.weighedFor = lengths.average;
  list.ceiling = 0;
  const impacts = list.impacts;
  let best: u32 = 0;
  if (list.isDense) {
    for (let word: u32 = 0, i: u32 = 0, words = wordsFor(lengths.documents); word < words; word++) {
      let bestInWord: u32 = 0;
      for (let bits = list.bits.get(word); bits !== 0; bits &= bits - 1, i++) {
        const impact = lengths.impactOf(list, i, (word << 6) + u32(ctz(bits)));
        impacts.set(i, impact);
        bestInWord = max<u32>(bestInWord, impact);
      }
      list.wordMaxima.set(word, u8(bestInWord));
      best = max(best, bestInWord);
    }
  } else {
    const docs = list.docs;
    for (let i: u32 = 0, count = list.count; i < count; i++) {
      const impact = lengths.impactOf(list, i, docs.get(i));
      impacts.set(i, impact);
      best = max<u32>(best, impact);
    }
  }
  list.maxImpact = u8(best);
}

/** A bound on the list's saturations that is exact where it can be, so that a run of ties for first place can end. */
export function ceilingOf(list: List, lengths: Lengths): f64 {
  weigh(list, lengths);
  if (list.ceiling > 0) return list.ceiling;
  const best = list.maxImpact;
  let ceiling = f64(best - 1) / FULL_IMPACT + f64.EPSILON;
  if (list.isDense) {
    for (let word: u32 = 0, words = wordsFor(lengths.documents); word < words; word++) {
      if (list.wordMaxima.get(word) !== best) continue;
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
