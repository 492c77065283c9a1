import { Bytes, create, Span, span, zeroedSpan } from "../buffer";
import { VALUE_BREAK } from "../constants";
import { hashOfKey, hashOfTerm, SHORT_TERM, shortKey } from "../format/fingerprint";
import { createTerms, Terms } from "./terms";

const SPACE: u8 = 0x20;
const LONGEST_STRIDE: usize = 128 << 20;
const valueBreak = memory.data<u8>([u8(VALUE_BREAK)]);

/** A document that has a value for the field. Its tokens end where the next one's start. */
@unmanaged
export class Holder {
  doc: u32;
  start: u32;
  values: u32;
}

/** The terms of one field, words or whole values, as a stream of term numbers in the order in which they came. */
@unmanaged
export class Tokens {
  terms: Terms;
  stream: Bytes;
  holders: Bytes;
  /** What analysis found, counted before the term table has any say: words, and the sum of their hashes. */
  words: f64;
  fingerprint: u32;

  @inline get count(): u32 {
    return u32(this.stream.length >> 2);
  }

  @inline get holderCount(): u32 {
    return u32(this.holders.length / offsetof<Holder>());
  }

  @inline holder(index: u32): Holder {
    return changetype<Holder>(this.holders.start + index * offsetof<Holder>());
  }

  @inline endOf(index: u32): u32 {
    return index + 1 < this.holderCount ? this.holder(index + 1).start : this.count;
  }

  /** The memory that it holds now, and that inverting it will take. */
  get bytes(): usize {
    return 4 * this.stream.length + 3 * this.terms.bytes + 2 * this.holders.length;
  }

  /** Returns whether the document had a value already. */
  private startValue(doc: u32): bool {
    const last = changetype<Holder>(this.holders.end - offsetof<Holder>());
    if (this.holders.length > 0 && last.doc === doc) {
      last.values++;
      return true;
    }
    const holder = changetype<Holder>(this.holders.reserve(offsetof<Holder>()));
    holder.doc = doc;
    holder.start = this.count;
    holder.values = 1;
    this.holders.length += offsetof<Holder>();
    return false;
  }

  /** Returns the term's number. */
  addWhole(doc: u32, term: usize, length: usize): u32 {
    this.startValue(doc);
    const id = this.terms.intern(term, length);
    this.stream.push<u32>(id);
    return id;
  }

  /** Adds one value: words between spaces, as an analyzer leaves them. */
  addWords(doc: u32, folded: Bytes): void {
    if (this.startValue(doc)) this.stream.push<u32>(this.terms.intern(valueBreak, 1));
    const count = findEdges(folded);
    const edges = edgeBuffer.as<u32>();
    const stream = this.stream;
    // Pages cost only once they are written, and each move writes the whole stream again. So it grows in long strides.
    if (stream.length + 4 * count >= stream.capacity) stream.reserve(min(3 * stream.length, LONGEST_STRIDE));
    const ids = changetype<Span<u32>>(stream.reserve(4 * count));
    const terms = this.terms;
    const text = folded.start;
    let fingerprint = this.fingerprint;
    for (let i: u32 = 0; i < count; i++) {
      const word = text + edges.get(2 * i);
      const length = usize(edges.get(2 * i + 1) - edges.get(2 * i));
      if (length <= SHORT_TERM) {
        const key = inline.always(shortKey(word, length));
        const hash = inline.always(hashOfKey(key));
        fingerprint += hash;
        ids.set(i, terms.internShort(key, hash));
      } else {
        const hash = hashOfTerm(word, length);
        fingerprint += hash;
        ids.set(i, terms.internLong(word, length, hash));
      }
    }
    this.stream.length += 4 * count;
    this.words += f64(count);
    this.fingerprint = fingerprint;
  }

  /** How often each term occurs, in a new allocation. */
  frequencies(): Span<u32> {
    const counts = zeroedSpan<u32>(this.terms.count);
    const ids = this.stream.as<u32>();
    for (let i: u32 = 0, count = this.count; i < count; i++) counts.set(ids.get(i), counts.get(ids.get(i)) + 1);
    return counts;
  }

