// The matcher's module. One instance holds one chunk of a batch, and the compared fields of one split at a time.
import { clearVocabulary } from "../analysis/vocabulary";
import { Bytes, create, Span } from "../buffer";
import { isIntact } from "../codec/checksum";
import { BlockTable } from "../format/blocks";
import { Column, openColumn } from "../format/column";
import { Comparator, Encoding } from "../match/constants";
import { createField, Field } from "../match/field";
import { Estimate } from "../match/join";
import { Level, normalised } from "../match/level";
import { fields, Pair, pairBytes, pairs, reached, tally } from "../match/sweep";
import { numberValue } from "../match/value";
import { allocate } from "../memory";

export { isIntact } from "../codec/checksum";
export { join, sample } from "../match/join";
export { checkNext, enterSplit, mayMatch, setRange, sweep } from "../match/sweep";

clearVocabulary();

/** `starts` and `values` give each record's values, by their numbers. */
export function addField(levelCount: u32, starts: Span<u32>, values: Span<u32>): Field {
  const field = createField(levelCount);
  field.valueStarts = starts;
  field.values = values;
  fields.push<Field>(field);
  return field;
}

/** Levels come in order of rising weight. */
export function addLevel(field: Field, number: u32, comparator: Comparator, bound: f64, weight: f64): Level {
  const level = create<Level>();
  level.number = number;
  level.comparator = comparator;
  level.bound = bound;
  level.weight = weight;
  level.values = create<Bytes>();
  level.offsets = create<Bytes>();
  level.read = create<Bytes>();
  field.levels.set(field.levelCount++, level);
  field.weights.set(field.levelCount, weight);
  return level;
}

/** Gives a level the batch's distinct values, as strings end to end. */
export function addTexts(level: Level, text: usize, starts: Span<u32>, count: u32): void {
  for (let i: u32 = 0; i < count; i++) {
    level.add(level.parse(text + starts.get(i), starts.get(i + 1) - starts.get(i), Encoding.STRING, true));
  }
}

export function addNumber(level: Level, number: f64): void {
  level.add(numberValue(number));
}

/** Where the answer to `normalise` goes. */
export function reserveNormalised(bytes: usize): usize {
  normalised.length = 0;
  return normalised.reserve(bytes);
}

export function setNormalised(bytes: usize): void {
  normalised.length = bytes;
}

/** Room for a block table without its keys. */
export function createTable(count: u32): BlockTable {
  const table = changetype<BlockTable>(allocate(offsetof<BlockTable>() + 8 * (count + 1)));
  table.count = count;
  table.offsets = changetype<Span<u32>>(changetype<usize>(table) + offsetof<BlockTable>());
  table.firsts = table.offsets.from(count + 1);
  return table;
}

export function setBlock(table: BlockTable, block: u32, offset: u32, first: u32): void {
  table.offsets.set(block, offset);
  table.firsts.set(block, first);
}

/** Takes over a dictionary's frames and table. Returns the first block that is damaged, or -1. */
export function setDictionary(field: Field, encoding: Encoding, frames: usize, table: BlockTable, terms: u32): i32 {
  field.encoding = encoding;
  field.table = table;
  field.setTerms(frames, terms);
  for (let block: u32 = 0; block < table.count; block++) {
    const offset = table.offsets.get(block);
    if (!isIntact(frames + offset, table.offsets.get(block + 1) - offset)) return block;
  }
  return -1;
}

export function setColumn(field: Field, frame: usize, documents: u32, hasLists: bool): void {
  field.setColumn(openColumn(frame, documents), documents, hasLists);
}

/** Takes over strings from stored documents, in place of a dictionary and of any strings before. */
export function setStrings(field: Field, text: usize, starts: Span<u32>, terms: u32): void {
  field.leaveSplit();
  field.textStarts = starts;
  field.setTerms(text, terms);
}

/** Copies a column for those strings: the documents' starts, and then their terms. */
export function setStringColumn(field: Field, numbers: usize, bytes: usize, documents: u32, hasLists: bool): void {
  const column = changetype<Column>(allocate(offsetof<Column>() + bytes));
  column.starts = changetype<Span<u32>>(changetype<usize>(column) + offsetof<Column>());
  column.ordinals = column.starts.from(documents + 1);
  memory.copy(column.starts.address, numbers, bytes);
  field.setColumn(column, documents, hasLists);
}

/** For a field that no document of the split has. */
export function setAbsent(field: Field): void {
  field.setTerms(0, 0);
}

export function estimatedAgreeing(estimate: Estimate): f64 {
  return estimate.agreeing;
}

export function estimatedJoinWork(estimate: Estimate): f64 {
  return estimate.joinWork;
}

export function estimatedCheckWork(estimate: Estimate): f64 {
  return estimate.checkWork;
}

export function pairCount(): u32 {
  return u32(pairs.length / pairBytes());
}

export function pairAt(index: u32): Pair {
  return changetype<Pair>(pairs.start + index * pairBytes());
}

export function pairScore(pair: Pair): f64 {
  return pair.score;
}

export function pairRecord(pair: Pair): u32 {
  return pair.record;
}

export function pairDoc(pair: Pair): u32 {
  return pair.doc;
}

export function pairGrades(pair: Pair): usize {
  return changetype<usize>(pair) + offsetof<Pair>();
}

export function reachedDocuments(): Span<u8> {
  return reached;
}

export function touchedPairs(): f64 {
  return tally.touched;
}

export function checkedPairs(): f64 {
  return tally.checked;
}
