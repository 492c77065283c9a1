// The rows and cells of a CSV file. A quote is special only where it opens a cell, after any spaces.
import { afterLineEnd } from "./lines";
import { BACKSLASH, CR, equal, find, LF, QUOTE, SPACE, TAB, tally } from "./output";

/** These throw. `line` counts from 0 at the start of the text. */
declare function unclosedQuote(line: u32): void;
declare function textAfterQuote(line: u32): void;

export let delimiter: u8 = 0;

export function setDelimiter(byte: u8): void {
  delimiter = byte;
}

/** The text of the cell last read, without its quotes. */
export let cellStart: usize = 0;
export let cellEnd: usize = 0;
export let cellQuoted = false;
/** The line ends passed so far. */
export let line: u32 = 0;

export function startLines(): void {
  line = 0;
}

export function endRow(at: usize, end: usize): usize {
  line++;
  return afterLineEnd(at, end);
}

export function isPadding(byte: u8): bool {
  return byte === SPACE || (byte === TAB && delimiter !== TAB);
}

export function skipPadding(at: usize, end: usize): usize {
  while (at < end && isPadding(load<u8>(at))) at++;
  return at;
}

function isLineEnd(byte: u8): bool {
  return byte === LF || byte === CR;
}

/** The first `byte` or line end from `at`, or `end`. */
function findInLine(at: usize, end: usize, byte: u8): usize {
  for (; at < end; at += 16) {
    const bytes = v128.load(at);
    const found = v128.or(equal(bytes, byte), v128.or(equal(bytes, LF), equal(bytes, CR)));
    if (v128.any_true(found)) return min(end, at + ctz(i8x16.bitmask(found)));
  }
  return end;
}

/** Reads the cell whose first character is the quote at `open`. */
function readQuotedCell(start: usize, open: usize, end: usize, last: bool): usize {
  const firstLine = line;
  let at = inline.always(findInLine(open + 1, end, QUOTE));
  while (at < end) {
    if (load<u8>(at) !== QUOTE) at = endRow(at, end);
    else if (at + 1 < end && load<u8>(at + 1) === QUOTE) at += 2;
    else break;
    at = inline.always(findInLine(at, end, QUOTE));
  }
  if (at === end) {
    if (last) unclosedQuote(firstLine);
    return end;
  }
  cellStart = open + 1;
  cellEnd = at;
  cellQuoted = true;
  const next = inline.always(skipPadding(at + 1, end));
  if (next === end || load<u8>(next) === delimiter || isLineEnd(load<u8>(next))) return next;
  // In `"Tea" for two` the quotes are part of the text. Anything that could move a cell's bounds is a fault.
  if (line > firstLine || find(open, at, delimiter, delimiter) < at || load<u8>(at - 1) === BACKSLASH) {
    textAfterQuote(firstLine);
  }
  return readPlainCell(start, end);
}

function readPlainCell(start: usize, end: usize): usize {
  cellStart = start;
  cellEnd = inline.always(findInLine(start, end, delimiter));
  cellQuoted = false;
  return cellEnd;
}

/** Reads the cell at `start`, and returns the address of the delimiter or line end after it, or `end`. */
export function readCell(start: usize, end: usize): usize {
  const first = inline.always(skipPadding(start, end));
  if (first < end && load<u8>(first) === QUOTE) return readQuotedCell(start, first, end, true);
  return inline.always(readPlainCell(start, end));
}

/** The end of the row at `at` if all its cells are empty, or else 0. */
export function emptyRowEnd(at: usize, end: usize): usize {
  for (; at < end; at++) {
    at = inline.always(skipPadding(at, end));
    if (at + 1 < end && load<u8>(at) === QUOTE && load<u8>(at + 1) === QUOTE) at = skipPadding(at + 2, end);
    if (at === end || isLineEnd(load<u8>(at))) return at;
    if (load<u8>(at) !== delimiter) return 0;
  }
  return end;
}

/** As reading each cell would find it, but looking only at quotes. */
function rowEnd(row: usize, end: usize, last: bool): usize {
  let at = inline.always(findInLine(row, end, QUOTE));
  while (at < end && load<u8>(at) === QUOTE) {
    let start = at;
    while (start > row && isPadding(load<u8>(start - 1))) start--;
    const opens = start === row || load<u8>(start - 1) === delimiter;
    at = inline.always(findInLine(opens ? readQuotedCell(start, at, end, last) : at + 1, end, QUOTE));
  }
  return at;
}

/** Tallies whole rows, at most `mostRecords` that are not empty, and returns their length. */
export function cutRows(start: usize, length: usize, last: bool, mostRecords: u32): usize {
  const end = start + length;
  let at = start;
  line = tally.lines = tally.records = 0;
  while (at < end && tally.records < mostRecords) {
    const emptyEnd = inline.always(emptyRowEnd(at, end));
    const stop = emptyEnd === 0 ? rowEnd(at, end, last) : emptyEnd;
    if (!last && (stop === end || (stop + 1 === end && load<u8>(stop) === CR))) break;
    at = endRow(stop, end);
    tally.lines = line;
    tally.records += u32(emptyEnd === 0);
  }
  return at - start;
}
