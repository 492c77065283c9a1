// The sections of one term index, as a build or a merge makes them. TypeScript takes them from here.
//
//   presence: frame: | packed documents that have a value |, left out if all do
import { Bytes, create, Span, span } from "../buffer";
import { endFrame } from "../codec/checksum";
import { pack, packDocuments } from "../codec/packed";
import { Figure, Section, VALUE_BREAK } from "../constants";
import { writeColumn } from "../format/column";
import { dictionaryWriter } from "../format/dictionary";
import { writeLengths } from "../format/lengths";
import { writePostings } from "../format/postings";

const SECTIONS: u32 = Section.LAST_TERM + 1;
const sections = span<Bytes>(SECTIONS);
for (let i: u32 = 0; i < SECTIONS; i++) sections.set(i, create<Bytes>());
const figures = span<u32>(Figure.LISTS + 1);
const dictionary = dictionaryWriter(section(Section.DICTIONARY), section(Section.POSTINGS));
const encoded = create<Bytes>();

export function section(which: Section): Bytes {
  return sections.get(which);
}

export function figure(which: Figure): u32 {
  return figures.get(which);
}

function addToFigure(which: Figure, amount: u32): void {
  figures.set(which, figures.get(which) + amount);
}

export function startSections(isWords: bool): void {
  for (let i: u32 = 0; i < SECTIONS; i++) sections.get(i).clear();
  memory.fill(figures.address, 0, 4 * (Figure.LISTS + 1));
  dictionary.hasPositions = isWords;
}

/** One term's postings, as format/postings.ts describes them. Whole values use only `docs`. */
@unmanaged
export class Postings {
  count: u32;
  tokens: u32;
  docs: Span<u32>;
  repeats: Span<u32>;
  gaps: Span<u32>;
}

export function isValueBreak(term: usize): bool {
  return dictionary.hasPositions && load<u8>(term) === VALUE_BREAK;
}

/** Terms come in order. Overwrites the documents. */
export function writeTerm(term: usize, length: usize, postings: Postings): void {
  const isWord = dictionary.hasPositions;
  encoded.length = 0;
  writePostings(encoded, postings.docs, isWord ? postings.repeats : changetype<Span<u32>>(0), postings.count);
  const postingsBytes = encoded.length;
  if (isWord) pack(encoded, postings.gaps, postings.tokens);
  dictionary.add(term, length, postings.count, encoded, postingsBytes);
  if (isValueBreak(term)) {
    addToFigure(Figure.LISTS, postings.count);
    return;
  }
  if (figure(Figure.TERMS) === 0) section(Section.FIRST_TERM).append(term, length);
  addToFigure(Figure.TERMS, 1);
  addToFigure(Figure.POSTINGS, postings.count);
  if (isWord) addToFigure(Figure.TOKENS, postings.tokens);
}

export function finishTerms(): void {
  section(Section.LAST_TERM).append(dictionary.previous.start, dictionary.previous.length);
  dictionary.finish(section(Section.BLOCKS));
}

/** `counts` gives each document's words, or its whole values, whose `ordinals` are overwritten. */
export function writePerDocument(counts: Span<u32>, documents: u32, ordinals: Span<u32>): void {
  if (dictionary.hasPositions) {
    writeLengths(section(Section.PER_DOCUMENT), counts, documents);
    return;
  }
  for (let doc: u32 = 0; doc < documents; doc++) {
    addToFigure(Figure.TOKENS, counts.get(doc));
    addToFigure(Figure.LISTS, u32(counts.get(doc) > 1));
  }
  writeColumn(section(Section.PER_DOCUMENT), counts, documents, ordinals, figure(Figure.TOKENS));
}

/** Overwrites the documents that have a value. */
export function writePresence(holders: Span<u32>, count: u32, documents: u32): void {
  addToFigure(Figure.DOCUMENTS, count);
  if (count === documents) return;
  packDocuments(section(Section.PRESENCE), holders, count);
  endFrame(section(Section.PRESENCE), 0);
}
