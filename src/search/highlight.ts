// Where a query matches in one value of a text field.
import { type Analyzer, analyzerNamed } from "../analysis/analyzer.ts";
import { withinEdits } from "../analysis/distance.ts";
import { findTokens, type Token, type Wanted } from "../analysis/finder.ts";
import type { Fuzzy, Pattern, Phrase, Query } from "../query/tree.ts";
import { fieldOf, type Schema } from "../schema/types.ts";

/** A stretch of text that matched. Matches of the same word, phrase or pattern share a `clause`. */
export interface Match {
  start: number;
  end: number;
  clause: number;
}

/** The clauses that one indexed term plays a part in. */
interface Roles {
  /** The term as it is indexed. */
  term: string;
  /** Its number as a word of the query, or -1. */
  word: number;
  phrases: NumberedPhrase[];
}

interface NumberedPhrase {
  phrase: Phrase;
  clause: number;
}

/** A distinct word of a sloppy phrase, and how many more of it the sliding window needs. */
interface PhraseWord {
  place: number;
  lacking: number;
}

/** What a query asks of one text field. */
export interface FieldMatcher {
  field: string;
  analyzer: Analyzer;
  /** Shared by the fields of one query. */
  wanted: Wanted;
  clauses: number;
  roles: Map<string, Roles>;
  expansions: { query: Pattern | Fuzzy; clause: number }[];
  /** What each folded term met so far matches, where that takes stemming or expansions to say. */
  judged?: Map<string, Roles | null>;
}

/** A matcher for each text field that the query's scoring clauses name. */
export function fieldMatchers(query: Query, schema: Schema): FieldMatcher[] {
  const matchers = new Map<string, FieldMatcher>();
  const terms = new Set<string>();
  const wanted: Wanted = { terms: [], prefixes: [] };

  function matcherOf(field: string): FieldMatcher {
    let matcher = matchers.get(field);
    if (!matcher) {
      const analyzer = analyzerOf(schema, field);
      const judged = analyzer.stem && new Map();
      matcher = { field, analyzer, wanted, clauses: 0, roles: new Map(), expansions: [], judged };
      matchers.set(field, matcher);
    }
    return matcher;
  }

  function rolesOf(matcher: FieldMatcher, term: string): Roles {
    let roles = matcher.roles.get(term);
    if (!roles) {
      roles = { term, word: -1, phrases: [] };
      matcher.roles.set(term, roles);
      // Any word with the same first character may have this stem.
      if (matcher.analyzer.stem) wanted.prefixes.push(term);
      else if (terms.size < terms.add(term).size) wanted.terms.push(term);
    }
    return roles;
  }

  function visit(query: Query): void {
    if (query.kind === "word") {
      const matcher = matcherOf(query.field);
      const roles = rolesOf(matcher, query.term);
      if (roles.word < 0) roles.word = matcher.clauses++;
    } else if (query.kind === "phrase") {
      const matcher = matcherOf(query.field);
      const numbered = { phrase: query, clause: matcher.clauses };
      matcher.clauses += query.terms.length;
      for (const term of new Set(query.terms)) rolesOf(matcher, term).phrases.push(numbered);
    } else if ((query.kind === "pattern" || query.kind === "fuzzy") && query.terms === "words") {
      const matcher = matcherOf(query.field);
      matcher.expansions.push({ query, clause: matcher.clauses++ });
      matcher.judged ??= new Map();
      wanted.prefixes.push(prefixOf(query));
    } else if (query.kind === "bool") {
      for (const clause of query.must) visit(clause);
      for (const clause of query.should) visit(clause);
    } else if (query.kind === "best") {
      for (const clause of query.queries) visit(clause);
    } else if (query.kind === "boost") visit(query.query);
  }

  visit(query);
  return [...matchers.values()];
}

export function analyzerOf(schema: Schema, field: string): Analyzer {
  return analyzerNamed(fieldOf(schema, field)?.analyzer ?? "standard");
}

function prefixOf(query: Pattern | Fuzzy): string {
  if (query.kind === "pattern") return query.prefix;
  return query.prefixLength === 0 ? "" : [...query.term].slice(0, query.prefixLength).join("");
}

function expandsTo(query: Pattern | Fuzzy, term: string): boolean {
  const prefix = prefixOf(query);
  if (!term.startsWith(prefix)) return false;
  if (query.kind === "pattern") return query.test?.(term) ?? true;
  return withinEdits(query.term, term, query.distance, query.transpositions) >= 0;
}

