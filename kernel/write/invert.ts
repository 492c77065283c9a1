// Turns a field's token stream into its sections, by a counting sort on the term.
import { create, Span, span, zeroedSpan } from "../buffer";
import { finishTerms, Postings, startSections, writePerDocument, writePresence, writeTerm } from "./sections";
import { sortTerms } from "./sort";
import { Tokens } from "./tokens";

const postings = create<Postings>();

/** Empties `tokens` into the sections. */
export function invert(tokens: Tokens, documents: u32, isWords: bool): void {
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
  const occurrences = scatter(tokens, ends);
  writeTerms(tokens, order, ends, occurrences, longest);
  occurrences.release();
  for (let i: u32 = 0; i < tokens.terms.count; i++) ends.set(order.get(i), i);
  writeDocuments(tokens, documents, isWords, ends);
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

function writeTerms(tokens: Tokens, order: Span<u32>, ends: Span<u32>, occurrences: Span<u64>, longest: u32): void {
  const terms = tokens.terms;
  postings.docs = span<u32>(min(longest, tokens.holderCount));
  postings.repeats = span<u32>(min(longest, tokens.holderCount));
  postings.gaps = span<u32>(longest);
  for (let i: u32 = 0, start: u32 = 0; i < terms.count; i++, start += postings.tokens) {
    const id = order.get(i);
    postings.tokens = ends.get(id) - start;
    postings.count = group(occurrences.from(start), postings.tokens, postings.docs, postings.repeats, postings.gaps);
    writeTerm(terms.start(id), terms.length(id), postings);
  }
  finishTerms();
  postings.docs.release();
  postings.repeats.release();
  postings.gaps.release();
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

function writeDocuments(tokens: Tokens, documents: u32, isWords: bool, ordinals: Span<u32>): void {
  const counts = zeroedSpan<u32>(documents);
  const holders = span<u32>(tokens.holderCount);
  for (let i: u32 = 0; i < tokens.holderCount; i++) {
    const holder = tokens.holder(i);
    counts.set(holder.doc, tokens.endOf(i) - holder.start - (isWords ? holder.values - 1 : 0));
    holders.set(i, holder.doc);
  }
  const ids = tokens.stream.as<u32>();
  if (!isWords) for (let i: u32 = 0; i < tokens.count; i++) ids.set(i, ordinals.get(ids.get(i)));
  writePerDocument(counts, documents, ids);
  writePresence(holders, tokens.holderCount, documents);
  counts.release();
  holders.release();
}
