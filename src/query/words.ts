// Clauses made from text without operators: a word or phrase, and a bag of words.
import type { Analyzer } from "../analysis/analyzer.ts";
import { equalsAny, holdsStrings, type Scalar, type ValueOptions } from "./comparisons.ts";
import type { Context } from "./context.ts";
import { across, type Scope, type Target } from "./fields.ts";
import { allOf, bool, flatBool, NO_CLAUSES, pattern, phrase } from "./nodes.ts";
import { type FuzzyOptions, finishedOrNot, fuzzyTerm, takesPatterns, unfinishedWord } from "./patterns.ts";
import type { Query } from "./tree.ts";

export interface BagOptions extends ValueOptions {
  /** Whether every word is required. */
  all?: boolean;
  /** How many of so many optional words must match. */
  minShould?: (count: number) => number;
  /** Whether the last word is unfinished. */
  prefix?: boolean;
  fuzzy?: FuzzyOptions;
}

/** The text's terms in order, or on a field without words its whole value. Undefined if it has no terms. */
export function phraseOn(
  context: Context,
  target: Target,
  value: Scalar,
  slop: number,
  options: ValueOptions,
): Query | undefined {
  if (!target.analyzer) {
    context.countClauses(1);
    return equalsAny(context, target, [value], options);
  }
  const terms = target.analyzer.terms(typeof value === "string" ? value : String(value));
  context.countClauses(terms.length || 1);
  return terms.length > 0 ? phrase(target.name, terms, slop) : undefined;
}

export function phraseIn(context: Context, scope: Scope, value: Scalar, slop: number, options: ValueOptions) {
  const { targets } = scope;
  if (targets.length === 1 && targets[0].boost === 1) return phraseOn(context, targets[0], value, slop, options);
  return across(scope, (target) => phraseOn(context, target, value, slop, options));
}

/** As `phraseOn`, for text that may stop in the middle of a word. */
export function unfinishedOn(context: Context, target: Target, text: string, options: ValueOptions): Query | undefined {
  const { name, field, analyzer } = target;
  if (!analyzer && (field.type === "keyword" || field.keyword)) return pattern(name, "values", text);
  const start = analyzer && unfinishedWord(analyzer, text);
  if (!analyzer || !start) return phraseOn(context, target, text, 0, options);
  const terms = analyzer.terms(text);
  context.countClauses(terms.length);
  return finishedOrNot(name, terms, start);
}

/** The text as a bag of words in one field. Undefined if it has no terms. */
export function bagOn(context: Context, target: Target, value: Scalar, options: BagOptions): Query | undefined {
  return combine(bagClauses(context, target, value, options), options);
}

/** The text as a bag of words, each of which may be in any field of the scope. */
export function bagIn(context: Context, scope: Scope, value: Scalar, options: BagOptions): Query | undefined {
  const { targets } = scope;
  if (targets.length === 1 && targets[0].boost === 1) return bagOn(context, targets[0], value, options);
  // Fields line up word by word only where their analyzers divide the text alike, so each analyzer has its own bag.
  const groups = new Map<Analyzer | undefined, Map<Target, Query[]>>();
  for (const target of targets) {
    const group = groups.get(target.analyzer) ?? new Map();
    groups.set(target.analyzer, group.set(target, bagClauses(context, target, value, options)));
  }
  const leaders = [...groups.values()].map((group) => ({ ...[...group.keys()][0], boost: 1 }));
  return across({ targets: leaders, tieBreaker: scope.tieBreaker }, ({ analyzer }) => {
    const group = groups.get(analyzer) as Map<Target, Query[]>;
    const fields = { targets: [...group.keys()], tieBreaker: scope.tieBreaker };
    const words = [...group.values()][0].map((_, at) => across(fields, (target) => group.get(target)?.[at]) as Query);
    return combine(words, options);
  });
}

function combine(clauses: Query[], { all, minShould }: BagOptions): Query | undefined {
  if (clauses.length < 2) return clauses[0];
  if (all) return allOf(clauses);
  const wanted = minShould ? minShould(clauses.length) : 1;
  return wanted > 1 ? bool({ should: clauses, minShould: wanted }) : flatBool(NO_CLAUSES, clauses, NO_CLAUSES);
}

function bagClauses(context: Context, target: Target, value: Scalar, options: BagOptions): Query[] {
  const { name, analyzer } = target;
  const { fuzzy, prefix } = options;
  const text = String(value);
  if (!analyzer) {
    if (prefix && holdsStrings(target)) return [unfinishedOn(context, target, text, options) as Query];
    if (fuzzy && takesPatterns(target, options.lenient)) return [fuzzyTerm(target, text, fuzzy)];
    return [phraseOn(context, target, value, 0, options) as Query];
  }
  const terms = analyzer.terms(text);
  context.countClauses(terms.length || 1);
  const runs = hasRun(analyzer, terms) ? splitIntoRuns(analyzer, text) : terms.map((term) => [term]);
  const clauses = runs.map((run) => (fuzzy && run.length === 1 ? fuzzyTerm(target, run[0], fuzzy) : phrase(name, run)));
  const start = prefix && runs.length > 0 ? unfinishedWord(analyzer, text) : undefined;
  if (start) clauses[runs.length - 1] = finishedOrNot(name, runs[runs.length - 1], start);
  return clauses;
}

/** Thai is the first script that is written without spaces. */
const FIRST_UNSPACED = 0x0e00;

/** The analyzer decides: such a letter stays a term of its own beside another. So does an emoji, which is no letter. */
function isUnspaced(analyzer: Analyzer, term: string): boolean {
  return (
    term.charCodeAt(0) >= FIRST_UNSPACED &&
    analyzer.foldTerms(term + term).length > 1 &&
    /^[\p{L}\p{M}\p{N}]/u.test(term)
  );
}

function hasRun(analyzer: Analyzer, terms: string[]): boolean {
  return terms.length > 1 && terms.some((term) => isUnspaced(analyzer, term));
}

/** The text's terms, each alone, except that neighbouring letters of a script without spaces stay together. */
function splitIntoRuns(analyzer: Analyzer, text: string): string[][] {
  const runs: string[][] = [];
  for (const stretch of text.split(/[\s\p{P}\p{Sm}\p{Sc}]+/u)) {
    let inRun = false;
    for (const term of analyzer.terms(stretch)) {
      const unspaced = isUnspaced(analyzer, term);
      if (inRun && unspaced) runs[runs.length - 1].push(term);
      else runs.push([term]);
      inRun = unspaced;
    }
  }
  return runs;
}
