// A word's positions stay packed, as a phrase reads few of them. A directory leads from a posting straight to its own.
//
//   | Positions | masks u64 x postings | starts u32 x postings | block offsets u32 | packed positions |
import { Span } from "../buffer";
import { accumulate, BLOCK, blockBytes, blocksOf, valueInBlock } from "../codec/packed";
import { allocate } from "../memory";
import { borrow } from "./arena";
import { decodedDocs, decodedRepeats, decodePostings, dropDeleted, List } from "./list";

@unmanaged
export class Positions {
  /** For each posting, a bit for each of its positions modulo 64. Filled in once the list has proved worth it, if it lasts. */
  masks: Span<u64>;
  hasMasks: bool;
  /** Postings that phrases have looked at. */
  visits: u32;
  /** For each posting, how many positions come before its own. */
  starts: Span<u32>;
  /** The address of each packed block. */
  blocks: Span<usize>;
  bytes: usize;

  @inline gap(number: u32): u32 {
    const block = this.blocks.get(number / BLOCK);
    return inline.always(valueInBlock(block, number % BLOCK));
  }

  /** Writes a posting's positions, each less `offset`. */
  @inline listInto(out: Span<i32>, index: u32, frequency: u32, offset: i32): void {
    const start = this.starts.get(index);
    let position = -1 - offset;
    for (let i: u32 = 0; i < frequency; i++) {
      position += i32(this.gap(start + i)) + 1;
      out.set(i, position);
    }
  }

  /** Notes that a phrase is about to look at so many postings. Masks cost about as much as looking at a third. */
  visit(list: List, postings: u32): void {
    if (this.hasMasks || this.masks.address === 0) return;
    this.visits += postings;
    if (this.visits < list.count / 3) return;
    for (let index: u32 = 0; index < list.count; index++) {
      let mask: u64 = 0;
      let position = u32.MAX_VALUE;
      for (let number = this.starts.get(index), end = number + list.frequency(index); number < end; number++) {
        position += this.gap(number) + 1;
        mask |= u64(1) << position;
      }
      this.masks.set(index, mask);
    }
    this.hasMasks = true;
  }
}

export function openPositions(
  postings: usize,
  stored: u32,
  packed: usize,
  length: usize,
  deleted: Span<u64>,
  lasting: bool,
): Positions {
  decodePostings(postings, stored, true);
  const ends = decodedRepeats();
  accumulate(ends, stored, 0, 1);
  const total = ends.get(stored - 1);
  const blockCount = blocksOf(total);
  const masksAt = (offsetof<Positions>() + 7) & ~7;
  const maskCount = lasting ? stored : 0;
  const bytes = masksAt + 8 * maskCount + 4 * (stored + blockCount) + length;
  const address = lasting ? allocate(bytes) : borrow(bytes);
  const positions = changetype<Positions>(address);
  positions.masks = changetype<Span<u64>>(lasting ? address + masksAt : 0);
  positions.hasMasks = false;
  positions.visits = 0;
  positions.starts = changetype<Span<u32>>(address + masksAt + 8 * maskCount);
  positions.blocks = changetype<Span<usize>>(positions.starts.at(stored));
  positions.bytes = bytes;
  positions.starts.set(0, 0);
  memory.copy(positions.starts.at(1), ends.address, 4 * (stored - 1));
  dropDeleted(positions.starts, decodedDocs(), stored, deleted);
  let at = positions.blocks.at(blockCount);
  memory.copy(at, packed, length);
  for (let block: u32 = 0; block < blockCount; block++) {
    positions.blocks.set(block, at);
    at += blockBytes(at, BLOCK);
  }
  return positions;
}
