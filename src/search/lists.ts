// Gets the lists of a query's words. Fresh memory costs more than a local read, and most words are not asked for again
// soon. So a list is at first only decoded for the one search, and kept once that has cost as much as keeping it would.
import { Role } from "../../kernel/constants.ts";
import type { Term, TermIndex } from "../split/term-index.ts";
import type { Fetcher } from "../storage/fetcher.ts";

/** The costs of decoding part of a list, of decoding all of it, and of keeping it. */
const PART = 1;
const WHOLE = 2;
const KEPT = 4;
/** A word in more of the documents than this is sure to be asked for again, so it is kept twice as soon. */
const COMMON_SHARE = 1 / 16;
/** A list with at most this share of the documents is sparse, and worth narrowing others to. */
const SHORT_SHARE = 1 / 64;
/** Decoding part of a list pays if the list is so many times longer than the part, and has several blocks. */
const LEAST_RATIO = 4;
const LEAST_POSTINGS = 256;

/** Addresses in the kernel, which last while it is on this split. */
export interface Lists {
  list: number;
  positions: number;
}

/** A short list that holds every document of interest, or 0; and its length. */
export interface Among {
  list: number;
  count: number;
}

export const EVERYWHERE: Among = { list: 0, count: Number.POSITIVE_INFINITY };

/** Of a stored word. Nothing, if it is in no document `among` those of interest, or the fetcher must bring it first. */
export function listsOf(
  index: TermIndex,
  term: Term,
  withPositions: boolean,
  among: Among,
  fetcher: Fetcher,
): Lists | undefined {
  if (withPositions ? term.positions !== 0 : term.list !== 0) return term;
  const { reader, documents, deleted } = index.file;
  const { call, storage } = reader;
  const { stored, postingsBytes, positionsBytes } = term;
  const isPart = stored >= LEAST_POSTINGS && stored >= LEAST_RATIO * among.count;
  const cost = (isPart ? PART : WHOLE) * (stored > COMMON_SHARE * documents ? 2 : 1);
  if (withPositions) term.positionsRent += cost;
  else term.listRent += cost;
  // A list that took a request is always kept, and so is one whose live documents have yet to be counted.
  if (
    (withPositions ? term.positionsRent : term.listRent) >= KEPT ||
    !storage.readInto ||
    (term.live < 0 && !withPositions)
  ) {
    return index.load(term, withPositions, fetcher) ? term : undefined;
  }
  const postings = index.read(term, withPositions, fetcher, withPositions ? "arena" : "scratch");
  const list = isPart
    ? call.openListAmong(postings, stored, documents, among.list)
    : term.list || call.openList(postings, stored, true, documents, deleted, false);
  if (call.listCount(list) === 0) return undefined;
  if (!withPositions) return { list, positions: 0 };
  const packed = postings + postingsBytes;
  const positions = isPart
    ? call.openPositionsAmong(postings, stored, packed, positionsBytes, among.list)
    : call.openPositions(postings, stored, packed, positionsBytes, deleted, false);
  return { list, positions };
}

/** Whether a list of so many documents is sparse, so that others can be narrowed to it. */
export function isShort(count: number, index: TermIndex): boolean {
  return count <= SHORT_SHARE * index.file.documents;
}

export function narrowed(among: Among, list: number, index: TermIndex): Among {
  const count = index.file.reader.call.listCount(list);
  return count < among.count && isShort(count, index) ? { list, count } : among;
}

/** The documents that hold all of some common words, whose lists are worth keeping even if their positions are not. */
export function amongAll(index: TermIndex, terms: Term[], fetcher: Fetcher): Among {
  const { call } = index.file.reader;
  const group = call.groupNode(0, 0, 1);
  for (const term of terms) {
    if (!index.load(term, false, fetcher)) return EVERYWHERE;
    call.addClause(group, Role.MUST, call.setNode(term.list, 0));
  }
  return narrowed(EVERYWHERE, call.matchList(call.match(group)), index);
}
