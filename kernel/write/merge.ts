// Merges one term index of several splits, term by term. Nothing is analysed or sorted again.
import { Bytes, copy, create, Span, span, zeroedSpan } from "../buffer";
import { isIntact } from "../codec/checksum";
import { unpack, unpackDocuments } from "../codec/packed";
import { BlockTable, openBlockTable } from "../format/blocks";
import { Column, openColumn } from "../format/column";
import { Cursor, compareTerms, createCursor, destroyCursor } from "../format/dictionary";
import { hashOfTerm } from "../format/fingerprint";
import { lengthOf } from "../format/lengths";
import { decodedDocs, decodedRepeats, decodePostings } from "../format/postings";
import { release } from "../memory";
import {
  finishTerms,
  isValueBreak,
  Postings,
  startSections,
  writePerDocument,
  writePresence,
  writeTerm,
} from "./sections";

/** Throws in TypeScript: a frame of the part with this number does not match its checksum. */
declare function damaged(part: u32): void;

/** In a part's numbering: a deleted document, or the end of its postings. */
const GONE: u32 = u32.MAX_VALUE;

/** One split's share of the index. */
@unmanaged
class Part {
  number: u32;
  documents: u32;
  /** Each document's number in the merged split, or GONE. */
  numbering: Span<u32>;
  /** Its sections, whole. The frames of the last two have been checked. */
  table: BlockTable;
  dictionary: usize;
  lists: usize;
  perDocument: usize;
  presence: usize;
  holders: u32;
  cursor: Cursor;
  nextBlock: u32;
  /** Each term's ordinal in the merged dictionary. */
  ordinals: Span<u32>;
  /** For the current term: its next posting and position in the buffers below. */
  posting: u32;
  gap: u32;
}

const parts = create<Bytes>();
/** The parts that have terms left, and those that have the current one. */
const open = create<Bytes>();
const sharing = create<Bytes>();
/** The live postings of the current term, part after part, each part's ending in GONE; and then in merged order. */
const docsIn = create<Bytes>();
const repeatsIn = create<Bytes>();
const gapsIn = create<Bytes>();
const docsOut = create<Bytes>();
const repeatsOut = create<Bytes>();
const gapsOut = create<Bytes>();
const merged = create<Postings>();
let isWords = false;

/** As in format/fingerprint.ts, of the live words as the parts hold them. */
export let mergedFingerprint: u32 = 0;

function sizeOf(list: Bytes): u32 {
  return u32(list.length / sizeof<Part>());
}

function room(buffer: Bytes, values: u32): Span<u32> {
  return changetype<Span<u32>>(buffer.reserve(4 * values));
}

export function addPart(documents: u32, numbering: Span<u32>, table: usize, tableBytes: usize, holders: u32): Part {
  const part = create<Part>();
  part.number = sizeOf(parts);
  part.documents = documents;
  part.numbering = numbering;
  part.table = openBlockTable(table, tableBytes);
  part.holders = holders;
  part.cursor = createCursor();
  part.ordinals = span<u32>(part.table.firsts.get(part.table.count));
  parts.push<Part>(part);
  return part;
}

export function setPartSections(
  part: Part,
  dictionary: usize,
  lists: usize,
  perDocument: usize,
  presence: usize,
): void {
  part.dictionary = dictionary;
  part.lists = lists;
  part.perDocument = perDocument;
  part.presence = presence;
}

/** Fills the sections from the parts that were added, and forgets those. */
export function mergeParts(documents: u32, words: bool): void {
  isWords = words;
  mergedFingerprint = 0;
  startSections(isWords);
  mergeTerms();
  finishTerms();
  mergePerDocument(documents);
  for (let i: u32 = 0; i < sizeOf(parts); i++) {
    const part = parts.as<Part>().get(i);
    destroyCursor(part.cursor);
    part.ordinals.release();
    release(changetype<usize>(part.table));
    release(changetype<usize>(part));
  }
  parts.length = 0;
}