  /** Lists the terms in order of their numbers, each followed by a space. The value break is an empty entry. */
  listTerms(out: Bytes): void {
    for (let id: u32 = 0; id < this.terms.count; id++) {
      if (load<u8>(this.terms.start(id)) !== VALUE_BREAK) out.append(this.terms.start(id), this.terms.length(id));
      out.push<u8>(SPACE);
    }
  }

  /** Replaces each term by its stem. The stems are laid out as `listTerms` lays out the terms. */
  stem(stems: usize): void {
    const words = this.terms;
    const counts = this.frequencies();
    const stemIds = span<u32>(words.count);
    this.terms = spareTerms;
    for (let id: u32 = 0; id < words.count; id++) {
      let length: usize = 0;
      while (load<u8>(stems + length) !== SPACE) length++;
      stemIds.set(id, length === 0 ? this.terms.intern(valueBreak, 1) : this.terms.intern(stems, length));
      const change = hashOfTerm(stems, length) - hashOfTerm(words.start(id), words.length(id));
      if (length > 0) this.fingerprint += counts.get(id) * change;
      stems += length + 1;
    }
    const ids = this.stream.as<u32>();
    for (let i: u32 = 0; i < this.count; i++) ids.set(i, stemIds.get(ids.get(i)));
    words.clear();
    spareTerms = words;
    counts.release();
    stemIds.release();
  }

  clear(): void {
    this.terms.clear();
    this.stream.clear();
    this.holders.clear();
    this.words = this.fingerprint = 0;
  }
}

let spareTerms = createTerms();
const edgeBuffer = create<Bytes>();

export function createTokens(): Tokens {
  const tokens = create<Tokens>();
  tokens.terms = createTerms();
  tokens.stream = create<Bytes>();
  tokens.holders = create<Bytes>();
  return tokens;
}

/** Fills `edgeBuffer` with the start and end of each word, and returns the number of words. */
function findEdges(folded: Bytes): u32 {
  const spaces = i8x16.splat(SPACE);
  const padding = folded.reserve(64);
  for (let i: usize = 0; i < 64; i += 16) v128.store(padding + i, spaces);
  const text = folded.start;
  const length = u32(folded.length);
  const edges = changetype<Span<u32>>(edgeBuffer.reserve(4 * (length + 1)));
  let count: u32 = 0;
  let inWord: u64 = 0;
  for (let at: u32 = 0; at <= length; at += 64) {
    const letters = ~(
      u64(i8x16.bitmask(i8x16.eq(v128.load(text + at), spaces))) |
      (u64(i8x16.bitmask(i8x16.eq(v128.load(text + at, 16), spaces))) << 16) |
      (u64(i8x16.bitmask(i8x16.eq(v128.load(text + at, 32), spaces))) << 32) |
      (u64(i8x16.bitmask(i8x16.eq(v128.load(text + at, 48), spaces))) << 48)
    );
    let changes = letters ^ ((letters << 1) | inWord);
    inWord = letters >> 63;
    const end = count + u32(popcnt(changes));
    // Eight at a time, running over the end: a loop whose count varies less is predicted better.
    for (; count < end; count += 8) {
      changes = inline.always(takeEdges(edges.from(count), at, changes));
      changes = inline.always(takeEdges(edges.from(count + 4), at, changes));
    }
    count = end;
  }
  return count >> 1;
}

function takeEdges(edges: Span<u32>, base: u32, bits: u64): u64 {
  edges.set(0, base + u32(ctz(bits)));
  bits &= bits - 1;
  edges.set(1, base + u32(ctz(bits)));
  bits &= bits - 1;
  edges.set(2, base + u32(ctz(bits)));
  bits &= bits - 1;
  edges.set(3, base + u32(ctz(bits)));
  return bits & (bits - 1);
}
