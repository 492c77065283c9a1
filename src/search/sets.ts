// Clauses that score every document alike. Each becomes one set of documents.
import { NO_NODE } from "../../kernel/constants.ts";
import { analyzerNamed } from "../analysis/analyzer.ts";

import { allOf, anyOf, constant, exists, phrase, word } from "../query/nodes.ts";

import type { Pattern, Query, Range, Values } from "../query/tree.ts";
import { parseJsonAsWritten } from "../schema/json.ts";
import { textsAt } from "../schema/paths.ts";
import { fieldOf, type Key } from "../schema/types.ts";
import { encodeKey, hasValues } from "../split/keys.ts";
import type { TermIndex } from "../split/term-index.ts";
import type { Binder } from "./bind.ts";

const FEW_CLAUSES = 4;
/** Reading a term's list, and taking one of its postings, cost about as much as testing so many values of a column. */
const VALUES_PER_TERM = 1024;
const VALUES_PER_POSTING = 32;

export function bindValues(binder: Binder, query: Values, boost: number): number {
  const { split, fetcher, call } = binder;
  const termLists = wordsOf(binder, query);
  if (termLists) return bindWholeTexts(binder, query, termLists, boost);
  const index = split.values.get(query.field);
  if (!index) return NO_NODE;
  if (query.values.length === 1) {
    const term = index.find(query.values[0], fetcher);
    const matches = term && term.live !== 0 && index.load(term, false, fetcher) && term.live > 0;
    return matches ? call.setNode(term.list, boost) : NO_NODE;
  }
  return binder.union(boost, (union) => {
    for (const key of query.values) {
      if (index.mayHold(key, key) && index.dictionary.seek(encodeKey(key), fetcher)) index.addEntry(union, fetcher);
    }
  });
}

function wordsOf({ snapshot }: Binder, { field, values }: Values): string[][] | undefined {
  const type = fieldOf(snapshot.schema, field);
  if (!type || hasValues(type)) return undefined;
  return [...new Set(values)].map((value) => analyzerNamed(type.analyzer as string).terms(value as string));
}

function holdingWords(field: string, termLists: string[][]): Query {
  return anyOf(
    termLists.map((terms) => (terms.length > 0 ? allOf(terms.map((term) => word(field, term))) : exists(field))),
  );
}

/** Cheap clauses that the documents of interest match: the first few single values that are required beside this one. */
function besides(binder: Binder, query: Values): Query[] {
  const { must = [], filter = [] } = binder.enclosing ?? {};
  return [...must.slice(0, FEW_CLAUSES), ...filter.slice(0, FEW_CLAUSES)].flatMap((other) => {
    if (other === query || other.kind !== "values" || other.values.length > 1) return [];
    const termLists = wordsOf(binder, other);
    return termLists ? holdingWords(other.field, termLists) : other;
  });
}

/** Long text is not indexed whole: the words of each value narrow the documents down, and their stored text decides. */
function bindWholeTexts(binder: Binder, query: Values, termLists: string[][], boost: number): number {
  const { split, fetcher, call } = binder;
  const { field } = query;
  const index = split.words.get(field);
  if (!index) return NO_NODE;
  const wanted = new Set<Key>(query.values);
  const mark = call.markArena();
  const node = binder.bind(allOf([holdingWords(field, termLists), ...besides(binder, query)]), 0);
  const lengths = node === NO_NODE && !fetcher.waiting ? 0 : binder.lengths(index);
  if (node === NO_NODE || fetcher.waiting) return NO_NODE;
  const wantedLengths = new Set(termLists.map((terms) => terms.length));
  const candidates = binder
    .matches(node)
    .filter((doc) => index.footer.lists > 0 || wantedLengths.has(call.lengthOf(lengths, doc)));
  call.rewindArena(mark);
  return binder.union(boost, (union) => {
    split.store.scan(candidates, fetcher, (doc, json) => {
      if (textsAt(parseJsonAsWritten(json), field).some((text) => wanted.has(text))) call.addDocument(union, doc);
    });
  });
}

export function bindRange(binder: Binder, { field, terms, from, to }: Range, boost: number): number {
  const { fetcher } = binder;
  const index = binder.split[terms].get(field);
  if (!index?.mayHold(from?.key, to?.key)) return NO_NODE;
  const { dictionary } = index;
  const before = fetcher.wantedBytes;
  const start = from ? dictionary.countBefore(encodeKey(from.key), !from.inclusive, fetcher) : 0;
  const end = to ? dictionary.countBefore(encodeKey(to.key), to.inclusive, fetcher) : dictionary.size;
  return fetcher.wantedBytes > before ? NO_NODE : bindOrdinals(binder, index, start, end, boost);
}

export function bindPattern(binder: Binder, { field, terms, prefix, test, after }: Pattern, boost: number): number {
  const { fetcher } = binder;
  const index = binder.split[terms].get(field);
  if (!index) return NO_NODE;
  const before = fetcher.wantedBytes;
  const [from, to] = index.dictionary.withPrefix(prefix, fetcher);
  if (fetcher.wantedBytes > before) return NO_NODE;
  if (after) {
    const phrases: Query[] = [];
    index.dictionary.scan(from, to, fetcher, () => {
      const term = index.dictionary.currentKey() as string;
      if (!test || test(term)) phrases.push(phrase(field, [...after, term]));
    });
    return binder.bind(constant(anyOf(phrases)), boost);
  }
  if (!test) return bindOrdinals(binder, index, from, to, boost);
  return binder.union(boost, (union) => {
    index.dictionary.scan(from, to, fetcher, () => {
      if (test(index.dictionary.currentKey() as string)) index.addEntry(union, fetcher);
    });
  });
}

/** The documents that hold a term with an ordinal from `from` up to `to`. */
function bindOrdinals(binder: Binder, index: TermIndex, from: number, to: number, boost: number): number {
  const { fetcher, call } = binder;
  const { isWords, field, tokens } = index.footer;
  if (from >= to) return NO_NODE;
  if (!isWords && to - from === index.dictionary.size) return bindExists(binder, field, boost);
  if (!isWords && readsColumn(to - from, index.dictionary.size, tokens)) {
    const column = index.column(fetcher);
    return column === 0 ? NO_NODE : call.rangeNode(boost, column, from, to);
  }
  return binder.union(boost, (union) => {
    index.dictionary.scanBlocks(from, to, fetcher, () => index.addBlock(union, from, to, fetcher));
  });
}

function readsColumn(terms: number, allTerms: number, values: number): boolean {
  return terms * (VALUES_PER_TERM + (VALUES_PER_POSTING * values) / allTerms) > values;
}

export function bindExists({ split, fetcher, call }: Binder, field: string, boost: number): number {
  const index = split.words.get(field) ?? split.values.get(field);
  if (!index) return NO_NODE;
  if (index.isEverywhere) return call.groupNode(boost, 0, 1);
  const list = index.presence(fetcher);
  return list !== 0 && call.listCount(list) > 0 ? call.setNode(list, boost) : NO_NODE;
}
