// The documents that hold a term, and for a word how often and where.
//
//   postings:  | skips | packed documents | for words: packed (frequency - 1) |
//   skips:     | packed last document of each block | packed positions in each block |, for words of several blocks
//   positions: | packed, for each document: its first position, then the positions skipped before each further one |
//
// Nothing that depends on the rest of the index is stored, such as a score or a bound: the reader works those out.
import { Bytes, create, Span } from "../buffer";
import {
  accumulate,
  BLOCK,
  blockBytes,
  blocksOf,
  firstBlock,
  pack,
  packDocuments,
  skipPacked,
  unpack,
  unpackBlock,
  unpackDocuments,
  unpackStarts,
  widthsOf,
} from "../codec/packed";

const docBuffer = create<Bytes>();
const repeatBuffer = create<Bytes>();
const startBuffer = create<Bytes>();
const lastBuffer = create<Bytes>();
const sumBuffer = create<Bytes>();
const blockDocs = changetype<Span<u32>>(memory.data(4 * (i32(BLOCK) + 16)));
const blockStarts = changetype<Span<u32>>(memory.data(4 * (i32(BLOCK) + 16)));

function room(buffer: Bytes, values: u32): Span<u32> {
  return changetype<Span<u32>>(buffer.reserve(4 * values));
}

/** Overwrites the documents. `repeats` is address 0 for a whole value. */
export function writePostings(out: Bytes, docs: Span<u32>, repeats: Span<u32>, count: u32): void {
  const blocks = blocksOf(count);
  if (repeats.address !== 0 && blocks > 1) {
    const lasts = room(lastBuffer, blocks);
    const sums = room(sumBuffer, blocks);
    for (let block: u32 = 0; block < blocks; block++) {
      const end = min(count, (block + 1) * BLOCK);
      let sum = end - block * BLOCK;
      for (let i = block * BLOCK; i < end; i++) sum += repeats.get(i);
      lasts.set(block, docs.get(end - 1));
      sums.set(block, sum);
    }
    packDocuments(out, lasts, blocks);
    pack(out, sums, blocks);
  }
  packDocuments(out, docs, count);
  if (repeats.address !== 0) pack(out, repeats, count);
}

/** What the last decoding found: documents, and for words each one's frequency less one. */
export function decodedDocs(): Span<u32> {
  return docBuffer.as<u32>();
}

export function decodedRepeats(): Span<u32> {
  return repeatBuffer.as<u32>();
}

/** For each decoded posting, how many positions come before its own; and then how many there are in all. */
export function decodedStarts(): Span<u32> {
  return startBuffer.as<u32>();
}

function documentsIn(postings: usize, count: u32, isWord: bool): usize {
  return isWord && count > BLOCK ? skipPacked(skipPacked(postings, blocksOf(count)), blocksOf(count)) : postings;
}

function decodeDocuments(postings: usize, count: u32, isWord: bool): usize {
  return unpackDocuments(documentsIn(postings, count, isWord), count, room(docBuffer, count));
}

/** Decodes at least the first `wanted` documents, or all. Returns how many. */
export function decodeFirstDocuments(postings: usize, count: u32, isWord: bool, wanted: u32): u32 {
  if (wanted >= min(count, BLOCK)) {
    decodeDocuments(postings, count, isWord);
    return count;
  }
  const packed = documentsIn(postings, count, isWord);
  unpackBlock(firstBlock(packed, count), widthsOf(packed).get(0), wanted, room(docBuffer, wanted));
  accumulate(decodedDocs(), wanted, u32.MAX_VALUE, 1);
  return wanted;
}

export function decodePostings(postings: usize, count: u32, isWord: bool): void {
  const repeats = decodeDocuments(postings, count, isWord);
  if (isWord) unpack(repeats, count, room(repeatBuffer, count));
}

/** Works out `decodedStarts` after `decodePostings`. */
export function decodeStarts(count: u32): void {
  const starts = room(startBuffer, count + 1);
  starts.set(0, 0);
  memory.copy(starts.at(1), repeatBuffer.start, 4 * count);
  accumulate(starts.from(1), count, 0, 1);
}

/**
 * Decodes, with their starts, only the postings of some documents, given in rising order. Blocks that hold none of
 * them are passed over. The word has several blocks. Returns how many it found.
 */
export function decodeAmong(postings: usize, count: u32, wanted: Span<u32>, wantedCount: u32): u32 {
  const blocks = blocksOf(count);
  const lasts = room(lastBuffer, blocks);
  const sums = room(sumBuffer, blocks + 1);
  const packedDocs = unpackStarts(unpackDocuments(postings, blocks, lasts), blocks, sums);
  const packedRepeats = skipPacked(packedDocs, count);
  let docsAt = firstBlock(packedDocs, count);
  let repeatsAt = firstBlock(packedRepeats, count);
  const docs = room(docBuffer, wantedCount);
  const repeats = room(repeatBuffer, wantedCount);
  const starts = room(startBuffer, wantedCount + 1);
  let found: u32 = 0;
  for (let block: u32 = 0, next: u32 = 0; block < blocks && next < wantedCount; block++) {
    const length = min(BLOCK, count - block * BLOCK);
    const docWidth = widthsOf(packedDocs).get(block);
    const repeatWidth = widthsOf(packedRepeats).get(block);
    if (wanted.get(next) <= lasts.get(block)) {
      unpackBlock(docsAt, docWidth, length, blockDocs);
      accumulate(blockDocs, length, block === 0 ? u32.MAX_VALUE : lasts.get(block - 1), 1);
      for (let hasStarts = false; next < wantedCount && wanted.get(next) <= lasts.get(block); next++) {
        const doc = wanted.get(next);
        let index: u32 = 0;
        for (let left = length; left > 1; left -= left >> 1) {
          index = select(index + (left >> 1), index, blockDocs.get(index + (left >> 1)) <= doc);
        }
        if (blockDocs.get(index) !== doc) continue;
        if (!hasStarts) {
          unpackBlock(repeatsAt, repeatWidth, length, blockStarts.from(1));
          accumulate(blockStarts.from(1), length, 0, 1);
          hasStarts = true;
        }
        docs.set(found, doc);
        repeats.set(found, blockStarts.get(index + 1) - blockStarts.get(index) - 1);
        starts.set(found++, sums.get(block) + blockStarts.get(index));
      }
    }
    docsAt += blockBytes(docWidth, length);
    repeatsAt += blockBytes(repeatWidth, length);
  }
  starts.set(found, sums.get(blocks));
  return found;
}
