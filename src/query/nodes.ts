// One constructor for each kind of node, so that every node of a kind has the same shape in the engine.
import type { Key } from "../schema/types.ts";
import type { All, Bool, Bound, Exists, Fuzzy, None, Pattern, Query, Range, Terms, Word } from "./tree.ts";

export const ALL: All = Object.freeze({ kind: "all" });
export const NONE: None = Object.freeze({ kind: "none" });
export const NO_CLAUSES: readonly Query[] = Object.freeze([]);

/** The list with one more item. Most lists of clauses stay empty, so none is made before its first item. */
export function added<Item>(list: Item[] | undefined, item: Item): Item[] {
  if (!list) return [item];
  // A push would reserve room for sixteen more.
  if (list.length === 1) return [list[0], item];
  list.push(item);
  return list;
}

export function word(field: string, term: string): Word {
  return { kind: "word", field, term };
}

/** With one term it is that word, and with none it matches nothing. */
export function phrase(field: string, terms: string[], slop = 0): Query {
  if (terms.length > 1) return { kind: "phrase", field, terms, slop };
  return terms.length === 1 ? word(field, terms[0]) : NONE;
}

/** A lone scoring clause is itself. `minShould` defaults to 1 where `should` alone says what matches. */
export function bool(clauses: Partial<Omit<Bool, "kind">>): Query {
  const { must = NO_CLAUSES, should = NO_CLAUSES, filter = NO_CLAUSES, mustNot = NO_CLAUSES } = clauses;
  const minShould = clauses.minShould ?? (should.length > 0 && must.length + filter.length === 0 ? 1 : 0);
  return boolOf(must, should, filter, mustNot, minShould);
}

type Clauses = readonly Query[];

function boolOf(must: Clauses, should: Clauses, filter: Clauses, mustNot: Clauses, minShould: number): Query {
  if (minShould > should.length) return NONE;
  if (filter.length + mustNot.length === 0) {
    if (must.length + should.length === 0) return ALL;
    if (must.length + should.length === 1 && minShould === should.length) return must.length ? must[0] : should[0];
  }
  return { kind: "bool", must, should, filter, mustNot, minShould };
}

/** Matches where any of the queries does, and adds their scores. */
export function anyOf(queries: Clauses): Query {
  return boolOf(NO_CLAUSES, queries, NO_CLAUSES, NO_CLAUSES, 1);
}

export function allOf(queries: Clauses): Query {
  return boolOf(queries, NO_CLAUSES, NO_CLAUSES, NO_CLAUSES, 0);
}

export function not(query: Query): Query {
  return flatBool(NO_CLAUSES, NO_CLAUSES, [query]);
}

/** As `bool`, with the clauses of an AND inside an AND, or of an OR inside an OR, lifted out. */
export function flatBool(must: Clauses, should: Clauses, mustNot: Clauses): Query {
  const minShould = should.length > 0 && must.length === 0 ? 1 : 0;
  return boolOf(lifted(must, "must"), lifted(should, "should"), NO_CLAUSES, lifted(mustNot, "should"), minShould);
}

function lifted(clauses: Clauses, role: "must" | "should"): Clauses {
  let flat: Query[] | undefined;
  for (let at = 0; at < clauses.length; at++) {
    const clause = clauses[at];
    if (hasOnly(clause, role)) {
      flat ??= clauses.slice(0, at);
      for (const inner of clause[role]) flat.push(inner);
    } else {
      flat?.push(clause);
    }
  }
  return flat ?? clauses;
}

function hasOnly(query: Query, role: "must" | "should"): query is Bool {
  if (query.kind !== "bool" || query.filter.length + query.mustNot.length > 0) return false;
  return role === "must" ? query.should.length === 0 : query.must.length === 0 && query.minShould === 1;
}

/** Matches as the query does, and scores 1. */
export function constant(query: Query): Query {
  return boolOf([ALL], NO_CLAUSES, [query], NO_CLAUSES, 0);
}

/** Whether all its matches score alike. */
export function isConstant(query: Query): boolean {
  switch (query.kind) {
    case "word":
    case "phrase":
    case "fuzzy":
    case "best":
      return false;
    case "boost":
      return isConstant(query.query);
    case "bool":
      return query.should.length === 0 && query.must.every(isConstant);
    default:
      return true;
  }
}

export function best(queries: readonly Query[], tieBreaker = 0): Query {
  if (queries.length > 1) return { kind: "best", queries, tieBreaker };
  return queries.length === 1 ? queries[0] : NONE;
}

export function boost(query: Query, factor: number): Query {
  return factor === 1 || query.kind === "none" ? query : { kind: "boost", query, boost: factor };
}

export function values(field: string, keys: Key[]): Query {
  return keys.length === 0 ? NONE : { kind: "values", field, values: keys };
}

export function range(field: string, terms: Terms, from: Bound | undefined, to: Bound | undefined): Range {
  return { kind: "range", field, terms, from, to };
}

export function exists(field: string): Exists {
  return { kind: "exists", field };
}

export function pattern(field: string, terms: Terms, prefix: string, test?: Pattern["test"]): Pattern {
  return { kind: "pattern", field, terms, prefix, test, after: undefined };
}

export type Fuzziness = Pick<Fuzzy, "distance" | "prefixLength" | "transpositions">;

export function fuzzy(field: string, terms: Terms, term: string, fuzziness: Fuzziness): Fuzzy {
  const { distance, prefixLength, transpositions } = fuzziness;
  return { kind: "fuzzy", field, terms, term, distance, prefixLength, transpositions };
}
