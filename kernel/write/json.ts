// Checks one line of JSON and lists its strings, numbers and booleans, each under its dotted path.
import { Bytes, copy, create } from "../buffer";
import { Problem } from "../constants";
import { createTerms } from "./terms";

/** Throws in TypeScript, so it does not return. The range is the text at fault. */
export declare function refuse(problem: Problem, start: usize, length: usize): void;

export const NEWLINE: u32 = 0x0a;
const QUOTE: u32 = 0x22;
const COMMA: u32 = 0x2c;
const MINUS: u32 = 0x2d;
const POINT: u32 = 0x2e;
const ZERO: u32 = 0x30;
const COLON: u32 = 0x3a;
const OPEN_LIST: u32 = 0x5b;
const BACKSLASH: u32 = 0x5c;
const CLOSE_LIST: u32 = 0x5d;
const OPEN_OBJECT: u32 = 0x7b;
const CLOSE_OBJECT: u32 = 0x7d;
const TRUE: u32 = 0x65757274;
const FALS: u32 = 0x736c6166;
const NULL: u32 = 0x6c6c756e;
const REPLACEMENT: u32 = 0xfffd;

/** A value's text: a string unescaped, anything else as written. */
@unmanaged
export class Value {
  path: u32;
  start: usize;
  length: usize;
  isString: bool;
}

/** Every dotted path met so far. */
export const paths = createTerms();
/** The `Value`s of the last record. */
export const values = create<Bytes>();
/** Whether the last record held U+FFFD. */
export let isGarbled = false;

/** By path, the object in which it was last a key. Nested paths are kept apart from keys that hold a dot. */
const lastObjects = create<Bytes>();
let objects: u64 = 0;
const path = create<Bytes>();
const unescaped = create<Bytes>();
let deepest: u32 = 0;
let textStart: usize = 0;
let textLength: usize = 0;

export function limitDepth(depth: u32): void {
  deepest = depth;
}

export function skipSpace(at: usize): usize {
  for (let byte = load<u8>(at); byte === 0x20 || byte === 0x09 || byte === 0x0d; byte = load<u8>(at)) at++;
  return at;
}

/** Parses the record at `at`, on a line that ends before `limit`, and returns the address of its newline. */
export function parseRecord(at: usize, limit: usize): usize {
  values.length = path.length = unescaped.length = 0;
  // Reserved at once, since values point into it.
  unescaped.reserve(limit - at);
  isGarbled = false;
  if (load<u8>(at) !== OPEN_OBJECT) refuse(Problem.NOT_AN_OBJECT, at, 0);
  return expect(skipSpace(parseObject(at, 1)), NEWLINE) - 1;
}

function expect(at: usize, byte: u32): usize {
  if (load<u8>(at) !== byte) refuse(Problem.SYNTAX, at, 0);
  return at + 1;
}

function parseObject(at: usize, depth: u32): usize {
  const object = ++objects;
  if (depth > 1) path.push<u8>(u8(POINT));
  const prefix = path.length;
  at = skipSpace(at + 1);
  if (load<u8>(at) === CLOSE_OBJECT) return at + 1;
  while (true) {
    at = parseString(expect(at, QUOTE));
    path.length = prefix;
    // Read in place where possible: loading bytes that were just stored in pieces is slow.
    const id = prefix === 0 ? paths.intern(textStart, textLength) : nestedPath();
    const slot = 2 * id + u32(depth > 1);
    while (lastObjects.length <= 8 * slot) lastObjects.push<u64>(0);
    if (lastObjects.as<u64>().get(slot) === object) refuse(Problem.REPEATED_KEY, paths.start(id), paths.length(id));
    lastObjects.as<u64>().set(slot, object);
    at = skipSpace(parseValue(skipSpace(expect(skipSpace(at), COLON)), id, depth));
    if (load<u8>(at) !== COMMA) return expect(at, CLOSE_OBJECT);
    at = skipSpace(at + 1);
    if (prefix > 0) restorePath(id);
  }
}

function nestedPath(): u32 {
  path.append(textStart, textLength);
  return paths.intern(path.start, path.length);
}

function restorePath(id: u32): void {
  path.length = 0;
  path.append(paths.start(id), paths.length(id));
}

function parseList(at: usize, id: u32, depth: u32): usize {
  at = skipSpace(at + 1);
  if (load<u8>(at) === CLOSE_LIST) return at + 1;
  while (true) {
    at = skipSpace(parseValue(at, id, depth));
    if (load<u8>(at) !== COMMA) return expect(at, CLOSE_LIST);
    at = skipSpace(at + 1);
  }
}

function parseValue(at: usize, id: u32, depth: u32): usize {
  const first = u32(load<u8>(at));
  let end: usize;
  if (first === QUOTE) end = parseString(at + 1);
  else if (first === OPEN_OBJECT || first === OPEN_LIST) {
    if (depth >= deepest) refuse(Problem.TOO_DEEP, at, 0);
    if (first === OPEN_LIST) return parseList(at, id, depth + 1);
    restorePath(id);
    return parseObject(at, depth + 1);
  } else {
    const word = load<u32>(at);
    if (word === NULL) return at + 4;
    end = word === TRUE ? at + 4 : word === FALS ? expect(at + 4, 0x65) : skipNumber(at);
    textStart = at;
    textLength = end - at;
  }
  const value = changetype<Value>(values.reserve(offsetof<Value>()));
  value.path = id;
  value.start = textStart;
  value.length = textLength;
  value.isString = first === QUOTE;
  values.length += offsetof<Value>();
  return end;
}

