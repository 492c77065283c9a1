import { K1, NO_NODE, Role } from "../../kernel/constants.ts";
import { PigeonholeError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Bool, Fuzzy, Query, Word } from "../query/tree.ts";
import type { Reader } from "../split/reader.ts";
import type { Split } from "../split/split.ts";
import type { Term, TermIndex } from "../split/term-index.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import { expandFuzzy } from "./fuzzy.ts";
import { EVERYWHERE, isShort, listsOf, narrowed } from "./lists.ts";
import { bindPhrase } from "./phrase.ts";
import { bindExists, bindPattern, bindRange, bindValues } from "./sets.ts";
import type { Snapshot } from "./snapshot.ts";
import { frequencyIn, idfOf, Statistics } from "./statistics.ts";

/** More documents than any split has. */
const EVERY_DOCUMENT = 2 ** 30;

/**
 * Turns a query into the kernel's nodes, one split at a time, reading what they need. Boosts are multiplied down into
 * the leaves; under a boost of 0 nothing is read for scoring. If the fetcher is left waiting the nodes are incomplete,
 * and binding goes on only to ask for the rest.
 */
export class Binder {
  readonly snapshot: Snapshot;
  readonly fetcher: Fetcher;
  readonly statistics: Statistics;
  readonly call: Reader["call"];
  split: Split;
  /** The innermost bool being bound. A clause inside it matters only in the documents that it requires. */
  enclosing: Bool | undefined;
  /** How many groups the clause being bound lies in. */
  #depth = 0;
  #onlyFirst: number | undefined;
  /** Inside a clause that requires a rare word, other words matter only in its documents. */
  #among = EVERYWHERE;
  #lead: Term | undefined;
  #expansions: Map<Fuzzy, Query> | undefined;

  constructor(snapshot: Snapshot, fetcher: Fetcher, localIdf: boolean) {
    this.snapshot = snapshot;
    this.fetcher = fetcher;
    this.statistics = new Statistics(snapshot, fetcher, localIdf);
    this.call = snapshot.reader.call;
    this.split = snapshot.splits[0];
  }

  /**
   * Frees the nodes made so far, and turns to a split. With `ordered`, the kernel can break ties across splits.
   * With `onlyFirst`, the query's node may lack the matches after the first so many.
   */
  enter(number: number, ordered: boolean, onlyFirst?: number): void {
    const split = this.snapshot.splits[number];
    const { base, first } = split.entry.sequence;
    const runs = ordered && this.snapshot.isInterleaved ? split.runs(this.fetcher) : 0;
    this.split = split;
    this.#onlyFirst = onlyFirst;
    this.#depth = 0;
    this.#among = EVERYWHERE;
    this.#lead = this.enclosing = undefined;
    this.call.enterSplit(number, split.documents, split.deleted, runs === 0 ? base + first : base, runs);
  }

  /** Call before binding again after a wave. */
  forget(): void {
    this.statistics.forget();
    this.#expansions = undefined;
  }

  bind(query: Query, boost: number): number {
    switch (query.kind) {
      case "word":
        return this.#word(query, boost);
      case "bool":
        return this.#bool(query, boost);
      case "phrase":
        return bindPhrase(this, query, boost, this.#among);
      case "all":
        return this.call.groupNode(boost, 0, 1);
      case "none":
        return NO_NODE;
      case "boost":
        return this.bind(query.query, boosted(boost, query.boost));
      case "best": {
        const group = this.call.groupNode(0, 1, query.tieBreaker);
        return this.#addAny(group, Role.SHOULD, query.queries, boost) > 0 ? this.call.closeGroup(group) : NO_NODE;
      }
      case "fuzzy":
        return this.bind(this.expansionOf(query), boost);
      case "values":
        return bindValues(this, query, boost);
      case "range":
        return bindRange(this, query, boost);
      case "pattern":
        return bindPattern(this, query, boost);
      case "exists":
        return bindExists(this, query.field, boost);
    }
  }

  /** As `bind`, but the node may only be counted. One word is counted by its dictionary entry, without its list. */
  bindToCount(query: Query): number {
    if (query.kind === "word")
      return this.call.countNode(frequencyIn(this.split, query.field, query.term, this.fetcher));
    const isOneClause = query.kind === "bool" && query.must.length + query.filter.length === 1;
    if (!isOneClause || query.minShould + query.mustNot.length > 0) return this.bind(query, 0);
    return this.bindToCount(query.must[0] ?? query.filter[0]);
  }

  /** The documents that a complete node matches, in order. */
  matches(node: number): Uint32Array {
    const matches = this.call.match(node);
    return this.snapshot.reader.kernel.u32s(this.call.matchArray(matches), this.call.matchCount(matches)).slice();
  }

  /** A clause of the documents that `add` puts in a union. Nothing else may be bound meanwhile. */
  union(boost: number, add: (union: number) => void): number {
    const { call, split } = this;
    const isWholeQuery = this.#depth === 0;
    const first = isWholeQuery ? this.#onlyFirst : undefined;
    const union = call.startUnion(first === undefined ? EVERY_DOCUMENT : first + split.documents - split.live);
    add(union);
    return call.finishUnion(union, boost, isWholeQuery);
  }

  expansionOf(query: Fuzzy): Query {
    this.#expansions ??= new Map();
    const expansion = this.#expansions.get(query) ?? expandFuzzy(this, query);
    this.#expansions.set(query, expansion);
    return expansion;
  }

  idf(field: string, word: string): number {
    const { split, statistics } = this;
    return idfOf(statistics.totals(split, field).documents, statistics.frequency(split, field, word));
  }

  lengths(index: TermIndex): number {
    const { documents, tokens } = this.statistics.totals(this.split, index.footer.field);
    return index.lengths(tokens / documents, this.fetcher);
  }

  #word({ field, term: word }: Word, boost: number): number {
    const index = this.split.words.get(field);
    const term = index?.find(word, this.fetcher);
    if (!index || !term || term.live === 0) return NO_NODE;
    const list = term === this.#lead ? this.#among.list : listsOf(index, term, false, this.#among, this.fetcher)?.list;
    if (list === undefined && !this.fetcher.waiting) return NO_NODE;
    const lengths = boost > 0 ? this.lengths(index) : 0;
    const weight = boost > 0 ? boost * this.idf(field, word) * (K1 + 1) : 0;
    return list && term.live > 0 ? this.call.wordNode(list, weight, lengths, 0) : NO_NODE;
  }

