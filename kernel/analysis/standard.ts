// The standard tokenizer, one step at a time. fold.ts drives it.
import { allocate, release } from "../memory";
import { afterVarint, Rule, standardRule, varintAt, write } from "./rules";
import { Kind, LAST_KIND } from "./tables";
import { characterBefore, codePointAt, encode, SPACE, widthOf } from "./utf8";

/** What the output ends with. Letters may follow the first two with no space between. */
const enum Open {
  NOTHING,
  WORD,
  SINGLE,
  HALF_FLAG,
  EMOJI,
  /** An emoji, and a joiner that is written only if another emoji follows. */
  JOINED,
}

const ZERO_WIDTH_JOINER: u32 = 0x200d;
const FIRST_INITIAL: u32 = 0x1100;
const INITIALS: u32 = 19;
const FIRST_VOWEL: u32 = 0x1161;
const VOWELS: u32 = 21;
const NO_FINAL: u32 = 0x11a7;
const FINALS: u32 = 28;
const FIRST_SYLLABLE: u32 = 0xac00;

let open = Open.NOTHING;
/** The kind of the last mark written. */
let lastMark: i32 = Kind.MARK;
let marksUnsorted = false;

export function beginStandard(): void {
  open = Open.NOTHING;
  marksUnsorted = false;
}

/** Lower-cases letters, keeps digits, and makes every other byte a space. */
export function standardAscii(bytes: v128): v128 {
  // A space's one bit is the one that lower-cases a letter, and digits have it already.
  const spaces = i8x16.splat(SPACE);
  const lower = v128.or(bytes, spaces);
  const kept = v128.or(inline.always(within(lower, 0x61, 26)), inline.always(within(bytes, 0x30, 10)));
  return v128.or(v128.and(bytes, kept), spaces);
}

/** Marks the bytes that are among the `count` values from `first` on. */
export function within(bytes: v128, first: i32, count: i32): v128 {
  return i8x16.lt_s(i8x16.add(bytes, i8x16.splat(i8(128 - first))), i8x16.splat(i8(count - 128)));
}

/** Ends the open term unless letters may continue it. */
export function beforeLetters(target: usize): usize {
  store<u8>(target, SPACE);
  return target + usize(open > Open.WORD);
}

export function afterAscii(target: usize): void {
  open = load<u8>(target - 1) === SPACE ? Open.NOTHING : Open.WORD;
}

/** Writes what a rule makes of its character at `target`, and returns the output's new end. */
export function applyStandard(rule: Rule, target: usize): usize {
  const kind = i32(rule.kind);
  if (kind === Kind.LETTER) {
    target = inline.always(write(rule, inline.always(beforeLetters(target))));
    open = Open.WORD;
  } else if (kind === Kind.SINGLE) {
    store<u8>(target, SPACE);
    target = inline.always(write(rule, target + 1));
    open = Open.SINGLE;
  } else if (kind === Kind.SEPARATOR) {
    store<u8>(target++, SPACE);
    open = Open.NOTHING;
  } else if (kind >= Kind.MARK) target = applyMark(rule, target);
  else if (kind === Kind.SEQUENCE) target = applySequence(rule, target);
  else if (kind === Kind.JAMO) target = applyJamo(rule, target);
  else if (kind !== Kind.IGNORED) target = applyEmoji(rule, target);
  return target;
}

function applySequence(rule: Rule, target: usize): usize {
  for (let i: u32 = 0, next = usize(rule.bytes); i < rule.length; i++, next = afterVarint(next)) {
    target = applyStandard(standardRule(varintAt(next)), target);
  }
  return target;
}

function applyMark(rule: Rule, target: usize): usize {
  if (open !== Open.WORD && open !== Open.SINGLE) return target;
  const kind = i32(rule.kind);
  if (kind !== Kind.MARK && kind < lastMark && kindAt(characterBefore(target)) > kind) marksUnsorted = true;
  lastMark = kind;
  return write(rule, target);
}

/** Hangul is kept composed, which takes a third of the bytes. */
function applyJamo(rule: Rule, target: usize): usize {
  const end = write(rule, beforeLetters(target));
  const inWord = open === Open.WORD;
  open = Open.WORD;
  if (!inWord) return end;
  const before = characterBefore(target);
  const previous = codePointAt(before);
  const jamo = codePointAt(target);
  const syllable = previous - FIRST_SYLLABLE;
  if (jamo < NO_FINAL && previous - FIRST_INITIAL < INITIALS) {
    store<u32>(before, encode(FIRST_SYLLABLE + ((previous - FIRST_INITIAL) * VOWELS + jamo - FIRST_VOWEL) * FINALS));
  } else if (jamo > NO_FINAL && syllable < INITIALS * VOWELS * FINALS && syllable % FINALS === 0) {
    store<u32>(before, encode(previous + jamo - NO_FINAL));
  } else return end;
  return target;
}

function applyEmoji(rule: Rule, target: usize): usize {
  const kind = i32(rule.kind);
  if (kind === Kind.JOINER) {
    if (open === Open.EMOJI) open = Open.JOINED;
    return target;
  }
  if (kind === Kind.TAG) return open === Open.EMOJI ? write(rule, target) : target;
  if (kind === Kind.SKIN_TONE && open === Open.EMOJI) return target;

  if (kind === Kind.REGION && open === Open.HALF_FLAG) open = Open.EMOJI;
  else if (kind === Kind.EMOJI && open === Open.JOINED) {
    target = write(standardRule(ZERO_WIDTH_JOINER), target);
    open = Open.EMOJI;
  } else {
    store<u8>(target++, SPACE);
    open = kind === Kind.REGION ? Open.HALF_FLAG : Open.EMOJI;
  }
  return write(rule, target);
}

function kindAt(address: usize): i32 {
  return standardRule(codePointAt(address)).kind;
}

/** Puts each run of marks in the output in Unicode's canonical order, so that the order of typing does not matter. */
export function finishStandard(start: usize, end: usize): void {
  if (!marksUnsorted) return;
  for (let run = start, at = start; at < end; ) {
    const next = at + widthOf(load<u8>(at));
    if (kindAt(at) <= Kind.MARK) {
      if (at > run && at > run + widthOf(load<u8>(run))) sortMarks(run, at);
      run = next;
    }
    at = next;
  }
}

/** One pass per combining class: stable, and linear however long the run. */
function sortMarks(start: usize, end: usize): void {
  const sorted = allocate(end - start);
  let target = sorted;
  for (let kind: u32 = Kind.MARK + 1; kind <= LAST_KIND; kind++) {
    for (let at = start; at < end; at += widthOf(load<u8>(at))) {
      const rule = standardRule(codePointAt(at));
      if (rule.kind === kind) target = write(rule, target);
    }
  }
  memory.copy(start, sorted, end - start);
  release(sorted);
}
