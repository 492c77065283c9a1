// A fast field: each document's values, as their ordinals in the field's dictionary. Ordinals sort as the values do,
// so one column serves ranges, sorting and aggregations, whatever the type.
//
//   frame: | values varint | 1 if each document has exactly one, else 0 and the packed counts |
//          | packed least ordinal of each block of 128 | packed ordinals, each less that of its block |
import { Bytes, Span, span } from "../buffer";
import { endFrame } from "../codec/checksum";
import { BLOCK, blocksOf, pack, unpack, unpackStarts } from "../codec/packed";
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

/** Overwrites the ordinals. */
export function writeColumn(out: Bytes, counts: Span<u32>, documents: u32, ordinals: Span<u32>, values: u32): void {
  let isSingle = true;
  for (let doc: u32 = 0; isSingle && doc < documents; doc++) isSingle = counts.get(doc) === 1;
  pushVarint(out, values);
  pushVarint(out, u64(isSingle));
  if (!isSingle) pack(out, counts, documents);
  const minima = span<u32>(blocksOf(values));
  for (let first: u32 = 0; first < values; first += BLOCK) {
    const end = min(values, first + BLOCK);
    let least = u32.MAX_VALUE;
    for (let i = first; i < end; i++) least = min(least, ordinals.get(i));
    for (let i = first; i < end; i++) ordinals.set(i, ordinals.get(i) - least);
    minima.set(first / BLOCK, least);
  }
  pack(out, minima, blocksOf(values));
  pack(out, ordinals, values);
  minima.release();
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
  const minima = span<u32>(blocksOf(values));
  const at = starts > 0 ? unpackStarts(input.at, documents, arrays) : input.at;
  const ordinals = column.ordinals;
  unpack(unpack(at, blocksOf(values), minima), values, ordinals);
  for (let i: u32 = 0; i < values; i += 4) {
    v128.store(ordinals.at(i), i32x4.add(v128.load(ordinals.at(i)), v128.load32_splat(minima.at(i / BLOCK))));
  }
  minima.release();
  return column;
}
