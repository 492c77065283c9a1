import type { Scope } from "./fields.ts";
import { added, flatBool, NO_CLAUSES, phrase, word } from "./nodes.ts";
import type { Query } from "./tree.ts";

/** Far below every limit, so nothing needs counting. */
const LONGEST = 256;

const SPACE = 0x20;
const QUOTE = 0x22;
const PLUS = 0x2b;
const MINUS = 0x2d;

/**
 * A short cut through the `query` syntax for what most queries are: lower-case words in one text field, each perhaps
 * with a sign, or all in one pair of quotes. It gives the tree that `parseInfix` would, or undefined for anything else.
 */
export function parseSimple(text: string, { targets }: Scope): Query | undefined {
  if (targets.length !== 1 || text.length === 0 || text.length > LONGEST) return undefined;
  const { name, analyzer, boost } = targets[0];
  if (!analyzer || boost !== 1) return undefined;
  const isPhrase = text.charCodeAt(0) === QUOTE && text.charCodeAt(text.length - 1) === QUOTE;
  const end = isPhrase ? text.length - 1 : text.length;
  let terms: string[] | undefined;
  let must: Query[] | undefined;
  let should: Query[] | undefined;
  let mustNot: Query[] | undefined;
  for (let at = isPhrase ? 1 : 0; at < end; at++) {
    const sign = text.charCodeAt(at);
    if (!isPhrase && (sign === PLUS || sign === MINUS)) at++;
    const start = at;
    for (; at < end; at++) {
      const unit = text.charCodeAt(at);
      if (unit === SPACE) break;
      if (!((unit >= 0x61 && unit <= 0x7a) || (unit >= 0x30 && unit <= 0x39))) return undefined;
    }
    if (at === start) return undefined;
    const found = analyzer.terms(text.slice(start, at));
    if (found.length !== 1) return undefined;
    if (isPhrase) terms = added(terms, found[0]);
    else if (sign === PLUS) must = added(must, word(name, found[0]));
    else if (sign === MINUS) mustNot = added(mustNot, word(name, found[0]));
    else should = added(should, word(name, found[0]));
  }
  if (isPhrase) return terms && phrase(name, terms);
  return flatBool(must ?? NO_CLAUSES, should ?? NO_CLAUSES, mustNot ?? NO_CLAUSES);
}
