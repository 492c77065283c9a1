// Cells that JavaScript converts. A column of days spelled as `03/25/2025` has few different ones, so short cells'
// results are remembered for the rest of the batch.
import { allocateZeroed } from "../buffer";

/** Writes the JSON of a cell and returns its length, or throws. */
declare function convertCell(out: usize, start: usize, length: usize, column: u32, line: u32, kinds: u32): usize;

const SHORT_BYTES: usize = 16;
const SLOT_BITS: u64 = 13;
/** Odd, with its bits well mixed. */
const MULTIPLIER: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;

@unmanaged
class Conversion {
  /** Zero after the cell's end. */
  cell: v128;
  json: v128;
  /** It is void unless this is the current batch. */
  batch: u32;
  column: u32;
  cellLength: u32;
  jsonLength: u32;
}

const conversions = allocateZeroed(offsetof<Conversion>() << usize(SLOT_BITS));
let batch: u32 = 0;

export function forgetConversions(): void {
  batch++;
}

export function writeConverted(out: usize, start: usize, length: usize, column: u32, line: u32, kinds: u32): usize {
  if (length > SHORT_BYTES) return out + convertCell(out, start, length, column, line, kinds);
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const cell = v128.and(v128.load(start), i8x16.lt_u(lanes, i8x16.splat(i8(length))));
  const mixed = u64(i64x2.extract_lane(cell, 0)) * MULTIPLIER + u64(i64x2.extract_lane(cell, 1)) + column;
  const slot = usize(((mixed ^ (mixed >> 32)) * MULTIPLIER) >> (64 - SLOT_BITS));
  const known = changetype<Conversion>(conversions + slot * offsetof<Conversion>());
  const same = known.batch === batch && known.column === column && known.cellLength === u32(length);
  if (same && !v128.any_true(v128.xor(known.cell, cell))) {
    v128.store(out, known.json);
    return out + known.jsonLength;
  }
  const written = convertCell(out, start, length, column, line, kinds);
  known.cell = cell;
  known.json = v128.load(out);
  known.batch = written <= SHORT_BYTES ? batch : 0;
  known.column = column;
  known.cellLength = u32(length);
  known.jsonLength = u32(written);
  return out + written;
}
