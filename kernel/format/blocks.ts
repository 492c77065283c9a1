// The footer's table of a section that is cut into frames: the dictionary, the stored documents or the ids.
//
//   | blocks varint | packed sizes | packed counts of items | packed lengths of keys | keys |
//
// Only a dictionary has keys. A reader turns the three sequences into running sums.
import { Bytes, create, Span } from "../buffer";
import { pack, unpackStarts } from "../codec/packed";
import { inputAt, pushVarint } from "../codec/varint";
import { allocate } from "../memory";

/** A decoded table. Each array has an entry for the block after the last, and lies in the same allocation. */
@unmanaged
export class BlockTable {
  count: u32;
  /** Where each block starts in its section, and the number of its first term or document. */
  offsets: Span<u32>;
  firsts: Span<u32>;
  keyOffsets: Span<u32>;
  keys: usize;
  /** `headOf` each key, which settles most comparisons with one load. Unset in a table without keys. */
  heads: Span<u64>;

  @inline key(block: u32): usize {
    return this.keys + this.keyOffsets.get(block);
  }

  @inline keyLength(block: u32): usize {
    return this.keyOffsets.get(block + 1) - this.keyOffsets.get(block);
  }
}

export function openBlockTable(start: usize, length: usize): BlockTable {
  const input = inputAt(start);
  const count = input.varint();
  const table = changetype<BlockTable>(allocate(offsetof<BlockTable>() + 20 * (count + 1) + length));
  table.count = count;
  table.heads = changetype<Span<u64>>(changetype<usize>(table) + offsetof<BlockTable>());
  table.offsets = changetype<Span<u32>>(table.heads.at(count + 1));
  table.firsts = table.offsets.from(count + 1);
  table.keyOffsets = table.firsts.from(count + 1);
  table.keys = table.keyOffsets.at(count + 1);
  const keys = unpackStarts(
    unpackStarts(unpackStarts(input.at, count, table.offsets), count, table.firsts),
    count,
    table.keyOffsets,
  );
  memory.copy(table.keys, keys, start + length - keys);
  const keyed = table.keyOffsets.get(count) > 0 ? count : 0;
  for (let block: u32 = 0; block < keyed; block++)
    table.heads.set(block, headOf(table.key(block), table.keyLength(block)));
  return table;
}

/** A term's first eight bytes, padded with zeros. Terms whose heads differ order as those do. */
export function headOf(term: usize, length: usize): u64 {
  return bswap(load<u64>(term) & select<u64>((u64(1) << (8 * length)) - 1, u64.MAX_VALUE, length < 8));
}

@unmanaged
export class BlockTableWriter {
  sizes: Bytes;
  counts: Bytes;
  keyLengths: Bytes;
  keys: Bytes;

  add(size: usize, items: u32, key: usize, keyLength: usize): void {
    this.sizes.push<u32>(u32(size));
    this.counts.push<u32>(items);
    this.keyLengths.push<u32>(u32(keyLength));
    this.keys.append(key, keyLength);
  }

  /** Appends the table to `out`, and starts afresh. */
  finish(out: Bytes): void {
    const count = u32(this.sizes.length >> 2);
    pushVarint(out, count);
    pack(out, this.sizes.as<u32>(), count);
    pack(out, this.counts.as<u32>(), count);
    pack(out, this.keyLengths.as<u32>(), count);
    out.append(this.keys.start, this.keys.length);
    this.sizes.length = this.counts.length = this.keyLengths.length = this.keys.length = 0;
  }
}

export function blockTableWriter(): BlockTableWriter {
  const writer = create<BlockTableWriter>();
  writer.sizes = create<Bytes>();
  writer.counts = create<Bytes>();
  writer.keyLengths = create<Bytes>();
  writer.keys = create<Bytes>();
  return writer;
}

export function blockCount(table: BlockTable): u32 {
  return table.count;
}

export function blockOffset(table: BlockTable, block: u32): u32 {
  return table.offsets.get(block);
}

export function blockFirst(table: BlockTable, block: u32): u32 {
  return table.firsts.get(block);
}

/** The block that holds a term's ordinal, or a document. */
export function blockHolding(table: BlockTable, item: u32): u32 {
  let block: u32 = 0;
  for (let left = table.count; left > 1; left -= left >> 1) {
    const middle = block + (left >> 1);
    block = select(middle, block, table.firsts.get(middle) <= item);
  }
  return block;
}
