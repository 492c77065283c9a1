import { termSpans } from "../analysis/finder.ts";
import type { Query } from "../query/tree.ts";
import { textsAt } from "../schema/paths.ts";
import type { Schema } from "../schema/types.ts";
import { analyzerOf, type FieldMatcher, fieldMatchers, type Match, matchesIn, rangesBetween } from "./highlight.ts";
import type { Document, Snippet } from "./types.ts";

/** The most UTF-16 units in a snippet. */
const WIDTH = 200;
/** How far a cut moves to fall on a space, before it settles for the edge of a term. */
const REACH = 24;

/** Matches that fit in one snippet. */
interface Cluster {
  start: number;
  end: number;
  distinct: number;
  count: number;
}

/** Gives each document's snippet for a query. The schema's analyzers must be loaded. */
export function snippeter(query: Query, schema: Schema): (doc: Document) => Snippet | undefined {
  const matchers = fieldMatchers(query, schema);
  return (doc) => bestSnippet(matchers, doc) ?? opening(schema, doc);
}

/** Gives all of a query's matches in one value of a field, as `[start, end)` offsets in order. */
export function highlights(query: Query, schema: Schema, field: string): (text: string) => [number, number][] {
  const matcher = fieldMatchers(query, schema).find((candidate) => candidate.field === field);
  return (text) => (matcher ? rangesBetween(matchesIn(matcher, text), 0, text.length) : []);
}

function bestSnippet(matchers: FieldMatcher[], doc: Document): Snippet | undefined {
  let best: { matcher: FieldMatcher; text: string; matches: Match[]; cluster: Cluster } | undefined;
  for (const matcher of matchers) {
    for (const text of textsAt(doc, matcher.field)) {
      const matches = matchesIn(matcher, text);
      if (matches.length === 0) continue;
      const cluster = bestCluster(matches);
      // Of values that match alike, the longer gives more context: the body rather than the title.
      if (!best || (compare(cluster, best.cluster) || text.length - best.text.length) > 0) {
        best = { matcher, text, matches, cluster };
      }
    }
  }
  if (!best) return undefined;
  const { matcher, text, matches, cluster } = best;
  const [from, to] = windowAround(text, cluster.start, cluster.end, matcher.analyzer.tokenizer);
  return { field: matcher.field, text: text.slice(from, to), matches: rangesBetween(matches, from, to) };
}

/** The start of the longest text. */
function opening(schema: Schema, doc: Document): Snippet | undefined {
  let field = "";
  let longest = "";
  for (const name of Object.keys(schema.fields)) {
    if (schema.fields[name].type !== "text") continue;
    for (const text of textsAt(doc, name)) {
      if (text.length <= longest.length) continue;
      field = name;
      longest = text;
    }
  }
  if (longest === "") return undefined;
  const [, to] = windowAround(longest, 0, 0, analyzerOf(schema, field).tokenizer);
  return { field, text: longest.slice(0, to), matches: [] };
}

function compare(a: Cluster, b: Cluster): number {
  return a.distinct - b.distinct || a.count - b.count;
}

/** How many matches of each clause the sliding window holds. All are 0 between calls. */
const held: number[] = [];

/** The first run of matches that fits a snippet and has the most distinct clauses, and then the most matches. */
function bestCluster(matches: Match[]): Cluster {
  const best: Cluster = { start: 0, end: 0, distinct: 0, count: 0 };
  let bestFirst = 0;
  for (let first = 0, next = 0, distinct = 0; first < matches.length; first++) {
    const limit = matches[first].start + WIDTH;
    for (; next < matches.length && (next === first || matches[next].end <= limit); next++) {
      const { clause } = matches[next];
      while (held.length <= clause) held.push(0);
      if (held[clause]++ === 0) distinct++;
    }
    if ((distinct - best.distinct || next - first - best.count) > 0) {
      best.distinct = distinct;
      best.count = next - first;
      bestFirst = first;
    }
    if (--held[matches[first].clause] === 0) distinct--;
  }
  best.start = matches[bestFirst].start;
  for (let i = bestFirst; i < bestFirst + best.count; i++) best.end = Math.max(best.end, matches[i].end);
  return best;
}

/** A snippet's offsets, with `start` to `end` in its middle. A stretch too long to fit keeps its beginning. */
function windowAround(text: string, start: number, end: number, tokenizer: number): [number, number] {
  if (text.length <= WIDTH) return [0, text.length];
  const spare = Math.max(0, WIDTH - (end - start));
  const from = cutAfter(text, Math.max(0, Math.min(start - (spare >> 1), text.length - WIDTH)), start, tokenizer);
  return [from, cutBefore(text, from + WIDTH, end - from <= WIDTH ? end : from, from, tokenizer)];
}

/** The first good place to start from `at` on, and no later than `limit`. */
function cutAfter(text: string, at: number, limit: number, tokenizer: number): number {
  if (at === 0) return 0;
  for (let cut = at; cut <= Math.min(at + REACH, limit); cut++) {
    if (isSpace(text, cut - 1) && !isSpace(text, cut)) return cut;
  }
  // The first term of the slice may be the tail of one.
  const from = whole(text, Math.max(0, at - REACH));
  for (const to of [Math.min(at + REACH, limit), limit]) {
    const next = termSpans(tokenizer, text.slice(from, to)).find(
      (span) => span.position > 0 && from + span.start >= at,
    );
    if (next) return from + next.start;
  }
  return limit;
}

/** The last good place to end up to `at`, and no sooner than `limit`. It cuts a term only if nothing else is left. */
function cutBefore(text: string, at: number, limit: number, start: number, tokenizer: number): number {
  if (at >= text.length) return text.length;
  for (let cut = at; cut >= Math.max(at - REACH, limit); cut--) {
    if (isSpace(text, cut) && !isSpace(text, cut - 1)) return cut;
  }
  for (const from of [whole(text, Math.max(at - REACH, limit)), limit]) {
    const last = termSpans(tokenizer, text.slice(from, at + REACH)).findLast((span) => from + span.end <= at);
    if (last) return from + last.end;
  }
  return limit > start ? limit : whole(text, at);
}

function isSpace(text: string, at: number): boolean {
  return text.charCodeAt(at) <= 0x20;
}

/** Steps back out of a surrogate pair. */
function whole(text: string, at: number): number {
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at;
}