function advance(part: Part): bool {
  if (part.cursor.next()) return true;
  if (part.nextBlock === part.table.count) return false;
  const offsets = part.table.offsets.from(part.nextBlock);
  if (!isIntact(part.dictionary + offsets.get(0), offsets.get(1) - offsets.get(0))) damaged(part.number);
  part.cursor.open(part.table, part.nextBlock++, part.dictionary + offsets.get(0), isWords);
  return part.cursor.next();
}

function mergeTerms(): void {
  for (let i: u32 = 0; i < sizeOf(parts); i++)
    if (advance(parts.as<Part>().get(i))) open.push<Part>(parts.as<Part>().get(i));
  for (let ordinal: u32 = 0; open.length > 0; ) {
    let term = open.as<Part>().get(0).cursor.term;
    sharing.length = 0;
    for (let i: u32 = 0; i < sizeOf(open); i++) {
      const part = open.as<Part>().get(i);
      const order =
        i === 0 ? 0 : compareTerms(part.cursor.term.start, part.cursor.term.length, term.start, term.length);
      if (order > 0) continue;
      if (order < 0) sharing.length = 0;
      term = part.cursor.term;
      sharing.push<Part>(part);
    }
    docsIn.length = repeatsIn.length = gapsIn.length = merged.count = merged.tokens = 0;
    for (let i: u32 = 0; i < sizeOf(sharing); i++) readPostings(sharing.as<Part>().get(i), ordinal);
    if (merged.count > 0) {
      if (isWords && !isValueBreak(term.start))
        mergedFingerprint += merged.tokens * hashOfTerm(term.start, term.length);
      interleave();
      writeTerm(term.start, term.length, merged);
      ordinal++;
    }
    for (let i: u32 = 0; i < sizeOf(sharing); i++)
      if (!advance(sharing.as<Part>().get(i))) close(sharing.as<Part>().get(i));
  }
}

function close(part: Part): void {
  let place: u32 = 0;
  while (open.as<Part>().get(place) !== part) place++;
  open.length -= sizeof<Part>();
  open.as<Part>().set(place, open.as<Part>().get(sizeOf(open)));
}

/** Appends a part's live postings of its current term, under their new numbers. */
function readPostings(part: Part, ordinal: u32): void {
  const cursor = part.cursor;
  const count = cursor.documents;
  const at = cursor.inline !== 0 ? cursor.inline : part.lists + cursor.offset;
  if (!cursor.hasIntactLists(at)) damaged(part.number);
  part.ordinals.set(cursor.ordinal, ordinal);
  part.posting = u32(docsIn.length >> 2);
  part.gap = u32(gapsIn.length >> 2);
  decodePostings(at, count, isWords);
  const stored = decodedDocs();
  const docs = room(docsIn, count + 1);
  const numbering = part.numbering;
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const doc = numbering.get(stored.get(i));
    docs.set(kept, doc);
    kept += u32(doc !== GONE);
  }
  docs.set(kept, GONE);
  docsIn.length += 4 * (kept + 1);
  merged.count += kept;
  if (isWords) readPositions(part, at + cursor.postingsBytes, count, kept);
}

function readPositions(part: Part, packed: usize, count: u32, live: u32): void {
  const stored = decodedRepeats();
  let tokens = count;
  for (let i: u32 = 0; i < count; i++) tokens += stored.get(i);
  const repeats = room(repeatsIn, count + 1);
  const gaps = room(gapsIn, tokens);
  unpack(packed, tokens, gaps);
  if (live === count) copy(repeats.address, stored.address, 4 * count);
  else {
    tokens = 0;
    for (let i: u32 = 0, kept: u32 = 0, gap: u32 = 0; i < count; gap += stored.get(i++) + 1) {
      if (part.numbering.get(decodedDocs().get(i)) === GONE) continue;
      repeats.set(kept++, stored.get(i));
      for (let j: u32 = 0; j <= stored.get(i); j++) gaps.set(tokens++, gaps.get(gap + j));
    }
  }
  repeatsIn.length += 4 * (live + 1);
  gapsIn.length += 4 * tokens;
  merged.tokens += tokens;
}

