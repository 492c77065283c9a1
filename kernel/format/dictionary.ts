// The term dictionary: terms in byte order, in blocks that the footer's table finds by key.
//
//   frame: | offset of its first posting list in the postings section, varint | entry ... |
//   entry: | shared varint | suffix length varint | suffix | documents varint |
//          | postings bytes varint | positions bytes varint, for words | short lists |
//
// `shared` bytes come from the term before. Short lists stand in the entry, which saves a read. Longer ones lie in
// the postings section in term order: a frame of postings, then for words a frame of positions.
import { Bytes, copy, create } from "../buffer";
import { endFrame } from "../codec/checksum";
import { Input, pushVarint } from "../codec/varint";
import { CHECKSUM_BYTES } from "../constants";
import { release } from "../memory";
import { BlockTable, BlockTableWriter, blockTableWriter } from "./blocks";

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
  let block: u32 = 0;
  for (let left = table.count; left > 1; left -= left >> 1) {
    const middle = block + (left >> 1);
    block = select(middle, block, compareTerms(table.key(middle), table.keyLength(middle), term, length) <= 0);
  }
  return block;
}

/** Walks the entries of one block. */
@unmanaged
export class Cursor extends Input {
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
    this.at = frame;
    this.hasPositions = hasPositions;
    this.term.length = 0;
    this.ordinal = table.firsts.get(block) - 1;
    this.end = table.firsts.get(block + 1);
    this.nextOffset = this.varint();
  }

  /** Moves to the next entry. Past the last, the ordinal is `end`. */
  next(): bool {
    if (++this.ordinal >= this.end) return false;
    const term = this.term;
    term.length = this.shared = this.varint();
    const suffix = usize(this.varint());
    const at = this.at;
    const to = term.reserve(suffix);
    inline.always(copy(to, at, suffix));
    term.length += suffix;
    this.at += suffix;
    this.documents = this.varint();
    this.postingsBytes = this.varint();
    this.positionsBytes = this.hasPositions ? this.varint() : 0;
    this.offset = this.nextOffset;
    if (this.postingsBytes + this.positionsBytes <= LONGEST_INLINE) {
      this.inline = this.at;
      this.at += this.postingsBytes + this.positionsBytes;
    } else {
      this.inline = 0;
      this.postingsBytes += CHECKSUM_BYTES;
      if (this.hasPositions) this.positionsBytes += CHECKSUM_BYTES;
      this.nextOffset += this.postingsBytes + this.positionsBytes;
    }
    return true;
  }

  /** Moves on to the first entry that is not before the term, and says if it is the term. The current one is before it. */
  seek(term: usize, length: usize): bool {
    let matched = sharedPrefix(this.term.start, this.term.length, term, length);
    while (inline.always(this.next())) {
      // Sharing more than `matched` with a term that was too low, this one is too low as well.
      if (this.shared > matched && length > 0) continue;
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
