// Turns a field's token stream into its sections, by a counting sort on the term.
//
//   presence: frame: | packed documents that have a value |, left out if all do
import { Bytes, create, Span, span, zeroedSpan } from "../buffer";
import { endFrame } from "../codec/checksum";
import { pack, packDocuments } from "../codec/packed";
import { Figure, Section, VALUE_BREAK } from "../constants";
import { writeColumn } from "../format/column";
import { dictionaryWriter } from "../format/dictionary";
import { writeLengths } from "../format/lengths";
import { writePostings } from "../format/postings";
import { sortTerms } from "./sort";
import { Tokens } from "./tokens";

const SECTIONS: u32 = Section.LAST_TERM + 1;
const sections = span<Bytes>(SECTIONS);
for (let i: u32 = 0; i < SECTIONS; i++) sections.set(i, create<Bytes>());
const figures = span<u32>(Figure.LISTS + 1);
const dictionary = dictionaryWriter(section(Section.DICTIONARY), section(Section.POSTINGS));
const encoded = create<Bytes>();

/** A result of the last `invert`. */
export function section(which: Section): Bytes {
  return sections.get(which);
}

export function figure(which: Figure): u32 {
  return figures.get(which);
}

function count(which: Figure, amount: u32): void {
  figures.set(which, figures.get(which) + amount);
}

/** Empties `tokens` into the sections. */
export function invert(tokens: Tokens, documents: u32, isWords: bool): void {
  for (let i: u32 = 0; i < SECTIONS; i++) sections.get(i).clear();
  memory.fill(figures.address, 0, 4 * (Figure.LISTS + 1));
  const order = sortTerms(tokens.terms);
  const ends = tokens.frequencies();
  let longest: u32 = 0;
  for (let i: u32 = 0, start: u32 = 0; i < tokens.terms.count; i++) {
    const frequency = ends.get(order.get(i));
    ends.set(order.get(i), start);
    start += frequency;
    longest = max(longest, frequency);
  }
  const occurrences = scatter(tokens, ends);
  writeTerms(tokens, isWords, order, ends, occurrences, longest);
  occurrences.release();
  for (let i: u32 = 0; i < tokens.terms.count; i++) ends.set(order.get(i), i);
  writePerDocument(tokens, documents, isWords, ends);
  writePresence(tokens, documents);
  order.release();
  ends.release();
  tokens.clear();
}

/** Places each token, as its document above its position, and moves `places` from each term's start to its end. */
function scatter(tokens: Tokens, places: Span<u32>): Span<u64> {
  const occurrences = span<u64>(tokens.count);
  const ids = tokens.stream.as<u32>();
  for (let i: u32 = 0; i < tokens.holderCount; i++) {
    let occurrence = u64(tokens.holder(i).doc) << 32;
    for (let token = tokens.holder(i).start, end = tokens.endOf(i); token < end; token++) {
      const id = ids.get(token);
      const place = places.get(id);
      places.set(id, place + 1);
      occurrences.set(place, occurrence++);
    }
  }
  return occurrences;
}

function writeTerms(
  tokens: Tokens,
  isWords: bool,
  order: Span<u32>,
  ends: Span<u32>,
  occurrences: Span<u64>,
  longest: u32,
): void {
  const terms = tokens.terms;
  const docs = span<u32>(min(longest, tokens.holderCount));
  const repeats = span<u32>(min(longest, tokens.holderCount));
  const positions = span<u32>(longest);
  dictionary.hasPositions = isWords;
  for (let i: u32 = 0, start: u32 = 0; i < terms.count; i++) {
    const id = order.get(i);
    const frequency = ends.get(id) - start;
    const postings = group(occurrences.from(start), frequency, docs, repeats, positions);
    encoded.length = 0;
    writePostings(encoded, docs, isWords ? repeats : changetype<Span<u32>>(0), postings);
    const postingsBytes = encoded.length;
    if (isWords) pack(encoded, positions, frequency);
    dictionary.add(terms.start(id), terms.length(id), postings, encoded, postingsBytes);
    start += frequency;
    if (isWords && load<u8>(terms.start(id)) === VALUE_BREAK) continue;
    count(Figure.TERMS, 1);
    count(Figure.POSTINGS, postings);
    count(Figure.TOKENS, frequency);
  }
  dictionary.finish(section(Section.BLOCKS));
  if (!isWords) {
    const last = order.get(terms.count - 1);
    section(Section.FIRST_TERM).append(terms.start(order.get(0)), terms.length(order.get(0)));
    section(Section.LAST_TERM).append(terms.start(last), terms.length(last));
  }
  docs.release();
  repeats.release();
  positions.release();
}

/** Splits one term's occurrences by document, without a branch. Returns the number of documents. */
function group(occurrences: Span<u64>, length: u32, docs: Span<u32>, repeats: Span<u32>, positions: Span<u32>): u32 {
  let posting = u32.MAX_VALUE;
  let previous = u64.MAX_VALUE;
  let repeat: u32 = 0;
  for (let i: u32 = 0; i < length; i++) {
    const occurrence = occurrences.get(i);
    const isNew = u32((occurrence ^ previous) >> 32 !== 0);
    const ifSame = isNew - 1;
    posting += isNew;
    repeat = (repeat + 1) & ifSame;
    docs.set(posting, u32(occurrence >> 32));
    repeats.set(posting, repeat);
    positions.set(i, u32(occurrence) - ((u32(previous) + 1) & ifSame));
    previous = occurrence;
  }
  return posting + 1;
}

function writePerDocument(tokens: Tokens, documents: u32, isWords: bool, ordinals: Span<u32>): void {
  const counts = zeroedSpan<u32>(documents);
  for (let i: u32 = 0; i < tokens.holderCount; i++) {
    const holder = tokens.holder(i);
    counts.set(holder.doc, tokens.endOf(i) - holder.start - (isWords ? holder.values - 1 : 0));
    count(Figure.LISTS, u32(holder.values > 1));
  }
  if (isWords) writeLengths(section(Section.PER_DOCUMENT), counts, documents);
  else {
    const ids = tokens.stream.as<u32>();
    for (let i: u32 = 0; i < tokens.count; i++) ids.set(i, ordinals.get(ids.get(i)));
    writeColumn(section(Section.PER_DOCUMENT), counts, documents, ids, tokens.count);
  }
  counts.release();
}

function writePresence(tokens: Tokens, documents: u32): void {
  const holders = tokens.holderCount;
  count(Figure.DOCUMENTS, holders);
  if (holders === documents) return;
  const docs = span<u32>(holders);
  for (let i: u32 = 0; i < holders; i++) docs.set(i, tokens.holder(i).doc);
  packDocuments(section(Section.PRESENCE), docs, holders);
  endFrame(section(Section.PRESENCE), 0);
  docs.release();
}
