// Finds the terms within a few edits of a word, in a dictionary as it is stored. Terms come in order, so the rows for a
// shared prefix are kept. Once a prefix is too far away, the least prefix after it that is not says where to go on.
import { Bytes, create } from "../buffer";
import { VALUE_BREAK } from "../constants";
import { BlockTable } from "../format/blocks";
import { blockOfTerm, Cursor, compareTerms } from "../format/dictionary";
import {
  ANY_CHARACTER,
  addRow,
  characterAt,
  characterBytes,
  characterOfRow,
  characterOfWord,
  columns,
  depth,
  findColumns,
  keepRows,
  nearDistance,
  pushCharacter,
  pushTerm,
  startTable,
} from "./edits";

/** No term between the last one seen and this is near. */
const target = create<Bytes>();
let isFinished = false;
/** Sorts after every character. */
const NONE: u32 = u32.MAX_VALUE;

export function startFuzzy(text: usize, length: usize, distance: u32, prefixLength: u32, transpositions: bool): void {
  startTable(text, length, distance, prefixLength, transpositions);
  target.length = 0;
  isFinished = false;
}

/** Makes the rows those of a term, and says whether they stayed near to its end. */
function follow(term: usize, length: usize): bool {
  let at = term;
  for (let level = 1; at < term + length; level++) {
    const character = characterAt(at);
    at += characterBytes(character);
    if (level <= depth && characterOfRow(level) === character) continue;
    keepRows(level - 1);
    if (!addRow(character)) return false;
  }
  return true;
}

/** The last row is too far away. Drops it, and aims at the least prefix after it that is not. */
function aimPast(): void {
  while (depth > 0) {
    const after = characterOfRow(depth);
    keepRows(depth - 1);
    const count = findColumns();
    // One past `after` may be no character, but it sorts between the right ones.
    let next = count === ANY_CHARACTER ? after + (1 << (32 - 8 * characterBytes(after))) : NONE;
    for (let i = 0; i < count; i++) {
      const character = characterOfWord(columns.get(i));
      if (character > after) next = min(next, character);
    }
    if (next === NONE) continue;
    target.length = 0;
    pushTerm(target);
    pushCharacter(target, next, characterBytes(count === ANY_CHARACTER ? after : next));
    return;
  }
  isFinished = true;
}

/** The first block from this one on that may hold a near term, or the number of blocks. */
export function nextNearBlock(table: BlockTable, block: u32): u32 {
  if (isFinished || block >= table.count) return table.count;
  return isPast(table, block) ? blockOfTerm(table, target.start, target.length) : block;
}

function isPast(table: BlockTable, block: u32): bool {
  return (
    block + 1 < table.count &&
    compareTerms(table.key(block + 1), table.keyLength(block + 1), target.start, target.length) <= 0
  );
}

/** Moves to the block's next near term and returns its distance, or -1 if the block has no more. */
export function nextNearEntry(cursor: Cursor, table: BlockTable, block: u32): i32 {
  while (!isFinished && !isPast(table, block)) {
    cursor.seek(target.start, target.length);
    if (cursor.ordinal >= cursor.end || (cursor.term.length > 0 && load<u8>(cursor.term.start) === VALUE_BREAK)) break;
    target.length = 0;
    if (!follow(cursor.term.start, cursor.term.length)) aimPast();
    else if (nearDistance() >= 0) return nearDistance();
  }
  return -1;
}
