// "Did you mean": the indexed words nearest to those of a query that find nothing.
import { NO_NODE, Role } from "../../kernel/constants.ts";
import { analyzerNamed } from "../analysis/analyzer.ts";
import { LIMITS } from "../limits.ts";
import { queryError } from "../query/context.ts";
import { bool, fuzzy, word as wordNode } from "../query/nodes.ts";
import { parseQuery } from "../query/parse.ts";
import type { Query, Word } from "../query/tree.ts";
import { parseJsonAsWritten } from "../schema/json.ts";
import { textsAt } from "../schema/paths.ts";
import { fieldOf, type Schema } from "../schema/types.ts";
import { compareKeys } from "../split/keys.ts";
import { variantsOf } from "./fuzzy.ts";
import { analyzerOf } from "./highlight.ts";
import { Pass } from "./pass.ts";
import { checkRequest } from "./request.ts";
import type { Snapshot } from "./snapshot.ts";
import { TopScores } from "./top.ts";
import type { SearchRequest } from "./types.ts";

export interface Suggestion {
  /** As the analyzer folds it. */
  word: string;
  /** The nearest first, and of those the commonest. */
  suggestions: string[];
}

const MOST_SUGGESTIONS = 5;
/** Words of these lengths may be one edit, or two, from what was meant. */
const ONE_EDIT_FROM = 3;
const TWO_EDITS_FROM = 5;

/** Only documents inside the request's `filter` count, both for what is missing and for what is offered. */
export async function suggest(snapshot: Snapshot, request: SearchRequest): Promise<Suggestion[]> {
  checkRequest(request);
  const { filter, ...unfiltered } = request;
  const within = parseQuery(filter ? { filter } : {}, snapshot.schema);
  const newPass = (...words: Word[]): Pass =>
    new Pass(snapshot, bool({ filter: [within, ...words] }), { timeoutMs: request.timeoutMs });
  const typed = typedWords(parseQuery(unfiltered, snapshot.schema), request.query, snapshot.schema);
  const held = await countWithin(newPass(), [...typed.values()].flat());
  const missing = [...typed].filter(([, words]) => words.every((word) => held.get(word) === 0));
  if (missing.length > LIMITS.suggestedWords) {
    throw queryError(
      `The query is past the limit of ${LIMITS.suggestedWords} unknown words to suggest for. Shorten it.`,
    );
  }
  const pass = newPass();
  const near = await pass.until(() =>
    missing.map(([, words]) =>
      words.flatMap(({ field, term }) => {
        const { length } = [...term];
        const distance = Number(length >= ONE_EDIT_FROM) + Number(length >= TWO_EDITS_FROM);
        const query = fuzzy(field, "words", term, { distance, prefixLength: 0, transpositions: true });
        snapshot.reader.checkTime();
        return variantsOf(snapshot, query, pass.fetcher).map((variant) => ({
          ...variant,
          ...wordNode(field, variant.term),
        }));
      }),
    ),
  );
  const counts = filter ? await countWithin(pass, near.flat()) : undefined;
  const result: Suggestion[] = [];
  for (const [i, [word]] of missing.entries()) {
    const found = new Map<string, { distance: number; frequency: number; source: Word }>();
    for (const variant of near[i]) {
      const { distance = variant.distance, frequency = 0, source = variant } = found.get(variant.term) ?? {};
      const count = counts?.get(variant) ?? variant.frequency;
      if (count > 0)
        found.set(variant.term, {
          distance: Math.min(distance, variant.distance),
          frequency: frequency + count,
          source,
        });
    }
    const ranked = [...found].sort(
      ([s, a], [t, b]) => a.distance - b.distance || b.frequency - a.frequency || compareKeys(s, t),
    );
    const suggestions = new Set<string>();
    for (const [, { source }] of ranked.slice(0, MOST_SUGGESTIONS)) {
      suggestions.add(await spellingOf(snapshot, source, newPass(source)));
    }
    result.push({ word, suggestions: [...suggestions] });
  }
  return result;
}

/** A stem such as `happi` is no word to offer, so it is spelled as in the first document that the pass finds. */
async function spellingOf(snapshot: Snapshot, { field, term }: Word, pass: Pass): Promise<string> {
  const { stem, foldTerms } = analyzerOf(snapshot.schema, field);
  if (!stem) return term;
  const top = new TopScores(snapshot, 1, false);
  await pass.finish(top);
  const [{ split, doc }] = top.ranked;
  const stored = await pass.until(() => snapshot.splits[split].store.get(doc, pass.fetcher));
  const words = textsAt(parseJsonAsWritten(stored?.json as string), field).flatMap((text) => foldTerms(text));
  snapshot.reader.cache.trim();
  return words.find((folded) => stem(folded) === term) ?? term;
}

/** For each word that the query looks for, its term in each field. Fields may stem one word in different ways. */
function typedWords(tree: Query, given: unknown, schema: Schema): Map<string, Word[]> {
  const text = stringsIn(given).join(" ");
  const spellings = new Map<string, Map<string, string>>();
  const typed = new Map<string, Word[]>();
  for (const word of wordsIn(tree)) {
    const name = fieldOf(schema, word.field)?.analyzer as string;
    if (!spellings.has(name)) {
      const { stem, foldTerms } = analyzerNamed(name);
      spellings.set(name, new Map(stem && foldTerms(text).map((folded) => [stem(folded), folded])));
    }
    const spelling = spellings.get(name)?.get(word.term) ?? word.term;
    const words = typed.get(spelling) ?? [];
    if (!words.some(({ field }) => field === word.field)) typed.set(spelling, [...words, word]);
  }
  return typed;
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** Words that must not match are left out. */
function wordsIn(query: Query): Word[] {
  switch (query.kind) {
    case "word":
      return [query];
    case "phrase":
      return query.terms.map((term) => wordNode(query.field, term));
    case "bool":
      return [...query.must, ...query.filter, ...query.should].flatMap(wordsIn);
    case "best":
      return query.queries.flatMap(wordsIn);
    case "boost":
      return wordsIn(query.query);
    default:
      return [];
  }
}

/** How many of the documents that a pass matches hold each word. */
async function countWithin(pass: Pass, words: Word[]): Promise<Map<Word, number>> {
  const counts = new Map(words.map((word) => [word, 0]));
  await pass.finish({
    scores: false,
    orders: false,
    collect(root, binder) {
      const { call } = binder;
      const nodes = words.map((word) => binder.bind(word, 0));
      if (binder.fetcher.waiting) return;
      for (const [i, word] of words.entries()) {
        if (nodes[i] === NO_NODE) continue;
        const both = call.groupNode(0, 0, 1);
        call.addClause(both, Role.MUST, root);
        call.addClause(both, Role.MUST, nodes[i]);
        counts.set(word, (counts.get(word) as number) + call.run(call.closeGroup(both), true, false));
      }
    },
  });
  return counts;
}
