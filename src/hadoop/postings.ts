// A term's value in a part file:   | VInt df | df times (VLong gap, VInt tf) |   The first gap is the id itself.
import { Input, Malformed, MOST_VLONG_BYTES, writeVLong } from "./writable.ts";

/** One record of a part file. */
export interface TermRecord {
  term: Uint8Array;
  value: Uint8Array;
}

/** A stretch of a posting list as a split holds it: ids less `firstId`, and frequencies less one. */
export interface Run {
  firstId: number;
  docs: Uint32Array;
  repeats: Uint32Array;
}

let scratch = Buffer.alloc(0);

/** The runs must be in id order. */
export function encodePostings(runs: Run[]): Uint8Array {
  const df = runs.reduce((sum, { docs }) => sum + docs.length, 0);
  const most = MOST_VLONG_BYTES * (1 + 2 * df);
  if (scratch.length < most) scratch = Buffer.allocUnsafe(2 * most);
  let at = writeVLong(scratch, 0, df);
  let previous = 0;
  for (const { firstId, docs, repeats } of runs) {
    for (let i = 0; i < docs.length; i++) {
      at = writeVLong(scratch, at, firstId + docs[i] - previous);
      at = writeVLong(scratch, at, repeats[i] + 1);
      previous = firstId + docs[i];
    }
  }
  return Buffer.from(scratch.subarray(0, at));
}

/** Checks a value while it passes each posting to `visit`. */
export function decodePostings(value: Uint8Array, visit: (id: number, tf: number) => void): void {
  const input = new Input(value);
  const df = input.vlong();
  if (df < 1) throw new Malformed(`its df is ${df}`);
  for (let i = 0, id = 0; i < df; i++) {
    if (input.left === 0) throw new Malformed(`its df is ${df}, but its postings end after ${i}`);
    const gap = input.vlong();
    const tf = input.vlong();
    if (gap < Math.min(i, 1) || tf < 1) throw new Malformed(`posting ${i + 1} has the gap ${gap} and the tf ${tf}`);
    id += gap;
    if (id > Number.MAX_SAFE_INTEGER) throw new Malformed(`posting ${i + 1} has an id past 2^53`);
    visit(id, tf);
  }
  if (input.left > 0) throw new Malformed("bytes are left after its last posting");
}