/** Puts the postings in the order of their documents, taking from each part as long a stretch as it can. */
function interleave(): void {
  const docs = docsIn.as<u32>();
  const repeats = repeatsIn.as<u32>();
  const isAlone = sizeOf(sharing) === 1;
  merged.docs = isAlone ? docs : room(docsOut, merged.count);
  merged.repeats = isAlone ? repeats : room(repeatsOut, merged.count);
  merged.gaps = isAlone ? gapsIn.as<u32>() : room(gapsOut, merged.tokens);
  for (let count: u32 = isAlone ? merged.count : 0, tokens: u32 = 0; count < merged.count; ) {
    let first = sharing.as<Part>().get(0);
    let limit = GONE;
    for (let i: u32 = 1; i < sizeOf(sharing); i++) {
      const part = sharing.as<Part>().get(i);
      limit = min(limit, max(docs.get(part.posting), docs.get(first.posting)));
      if (docs.get(part.posting) < docs.get(first.posting)) first = part;
    }
    const from = first.posting;
    let to = from;
    while (docs.get(to) < limit) to++;
    copy(merged.docs.at(count), docs.at(from), 4 * (to - from));
    if (isWords) {
      let stretch = to - from;
      for (let i = from; i < to; i++) stretch += repeats.get(i);
      copy(merged.repeats.at(count), repeats.at(from), 4 * (to - from));
      copy(merged.gaps.at(tokens), gapsIn.as<u32>().at(first.gap), 4 * stretch);
      first.gap += stretch;
      tokens += stretch;
    }
    first.posting = to;
    count += to - from;
  }
}

function mergePerDocument(documents: u32): void {
  const counts = zeroedSpan<u32>(documents + 1);
  const holders = zeroedSpan<u32>(documents);
  for (let i: u32 = 0; i < sizeOf(parts); i++) countInto(counts, holders, parts.as<Part>().get(i));
  let holderCount: u32 = 0;
  for (let doc: u32 = 0; doc < documents; doc++) if (holders.get(doc) !== 0) holders.set(holderCount++, doc);
  writePresence(holders, holderCount, documents);
  const starts = holders;
  let values: u32 = 0;
  for (let doc: u32 = 0; doc < documents && !isWords; values += counts.get(doc++)) starts.set(doc, values);
  const ordinals = span<u32>(values);
  for (let i: u32 = 0; i < sizeOf(parts) && !isWords; i++) placeOrdinals(ordinals, starts, parts.as<Part>().get(i));
  writePerDocument(counts, documents, ordinals);
  counts.release();
  holders.release();
  ordinals.release();
}

/** For whole values, leaves the decoded column in the part's `perDocument`. */
function countInto(counts: Span<u32>, isHolder: Span<u32>, part: Part): void {
  const isEverywhere = part.holders === part.documents;
  const holders = room(docsOut, part.holders);
  if (!isEverywhere) unpackDocuments(part.presence, part.holders, holders);
  if (!isWords) part.perDocument = changetype<usize>(openColumn(part.perDocument, part.documents));
  const column = changetype<Column>(part.perDocument);
  for (let i: u32 = 0; i < part.holders; i++) {
    const doc = isEverywhere ? i : holders.get(i);
    const number = part.numbering.get(doc);
    if (number === GONE) continue;
    isHolder.set(number, 1);
    counts.set(
      number,
      isWords
        ? lengthOf(changetype<Span<u8>>(part.perDocument), part.documents, doc)
        : column.start(doc + 1) - column.start(doc),
    );
  }
}

function placeOrdinals(ordinals: Span<u32>, starts: Span<u32>, part: Part): void {
  const column = changetype<Column>(part.perDocument);
  for (let doc: u32 = 0; doc < part.documents; doc++) {
    if (part.numbering.get(doc) === GONE) continue;
    let place = starts.get(part.numbering.get(doc));
    for (let i = column.start(doc); i < column.start(doc + 1); i++)
      ordinals.set(place++, part.ordinals.get(column.ordinals.get(i)));
  }
  release(part.perDocument);
}
