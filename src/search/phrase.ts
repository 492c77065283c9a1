import { K1, NO_NODE } from "../../kernel/constants.ts";
import type { Phrase } from "../query/tree.ts";
import { BREAK_TERM, type Term, type TermIndex } from "../split/term-index.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import type { Binder } from "./bind.ts";
import { type Among, amongAll, EVERYWHERE, isShort, type Lists, listsOf, narrowed } from "./lists.ts";

/** More slop than any document has positions. */
const LOOSEST = 2 ** 30;

/** The node need only be right `among` the documents of interest. */
export function bindPhrase(binder: Binder, { field, terms: words, slop }: Phrase, boost: number, among: Among): number {
  const { call, fetcher } = binder;
  const index = binder.split.words.get(field);
  if (!index) return NO_NODE;
  const terms = words.map((word) => index.find(word, fetcher));
  const breaks = slop > 0 && index.footer.lists > 0 ? index.find(BREAK_TERM, fetcher) : undefined;
  if (!terms.every((term): term is Term => term !== undefined && term.live !== 0)) return NO_NODE;
  const lists = terms.every(({ positions }) => positions !== 0) ? terms : phraseLists(index, terms, among, fetcher);
  if (!lists && !fetcher.waiting) return NO_NODE;
  for (const term of terms) if (term.positions !== 0 && slop === 0) index.considerMasks(term);
  if (breaks) index.load(breaks, true, fetcher);
  const idf = boost > 0 ? words.reduce((sum, word) => sum + binder.idf(field, word), 0) : 0;
  const lengths = boost > 0 ? binder.lengths(index) : 0;
  if (!lists || fetcher.waiting || terms.some(({ live }) => live === 0)) return NO_NODE;
  const nodeOf = ({ list, positions }: Lists): number => call.wordNode(list, 0, 0, positions);
  const phrase = call.phraseNode(
    boost * idf * (K1 + 1),
    lengths,
    Math.min(slop, LOOSEST),
    breaks ? nodeOf(breaks) : NO_NODE,
  );
  for (let i = lists.length - 1; i >= 0; i--) call.addWord(phrase, nodeOf(lists[i]), i);
  return phrase;
}

/** Reads the rarest word first, and each further one only where those before it stand. */
function phraseLists(index: TermIndex, terms: Term[], outer: Among, fetcher: Fetcher): Lists[] | undefined {
  const found = new Map<Term, Lists | undefined>();
  const byRarity = terms.toSorted((a, b) => a.stored - b.stored);
  const areCommon = outer === EVERYWHERE && !isShort(byRarity[0].stored, index) && index.file.reader.storage.readInto;
  let among = areCommon ? amongAll(index, terms, fetcher) : outer;
  for (const term of byRarity) {
    if (found.has(term)) continue;
    const lists = listsOf(index, term, true, among, fetcher);
    if (!lists && !fetcher.waiting) return undefined;
    found.set(term, lists);
    if (lists) among = narrowed(among, lists.list, index);
  }
  return fetcher.waiting ? undefined : terms.map((term) => found.get(term) as Lists);
}
