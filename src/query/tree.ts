import type { Key } from "../schema/types.ts";

/**
 * The one form that every syntax is parsed into. Its fields exist, its words are analysed and its values are keys of
 * their field's type, so searching needs neither an analyzer nor a check.
 */
export type Query = All | None | Word | Phrase | Bool | Best | Boost | Values | Range | Exists | Pattern | Fuzzy;

/** Every document, scoring 1. */
export interface All {
  kind: "all";
}

export interface None {
  kind: "none";
}

/** One term of a text field, scored by BM25. */
export interface Word {
  kind: "word";
  field: string;
  term: string;
}

/** Two or more terms of a text field, in order, or within `slop` moves of it. */
export interface Phrase {
  kind: "phrase";
  field: string;
  terms: string[];
  slop: number;
}

/**
 * Documents that match every `must` and `filter`, no `mustNot`, and at least `minShould` of `should`.
 * The score is the sum over `must` plus the sum over `should`. `minShould` is taken as it stands: the parser sets it
 * to 1 where nothing else is required. With only `mustNot`, every other document matches, scoring 0.
 */
export interface Bool {
  kind: "bool";
  must: readonly Query[];
  should: readonly Query[];
  filter: readonly Query[];
  mustNot: readonly Query[];
  minShould: number;
}

/** Any of the queries; scores the best of them plus `tieBreaker` times the rest. */
export interface Best {
  kind: "best";
  queries: readonly Query[];
  tieBreaker: number;
}

/** `boost` is finite and not negative. */
export interface Boost {
  kind: "boost";
  query: Query;
  boost: number;
}

/** A field, of any type, that holds one of these whole values. Scores 1. */
export interface Values {
  kind: "values";
  field: string;
  values: Key[];
}

export interface Bound {
  key: Key;
  inclusive: boolean;
}

/** Which of a field's terms a clause looks through: the words of a text field, or whole values. */
export type Terms = "words" | "values";

/** A term between two bounds; strings compare by code point. Scores 1. */
export interface Range {
  kind: "range";
  field: string;
  terms: Terms;
  from?: Bound;
  to?: Bound;
}

/** A field with any value. Scores 1. */
export interface Exists {
  kind: "exists";
  field: string;
}

/** A string term that starts with `prefix` and, if given, passes `test`: prefixes and wildcards. Scores 1. */
export interface Pattern {
  kind: "pattern";
  field: string;
  terms: Terms;
  prefix: string;
  test?: (term: string) => boolean;
  /** Words that must stand right before the term. */
  after?: string[];
}

/** A string term within `distance` edits of `term`, whose first `prefixLength` code points are the same. */
export interface Fuzzy {
  kind: "fuzzy";
  field: string;
  terms: Terms;
  term: string;
  distance: number;
  prefixLength: number;
  /** Whether swapping two neighbours is one edit. */
  transpositions: boolean;
}
