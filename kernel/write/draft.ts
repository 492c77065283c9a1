import { Bytes, create, Span, zeroedSpan } from "../buffer";
import { StringsWriter, stringsWriter } from "../format/strings";
import { createTokens, Tokens } from "./tokens";

/** A split that is being written. */
@unmanaged
export class Draft {
  documents: u32;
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

  /** The most memory that it will take to finish. */
  get bytes(): f64 {
    let bytes = f64(this.ids.frames.capacity + this.sequence.capacity + this.store.text.capacity);
    for (let i: u32 = 0; i < this.indexCount; i++) {
      if (changetype<usize>(this.indexes.get(i)) !== 0) bytes += f64(this.indexes.get(i).bytes);
    }
    return bytes;
  }
}

export function createDraft(fields: u32): Draft {
  const draft = create<Draft>();
  draft.store = stringsWriter();
  draft.ids = stringsWriter();
  draft.sequence = create<Bytes>();
  draft.indexCount = 2 * fields;
  draft.indexes = zeroedSpan<Tokens>(draft.indexCount);
  return draft;
}
