// Rows of a CSV file to JSON Lines, and the kinds of each column's cells.
import {
  BOOLEAN,
  COMMA_NUMBER,
  FRACTION,
  INTEGER,
  LONG_VALUE,
  POINT_NUMBER,
  TEXT,
  TWO_NUMBERS,
} from "../../src/schema/kinds";
import { Bytes, copy, create } from "../buffer";
import {
  cellEnd,
  cellQuoted,
  cellStart,
  delimiter,
  emptyRowEnd,
  endRow,
  isPadding,
  line,
  readCell,
  setDelimiter,
  skipPadding,
  startLines,
} from "./cells";
import { forgetConversions, writeConverted } from "./conversions";
import { numeralEnd, otherMark, writeNumeral } from "./numerals";
import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COMMA,
  LF,
  MOST_ESCAPED,
  OPEN_LIST,
  OPEN_OBJECT,
  output,
  POINT,
  QUOTE,
  writeAscii,
  writeByte,
  writeString,
} from "./output";
import { isIsoDate, LETTER_T, stringKinds } from "./values";

/** Throws. */
declare function raggedRow(line: u32, cells: u32): void;
/** Told of a column's first cell that reads as two numbers. */
declare function noteDoubt(start: usize, length: usize, column: u32): void;

@unmanaged
class Column {
  /** The place in `names` of `"name":`. */
  nameOffset: u32;
  nameLength: u32;
  /** The kinds that its field takes as they are. `TEXT` takes every cell as a string. */
  takes: u32;
  /** The kinds that a survey has met. */
  kinds: u32;
  /** A point, a comma, or 0 in a survey that is to find out which. */
  decimalMark: u8;
  /** False if the mark is only the custom for such a file. */
  markKnown: bool;
  /** A column without a header is left out of the records in which it is empty. */
  named: bool;
}

const COLUMN_BYTES = offsetof<Column>();
/** What a conversion may write beyond the length of the cell. */
const CELL_ROOM: usize = 64;
const TRUE: u32 = 0x65757274;
const FALS: u32 = 0x736c6166;
const ALSE: u32 = 0x65736c61;
const ALL_LOWER_CASE: u32 = 0x20202020;
const TIME_OFFSET: usize = "2025-03-04".length;

const columns = create<Bytes>();
const names = create<Bytes>();
let width: u32 = 0;
/** Whether spaces around an unquoted string are layout. Around other values they always are. */
let padded = false;

export function startTable(separator: u8, isPadded: bool): void {
  setDelimiter(separator);
  forgetConversions();
  padded = isPadded;
  columns.length = names.length = width = 0;
}

function columnAt(index: u32): Column {
  return changetype<Column>(columns.start + usize(index) * COLUMN_BYTES);
}

export function addColumn(name: usize, nameLength: u32, named: bool, takes: u32, mark: u8, markKnown: bool): void {
  columns.end = columns.reserve(COLUMN_BYTES) + COLUMN_BYTES;
  const column = columnAt(width++);
  column.nameOffset = u32(names.length);
  column.nameLength = nameLength;
  column.named = named;
  column.takes = takes;
  column.kinds = 0;
  column.decimalMark = mark;
  column.markKnown = markKnown;
  names.append(name, nameLength);
}

export function columnKinds(index: u32): u32 {
  return columnAt(index).kinds;
}

/** The cell last read, without the spaces around it. */
let valueStart: usize = 0;
let valueEnd: usize = 0;

/** Returns whether the cell has a value. Only quotes make a value of spaces alone. */
function trimCell(): bool {
  valueStart = inline.always(skipPadding(cellStart, cellEnd));
  valueEnd = cellEnd;
  while (valueEnd > valueStart && isPadding(load<u8>(valueEnd - 1))) valueEnd--;
  return valueEnd > valueStart || (cellQuoted && cellEnd > cellStart);
}

function writeCellString(out: usize): usize {
  const trim = padded && !cellQuoted;
  return writeString(out, trim ? valueStart : cellStart, trim ? valueEnd : cellEnd, cellQuoted);
}

function isBoolean(): bool {
  const head = load<u32>(valueStart) | ALL_LOWER_CASE;
  if (valueEnd - valueStart === 4) return head === TRUE;
  return valueEnd - valueStart === 5 && head === FALS && (load<u32>(valueStart + 1) | ALL_LOWER_CASE) === ALSE;
}

/** Writes the value as a number, and returns its kinds. */
function writeNumber(out: usize, column: Column): u32 {
  if (valueStart === valueEnd) return TEXT;
  const kinds = writeNumeral(out, valueStart, valueEnd, column.decimalMark);
  if (column.markKnown) return kinds & ~TWO_NUMBERS;
  // Between commas, `"1,5"` is as likely a list, unless the start of the file showed otherwise.
  if (!(kinds & TEXT) || delimiter === COMMA) return kinds;
  return writeNumeral(out, valueStart, valueEnd, otherMark(column.decimalMark));
}

function writeValue(out: usize, column: Column, index: u32, row: u32): usize {
  const takes = column.takes;
  const length = valueEnd - valueStart;
  let kinds: u32 = TEXT;
  if (takes & INTEGER) {
    kinds = inline.always(writeNumber(out, column));
    if (!(kinds & ~takes)) return numeralEnd;
  } else if (takes & BOOLEAN) {
    if (isBoolean()) return writeAscii(out, length === 4 ? "true" : "false");
  } else if (isIsoDate(valueStart, valueEnd)) {
    const end = writeString(out, valueStart, valueEnd);
    if (length > TIME_OFFSET) store<u8>(out + 1 + TIME_OFFSET, LETTER_T);
    return end;
  }
  return writeConverted(out, valueStart, length, index, row, kinds);
}

