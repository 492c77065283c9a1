// Answers a postfix query from each part alone, and puts the parts' answers together.
import { PigeonholeError } from "../errors.ts";
import { parseQuery } from "../query/parse.ts";
import type { Query } from "../query/tree.ts";
import { findOverlap } from "./folder.ts";
import { SCHEMA } from "./invert.ts";
import type { PartSummary } from "./part.ts";
import { decodePostings } from "./postings.ts";

export const SHOWN = 10;

/** Rising ids, or all ids but these. A part does not know its lines without words, so a NOT is never spelled out. */
interface Ids {
  listed: Float64Array;
  isInverse: boolean;
}

/** The hits from a part's least id to its greatest. */
export interface PartAnswer {
  total: number;
  first: number[];
}

export function parse(query: string): Query {
  return parseQuery({ query, syntax: "postfix" }, SCHEMA);
}

export function termsOf(query: Query): string[] {
  if (query.kind === "word") return [query.term];
  return query.kind === "bool" ? [query.must, query.filter, query.should, query.mustNot].flat().flatMap(termsOf) : [];
}

/** `values` holds the part's value for each of the query's terms that it has. */
export function answerPart(query: Query, values: Map<string, Uint8Array>, part: PartSummary): PartAnswer {
  const { listed, isInverse } = evaluate(query, values);
  if (!isInverse) return { total: listed.length, first: [...listed.subarray(0, SHOWN)] };
  const first: number[] = [];
  for (let id = part.firstId, at = 0; id <= part.lastId && first.length < SHOWN; id++) {
    if (listed[at] === id) at++;
    else first.push(id);
  }
  return { total: part.lastId + 1 - part.firstId - listed.length, first };
}

/** Refuses parts that cannot be searched one by one, or that are not of a collection of so many lines. */
export function checkFit(parts: PartSummary[], collection: string, lines: number): void {
  const overlap = findOverlap(parts);
  if (overlap) throw new PigeonholeError("input", overlap);
  const beyond = parts.find(({ lastId }) => lastId >= lines);
  if (!beyond) return;
  throw new PigeonholeError(
    "input",
    `${beyond.path} holds the id ${beyond.lastId}, and the last line of ${collection} has the id ${lines - 1}. ` +
      "Name the collection that the index was built from.",
  );
}

/** The answer over all lines, of which those outside every part's ids have no word. */
export function unite(query: Query, parts: PartSummary[], answers: PartAnswer[], lines: number): PartAnswer {
  const findsWordless = evaluate(query, new Map()).isInverse;
  const united: PartAnswer = { total: 0, first: [] };
  let next = 0;
  const passTo = (end: number): void => {
    if (!findsWordless) return;
    united.total += end - next;
    while (next < end && united.first.length < SHOWN) united.first.push(next++);
  };
  const filled = parts.map((part, i) => ({ ...part, ...answers[i] })).filter(({ terms }) => terms > 0);
  for (const { firstId, lastId, total, first } of filled.sort((a, b) => a.firstId - b.firstId)) {
    passTo(firstId);
    united.total += total;
    united.first.push(...first.slice(0, SHOWN - united.first.length));
    next = lastId + 1;
  }
  passTo(lines);
  return united;
}

function evaluate(query: Query, values: Map<string, Uint8Array>): Ids {
  const only = (listed: number[], isInverse = false): Ids => ({ listed: Float64Array.from(listed), isInverse });
  const each = (clauses: readonly Query[]): Ids[] => clauses.map((clause) => evaluate(clause, values));
  switch (query.kind) {
    case "all":
    case "none":
      return only([], query.kind === "all");
    case "word": {
      const ids: number[] = [];
      const value = values.get(query.term);
      if (value) decodePostings(value, (id) => ids.push(id));
      return only(ids);
    }
    case "bool": {
      const any = query.minShould > 0 ? [not(each(query.should).map(not).reduce(and))] : [];
      return [...each(query.must), ...each(query.filter), ...any, ...each(query.mustNot).map(not)].reduce(and);
    }
    default:
      throw new Error(`A postfix query has no ${query.kind} clause.`);
  }
}

function not({ listed, isInverse }: Ids): Ids {
  return { listed, isInverse: !isInverse };
}

function and(a: Ids, b: Ids): Ids {
  const isInverse = a.isInverse && b.isInverse;
  const [left, right] = [a.listed, b.listed];
  const listed = new Float64Array(left.length + right.length);
  let count = 0;
  for (let i = 0, j = 0; i < left.length || j < right.length; ) {
    const inLeft = j === right.length || (i < left.length && left[i] <= right[j]);
    const inRight = i === left.length || (j < right.length && right[j] <= left[i]);
    const isHit = inLeft !== a.isInverse && inRight !== b.isInverse;
    if (isHit !== isInverse) listed[count++] = inLeft ? left[i] : right[j];
    if (inLeft) i++;
    if (inRight) j++;
  }
  return { listed: listed.subarray(0, count), isInverse };
}
