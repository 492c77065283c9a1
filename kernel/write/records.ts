// Adds records to drafts: finds each one's id and shard, and hands its values to its fields.
import { fold } from "../analysis/fold";
import { Bytes, create, Span, zeroedSpan } from "../buffer";
import { Problem, Whole } from "../constants";
import { sequenceIn } from "../format/sequence";
import { createDraft, Draft } from "./draft";
import { isGarbled, limitDepth, NEWLINE, parseRecord, paths, refuse, skipSpace, Value, values } from "./json";
import { shardOf } from "./route";

/** The key of a value that is not a plain integer. TypeScript throws if it does not fit the field. */
declare function keyOf(field: u32, start: usize, length: usize, isString: bool): i64;
declare function noteGarbled(id: usize, length: usize): void;

/** Field 0 is the id. A field's number is also that of its path, as fields are the first paths to be interned. */
const ID: u32 = 0;
const NO_WORDS: i32 = -1;
/** Any integer of so many digits fits a long. */
const SAFE_DIGITS: usize = 18;

@unmanaged
class Field {
  tokenizer: i32;
  whole: Whole;
}

const fields = create<Bytes>();
/** The fields whose values make the id. */
const idFields = create<Bytes>();
let drafts = changetype<Span<Draft>>(0);
let shards: u32 = 1;
let largestRecord: usize = 0;
let longestShortString: usize = 0;

const id = create<Bytes>();
const folded = create<Bytes>();
const key = memory.data(16);

/** For messages: the line being read, where it starts, and the sequence number of an earlier record with its id. */
export let line: u32 = 0;
export let lineStart: usize = 0;
export let earlierSequence: f64 = 0;

export function configure(
  shardCount: u32,

  recordBytes: usize,
  depth: u32,
  shortStringBytes: usize,
): void {
  shards = shardCount;
  drafts = zeroedSpan<Draft>(shards);
  largestRecord = recordBytes;
  longestShortString = shortStringBytes;
  limitDepth(depth);
}

export function defineField(name: usize, length: usize, tokenizer: i32, whole: Whole): void {
  paths.intern(name, length);
  const field = changetype<Field>(fields.reserve(offsetof<Field>()));
  field.tokenizer = tokenizer;
  field.whole = whole;
  fields.length += offsetof<Field>();
}

export function addIdField(field: u32): void {
  idFields.push<u32>(field);
}

/** Records of shards that were not opened are checked and passed over: another thread has them. */
export function openShard(shard: u32, blockBytes: usize): Draft {
  drafts.set(shard, createDraft(fieldCount(), blockBytes));
  return drafts.get(shard);
}

function fieldCount(): u32 {
  return u32(fields.length / offsetof<Field>());
}

/** Adds JSON Lines that end in a newline. Every line takes a sequence number; only records take a running id. */
export function addLines(start: usize, length: usize, sequence: f64, runningId: f64): void {
  const end = start + length;
  line = 0;
  for (lineStart = start; lineStart < end; line++) {
    const at = skipSpace(lineStart);
    let newline = at;
    if (load<u8>(at) !== NEWLINE) {
      newline = parseRecord(at, end);
      if (newline - at > largestRecord) refuse(Problem.TOO_LARGE, at, newline - at);
      composeId(u64(runningId++));
      const draft = drafts.get(shards > 1 ? shardOf(id.start, id.length, shards) : 0);
      if (changetype<usize>(draft) !== 0) {
        index(draft, id.start, id.length, sequence + f64(line));
        draft.addStored(id.start, id.length, at, newline - at - usize(load<u8>(newline - 1) === 0x0d));
        if (isGarbled) noteGarbled(id.start, id.length);
      }
    }
    lineStart = newline + 1;
  }
}

function composeId(runningId: u64): void {
  id.length = 0;
  if (idFields.length === 0) {
    let digits: usize = 1;
    for (let rest = runningId; rest >= 10; rest /= 10) digits++;
    for (let at = id.reserve(digits) + digits; at > id.start; runningId /= 10) store<u8>(--at, 0x30 + (runningId % 10));
    id.length = digits;
  }
  for (let part: u32 = 0; part < u32(idFields.length >> 2); part++) {
    const path = idFields.as<u32>().get(part);
    if (part > 0) id.push<u8>(0x3a);
    const before = id.length;
    let found = false;
    for (let at = values.start; at < values.end; at += offsetof<Value>()) {
      const value = changetype<Value>(at);
      if (value.path !== path) continue;
      if (found) refuse(Problem.SEVERAL_IDS, paths.start(path), paths.length(path));
      found = true;
      id.append(value.start, value.length);
    }
    if (id.length === before) refuse(Problem.NO_ID, paths.start(path), paths.length(path));
  }
}

function index(draft: Draft, idStart: usize, idLength: usize, sequence: f64): void {
  const doc = draft.documents;
  // Each document brings one new term, so an id's number is that of its document.
  const holder = draft.tokens(ID, false).addWhole(doc, idStart, idLength);
  if (holder !== doc) {
    earlierSequence = sequenceIn(draft.sequence, holder);
    refuse(Problem.REPEATED_ID, idStart, idLength);
  }
  for (let at = values.start; at < values.end; at += offsetof<Value>()) indexValue(draft, doc, changetype<Value>(at));
  draft.addId(idStart, idLength, sequence);
}

function indexValue(draft: Draft, doc: u32, value: Value): void {
  const path = value.path;
  if (path >= fieldCount()) refuse(Problem.UNKNOWN_FIELD, paths.start(path), paths.length(path));
  const field = changetype<Field>(fields.start + path * offsetof<Field>());
  if (field.tokenizer !== NO_WORDS) {
    folded.length = 0;
    fold(field.tokenizer, value.start, value.length, folded);
    draft.tokens(path, true).addWords(doc, folded);
  }
  if (field.whole === Whole.NONE) return;
  if (field.whole === Whole.SHORT_STRING && value.length > longestShortString) {
    refuse(Problem.LONG_STRING, paths.start(path), paths.length(path));
  }
  if (field.whole <= Whole.SHORT_STRING) draft.tokens(path, false).addWhole(doc, value.start, value.length);
  else {
    const number = field.whole === Whole.LONG && !value.isString ? longOf(value) : otherKey(value);
    // With its sign flipped and its high byte first, an integer sorts as its bytes do.
    v128.store(key, i64x2.splat(bswap(number ^ i64.MIN_VALUE)));
    draft.tokens(path, false).addWhole(doc, key, 8);
  }
}

function longOf(value: Value): i64 {
  const sign = usize(load<u8>(value.start) === 0x2d);
  let isPlain = value.length > sign && value.length - sign <= SAFE_DIGITS;
  let number: i64 = 0;
  for (let i = sign; isPlain && i < value.length; i++) {
    const digit = u32(load<u8>(value.start + i)) - 0x30;
    isPlain = digit <= 9;
    number = 10 * number + digit;
  }
  // The writer must hear of -0, which its key does not spell.
  return isPlain && !(sign && number === 0) ? (sign ? -number : number) : otherKey(value);
}

function otherKey(value: Value): i64 {
  return keyOf(value.path, value.start, value.length, value.isString);
}
