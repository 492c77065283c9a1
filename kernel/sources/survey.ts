// Gathers the kinds of each field's values from JSON Lines. It checks no syntax: a line is left where it stops making
// sense, and the indexer reports it.
import { BOOLEAN, LONG_VALUE, TEXT } from "../../src/schema/kinds";
import { Bytes, create, zeroedSpan } from "../buffer";
import { skipBlanks } from "./lines";
import {
  BACKSLASH,
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  find,
  LF,
  LOWER_CASE,
  OPEN_LIST,
  OPEN_OBJECT,
  POINT,
  QUOTE,
  SPACE,
  ZERO,
} from "./output";
import { numberKind, stringKinds } from "./values";

@unmanaged
class Field {
  /** Of its dotted name, which stands in for comparing the name. */
  hash: u64;
  /** The name's place in `names`, still escaped as in JSON. */
  nameOffset: u32;
  nameLength: u32;
  kinds: u32;
}

const SLOTS: u32 = 1 << 14;
/** Past either, a survey stops adding fields. Both are far above what a schema may hold. */
const MOST_FIELDS: u32 = SLOTS / 2;
const MOST_NAME_BYTES: usize = 1 << 26;
const FNV_BASIS: u64 = (u64(0xcbf29ce4) << 32) | 0x84222325;
const FNV_PRIME: u64 = 0x100000001b3;
/** Stands for an address when a line makes no sense. */
const LOST: usize = 0;

const LETTER_F: u8 = 0x66;
const LETTER_N: u8 = 0x6e;
const LETTER_T: u8 = 0x74;
const LETTER_U: u8 = 0x75;

/** For each slot, one more than the number of the field that hashes there. */
const slots = zeroedSpan<u16>(SLOTS);
const fields = create<Bytes>();
const names = create<Bytes>();
/** The dotted name of the value being read. */
const path = create<Bytes>();
let count: u32 = 0;
/** The longest value that is not a `LONG_VALUE`. */
let shortBytes: usize = 0;

function fieldAt(index: u32): Field {
  return changetype<Field>(fields.start + index * offsetof<Field>());
}

function fieldIndex(hash: u64): u32 {
  let slot = u32(hash ^ (hash >> 32)) % SLOTS;
  for (; slots.get(slot) !== 0; slot = (slot + 1) % SLOTS) {
    if (fieldAt(slots.get(slot) - 1).hash === hash) return slots.get(slot) - 1;
  }
  if (count === MOST_FIELDS || names.length > MOST_NAME_BYTES) return count - 1;
  fields.end = fields.reserve(offsetof<Field>()) + offsetof<Field>();
  const field = fieldAt(count);
  field.hash = hash;
  field.nameOffset = u32(names.length);
  field.nameLength = u32(path.length);
  field.kinds = 0;
  names.append(path.start, path.length);
  slots.set(slot, u16(++count));
  return count - 1;
}

/** The closing quote of the string whose text starts at `at`, or `end`. */
export function stringEnd(at: usize, end: usize): usize {
  at = find(at, end, QUOTE, BACKSLASH);
  while (at < end && load<u8>(at) === BACKSLASH) at = find(at + 2, end, QUOTE, BACKSLASH);
  return at;
}

/** The length of a JSON string's text in UTF-8. */
function unescapedLength(at: usize, end: usize): usize {
  let length: usize = 0;
  while (at < end && length <= shortBytes) {
    length++;
    if (load<u8>(at++) !== BACKSLASH || load<u8>(at++) !== LETTER_U) continue;
    let unit: u32 = 0;
    for (const stop = at + 4; at < stop; at++) {
      const digit = u32(load<u8>(at) | LOWER_CASE) - ZERO;
      unit = unit * 16 + (digit < 10 ? digit : digit - 39);
    }
    const surrogate = unit >> 11 === 0x1b;
    length += usize(unit >= 0x80) + usize(unit >= 0x800 && !surrogate);
  }
  return length;
}

