import { Bytes, create, Span, zeroedSpan } from "../buffer";
import { ID_BLOCK_SHIFT } from "../constants";
import { noteSequence } from "../format/sequence";
import { StringsWriter, stringsWriter } from "../format/strings";
import { createTokens, Tokens } from "./tokens";

/** A split that is being written. */
@unmanaged
export class Draft {
  documents: u32;
  /** A block of the store ends with the document that takes it past this size. */
  blockBytes: usize;
  store: StringsWriter;
  ids: StringsWriter;
  /** The runs of sequence numbers. */
  sequence: Bytes;
  /** For each field its words, then its whole values; made when first needed. */
  indexes: Span<Tokens>;
  indexCount: u32;

  @inline tokens(field: u32, isWords: bool): Tokens {
    const index = 2 * field + u32(!isWords);
    if (changetype<usize>(this.indexes.get(index)) === 0) this.indexes.set(index, createTokens());
    return this.indexes.get(index);
  }

  /** Returns the document's number. */
  addId(id: usize, length: usize, sequence: f64): u32 {
    noteSequence(this.sequence, this.documents, sequence);
    this.ids.add(id, length);
    if (++this.documents % (1 << ID_BLOCK_SHIFT) === 0) this.ids.endBlock(this.documents);
    return this.documents - 1;
  }

  /** Stores the document whose id was added last. */
  addStored(id: usize, idLength: usize, json: usize, length: usize): void {
    this.store.add(id, idLength);
    this.store.add(json, length);
    if (this.store.text.length >= this.blockBytes) this.store.endBlock(this.documents);
  }

  /** The most memory that it will take to finish. */
  get bytes(): f64 {
    let bytes = f64(this.ids.frames.capacity + this.sequence.capacity + this.store.text.capacity);
    for (let i: u32 = 0; i < this.indexCount; i++) {
      if (changetype<usize>(this.indexes.get(i)) !== 0) bytes += f64(this.indexes.get(i).bytes);
    }
    return bytes;
  }
}

export function createDraft(fields: u32, blockBytes: usize): Draft {
  const draft = create<Draft>();
  draft.blockBytes = blockBytes;
  draft.store = stringsWriter();
  draft.ids = stringsWriter();
  draft.sequence = create<Bytes>();
  draft.indexCount = 2 * fields;
  draft.indexes = zeroedSpan<Tokens>(draft.indexCount);
  return draft;
}
