// The term dictionary: terms in byte order, in blocks that the footer's table finds by key.
//
//   frame: | offset of its first posting list in the postings section, varint | entry ... |
//   entry: | shared varint | suffix length varint | suffix | documents varint |
//          | postings bytes varint | positions bytes varint, for words | short lists |
//
// `shared` bytes come from the term before. Short lists stand in the entry, which saves a read. Longer ones lie in
// the postings section in term order: a frame of postings, then for words a frame of positions.
import { Bytes, copy, create } from "../buffer";
import { endFrame, isIntact } from "../codec/checksum";
import { inputAt, pushVarint, varintAt, varintBytes } from "../codec/varint";
import { CHECKSUM_BYTES } from "../constants";
import { release } from "../memory";
import { BlockTable, BlockTableWriter, blockTableWriter, headOf } from "./blocks";

const BLOCK_TERMS: u32 = 64;
const BLOCK_BYTES: usize = 4096;
const LONGEST_INLINE: usize = 64;

export function sharedPrefix(a: usize, aLength: usize, b: usize, bLength: usize): usize {
  const length = min(aLength, bLength);
  for (let i: usize = 0; i < length; i += 8) {
    const difference = load<u64>(a + i) ^ load<u64>(b + i);
    if (difference !== 0) return min(length, i + usize(ctz(difference) >> 3));
  }
  return length;
}

export function compareTerms(a: usize, aLength: usize, b: usize, bLength: usize): i32 {
  const shared = inline.always(sharedPrefix(a, aLength, b, bLength));
  if (shared === aLength || shared === bLength) return i32(aLength) - i32(bLength);
  return i32(load<u8>(a + shared)) - i32(load<u8>(b + shared));
}

@unmanaged
export class DictionaryWriter {
  blocks: Bytes;
  lists: Bytes;
  table: BlockTableWriter;
  hasPositions: bool;
  termsInBlock: u32;
  blockStart: usize;
  key: Bytes;
  previous: Bytes;

  /** Terms come in order. `encoded` holds the postings and then the positions. */
  add(term: usize, length: usize, documents: u32, encoded: Bytes, postingsBytes: usize): void {
    const blocks = this.blocks;
    let shared = sharedPrefix(this.previous.start, this.previous.length, term, length);
    if (this.termsInBlock === 0) {
      this.blockStart = blocks.length;
      // The key is the shortest prefix that still sorts after the block before.
      this.key.length = 0;
      this.key.append(term, min(shared + 1, length));
      pushVarint(blocks, this.lists.length);
      shared = 0;
    }
    pushVarint(blocks, shared);
    pushVarint(blocks, length - shared);
    blocks.append(term + shared, length - shared);
    pushVarint(blocks, documents);
    pushVarint(blocks, postingsBytes);
    if (this.hasPositions) pushVarint(blocks, encoded.length - postingsBytes);
    if (encoded.length <= LONGEST_INLINE) blocks.append(encoded.start, encoded.length);
    else {
      this.addFrame(encoded.start, postingsBytes);
      if (this.hasPositions) this.addFrame(encoded.start + postingsBytes, encoded.length - postingsBytes);
    }
    this.previous.length = 0;
    this.previous.append(term, length);
    if (++this.termsInBlock === BLOCK_TERMS || blocks.length - this.blockStart >= BLOCK_BYTES) this.endBlock();
  }

  private addFrame(start: usize, length: usize): void {
    this.lists.append(start, length);
    endFrame(this.lists, this.lists.length - length);
  }

  private endBlock(): void {
    if (this.termsInBlock === 0) return;
    endFrame(this.blocks, this.blockStart);
    this.table.add(this.blocks.length - this.blockStart, this.termsInBlock, this.key.start, this.key.length);
    this.termsInBlock = 0;
  }

  finish(table: Bytes): void {
    this.endBlock();
    this.table.finish(table);
    this.previous.length = 0;
  }
}

export function dictionaryWriter(blocks: Bytes, lists: Bytes): DictionaryWriter {
  const writer = create<DictionaryWriter>();
  writer.blocks = blocks;
  writer.lists = lists;
  writer.key = create<Bytes>();
  writer.previous = create<Bytes>();
  writer.table = blockTableWriter();
  return writer;
}

/** The only block that can hold a term. The table has at least one. */
export function blockOfTerm(table: BlockTable, term: usize, length: usize): u32 {
  const head = headOf(term, length);
  const heads = table.heads;
  let block: u32 = 0;
  for (let left = table.count; left > 1; left -= left >> 1) {
    const middle = block + (left >> 1);
    const other = heads.get(middle);
    if (other !== head) block += (left >> 1) & -u32(other < head);
    else if (compareTerms(table.key(middle), table.keyLength(middle), term, length) <= 0) block = middle;
  }
  return block;
}

