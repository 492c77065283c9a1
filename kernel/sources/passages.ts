import { copy } from "../buffer";
import {
  BACKSLASH,
  CR,
  equal,
  LF,
  MOST_ESCAPED,
  output,
  QUOTE,
  SPACE,
  TAB,
  tally,
  writeAscii,
  writeByte,
  writeEscape,
  writeUnsigned,
} from "./output";

/** The bytes of a character that Unicode calls white space, or 0 for any other. */
function spaceWidth(at: usize): usize {
  const byte = load<u8>(at);
  if (byte < 0xc2) return usize(byte === SPACE || (byte >= TAB && byte <= CR));
  const utf8 = bswap(load<u32>(at)) >> 8;
  if (utf8 >> 8 === 0xc285 || utf8 >> 8 === 0xc2a0) return 2;
  const typographic = (utf8 >= 0xe28080 && utf8 <= 0xe2808a) || utf8 === 0xe280af || utf8 === 0xe2819f;
  const separator = utf8 === 0xe280a8 || utf8 === 0xe280a9;
  return typographic || separator || utf8 === 0xe19a80 || utf8 === 0xe38080 ? 3 : 0;
}

/** Whether the white space that `skipSpace` last passed held a blank line. */
let blankLine = false;

function skipSpace(at: usize): usize {
  let feeds = 0;
  let returns = 0;
  for (let width = inline.always(spaceWidth(at)); width > 0; width = inline.always(spaceWidth(at))) {
    feeds += i32(load<u8>(at) === LF);
    returns += i32(load<u8>(at) === CR);
    at += width;
  }
  blankLine = feeds > 1 || (feeds === 0 && returns > 1);
  return at;
}

/** How many of the next 16 bytes are printable ASCII and single spaces between it, which are copied as they are. */
function plainRun(at: usize): usize {
  const bytes = v128.load(at);
  const printable = i8x16.splat(SPACE + 1);
  const innerSpace = v128.andnot(equal(bytes, SPACE), i8x16.lt_s(v128.load(at + 1), printable));
  const unprintable = v128.andnot(i8x16.lt_s(bytes, printable), innerSpace);
  const special = v128.or(unprintable, v128.or(equal(bytes, QUOTE), equal(bytes, BACKSLASH)));
  return ctz(i8x16.bitmask(special) | 0x10000);
}

function isContinuation(byte: u8): bool {
  return (byte & 0xc0) === 0x80;
}

function writeTextByte(out: usize, byte: u8): usize {
  return byte < SPACE || byte === QUOTE || byte === BACKSLASH ? writeEscape(out, byte) : writeByte(out, byte);
}

/** How far `writePassage` had to look to find the passage's end. */
let seen: usize = 0;

/** Appends the text of the passage whose first word is at `at`, and returns where the next may start. */
function writePassage(at: usize, end: usize, characters: usize): usize {
  const start = output.end;
  let out = start;
  let room = characters;
  while (room > 0 && at < end) {
    const plain = min(inline.always(plainRun(at)), room);
    v128.store(out, v128.load(at));
    at += plain;
    out += plain;
    room -= plain;
    if (plain === 16 || room === 0 || at === end) continue;
    room--;
    if (inline.always(spaceWidth(at)) > 0) {
      at = inline.always(skipSpace(at));
      out = writeByte(out, SPACE);
      if (blankLine) break;
    } else {
      do out = writeTextByte(out, load<u8>(at++));
      while (isContinuation(load<u8>(at)));
    }
  }
  seen = at;
  if (load<u8>(out - 1) === SPACE) out--;
  else if (at < end && spaceWidth(at) === 0) {
    let space = out - 1;
    while (space > start && load<u8>(space) !== SPACE) space--;
    if (space > start) {
      // The last word does not fit, and starts the next passage.
      out = space;
      while (spaceWidth(at) === 0) at--;
    } else {
      // A word longer than a passage stays whole.
      while (at < end && spaceWidth(at) === 0) out = writeTextByte(out, load<u8>(at++));
      seen = at;
    }
  }
  output.end = out;
  return at;
}

/** The offset of a text's first word. The byte after the text is overwritten. */
export function firstWord(start: usize, length: usize): usize {
  store<u8>(start + length, 0);
  return skipSpace(start) - start;
}

/**
 * Writes a record for each passage that is sure to be whole, until about `enough` bytes are written, and returns the
 * bytes of text that they took. Each record is `head`, its number counted from `first`, and its text.
 */
export function renderPassages(
  start: usize,
  length: usize,
  last: bool,
  head: usize,
  headLength: usize,
  first: f64,
  characters: usize,
  enough: usize,
): usize {
  const end = start + length;
  // Zeros end every run: they are neither plain, nor space, nor part of a character.
  store<u32>(end, 0);
  output.length = tally.lines = 0;
  let at = skipSpace(start);
  while (at < end && output.length < enough) {
    const before = output.length;
    const out = output.reserve(headLength + MOST_ESCAPED * (end - at) + 64);
    copy(out, head, headLength);
    output.end = writeAscii(writeUnsigned(out + headLength, u64(first) + tally.lines), ',"text":"');
    const next = writePassage(at, end, characters);
    // The last three bytes may be a character cut short.
    if (!last && seen + 3 >= end) {
      output.length = before;
      break;
    }
    output.end = writeAscii(output.end, '"}\n');
    tally.lines++;
    at = skipSpace(next);
  }
  tally.records = tally.lines;
  return at - start;
}
