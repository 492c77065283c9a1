// Finds the terms within a few edits of a word. Terms come in order, so the rows of the edit table for a shared prefix
// are kept, and a prefix that is already too far away rules out every term, and every block, that starts with it.
import { Bytes, create, Span } from "../buffer";
import { BlockTable } from "../format/blocks";
import { Cursor, sharedPrefix } from "../format/dictionary";

const MOST_EDITS: i32 = 2;
const BAND: i32 = 2 * MOST_EDITS + 1;
const FAR: u8 = 9;

/** A row of the edit table, for the first characters of a term. Only a band along the diagonal can be near enough. */
@unmanaged
class Row {
  /** The last of those characters, as its UTF-8 bytes, and where it ends. */
  character: u32;
  end: u32;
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
/** Rows up to this one are valid. If `isDead`, no term that starts as this one's does is near. */
let depth: i32 = 0;
let isDead = false;

function row(index: i32): Row {
  return changetype<Row>(rows.start + index * offsetof<Row>());
}

function characterBytes(at: usize): u32 {
  return max<u32>(1, min<u32>(4, clz(~(u32(load<u8>(at)) << 24))));
}

function characterAt(at: usize): u32 {
  return load<u32>(at) << (32 - 8 * characterBytes(at));
}

export function startFuzzy(text: usize, length: usize, distance: u32, prefixLength: u32, transpositions: bool): void {
  word.length = 0;
  for (let at = text; at < text + length; at += characterBytes(at)) word.push<u32>(characterAt(at));
  wordLength = i32(word.length >> 2);
  edits = distance;
  fixedLength = min<u32>(prefixLength, wordLength);
  swaps = transpositions;
  rows.reserve((wordLength + MOST_EDITS + 2) * offsetof<Row>());
  row(0).end = depth = 0;
  isDead = false;
  for (let i = 0; i < BAND; i++)
    row(0).setDistance(i, i < MOST_EDITS || i - MOST_EDITS > wordLength ? FAR : i - MOST_EDITS);
}

/** Adds the row for one more character, and says whether a near term can still start so. */
function addRow(character: u32, end: u32): bool {
  const characters: Span<u32> = word.as<u32>();
  const above = row(depth);
  const added = row(++depth);
  added.character = character;
  added.end = end;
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

/** Extends the rows over the whole characters of a text, of which `shared` bytes are those of the text before. */
function follow(text: usize, length: usize, shared: usize): void {
  if (isDead && row(depth).end <= shared) return;
  while (row(depth).end > shared) depth--;
  isDead = false;
  for (let at = usize(row(depth).end); !isDead && at < length && at + characterBytes(text + at) <= length; ) {
    const character = characterAt(text + at);
    at += characterBytes(text + at);
    isDead = !addRow(character, u32(at));
  }
}

/** The first block from this one on that may hold a near term, or the number of blocks. */
export function nextNearBlock(table: BlockTable, block: u32): u32 {
  let known: usize = 0;
  for (; block + 1 < table.count; block++) {
    // Every term of a block starts with what its key shares with the next.
    const common = sharedPrefix(
      table.key(block),
      table.keyLength(block),
      table.key(block + 1),
      table.keyLength(block + 1),
    );
    follow(table.key(block), common, min(known, common));
    if (!isDead) break;
    known = common;
  }
  return block;
}

/** Moves to the block's next near term and returns its distance, or -1 at the block's end. */
export function nextNearEntry(cursor: Cursor): i32 {
  while (cursor.next()) {
    if (isDead && row(depth).end <= cursor.shared) continue;
    follow(cursor.term.start, cursor.term.length, cursor.shared);
    // The value break is no whole character, so its rows stop short of its end.
    if (isDead || depth < fixedLength || row(depth).end < cursor.term.length) continue;
    const distance = row(depth).distance(wordLength - depth + MOST_EDITS);
    if (distance <= edits) return distance;
  }
  return -1;
}