  #bool(query: Bool, boost: number): number {
    const { must, should, filter, mustNot, minShould } = query;
    const { enclosing } = this;
    this.enclosing = query;
    const { call } = this;
    const among = this.#among;
    const lead = this.#lead;
    let node = NO_NODE;
    if (this.#findLead(must)) {
      // A constant is written as a required clause that matches everything. It becomes the group's own weight.
      const constant = must.length > 0 ? constantOf(must[must.length - 1]) : undefined;
      const group = call.groupNode(constant === undefined ? 0 : boosted(boost, constant), minShould, 1);
      const scoring = constant === undefined ? must : must.slice(0, -1);
      if (this.#addAll(group, filter, 0) && this.#addAll(group, scoring, boost)) {
        const optional = boost > 0 || minShould > 0 ? this.#addAny(group, Role.SHOULD, should, boost) : 0;
        this.#addAny(group, Role.NOT, mustNot, 0);
        if (optional >= minShould && !this.fetcher.waiting) node = call.closeGroup(group);
      }
    }
    this.#among = among;
    this.#lead = lead;
    this.enclosing = enclosing;
    return node;
  }

  /** Looks every required word up before any list is read, and narrows to the rarest. False if one is missing. */
  #findLead(required: readonly Query[]): boolean {
    let leadIndex: TermIndex | undefined;
    let lead: Term | undefined;
    for (let i = 0; i < required.length; i++) {
      const query = required[i];
      if (query.kind !== "word") continue;
      const index = this.split.words.get(query.field);
      const term = index?.find(query.term, this.fetcher);
      if (!index || term?.live === 0) return false;
      if (!term || (lead && lead.stored <= term.stored)) continue;
      leadIndex = index;
      lead = term;
    }
    if (!leadIndex || !lead || !isShort(lead.stored, leadIndex) || lead.stored >= this.#among.count) return true;
    const lists = listsOf(leadIndex, lead, false, EVERYWHERE, this.fetcher);
    if (lists) {
      this.#among = narrowed(this.#among, lists.list, leadIndex);
      this.#lead = lead;
    }
    return true;
  }

  #bindInside(query: Query, boost: number): number {
    this.#depth++;
    const node = this.bind(query, boost);
    this.#depth--;
    return node;
  }

  /** False if one of the clauses is known to match nothing. */
  #addAll(group: number, clauses: readonly Query[], boost: number): boolean {
    for (let i = clauses.length - 1; i >= 0; i--) {
      const node = this.#bindInside(clauses[i], boost);
      if (node !== NO_NODE) this.call.addClause(group, Role.MUST, node);
      else if (!this.fetcher.waiting) return false;
    }
    return true;
  }

  /** Returns how many of the clauses can match. */
  #addAny(group: number, role: Role, clauses: readonly Query[], boost: number): number {
    let added = 0;
    for (let i = clauses.length - 1; i >= 0; i--) {
      const node = this.#bindInside(clauses[i], boost);
      if (node === NO_NODE) continue;
      this.call.addClause(group, role, node);
      added++;
    }
    return this.fetcher.waiting ? 0 : added;
  }
}

/** Beyond these bounds a score could overflow, or lose its digits. */
function boosted(boost: number, factor: number): number {
  const product = boost * factor;
  if (boost === 0 || factor === 0 || (product <= LIMITS.boost && product >= 1 / LIMITS.boost)) return product;
  throw new PigeonholeError(
    "query",
    `The boosts of a clause multiply to ${product}. Keep "boost" from ${1 / LIMITS.boost} to ${LIMITS.boost}, or 0.`,
  );
}

function constantOf(query: Query): number | undefined {
  return query.kind === "all" ? 1 : query.kind === "boost" && query.query.kind === "all" ? query.boost : undefined;
}
