// Turns a field's token stream into its sections, by a counting sort on the term.
import { create, Span, span, zeroedSpan } from "../buffer";
import { Section } from "../constants";
import { finishTerms, Postings, section, startSections, writePerDocument, writePresence, writeTerm } from "./sections";
import { sortTerms } from "./sort";
import { Tokens } from "./tokens";

const postings = create<Postings>();

/** Empties `tokens` into the sections. */
export function invert(tokens: Tokens, documents: u32, isWords: bool): void {
  // Most of the time goes on memory, so an occurrence takes 32 bits where that is enough.
  const shift = positionBits(tokens);
  if (shift <= clz(documents)) invertAs<u32>(tokens, documents, isWords, shift);
  else invertAs<u64>(tokens, documents, isWords, 32);
  tokens.clear();
}

function invertAs<Occurrence extends number>(tokens: Tokens, documents: u32, isWords: bool, shift: u32): void {
  startSections(isWords);
  const order = sortTerms(tokens.terms);
  const ends = tokens.frequencies();
  let longest: u32 = 0;
  for (let i: u32 = 0, start: u32 = 0; i < tokens.terms.count; i++) {
    const frequency = ends.get(order.get(i));
    ends.set(order.get(i), start);
    start += frequency;
    longest = max(longest, frequency);
  }
  const occurrences = scatter<Occurrence>(tokens, ends, shift);
  if (!isWords) useOrdinals(tokens, order);
  writeDocuments(tokens, documents, isWords);
  // Memory that has been written once is far cheaper to write again than new memory.
  section(Section.POSTINGS).takeMemoryOf(tokens.stream);
  postings.docs = span<u32>(min(longest, tokens.holderCount));
  postings.repeats = span<u32>(min(longest, tokens.holderCount));
  postings.gaps = span<u32>(longest);
  for (let i: u32 = 0, start: u32 = 0; i < tokens.terms.count; i++, start += postings.tokens) {
    const id = order.get(i);
    postings.tokens = ends.get(id) - start;
    group<Occurrence>(occurrences.from(start), shift);
    writeTerm(tokens.terms.start(id), tokens.terms.length(id), postings);
  }
  finishTerms();
  postings.docs.release();
  postings.repeats.release();
  postings.gaps.release();
  occurrences.release();
  order.release();
  ends.release();
}

function positionBits(tokens: Tokens): u32 {
  let any: u32 = 0;
  for (let i: u32 = 0; i < tokens.holderCount; i++) any |= tokens.endOf(i) - tokens.holder(i).start;
  return 32 - clz(any);
}

/**
 * Places each token as an occurrence: its document, shifted, above its position. Moves `places` from each term's start
 * to its end.
 */
function scatter<Occurrence extends number>(tokens: Tokens, places: Span<u32>, shift: u32): Span<Occurrence> {
  const occurrences = span<Occurrence>(tokens.count);
  const ids = tokens.stream.as<u32>();
  for (let i: u32 = 0; i < tokens.holderCount; i++) {
    let occurrence = u64(tokens.holder(i).doc) << shift;
    for (let token = tokens.holder(i).start, end = tokens.endOf(i); token < end; token++) {
      const id = ids.get(token);
      const place = places.get(id);
      places.set(id, place + 1);
      occurrences.set(place, occurrence++ as Occurrence);
    }
  }
  return occurrences;
}

/** Splits one term's occurrences by document into `postings`, without a branch. */
function group<Occurrence extends number>(occurrences: Span<Occurrence>, shift: u32): void {
  const docs = postings.docs;
  const repeats = postings.repeats;
  const gaps = postings.gaps;
  let posting = u32.MAX_VALUE;
  let previous = u64.MAX_VALUE;
  let repeat: u32 = 0;
  for (let i: u32 = 0, length = postings.tokens; i < length; i++) {
    const occurrence = u64(occurrences.get(i));
    const doc = occurrence >> shift;
    const isNew = u32(doc !== previous >> shift);
    posting += isNew;
    repeat = (repeat + 1) & (isNew - 1);
    docs.set(posting, u32(doc));
    repeats.set(posting, repeat);
    gaps.set(i, u32(occurrence - select(doc << shift, previous + 1, isNew)));
    previous = occurrence;
  }
  postings.count = posting + 1;
}

/** Replaces each token's number by its term's place in the order. */
function useOrdinals(tokens: Tokens, order: Span<u32>): void {
  const ordinals = span<u32>(tokens.terms.count);
  for (let i: u32 = 0; i < tokens.terms.count; i++) ordinals.set(order.get(i), i);
  const ids = tokens.stream.as<u32>();
  for (let i: u32 = 0; i < tokens.count; i++) ids.set(i, ordinals.get(ids.get(i)));
  ordinals.release();
}

function writeDocuments(tokens: Tokens, documents: u32, isWords: bool): void {
  const counts = zeroedSpan<u32>(documents);
  const holders = span<u32>(tokens.holderCount);
  for (let i: u32 = 0; i < tokens.holderCount; i++) {
    const holder = tokens.holder(i);
    counts.set(holder.doc, tokens.endOf(i) - holder.start - (isWords ? holder.values - 1 : 0));
    holders.set(i, holder.doc);
  }
  writePerDocument(counts, documents, tokens.stream.as<u32>());
  writePresence(holders, tokens.holderCount, documents);
  counts.release();
  holders.release();
}
