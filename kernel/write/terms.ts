import { Bytes, create, Span, zeroedSpan } from "../buffer";
import { sharedPrefix } from "../format/dictionary";
import { hashOfKey, hashOfTerm, SHORT_TERM, shortKey } from "../format/fingerprint";

const FIRST_SLOTS: u32 = 16;
const LONG_MARK: u8 = 0xff;

/** A short term's key is its `shortKey`. A long term's key is this. */
@unmanaged
class LongKey {
  hash: u32;
  offset: u32;
  length: u32;
  padding1: u16;
  padding2: u8;
  /** LONG_MARK, where a short key has its length. */
  mark: u8;
}

/** Gives each distinct term a number, from 0 in order of first sight. */
@unmanaged
export class Terms {
  count: u32;
  /**
   * Open addressing: 0, or a term's number plus one within `mask` and the rest of its hash above it. So another term's
   * key, which is likely a cache miss, is seldom looked at.
   */
  slots: Span<u32>;
  mask: u32;
  /** By number. Common terms come early, so their keys lie close together. */
  keys: Bytes;
  longTerms: Bytes;

  @inline private key(id: u32): LongKey {
    return changetype<LongKey>(this.keys.start + id * offsetof<LongKey>());
  }

  @inline private shortKeyOf(id: u32): v128 {
    return v128.load(changetype<usize>(this.key(id)));
  }

  @inline start(id: u32): usize {
    const key = this.key(id);
    return key.mark === LONG_MARK ? this.longTerms.start + key.offset : changetype<usize>(key);
  }

  @inline length(id: u32): usize {
    const key = this.key(id);
    return key.mark === LONG_MARK ? key.length : key.mark;
  }

  get bytes(): usize {
    return 4 * (this.mask + 1) + this.keys.capacity + this.longTerms.capacity;
  }

  intern(term: usize, length: usize): u32 {
    if (length > SHORT_TERM) return this.internLong(term, length, hashOfTerm(term, length));
    const key = shortKey(term, length);
    return this.internShort(key, hashOfKey(key));
  }

  @inline internShort(key: v128, hash: u32): u32 {
    const mask = this.mask;
    let slot = hash & mask;
    let entry = this.slots.get(slot);
    while (
      entry !== 0 &&
      ((entry ^ hash) > mask || v128.any_true(v128.xor(key, this.shortKeyOf((entry & mask) - 1))))
    ) {
      slot = (slot + 1) & mask;
      entry = this.slots.get(slot);
    }
    return entry !== 0 ? (entry & mask) - 1 : this.addShort(key, slot, hash);
  }

  private addShort(key: v128, slot: u32, hash: u32): u32 {
    this.keys.push<v128>(key);
    return this.claim(slot, hash);
  }

  internLong(term: usize, length: usize, hash: u32): u32 {
    let slot = hash & this.mask;
    for (let entry = this.slots.get(slot); entry !== 0; entry = this.slots.get(slot)) {
      const id = (entry & this.mask) - 1;
      const alike = (entry ^ hash) <= this.mask && this.length(id) === length;
      if (alike && sharedPrefix(this.start(id), length, term, length) === length) return id;
      slot = (slot + 1) & this.mask;
    }
    const key = changetype<LongKey>(this.keys.reserve(offsetof<LongKey>()));
    key.hash = hash;
    key.offset = u32(this.longTerms.length);
    key.length = u32(length);
    key.mark = LONG_MARK;
    this.keys.length += offsetof<LongKey>();
    this.longTerms.append(term, length);
    return this.claim(slot, hash);
  }

  private claim(slot: u32, hash: u32): u32 {
    this.slots.set(slot, (hash & ~this.mask) | ++this.count);
    if (this.count > this.mask >> 1) this.resize(2 * (this.mask + 1));
    return this.count - 1;
  }

  private resize(size: u32): void {
    this.slots.release();
    const slots = zeroedSpan<u32>(size);
    const mask = size - 1;
    for (let id: u32 = 0; id < this.count; id++) {
      const key = this.key(id);
      const hash = key.mark === LONG_MARK ? key.hash : hashOfKey(this.shortKeyOf(id));
      let slot = hash & mask;
      while (slots.get(slot) !== 0) slot = (slot + 1) & mask;
      slots.set(slot, (hash & ~mask) | (id + 1));
    }
    this.slots = slots;
    this.mask = mask;
  }

  clear(): void {
    this.count = 0;
    this.keys.clear();
    this.longTerms.clear();
    this.resize(FIRST_SLOTS);
  }
}

export function createTerms(): Terms {
  const terms = create<Terms>();
  terms.keys = create<Bytes>();
  terms.longTerms = create<Bytes>();
  terms.clear();
  return terms;
}