function surveyString(start: usize, end: usize, hash: u64): usize {
  const close = stringEnd(start, end);
  if (close === end) return LOST;
  const index = fieldIndex(hash);
  const field = fieldAt(index);
  if (!(field.kinds & TEXT)) field.kinds |= stringKinds(start, close, index);
  if (close - start > shortBytes && !(field.kinds & LONG_VALUE)) {
    if (unescapedLength(start, close) > shortBytes) field.kinds |= LONG_VALUE;
  }
  return close + 1;
}

function surveyLiteral(start: usize, end: usize, hash: u64): usize {
  let at = start;
  for (; at < end; at++) {
    const byte = load<u8>(at);
    if (byte <= SPACE || byte === COMMA || byte === CLOSE_LIST || byte === CLOSE_OBJECT) break;
  }
  if (at === start) return LOST;
  const first = load<u8>(start);
  if (first === LETTER_N) return at;
  const kind = first === LETTER_T || first === LETTER_F ? BOOLEAN : numberKind(start, at);
  const field = fieldAt(fieldIndex(hash));
  field.kinds |= kind | (at - start > shortBytes ? LONG_VALUE : 0);
  return at;
}

function surveyMember(at: usize, end: usize, hash: u64, depth: u32, nested: bool): usize {
  if (load<u8>(at++) !== QUOTE) return LOST;
  const close = stringEnd(at, end);
  const parentLength = path.length;
  if (nested) {
    path.push<u8>(POINT);
    hash = (hash ^ POINT) * FNV_PRIME;
  }
  path.append(at, close - at);
  for (; at < close; at++) hash = (hash ^ load<u8>(at)) * FNV_PRIME;
  at = skipBlanks(close + 1, end);
  if (at >= end || load<u8>(at) !== COLON) return LOST;
  at = surveyValue(skipBlanks(at + 1, end), end, hash, depth, true);
  path.length = parentLength;
  return at;
}

/** Returns the address after the value. `depth` is how many more objects and lists may open. */
function surveyValue(at: usize, end: usize, hash: u64, depth: u32, nested: bool): usize {
  const first = load<u8>(at);
  if (first === QUOTE) return surveyString(at + 1, end, hash);
  if (first !== OPEN_OBJECT && first !== OPEN_LIST) return surveyLiteral(at, end, hash);
  if (depth === 0) return LOST;
  const close = first === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_LIST;
  do {
    at = skipBlanks(at + 1, end);
    if (load<u8>(at) === close) break;
    at =
      first === OPEN_LIST
        ? surveyValue(at, end, hash, depth - 1, true)
        : surveyMember(at, end, hash, depth - 1, nested);
    if (at === LOST) return LOST;
    at = skipBlanks(at, end);
  } while (load<u8>(at) === COMMA);
  return load<u8>(at) === close ? at + 1 : LOST;
}

/** Surveys lines that each end with a newline, and returns the number of fields that had a value. */
export function surveyJson(at: usize, length: usize, depth: u32, shortStringBytes: usize): u32 {
  const end = at + length;
  shortBytes = shortStringBytes;
  memory.fill(slots.address, 0, SLOTS * sizeof<u16>());
  fields.length = names.length = count = 0;
  while (at < end) {
    const lineEnd = find(at, end, LF, LF);
    at = skipBlanks(at, lineEnd);
    path.length = 0;
    if (load<u8>(at) === OPEN_OBJECT) surveyValue(at, lineEnd, FNV_BASIS, depth, false);
    at = lineEnd + 1;
  }
  return count;
}

export function surveyedName(index: u32): usize {
  return names.start + fieldAt(index).nameOffset;
}

export function surveyedNameLength(index: u32): u32 {
  return fieldAt(index).nameLength;
}

export function surveyedKinds(index: u32): u32 {
  return fieldAt(index).kinds;
}
