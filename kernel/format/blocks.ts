// The footer's table of a section that is cut into frames: the dictionary, the stored documents or the ids.
//
//   | rows u32 | Row x (rows + 1) | keys |
//
// The row after the last gives the section's size and its number of items.
import { Bytes, create } from "../buffer";

@unmanaged
export class Row {
  /** Where the block starts in its section. */
  offset: u32;
  /** The number of its first term or document. */
  first: u32;
  /** Where its key starts among the keys. Only a dictionary has keys. */
  key: u32;
}

@unmanaged
export class BlockTable {
  rows: u32;

  @inline row(index: u32): Row {
    return changetype<Row>(changetype<usize>(this) + offsetof<BlockTable>() + index * offsetof<Row>());
  }

  @inline key(index: u32): usize {
    return changetype<usize>(this.row(this.rows + 1)) + this.row(index).key;
  }

  @inline keyLength(index: u32): usize {
    return this.row(index + 1).key - this.row(index).key;
  }
}

@unmanaged
export class BlockTableWriter {
  rows: Bytes;
  keys: Bytes;

  add(offset: usize, first: u32, key: usize, keyLength: usize): void {
    const row = changetype<Row>(this.rows.reserve(offsetof<Row>()));
    row.offset = u32(offset);
    row.first = first;
    row.key = u32(this.keys.length);
    this.rows.length += offsetof<Row>();
    this.keys.append(key, keyLength);
  }

  /** Appends the table to `out`, and starts afresh. */
  finish(out: Bytes, sectionBytes: usize, items: u32): void {
    out.push<u32>(u32(this.rows.length / offsetof<Row>()));
    this.add(sectionBytes, items, 0, 0);
    out.append(this.rows.start, this.rows.length);
    out.append(this.keys.start, this.keys.length);
    this.rows.clear();
    this.keys.clear();
  }
}

export function blockTableWriter(): BlockTableWriter {
  const writer = create<BlockTableWriter>();
  writer.rows = create<Bytes>();
  writer.keys = create<Bytes>();
  return writer;
}

export function blockCount(table: BlockTable): u32 {
  return table.rows;
}

export function blockOffset(table: BlockTable, block: u32): u32 {
  return table.row(block).offset;
}

export function blockFirst(table: BlockTable, block: u32): u32 {
  return table.row(block).first;
}

/** The block that holds a term's ordinal, or a document. */
export function blockHolding(table: BlockTable, item: u32): u32 {
  let block: u32 = 0;
  for (let left = table.rows; left > 1; left -= left >> 1) {
    const middle = block + (left >> 1);
    block = select(middle, block, table.row(middle).first <= item);
  }
  return block;
}
