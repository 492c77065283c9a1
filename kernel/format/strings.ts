// Compressed blocks of byte strings: the ids (one string a document) and the store (two: its id and its JSON).
//
//   frame: | count varint | packed lengths | the strings, end to end, as LZ4 |
import { Bytes, create, Span } from "../buffer";
import { endFrame } from "../codec/checksum";
import { compress, decompress } from "../codec/lz4";
import { accumulate, pack, unpack } from "../codec/packed";
import { inputAt, pushVarint } from "../codec/varint";
import { allocate } from "../memory";
import { BlockTableWriter, blockTableWriter } from "./blocks";

@unmanaged
export class StringsWriter {
  /** Finished frames that have not been taken away yet. */
  frames: Bytes;
  text: Bytes;
  lengths: Bytes;
  table: BlockTableWriter;
  /** The size of all frames so far, and the documents in them. */
  written: usize;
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
    this.table.add(this.written, this.documents, 0, 0);
    this.written += length;
    this.documents = documents;
  }

  /** Appends the block table to `table`, and starts afresh. The last frames stay to be taken. */
  finish(table: Bytes, documents: u32): void {
    this.endBlock(documents);
    this.table.finish(table, this.written, documents);
    this.text.clear();
    this.written = this.documents = 0;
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

const ends = create<Bytes>();

/**
 * Decodes a frame into a new allocation, where string `i` lies between offsets `i` and `i + 1`, counted from its start.
 *
 *   | offset u32 x (count + 1) | text |
 */
export function openStrings(frame: usize): usize {
  const input = inputAt(frame);
  const count = input.varint();
  const offsetBytes = 4 * (count + 1);
  const offsets = changetype<Span<u32>>(ends.reserve(offsetBytes));
  const compressed = unpack(input.at, count, offsets.from(1));
  offsets.set(0, offsetBytes);
  accumulate(offsets, count + 1, 0, 0);
  const block = allocate(offsets.get(count));
  memory.copy(block, offsets.address, offsetBytes);
  decompress(compressed, block + offsetBytes, offsets.get(count) - offsetBytes);
  return block;
}