/** Walks the entries of one block. */
@unmanaged
export class Cursor {
  /** Where the next entry starts. */
  at: usize;
  hasPositions: bool;
  /** The ordinal after the block's last. */
  end: u32;
  /** The current entry. Before the first, the ordinal is one too low. */
  ordinal: u32;
  term: Bytes;
  shared: usize;
  documents: u32;
  /** The sizes of the two lists, checksums included if they are frames. */
  postingsBytes: usize;
  positionsBytes: usize;
  /** Where the lists are: an address in the block, or else 0 and an offset in the postings section. */
  inline: usize;
  offset: usize;
  nextOffset: usize;

  open(table: BlockTable, block: u32, frame: usize, hasPositions: bool): void {
    this.hasPositions = hasPositions;
    this.term.length = 0;
    this.ordinal = table.firsts.get(block) - 1;
    this.end = table.firsts.get(block + 1);
    const input = inputAt(frame);
    this.nextOffset = input.varint();
    this.at = input.at;
  }

  /** Moves to the next entry. Past the last, the ordinal is `end`. */
  @inline next(): bool {
    return this.nextSharing(usize.MAX_VALUE);
  }

  /** Moves to the next entry that shares at most so many bytes with the one before. Those between cost little. */
  private nextSharing(most: usize): bool {
    const hasPositions = this.hasPositions;
    const checksums: usize = hasPositions ? 2 * CHECKSUM_BYTES : CHECKSUM_BYTES;
    const end = this.end;
    let at = this.at;
    let offset = this.nextOffset;
    for (let ordinal = this.ordinal + 1; ordinal < end; ordinal++) {
      // Nearly every number is one byte. A predicted branch lets the next load start before this one has ended.
      let shared = u32(load<u8>(at++));
      if (shared >= 0x80) {
        shared = varintAt(at - 1);
        at += varintBytes(shared) - 1;
      }
      let suffixLength = u32(load<u8>(at++));
      if (suffixLength >= 0x80) {
        suffixLength = varintAt(at - 1);
        at += varintBytes(suffixLength) - 1;
      }
      const suffix = at;
      at += suffixLength;
      let documents = u32(load<u8>(at++));
      if (documents >= 0x80) {
        documents = varintAt(at - 1);
        at += varintBytes(documents) - 1;
      }
      let postings = u32(load<u8>(at++));
      if (postings >= 0x80) {
        postings = varintAt(at - 1);
        at += varintBytes(postings) - 1;
      }
      let positions = hasPositions ? u32(load<u8>(at++)) : 0;
      if (positions >= 0x80) {
        positions = varintAt(at - 1);
        at += varintBytes(positions) - 1;
      }
      const bytes = usize(postings + positions);
      const isInline = bytes <= LONGEST_INLINE;
      at += select<usize>(bytes, 0, isInline);
      offset += select<usize>(0, bytes + checksums, isInline);
      if (usize(shared) > most) continue;
      const term = this.term;
      term.length = this.shared = shared;
      const to = term.reserve(suffixLength);
      inline.always(copy(to, suffix, suffixLength));
      term.length += suffixLength;
      this.ordinal = ordinal;
      this.documents = documents;
      this.postingsBytes = postings + (isInline ? 0 : CHECKSUM_BYTES);
      this.positionsBytes = positions + (isInline || !hasPositions ? 0 : CHECKSUM_BYTES);
      this.inline = isInline ? at - bytes : 0;
      this.offset = isInline ? offset : offset - bytes - checksums;
      this.nextOffset = offset;
      this.at = at;
      return true;
    }
    this.ordinal = end;
    this.nextOffset = offset;
    return false;
  }

  /** Whether the current entry's lists, at this address, match their checksums. Those in the block have none. */
  hasIntactLists(lists: usize): bool {
    if (this.inline !== 0) return true;
    if (!isIntact(lists, this.postingsBytes)) return false;
    return !this.hasPositions || isIntact(lists + this.postingsBytes, this.positionsBytes);
  }

  /** Moves on to the first entry that is not before the term, and says if it is the term. The current one is before it. */
  seek(term: usize, length: usize): bool {
    let matched = sharedPrefix(this.term.start, this.term.length, term, length);
    // A term that shares more than `matched` with one that was too low is too low as well.
    while (this.nextSharing(length > 0 ? matched : usize.MAX_VALUE)) {
      const own = this.term.start;
      const ownLength = this.term.length;
      matched = inline.always(sharedPrefix(own, ownLength, term, length));
      if (matched === length) return ownLength === length;
      if (matched < ownLength && load<u8>(own + matched) > load<u8>(term + matched)) return false;
    }
    return false;
  }
}

export function createCursor(): Cursor {
  const cursor = create<Cursor>();
  cursor.term = create<Bytes>();
  return cursor;
}

export function destroyCursor(cursor: Cursor): void {
  cursor.term.destroy();
  release(changetype<usize>(cursor));
}
