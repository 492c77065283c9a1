// One comparator on one field, and the batch's values as it sees them.
import { Bytes, create, Span } from "../buffer";
import { addWork } from "./compare";
import { Comparator, Encoding } from "./constants";
import {
  countClasses,
  decimalEnd,
  isAscii,
  numberValue,
  sign,
  textValue,
  tokensValue,
  Value,
  writeDecimal,
} from "./value";

/** What the kernel cannot do alone. The first puts a term's normalised text in `normalised`; the second gives NaN for no number. */
declare function normalise(level: u32, term: usize, length: usize, encoding: Encoding): void;
declare function measure(level: u32, term: usize, length: usize, encoding: Encoding): f64;

export const normalised = create<Bytes>();
const CALLBACK_WORK: u32 = 800;

@unmanaged
export class Level {
  /** Its place among the levels of all fields. */
  number: u32;
  comparator: Comparator;
  bound: f64;
  weight: f64;
  /** The batch's distinct values, end to end, and where each starts. */
  values: Bytes;
  offsets: Bytes;
  /** After a join, value `v` agrees with the terms from `termStarts[v]` up to `termStarts[v + 1]` of `terms`. */
  termStarts: Span<u32>;
  terms: Span<u32>;
  /** The split's values that have been read for checking, and for each term 1 more than its offset there, or 0. */
  read: Bytes;
  readOffsets: Span<u32>;

  @inline get count(): u32 {
    return u32(this.offsets.length >> 2);
  }

  @inline value(index: u32): Value {
    return changetype<Value>(this.values.start + this.offsets.as<u32>().get(index));
  }

  /** The value of a term, which lasts until the next is read. A text is not signed yet. */
  parse(term: usize, length: usize, encoding: Encoding, isBatch: bool): Value {
    const comparator = this.comparator;
    if (comparator >= Comparator.NUMBER) return numberValue(this.numberOf(term, length, encoding));
    if (encoding === Encoding.LONG) {
      term = inline.always(writeDecimal(keyAt(term)));
      length = decimalEnd() - term;
    } else if (encoding !== Encoding.STRING || !inline.always(isAscii(term, length))) {
      addWork(CALLBACK_WORK);
      normalise(this.number, term, length, encoding);
      term = normalised.start;
      length = normalised.length;
    }
    addWork(20 + u32(length) * (comparator === Comparator.JACCARD ? 8 : 2));
    return comparator === Comparator.JACCARD ? tokensValue(term, length, isBatch) : textValue(term, length);
  }

  private numberOf(term: usize, length: usize, encoding: Encoding): f64 {
    const key = keyAt(term);
    if (encoding === (this.comparator === Comparator.DATE ? Encoding.DATE : Encoding.LONG)) return f64(key);
    if (encoding === Encoding.DOUBLE && this.comparator === Comparator.NUMBER) {
      return reinterpret<f64>(key < 0 ? key ^ i64.MAX_VALUE : key);
    }
    addWork(CALLBACK_WORK);
    return measure(this.number, term, length, encoding);
  }

  /** Works out what comparing needs beyond the items. */
  complete(value: Value): void {
    if (this.comparator === Comparator.JARO_WINKLER) countClasses(value);
    if (this.comparator === Comparator.JARO_WINKLER || this.comparator === Comparator.LEVENSHTEIN) sign(value);
  }

  add(value: Value): void {
    this.complete(value);
    this.offsets.push<u32>(u32(this.values.length));
    this.values.append(changetype<usize>(value), value.bytes);
  }

  leaveSplit(): void {
    this.termStarts.release();
    this.terms.release();
    this.readOffsets.release();
    this.termStarts = this.terms = this.readOffsets = changetype<Span<u32>>(0);
    this.read.clear();
  }
}

function keyAt(term: usize): i64 {
  return bswap(load<i64>(term)) ^ i64.MIN_VALUE;
}