function skipDigits(at: usize): usize {
  if (u32(load<u8>(at)) - ZERO > 9) refuse(Problem.SYNTAX, at, 0);
  while (u32(load<u8>(at)) - ZERO <= 9) at++;
  return at;
}

function skipNumber(at: usize): usize {
  if (load<u8>(at) === MINUS) at++;
  at = load<u8>(at) === ZERO ? at + 1 : skipDigits(at);
  if (load<u8>(at) === POINT) at = skipDigits(at + 1);
  if ((load<u8>(at) | 0x20) !== 0x65) return at;
  const sign = load<u8>(at + 1);
  return skipDigits(at + (sign === MINUS || sign === 0x2b ? 2 : 1));
}

/** Parses from after the opening quote. Leaves the text in `textStart` and `textLength`. */
function parseString(start: usize): usize {
  let at = skipPlain(start);
  textStart = start;
  textLength = at - start;
  if (load<u8>(at) === QUOTE) return at + 1;
  let to = unescaped.end;
  textStart = to;
  for (let from = start; ; at = skipPlain(from)) {
    copy(to, from, at - from);
    to += at - from;
    if (load<u8>(at) === QUOTE) break;
    const letter = u32(load<u8>(expect(at, BACKSLASH)));
    from = at + 2;
    if (letter !== 0x75) {
      store<u8>(to++, escapedByte(letter, at));
      continue;
    }
    let point = hex(from);
    from += 4;
    if (point >> 10 === 0x36 && load<u16>(from) === 0x755c && hex(from + 2) >> 10 === 0x37) {
      point = 0x10000 + ((point & 0x3ff) << 10) + (hex(from + 2) & 0x3ff);
      from += 6;
    }
    // Half a surrogate pair is no character.
    if (point >> 11 === 0x1b) point = REPLACEMENT;
    if (point === REPLACEMENT) isGarbled = true;
    to = storeUtf8(to, point);
  }
  textLength = to - textStart;
  unescaped.end = to;
  return at + 1;
}

/** Finds the next quote, backslash or control character, checking the UTF-8 on the way. */
function skipPlain(at: usize): usize {
  while (true) {
    const bytes = v128.load(at);
    const marks = v128.or(i8x16.eq(bytes, i8x16.splat(i8(QUOTE))), i8x16.eq(bytes, i8x16.splat(i8(BACKSLASH))));
    // Signed, so bytes past ASCII count as below the space too.
    const stops = i8x16.bitmask(v128.or(marks, i8x16.lt_s(bytes, i8x16.splat(0x20))));
    if (stops === 0) {
      at += 16;
      continue;
    }
    at += ctz(stops);
    if (load<i8>(at) >= 0) return at;
    do at = inline.always(skipCharacter(at));
    while (load<i8>(at) < 0);
  }
}

function skipCharacter(at: usize): usize {
  const bytes = load<u32>(at);
  if ((bytes & 0xc0e0) === 0x80c0 && (bytes & 0x1e) !== 0) return at + 2;
  if ((bytes & 0xc0c0f0) === 0x8080e0 && (bytes & 0x200f) !== 0 && (bytes & 0x200f) !== 0x200d) {
    if ((bytes & 0xffffff) === 0xbdbfef) isGarbled = true;
    return at + 3;
  }
  const plane = ((bytes & 7) << 2) | ((bytes >> 12) & 3);
  if ((bytes & 0xc0c0c0f8) !== 0x808080f0 || plane - 1 > 15) refuse(Problem.NOT_UTF8, at, 0);
  return at + 4;
}

function escapedByte(letter: u32, at: usize): u32 {
  if (letter === QUOTE || letter === BACKSLASH || letter === 0x2f) return letter;
  if (letter === 0x6e) return NEWLINE;
  if (letter === 0x74) return 0x09;
  if (letter === 0x72) return 0x0d;
  if (letter === 0x62) return 0x08;
  if (letter !== 0x66) refuse(Problem.SYNTAX, at, 0);
  return 0x0c;
}

function hex(start: usize): u32 {
  let value: u32 = 0;
  for (let at = start; at < start + 4; at++) {
    const digit = u32(load<u8>(at)) - ZERO;
    const letter = (u32(load<u8>(at)) | 0x20) - 0x61;
    if (digit > 9 && letter > 5) refuse(Problem.SYNTAX, at, 0);
    value = (value << 4) | (digit <= 9 ? digit : letter + 10);
  }
  return value;
}

function storeUtf8(to: usize, point: u32): usize {
  if (point < 0x80) {
    store<u8>(to, point);
    return to + 1;
  }
  const length: u32 = point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  for (let i = length - 1; i > 0; i--, point >>= 6) store<u8>(to + i, 0x80 | (point & 0x3f));
  store<u8>(to, (0xf00 >> length) | point);
  return to + length;
}
