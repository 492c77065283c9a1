// Compressed blocks of byte strings: the ids (one string a document) and the store (two: its id and its JSON).
//
//   frame: | count varint | packed lengths | the strings, end to end, as LZ4 |
import { Bytes, copy, create, duplicate, Span } from "../buffer";
import { endFrame } from "../codec/checksum";
import { compress, decompress } from "../codec/lz4";
import { accumulate, pack, unpack } from "../codec/packed";
import { inputAt, pushVarint } from "../codec/varint";
import { BlockTableWriter, blockTableWriter } from "./blocks";

@unmanaged
export class StringsWriter {
  /** Finished frames that have not been taken away yet. */
  frames: Bytes;
  text: Bytes;
  lengths: Bytes;
  table: BlockTableWriter;
  /** The documents in all frames so far. */
  documents: u32;

  add(start: usize, length: usize): void {
    this.text.append(start, length);
    this.lengths.push<u32>(u32(length));
  }

  /** Ends the open block, if there is one. `documents` counts all that have been added. */
  endBlock(documents: u32): void {
    if (this.lengths.length === 0) return;
    const from = this.frames.length;
    const count = u32(this.lengths.length >> 2);
    pushVarint(this.frames, count);
    pack(this.frames, this.lengths.as<u32>(), count);
    compress(this.frames, this.text.start, this.text.length);
    endFrame(this.frames, from);
    this.text.length = this.lengths.length = 0;
    this.noteBlock(this.frames.length - from, documents);
  }

  /** Takes a whole frame from another split, for documents that were added without their strings. */
  adoptBlock(frame: usize, length: usize, documents: u32): void {
    this.frames.append(frame, length);
    this.noteBlock(length, documents);
  }

  private noteBlock(length: usize, documents: u32): void {
    this.table.add(length, documents - this.documents, 0, 0);
    this.documents = documents;
  }

  /** Appends the block table to `table`, and starts afresh. The last frames stay to be taken. */
  finish(table: Bytes, documents: u32): void {
    this.endBlock(documents);
    this.table.finish(table);
    this.text.clear();
    this.documents = 0;
  }
}

export function stringsWriter(): StringsWriter {
  const writer = create<StringsWriter>();
  writer.frames = create<Bytes>();
  writer.text = create<Bytes>();
  writer.lengths = create<Bytes>();
  writer.table = blockTableWriter();
  return writer;
}

export function stringCount(frame: usize): u32 {
  return inputAt(frame).varint();
}

const decoded = create<Bytes>();

/**
 * Decodes the first `count` strings of a frame, into memory that the next call reuses. String `i` lies between the
 * offsets `i` and `i + 1`, counted from the start.
 *
 *   | offset u32 x (strings + 1) | text |
 */
export function peekStrings(frame: usize, count: u32): usize {
  const input = inputAt(frame);
  const strings = input.varint();
  const offsetBytes = 4 * (strings + 1);
  const offsets = changetype<Span<u32>>(decoded.reserve(offsetBytes));
  const compressed = unpack(input.at, strings, offsets.from(1));
  offsets.set(0, offsetBytes);
  accumulate(offsets, strings + 1, 0, 0);
  const wanted = offsets.get(min(count, strings)) - offsetBytes;
  if (count > 0) decompress(compressed, decoded.reserve(offsets.get(strings)) + offsetBytes, wanted);
  return decoded.start;
}

export function stringsBytes(strings: Span<u32>): usize {
  return strings.get(strings.get(0) / 4 - 1);
}

/** Decodes a whole frame into a new allocation. */
export function openStrings(frame: usize): usize {
  const strings = peekStrings(frame, u32.MAX_VALUE);
  return duplicate(strings, stringsBytes(changetype<Span<u32>>(strings)));
}

/** For each string to gather: its block and index, which become its address and length. */
const queued = create<Bytes>();
const gathered = create<Bytes>();

export function queueString(strings: usize, index: u32, place: u32): void {
  queued.length = 8 * place;
  queued.push<u64>(u64(strings) | (u64(index) << 32));
}

/**
 * Copies the first so many queued strings end to end, into one block laid out as `peekStrings` does. Finding them
 * all before copying any lets their cache misses overlap.
 */
export function gatherStrings(count: u32): usize {
  const pairs = queued.as<u32>();
  let length = 4 * (count + 1);
  for (let i: u32 = 0; i < count; i++) {
    const offsets = changetype<Span<u32>>(pairs.get(2 * i)).from(pairs.get(2 * i + 1));
    pairs.set(2 * i, pairs.get(2 * i) + offsets.get(0));
    pairs.set(2 * i + 1, offsets.get(1) - offsets.get(0));
    length += pairs.get(2 * i + 1);
  }
  const block = changetype<Span<u32>>(gathered.reserve(length));
  block.set(0, 4 * (count + 1));
  for (let i: u32 = 0; i < count; i++) {
    const to = block.address + block.get(i);
    const from = pairs.get(2 * i);
    const bytes = pairs.get(2 * i + 1);
    inline.always(copy(to, from, bytes));
    block.set(i + 1, block.get(i) + bytes);
  }
  return block.address;
}