/** Reads on to the end of a row that has too few or too many cells, to count them. */
function refuseRow(at: usize, end: usize, row: u32, cells: u32): void {
  for (; at < end && load<u8>(at) === delimiter; cells++) at = readCell(at + 1, end);
  raggedRow(row, cells);
}

function isRagged(at: usize, end: usize, cells: u32): bool {
  return (at < end && load<u8>(at) === delimiter) !== cells < width;
}

/** Writes a line for each line of the text: a record where a row starts, and otherwise a blank one. */
export function renderRows(at: usize, length: usize): void {
  const end = at + length;
  output.length = 0;
  startLines();
  while (at < end) {
    const row = line;
    const emptyEnd = inline.always(emptyRowEnd(at, end));
    let out = output.reserve(names.length + CELL_ROOM * (width + 1) + (MOST_ESCAPED + 1) * (end - at));
    if (emptyEnd === 0) {
      out = writeByte(out, OPEN_OBJECT);
      for (let index: u32 = 0; index < width; index++) {
        const column = columnAt(index);
        at = inline.always(readCell(at + usize(index > 0), end));
        if (inline.always(isRagged(at, end, index + 1))) refuseRow(at, end, row, index + 1);
        const filled = inline.always(trimCell());
        if (!filled && !column.named) continue;
        const name = names.start + column.nameOffset;
        const nameLength = column.nameLength;
        inline.always(copy(out, name, nameLength));
        out += nameLength;
        if (!filled) out = writeAscii(out, "null");
        else out = column.takes & TEXT ? inline.always(writeCellString(out)) : writeValue(out, column, index, row);
        out = writeByte(out, COMMA);
      }
      store<u8>(out - 1, CLOSE_OBJECT);
    } else at = emptyEnd;
    at = endRow(at, end);
    for (let ended = row; ended < line; ended++) out = writeByte(out, LF);
    output.end = out;
  }
}

/** The decimal mark that a cell needs to be a number, if just one will do. */
function markKinds(out: usize): u32 {
  const withPoint = !(writeNumeral(out, valueStart, valueEnd, POINT) & TEXT);
  const withComma = !(writeNumeral(out, valueStart, valueEnd, COMMA) & TEXT);
  return withPoint ? (withComma ? FRACTION : POINT_NUMBER) : withComma ? COMMA_NUMBER : TEXT;
}

function cellKinds(out: usize, column: Column, index: u32): u32 {
  if (column.decimalMark === 0) return markKinds(out);
  const kinds = writeNumber(out, column);
  if (kinds & TEXT) return isBoolean() ? BOOLEAN : stringKinds(valueStart, valueEnd, index);
  if (kinds & ~column.kinds & TWO_NUMBERS) noteDoubt(valueStart, valueEnd - valueStart, index);
  return kinds;
}

/** The bytes of the cell as a string. */
function stringLength(): usize {
  if (!cellQuoted) return padded ? valueEnd - valueStart : cellEnd - cellStart;
  let quotes: usize = 0;
  for (let at = cellStart; at < cellEnd; at++) quotes += usize(load<u8>(at) === QUOTE);
  return cellEnd - cellStart - quotes / 2;
}

export function surveyRows(at: usize, length: usize, shortBytes: usize): void {
  const end = at + length;
  output.length = 0;
  const scratch = output.reserve(length + CELL_ROOM);
  startLines();
  while (at < end) {
    const row = line;
    const emptyEnd = emptyRowEnd(at, end);
    for (let index: u32 = 0; index < width && emptyEnd === 0; index++) {
      const column = columnAt(index);
      at = readCell(at + usize(index > 0), end);
      if (isRagged(at, end, index + 1)) refuseRow(at, end, row, index + 1);
      if (column.kinds & LONG_VALUE && column.kinds & TEXT) continue;
      if (!trimCell()) continue;
      if (!(column.kinds & TEXT)) column.kinds |= cellKinds(scratch, column, index);
      if (cellEnd - cellStart > shortBytes && stringLength() > shortBytes) column.kinds |= LONG_VALUE;
    }
    at = endRow(max(at, emptyEnd), end);
  }
}

/**
 * Writes each of the first rows as a line of JSON, up to any fault: `[text, padded, text, padded...]`, in which
 * `padded` is 1 for a cell that starts with a space. An empty row is `[]`.
 */
export function listRows(at: usize, length: usize, mostRows: u32): void {
  const end = at + length;
  output.length = 0;
  startLines();
  for (let rows: u32 = 0; at < end && rows < mostRows; at = endRow(at, end)) {
    const emptyEnd = emptyRowEnd(at, end);
    let out = writeByte(output.reserve((MOST_ESCAPED + 3) * (end - at) + CELL_ROOM), OPEN_LIST);
    if (emptyEnd === 0) {
      rows++;
      for (let more = true; more; at += usize(more)) {
        const start = at;
        at = readCell(at, end);
        more = at < end && load<u8>(at) === delimiter;
        out = writeByte(writeString(out, cellStart, cellEnd, cellQuoted), COMMA);
        out = writeByte(writeAscii(out, start < at && isPadding(load<u8>(start)) ? "1" : "0"), COMMA);
      }
      out--;
    } else at = emptyEnd;
    output.end = writeByte(writeByte(out, CLOSE_LIST), LF);
  }
}
