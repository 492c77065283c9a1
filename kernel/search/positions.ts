// A word's positions stay packed, as a phrase reads few of them. A directory leads from a posting straight to its own.
//
//   | Positions | starts u32 x postings | block addresses u32 x (blocks + 1) | packed positions |
import { Span } from "../buffer";
import {
  accumulate,
  BLOCK,
  blockBytes,
  blocksOf,
  firstBlock,
  unpackBlock,
  valueInBlock,
  widthsOf,
} from "../codec/packed";
import { decodeAmong, decodedDocs, decodedStarts, decodePostings, decodeStarts } from "../format/postings";
import { allocate } from "../memory";
import { borrow } from "./arena";
import { dropDeleted, List } from "./list";

/** Up to this many are read one by one. */
const FEW_POSITIONS: u32 = 6;
/** With more positions than this in the average posting, masks have too many bits set to tell anything. */
const MOST_MASKED: u32 = 24;

@unmanaged
export class Positions {
  /** For each posting, a bit for each of its positions modulo 64; or address 0. An allocation of its own. */
  masks: Span<u64>;
  /** After the masks: for each posting 1 if it has a position past 63, so that its mask is not exact. */
  wraps: Span<u8>;
  /** Postings that phrases have looked at. */
  visits: f64;
  /** For each posting, how many positions come before its own. */
  starts: Span<u32>;
  /** The address of each packed block, and of the end of a last whole one. Their distances give their widths. */
  blocks: Span<usize>;
  total: u32;
  bytes: usize;

  @inline width(block: u32): u32 {
    return u32(this.blocks.get(block + 1) - this.blocks.get(block)) / (BLOCK / 8);
  }

  @inline gap(number: u32): u32 {
    const block = this.blocks.get(number / BLOCK);
    const width = this.width(number / BLOCK);
    return inline.always(valueInBlock(block, width, number % BLOCK));
  }

  /** Writes a posting's first `count` positions, each less `offset`. May write fourteen more. */
  @inline listInto(out: Span<i32>, index: u32, count: u32, offset: i32): void {
    const start = this.starts.get(index);
    if (count > FEW_POSITIONS) this.unpackInto(changetype<Span<u32>>(out), start, count, offset);
    else {
      for (let i: u32 = 0, position = -1 - offset; i < count; i++) {
        position += i32(this.gap(start + i)) + 1;
        out.set(i, position);
      }
    }
  }

  private unpackInto(out: Span<u32>, start: u32, count: u32, offset: i32): void {
    // Every eighth value starts on a byte. Those unpacked before the first are moved out of the way at the end.
    const early = start % 8;
    for (let number = start - early; number < start + count; number = (number / BLOCK + 1) * BLOCK) {
      const width = this.width(number / BLOCK);
      const from = this.blocks.get(number / BLOCK) + blockBytes(width, number % BLOCK);
      unpackBlock(from, width, min(BLOCK - (number % BLOCK), start + count - number), out.from(number + early - start));
    }
    accumulate(out.from(early), count, u32(-1 - offset), 1, out);
  }

  @inline get hasMasks(): bool {
    return this.masks.address !== 0;
  }
}

/** Masks cost about as much as looking at a third of the postings. */
export function deservesMasks(positions: Positions, list: List): bool {
  return positions.visits >= f64(list.count / 3) && positions.total / MOST_MASKED <= list.count;
}

/** Returns their allocation, which the caller releases along with the positions. */
export function addMasks(positions: Positions, list: List): Span<u64> {
  const masks = changetype<Span<u64>>(allocate(9 * list.count));
  const wraps = changetype<Span<u8>>(masks.at(list.count));
  for (let index: u32 = 0; index < list.count; index++) {
    let mask: u64 = 0;
    let position = u32.MAX_VALUE;
    for (let number = positions.starts.get(index), end = number + list.frequency(index); number < end; number++) {
      position += positions.gap(number) + 1;
      mask |= u64(1) << position;
    }
    masks.set(index, mask);
    wraps.set(index, u8(position >= 64));
  }
  positions.masks = masks;
  positions.wraps = wraps;
  return masks;
}

/** For the list that `openList` makes of the same postings. Unless `lasting`, in the arena, as `packed` must be. */
export function openPositions(
  postings: usize,
  stored: u32,
  packed: usize,
  length: usize,
  deleted: Span<u64>,
  lasting: bool,
): Positions {
  decodePostings(postings, stored, true);
  decodeStarts(stored);
  const total = decodedStarts().get(stored);
  return positionsOfDecoded(
    dropDeleted(decodedStarts(), decodedDocs(), stored, deleted),
    total,
    packed,
    length,
    lasting,
  );
}

/** For the list that `openListAmong` makes of them. */
export function openPositionsAmong(postings: usize, stored: u32, packed: usize, length: usize, among: List): Positions {
  const count = decodeAmong(postings, stored, among.docs, among.count);
  return positionsOfDecoded(count, decodedStarts().get(count), packed, length, false);
}

function positionsOfDecoded(count: u32, total: u32, packed: usize, length: usize, lasting: bool): Positions {
  const blockCount = blocksOf(total);
  const startsAt = offsetof<Positions>();
  const bytes = startsAt + 4 * (count + blockCount + 1) + (lasting ? length : 0);
  const address = lasting ? allocate(bytes) : borrow(bytes);
  const positions = changetype<Positions>(address);
  positions.masks = changetype<Span<u64>>(0);
  positions.visits = 0;
  positions.total = total;
  positions.starts = changetype<Span<u32>>(address + startsAt);
  positions.blocks = changetype<Span<usize>>(positions.starts.at(count));
  positions.bytes = bytes;
  memory.copy(positions.starts.address, decodedStarts().address, 4 * count);
  const blocks = positions.blocks;
  const kept = lasting ? blocks.at(blockCount + 1) : packed;
  if (lasting) memory.copy(kept, packed, length);
  for (let block: u32 = 0, at = firstBlock(kept, total); block <= blockCount; block++) {
    blocks.set(block, at);
    at += blockBytes(widthsOf(kept).get(block), BLOCK);
  }
  return positions;
}