function judge(matcher: FieldMatcher, folded: string): Roles | null | undefined {
  if (!matcher.judged) return matcher.roles.get(folded);
  let roles = matcher.judged.get(folded);
  if (roles === undefined) {
    const term = matcher.analyzer.stem?.(folded) ?? folded;
    roles = matcher.roles.get(term) ?? null;
    if (!roles || roles.word < 0) {
      const expansion = matcher.expansions.find(({ query }) => expandsTo(query, term));
      if (expansion) roles = { term, word: expansion.clause, phrases: roles?.phrases ?? [] };
    }
    matcher.judged.set(folded, roles);
  }
  return roles;
}

/** Every match in a text, by where it starts. Matches may overlap. */
export function matchesIn(matcher: FieldMatcher, text: string): Match[] {
  const matches: Match[] = [];
  let phrases: Map<NumberedPhrase, Token[]> | undefined;
  for (const token of findTokens(matcher.analyzer.tokenizer, text, matcher.wanted)) {
    const roles = judge(matcher, token.term);
    if (!roles) continue;
    if (roles.word >= 0) matches.push({ start: token.start, end: token.end, clause: roles.word });
    token.term = roles.term;
    for (const phrase of roles.phrases) {
      phrases ??= new Map();
      const tokens = phrases.get(phrase);
      if (tokens) tokens.push(token);
      else phrases.set(phrase, [token]);
    }
  }
  if (!phrases) return matches;
  for (const [numbered, tokens] of phrases) {
    if (tokens.length < numbered.phrase.terms.length) continue;
    (numbered.phrase.slop === 0 ? addExact : addNear)(numbered, tokens, matches);
  }
  return matches.length > 1 ? matches.sort((a, b) => a.start - b.start) : matches;
}

/** Adds each occurrence of a phrase as one match. Knuth-Morris-Pratt keeps repeated words linear. */
function addExact({ phrase: { terms }, clause }: NumberedPhrase, tokens: Token[], matches: Match[]): void {
  const fallback = [0, 0];
  const advance = (matched: number, term: string): number => {
    while (matched > 0 && terms[matched] !== term) matched = fallback[matched];
    return terms[matched] === term ? matched + 1 : 0;
  };
  for (let i = 1; i < terms.length; i++) fallback.push(advance(fallback[i], terms[i]));

  for (let i = 0, matched = 0; i < tokens.length; i++) {
    if (i > 0 && tokens[i].position !== tokens[i - 1].position + 1) matched = 0;
    matched = advance(matched, tokens[i].term);
    if (matched === terms.length) matches.push({ start: tokens[i + 1 - matched].start, end: tokens[i].end, clause });
  }
}

/**
 * Adds a sloppy phrase's words wherever all of them stand within `slop` moves of their places. A repeated word has no
 * one place, so a phrase with one counts wherever its words stand in any order, with at most `slop` others between.
 */
function addNear({ phrase: { terms, slop }, clause }: NumberedPhrase, tokens: Token[], matches: Match[]): void {
  const words = new Map<string, PhraseWord>();
  for (const term of terms) {
    const word = words.get(term);
    if (word) word.lacking++;
    else words.set(term, { place: words.size, lacking: 1 });
  }
  const repeats = words.size < terms.length;
  const spread = repeats ? terms.length - 1 + slop : slop;
  const found = tokens
    .map(({ term, position, start, end }) => {
      const word = words.get(term) as PhraseWord;
      return { word, at: repeats ? position : position - word.place, start, end, clause: clause + word.place };
    })
    .sort((a, b) => a.at - b.at);

  let lacking = terms.length;
  for (let first = 0, last = 0, added = 0; last < found.length; last++) {
    if (found[last].word.lacking-- > 0) lacking--;
    for (; found[last].at - found[first].at > spread; first++) if (++found[first].word.lacking > 0) lacking++;
    if (lacking === 0) for (added = Math.max(added, first); added <= last; added++) matches.push(found[added]);
  }
}

/** The parts of the matches between two offsets, counted from the first, with those that touch made one. */
export function rangesBetween(matches: Match[], from: number, to: number): [number, number][] {
  const ranges: [number, number][] = [];
  let last: [number, number] | undefined;
  for (const match of matches) {
    if (match.start >= to) break;
    if (match.end <= from) continue;
    const start = Math.max(match.start, from) - from;
    const end = Math.min(match.end, to) - from;
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else {
      last = [start, end];
      ranges.push(last);
    }
  }
  return ranges;
}
