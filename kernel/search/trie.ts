// The short terms of a dictionary as a tree of characters, for fuzzy words: a step down it replaces a seek.
// A node's children lie side by side, in order, before it. The root is last.
import { Bytes, create, duplicate, span } from "../buffer";
import { LONGEST_IN_TRIE, VALUE_BREAK } from "../constants";
import { Cursor } from "../format/dictionary";
import {
  ANY_CHARACTER,
  addRow,
  characterAt,
  characterBytes,
  characterOfWord,
  columns,
  depth,
  findColumns,
  isLongEnough,
  keepRows,
  mayStrayFrom,
  nearDistance,
  pushTerm,
  wordLength,
} from "./edits";

const IS_TERM: u32 = 1;
const IS_LAST_CHILD: u32 = 2;
const HAS_CHILDREN: u32 = 4;
const FLAGS: u32 = 7;

@unmanaged
class Branch {
  character: u32;
  /** The offset of its first child, which is a multiple of 8, and its flags. */
  link: u32;
}

const finished = create<Bytes>();
/** The nodes on the way to the latest term, each after its elder siblings; and where each level of them starts. */
const pending = create<Bytes>();
const starts = span<u32>(LONGEST_IN_TRIE + 2);
let levels: u32 = 0;

function before(buffer: Bytes, offset: usize): Branch {
  return changetype<Branch>(buffer.start + offset - offsetof<Branch>());
}

function pushBranch(level: u32, character: u32): void {
  if (level === levels) starts.set(levels++, u32(pending.length));
  pending.push<u64>(u64(character));
  starts.set(levels, u32(pending.length));
}

/** Finishes the levels after the first so many. */
function finishLevels(kept: u32): void {
  for (; levels > kept; levels--) {
    const start = starts.get(levels - 1);
    before(pending, pending.length).link |= IS_LAST_CHILD;
    if (levels > 1) before(pending, start).link |= u32(finished.length) | HAS_CHILDREN;
    finished.append(pending.start + start, pending.length - start);
    pending.length = start;
  }
}

export function startTrie(): void {
  finished.length = pending.length = levels = 0;
  pushBranch(0, 0);
}

/** Adds the terms of the block that the cursor is before. Blocks come in order. */
export function addToTrie(cursor: Cursor): void {
  while (cursor.next()) {
    const end = cursor.term.end;
    let at = cursor.term.start;
    if (cursor.term.length > usize(LONGEST_IN_TRIE) || (at < end && load<u8>(at) === VALUE_BREAK)) continue;
    let level: u32 = 1;
    for (
      ;
      at < end && level < levels && before(pending, starts.get(level + 1)).character === characterAt(at);
      level++
    ) {
      at += characterBytes(characterAt(at));
    }
    finishLevels(level + 1);
    for (; at < end; at += characterBytes(characterAt(at))) pushBranch(level++, characterAt(at));
    before(pending, pending.length).link |= IS_TERM;
  }
}

/** The size of the trie that `takeTrie` then gives. */
export function finishTrie(): usize {
  finishLevels(0);
  return finished.length;
}

/** As a new allocation. */
export function takeTrie(): usize {
  const trie = duplicate(finished.start, finished.length);
  finished.clear();
  return trie;
}

/** For each near term: | distance u8 | length u8 | term | */
const near = create<Bytes>();

/** After `startFuzzy`, lists the near terms at `nearTerms`, and returns the size of that list. */
export function findNear(trie: usize, bytes: usize): usize {
  near.length = 0;
  descend(trie, changetype<Branch>(trie + bytes - offsetof<Branch>()).link);
  return near.length;
}

export function nearTerms(): usize {
  return near.start;
}

function descend(trie: usize, link: u32): void {
  if (link & IS_TERM && nearDistance() >= 0) {
    const start = near.length;
    near.push<u16>(u16(nearDistance()));
    pushTerm(near);
    store<u8>(near.start + start + 1, u8(near.length - start - 2));
  }
  if (!(link & HAS_CHILDREN)) return;
  const count = findColumns();
  let wanted: u64 = count === ANY_CHARACTER ? u64.MAX_VALUE : 0;
  for (let i = 0; i < count; i++) {
    const column = columns.get(i);
    if (mayStrayFrom(column) || holdsRest(trie, link, column)) wanted |= u64(1) << bitOf(characterOfWord(column));
  }
  const level = depth;
  // A script without spaces has thousands of terms of one character.
  const required = isLongEnough(level + 1) ? 0 : HAS_CHILDREN;
  for (let at = trie + (link & ~FLAGS); wanted !== 0; at += offsetof<Branch>()) {
    const child = changetype<Branch>(at);
    if ((child.link & required) === required && (wanted >> bitOf(child.character)) & 1) {
      if (addRow(child.character)) descend(trie, child.link);
      keepRows(level);
    }
    if (child.link & IS_LAST_CHILD) break;
  }
}

/** Whether the rest of the word leads from a node to a term. It seldom does, and finding that out needs no rows. */
function holdsRest(trie: usize, link: u32, column: i32): bool {
  for (; column < wordLength; column++) {
    if (!(link & HAS_CHILDREN)) return false;
    const character = characterOfWord(column);
    let child = changetype<Branch>(trie + (link & ~FLAGS));
    while (child.character < character && !(child.link & IS_LAST_CHILD)) {
      child = changetype<Branch>(changetype<usize>(child) + offsetof<Branch>());
    }
    if (child.character !== character) return false;
    link = child.link;
  }
  return (link & IS_TERM) !== 0;
}

/** Characters that differ only in the low six bits of their last byte get different bits. */
function bitOf(character: u32): u32 {
  return (character >> 24) + (character >> 16) + (character >> 8) + character;
}
