// A fast field: each document's values, as their ordinals in the field's dictionary. Ordinals sort as the values do,
// so one column serves ranges, sorting and aggregations, whatever the type.
//
//   frame: | values varint | 1 if each document has exactly one, else 0 and the packed counts | packed ordinals |
import { Bytes, Span } from "../buffer";
import { endFrame } from "../codec/checksum";
import { accumulate, pack, unpack } from "../codec/packed";
import { inputAt, pushVarint } from "../codec/varint";
import { allocate } from "../memory";

/** A decoded column. Its arrays follow it in the same allocation. */
@unmanaged
export class Column {
  /** Document `d` has the ordinals from `starts[d]` up to `starts[d + 1]`. Address 0: it has just `ordinals[d]`. */
  starts: Span<u32>;
  ordinals: Span<u32>;

  @inline get isSingle(): bool {
    return this.starts.address === 0;
  }

  @inline start(doc: u32): u32 {
    return this.isSingle ? doc : this.starts.get(doc);
  }
}

export function writeColumn(out: Bytes, counts: Span<u32>, documents: u32, ordinals: Span<u32>, values: u32): void {
  let isSingle = true;
  for (let doc: u32 = 0; isSingle && doc < documents; doc++) isSingle = counts.get(doc) === 1;
  pushVarint(out, values);
  pushVarint(out, u64(isSingle));
  if (!isSingle) pack(out, counts, documents);
  pack(out, ordinals, values);
  endFrame(out, 0);
}

export function openColumn(frame: usize, documents: u32): Column {
  const input = inputAt(frame);
  const values = input.varint();
  const starts = input.varint() === 1 ? 0 : documents + 1;
  const column = changetype<Column>(allocate(offsetof<Column>() + 4 * (starts + values)));
  const arrays = changetype<Span<u32>>(changetype<usize>(column) + offsetof<Column>());
  column.starts = starts === 0 ? changetype<Span<u32>>(0) : arrays;
  column.ordinals = arrays.from(starts);
  let at = input.at;
  if (starts > 0) {
    arrays.set(0, 0);
    at = unpack(at, documents, arrays.from(1));
    accumulate(arrays, starts, 0, 0);
  }
  unpack(at, values, column.ordinals);
  return column;
}
