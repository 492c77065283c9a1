// Finds the terms within a few edits of a word. Terms come in order, so the rows of the edit table for a shared prefix
// are kept. Once a prefix is too far away, the least prefix after it that is not says where to go on.
import { Bytes, create, Span } from "../buffer";
import { VALUE_BREAK } from "../constants";
import { BlockTable } from "../format/blocks";
import { blockOfTerm, Cursor, compareTerms } from "../format/dictionary";

const MOST_EDITS: i32 = 2;
const BAND: i32 = 2 * MOST_EDITS + 1;
const FAR: u8 = 9;

/** A row of the edit table, for the first characters of a term. Only a band along the diagonal can be near enough. */
@unmanaged
class Row {
  /** The last of those characters, as its UTF-8 bytes from the top down, so that they order as it does. */
  character: u32;
  /** Byte `i` is the distance to the word's first (depth + i - MOST_EDITS) characters. */
  distances: u64;

  @inline distance(i: i32): u32 {
    return u32(i) < u32(BAND) ? u32(load<u8>(changetype<usize>(this) + i, offsetof<Row>("distances"))) : FAR;
  }

  @inline setDistance(i: i32, distance: u32): void {
    store<u8>(changetype<usize>(this) + i, min<u32>(distance, FAR), offsetof<Row>("distances"));
  }
}

const word = create<Bytes>();
const rows = create<Bytes>();
let wordLength: i32 = 0;
let edits: u32 = 0;
let fixedLength: i32 = 0;
let swaps = false;
/** Rows up to this one are valid. */
let depth: i32 = 0;
/** No term between the last one seen and this is near. */
const target = create<Bytes>();
let isFinished = false;
/** Sorts after every character. */
const NONE: u32 = u32.MAX_VALUE;

function row(index: i32): Row {
  return changetype<Row>(rows.start + index * offsetof<Row>());
}

function characterBytes(character: u32): u32 {
  return max<u32>(1, min<u32>(4, clz(~character)));
}

function characterAt(at: usize): u32 {
  const bytes = bswap(load<u32>(at));
  return bytes & (u32.MAX_VALUE << (32 - 8 * characterBytes(bytes)));
}

export function startFuzzy(text: usize, length: usize, distance: u32, prefixLength: u32, transpositions: bool): void {
  word.length = 0;
  for (let at = text; at < text + length; at += characterBytes(characterAt(at))) word.push<u32>(characterAt(at));
  wordLength = i32(word.length >> 2);
  edits = distance;
  fixedLength = min<u32>(prefixLength, wordLength);
  swaps = transpositions;
  rows.reserve((wordLength + MOST_EDITS + 2) * offsetof<Row>());
  target.length = depth = 0;
  isFinished = false;
  for (let i = 0; i < BAND; i++)
    row(0).setDistance(i, i < MOST_EDITS || i - MOST_EDITS > wordLength ? FAR : i - MOST_EDITS);
}

/** Adds the row for one more character, and says whether a near term can still start so. */
function addRow(character: u32): bool {
  const characters: Span<u32> = word.as<u32>();
  const above = row(depth);
  const added = row(++depth);
  added.character = character;
  if (depth <= fixedLength && character !== characters.get(depth - 1)) return false;
  let least = u32(FAR);
  let left = u32(FAR);
  for (let i = 0; i < BAND; i++) {
    const column = depth + i - MOST_EDITS;
    let distance = column === 0 ? u32(depth) : u32(FAR);
    if (column > 0 && column <= wordLength) {
      const wanted = characters.get(column - 1);
      distance = min(above.distance(i) + u32(character !== wanted), min(above.distance(i + 1), left) + 1);
      if (swaps && depth > 1 && column > 1 && above.character === wanted && character === characters.get(column - 2)) {
        distance = min(distance, row(depth - 2).distance(i) + 1);
      }
    }
    added.setDistance(i, distance);
    least = min(least, distance);
    left = distance;
  }
  return least <= edits;
}

/** Makes the rows those of a term, and says whether they stayed near to its end. */
function follow(term: usize, length: usize): bool {
  let at = term;
  for (let level = 1; at < term + length; level++) {
    const character = characterAt(at);
    at += characterBytes(character);
    if (level <= depth && row(level).character === character) continue;
    depth = level - 1;
    if (!addRow(character)) return false;
  }
  return true;
}

/** The last row is too far away. Drops it, and aims at the least prefix after it that is not. */
function aimPast(): void {
  for (let after = row(depth--).character; ; after = row(depth--).character) {
    const last = row(depth);
    let next = NONE;
    let bytes: u32 = 0;
    for (let i = 0; i < BAND; i++) {
      const column = depth + i - MOST_EDITS;
      if (last.distance(i) > edits || (depth < fixedLength && column !== depth)) continue;
      // With an edit to spare any character will do. One past `after` may be none, but it sorts between the right ones.
      const isFree = last.distance(i) < edits && depth >= fixedLength;
      if (!isFree && column >= wordLength) continue;
      const character = isFree ? after + (1 << (32 - 8 * characterBytes(after))) : word.as<u32>().get(column);
      if (character <= after || character >= next) continue;
      next = character;
      bytes = characterBytes(isFree ? after : character);
    }
    isFinished = next === NONE && depth === 0;
    if (isFinished) return;
    if (next === NONE) continue;
    target.length = 0;
    for (let level = 1; level <= depth; level++)
      pushCharacter(row(level).character, characterBytes(row(level).character));
    pushCharacter(next, bytes);
    return;
  }
}

function pushCharacter(character: u32, bytes: u32): void {
  store<u32>(target.reserve(4), bswap(character));
  target.length += bytes;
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
    else if (depth >= fixedLength) {
      const distance = row(depth).distance(wordLength - depth + MOST_EDITS);
      if (distance <= edits) return distance;
    }
  }
  return -1;
}
