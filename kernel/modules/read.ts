// The reader's module: decodes the parts of splits, and searches them. src/split and src/search drive it.
import { Bytes, create, Span } from "../buffer";
import { BlockTable } from "../format/blocks";
import { Column } from "../format/column";
import { blockOfTerm, Cursor } from "../format/dictionary";
import { sequenceIn } from "../format/sequence";
import { Lengths } from "../search/impacts";
import { ABSENT, List } from "../search/list";
import { Matches } from "../search/match";
import { Node } from "../search/node";
import { phraseFrequency } from "../search/phrase";
import { Positions } from "../search/positions";

export { duplicate } from "../buffer";
export { checksum, isIntact } from "../codec/checksum";
export * from "../columns/exports";
export { blockCount, blockFirst, blockHolding, blockOffset, openBlockTable } from "../format/blocks";
export { openColumn } from "../format/column";
export { createCursor, destroyCursor } from "../format/dictionary";
export { decodedDocs, decodedRepeats, decodePostings } from "../format/postings";
export { openSequence } from "../format/sequence";
export { gatherStrings, openStrings, peekStrings, queueString, stringCount, stringsBytes } from "../format/strings";
export { borrowBytes, markArena, rewindArena } from "../search/arena";
export { setTimed } from "../search/clock";
export {
  addDocument,
  addList,
  addPostings,
  addTerms,
  finishUnion,
  isCommonEntry,
  setWindow,
  startUnion,
} from "../search/expand";
export { nextNearBlock, nextNearEntry, startFuzzy } from "../search/fuzzy";
export { openLengths } from "../search/impacts";
export * from "../search/inspect";
export { openList, openListAmong } from "../search/list";
export { closeGroup, match } from "../search/match";
export {
  addClause,
  addWord,
  countNode,
  enterSplit,
  groupNode,
  phraseNode,
  rangeNode,
  setNode,
  wordNode,
} from "../search/node";
export { addMasks, deservesMasks, openPositions, openPositionsAmong } from "../search/positions";
export { run } from "../search/run";
export { score } from "../search/score";
export { finishTop, firstLoser, offerHit, startTop, topCount } from "../search/top";
export { addToTrie, findNear, finishTrie, nearTerms, startTrie, takeTrie } from "../search/trie";

export function openCursor(cursor: Cursor, table: BlockTable, block: u32, frame: usize, hasPositions: bool): void {
  cursor.open(table, block, frame, hasPositions);
}

export function nextEntry(cursor: Cursor): bool {
  return cursor.next();
}

export function skipToEntry(cursor: Cursor, ordinal: u32): void {
  while (cursor.next() && cursor.ordinal < ordinal);
}

const sought = create<Bytes>();

/** Notes the term for `seekEntry`, and returns the block to open the cursor on first. */
export function aimAt(table: BlockTable, term: usize, length: usize): u32 {
  sought.length = 0;
  sought.append(term, length);
  return blockOfTerm(table, term, length);
}

export function seekEntry(cursor: Cursor): bool {
  return cursor.seek(sought.start, sought.length);
}

export function entryOrdinal(cursor: Cursor): u32 {
  return cursor.ordinal;
}

export function isOnEntry(cursor: Cursor): bool {
  return cursor.ordinal < cursor.end;
}

export function entryTerm(cursor: Cursor): usize {
  return cursor.term.start;
}

export function entryTermLength(cursor: Cursor): usize {
  return cursor.term.length;
}

export function entryDocuments(cursor: Cursor): u32 {
  return cursor.documents;
}

export function entryInline(cursor: Cursor): usize {
  return cursor.inline;
}

export function entryOffset(cursor: Cursor): usize {
  return cursor.offset;
}

/** Where the lists of the next entry would start in the postings section. */
export function nextOffset(cursor: Cursor): usize {
  return cursor.nextOffset;
}

export function entryPostingsBytes(cursor: Cursor): usize {
  return cursor.postingsBytes;
}

export function entryPositionsBytes(cursor: Cursor): usize {
  return cursor.positionsBytes;
}

export function listCount(list: List): u32 {
  return list.count;
}

export function listBytes(list: List): usize {
  return list.bytes;
}

export function listHolds(list: List, doc: u32): bool {
  return list.indexOf(doc) !== ABSENT;
}

export function positionsBytes(positions: Positions): usize {
  return positions.bytes;
}

export function lengthsBytes(lengths: Lengths): usize {
  return lengths.bytes;
}

export function useAverage(lengths: Lengths, average: f64): void {
  lengths.useAverage(average);
}

export function lengthOf(lengths: Lengths, doc: u32): u32 {
  return lengths.of(doc);
}

export function sequenceOf(runs: Bytes, doc: u32): f64 {
  return sequenceIn(runs, doc);
}

export function columnStarts(column: Column): Span<u32> {
  return column.starts;
}

export function columnOrdinals(column: Column): Span<u32> {
  return column.ordinals;
}

export function matchCount(matches: Matches): u32 {
  return matches.count;
}

export function matchList(matches: Matches): List {
  return matches.toList(false);
}

export function matchArray(matches: Matches): Span<u32> {
  return matches.toArray();
}

/** How often a word or phrase stands in a document that it matches. */
export function frequencyOf(node: Node, doc: u32): f64 {
  return node.isLeaf ? node.list.frequency(node.list.indexOf(doc)) : phraseFrequency(node, doc);
}
