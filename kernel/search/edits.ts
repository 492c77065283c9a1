// The edit table of a word against a term that grows and shrinks at its end, a row for each of the term's characters.
import { Bytes, create, Span } from "../buffer";

const MOST_EDITS: i32 = 2;
const BAND: i32 = 2 * MOST_EDITS + 1;
const FAR: u8 = 9;
const ALL_FAR = u64(FAR) * (u64.MAX_VALUE / 0xff);

/** Only a band along the diagonal can be near enough. */
@unmanaged
class Row {
  /** As `characterAt` gives it. */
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
export let wordLength: i32 = 0;
let edits: i32 = 0;
let fixedLength: i32 = 0;
let swaps = false;
/** The number of the term's characters. */
export let depth: i32 = 0;

function row(index: i32): Row {
  return changetype<Row>(rows.start + index * offsetof<Row>());
}

export function characterBytes(character: u32): u32 {
  return max<u32>(1, min<u32>(4, clz(~character)));
}

/** A character as its UTF-8 bytes from the top down, so that they order as it does. */
export function characterAt(at: usize): u32 {
  const bytes = bswap(load<u32>(at));
  return bytes & (u32.MAX_VALUE << (32 - 8 * characterBytes(bytes)));
}

export function pushCharacter(out: Bytes, character: u32, bytes: u32): void {
  store<u32>(out.reserve(4), bswap(character));
  out.length += bytes;
}

export function startTable(text: usize, length: usize, distance: u32, prefixLength: u32, transpositions: bool): void {
  word.length = 0;
  for (let at = text; at < text + length; at += characterBytes(characterAt(at))) word.push<u32>(characterAt(at));
  wordLength = i32(word.length >> 2);
  edits = distance;
  fixedLength = min<u32>(prefixLength, wordLength);
  swaps = transpositions;
  rows.reserve((wordLength + MOST_EDITS + 2) * offsetof<Row>());
  depth = 0;
  row(0).distances = ALL_FAR;
  for (let column = 0; column <= min(edits, wordLength); column++) row(0).setDistance(column + MOST_EDITS, column);
}

/** Adds the row for one more character, and says whether a near term can still start so. */
export function addRow(character: u32): bool {
  const characters = word.as<u32>();
  const above = row(depth);
  const added = row(++depth);
  added.character = character;
  if (depth <= fixedLength && character !== characters.get(depth - 1)) return false;
  added.distances = ALL_FAR;
  let least = u32(FAR);
  let left = u32(FAR);
  for (let column = max(0, depth - edits); column <= min(wordLength, depth + edits); column++) {
    const i = column - depth + MOST_EDITS;
    let distance = u32(depth);
    if (column > 0) {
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
  return least <= u32(edits);
}

/** Keeps the term's first so many characters. */
export function keepRows(kept: i32): void {
  depth = kept;
}

/** Counted from 1. */
export function characterOfRow(level: i32): u32 {
  return row(level).character;
}

export function pushTerm(out: Bytes): void {
  for (let level = 1; level <= depth; level++) {
    pushCharacter(out, row(level).character, characterBytes(row(level).character));
  }
}

/** Of the term as it stands, or -1 if that is not near. */
export function nearDistance(): i32 {
  const distance = i32(row(depth).distance(wordLength - depth + MOST_EDITS));
  return depth >= fixedLength && distance <= edits ? distance : -1;
}

/** Whether a term of so many characters is not too short to be near. */
export function isLongEnough(characters: i32): bool {
  return characters + edits >= wordLength;
}

/** Where `findColumns` leaves them. */
export const columns = changetype<Span<i32>>(memory.data(4 * BAND));
export const ANY_CHARACTER: i32 = -1;

/**
 * With no edit to spare, a near term must go on as the word does from one of a few places. Returns how many there are,
 * or ANY_CHARACTER if there is an edit to spare.
 */
export function findColumns(): i32 {
  const last = row(depth);
  let count = 0;
  for (let column = max(0, depth - edits); column <= min(wordLength, depth + edits); column++) {
    const distance = i32(last.distance(column - depth + MOST_EDITS));
    if (distance > edits || (depth < fixedLength && column !== depth)) continue;
    if (distance < edits && depth >= fixedLength) return ANY_CHARACTER;
    if (column < wordLength) columns.set(count++, column);
  }
  return count;
}

/** Whether the word's character there could complete a swap, or edits may still come after a fixed prefix. */
export function mayStrayFrom(column: i32): bool {
  if (depth < fixedLength) return true;
  return swaps && depth > 0 && column + 1 < wordLength && row(depth).character === characterOfWord(column + 1);
}

export function characterOfWord(column: i32): u32 {
  return word.as<u32>().get(column);
}
