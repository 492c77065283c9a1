// Clauses that stand for many terms: prefixes, wildcards, fuzzy words and the unfinished word of type-ahead.
import type { Analyzer } from "../analysis/analyzer.ts";
import { quoted } from "../schema/values.ts";
import { holdsStrings, termsOf } from "./comparisons.ts";
import { type Context, queryError } from "./context.ts";
import type { Target } from "./fields.ts";
import { allOf, anyOf, best, fuzzy, NONE, pattern, phrase, values, word } from "./nodes.ts";
import type { Pattern, Query, Terms } from "./tree.ts";
import { isPrefix, type Wildcards, wildcardTest } from "./wildcard.ts";

export interface FuzzyOptions {
  /** The lengths, in code points, from which a term may have one edit and two. */
  oneEditFrom: number;
  twoEditsFrom: number;
  prefixLength: number;
  transpositions: boolean;
}

export const AUTO_FUZZY: FuzzyOptions = { oneEditFrom: 3, twoEditsFrom: 6, prefixLength: 0, transpositions: true };
export const MOST_EDITS = 2;

/** Analysed in a wildcard's place, a letter shows whether the text beside it is part of the same word. */
const STAND_IN = "x";

export function withEdits(options: FuzzyOptions, edits: number): FuzzyOptions {
  const never = Number.POSITIVE_INFINITY;
  return { ...options, oneEditFrom: edits >= 1 ? 0 : never, twoEditsFrom: edits >= 2 ? 0 : never };
}

/** Whether the field has strings to look through. It is an error that it has none, unless `lenient`. */
export function takesPatterns(target: Target, lenient?: boolean): boolean {
  if (holdsStrings(target) || lenient) return holdsStrings(target);
  throw queryError(
    `The field ${quoted(target.name)} is a ${target.field.type}, and a prefix, wildcard or fuzzy search needs strings. ` +
      "Use a value or a range.",
  );
}

/** A term that fits the pattern. No word of a text field can fit one that spans several words. */
export function termPattern(target: Target, parts: Wildcards, ignoreCase: boolean): Query {
  const { name, analyzer } = target;
  if (analyzer) {
    const words = wordPatterns(analyzer, parts);
    return words.length === 1 ? patternOn(name, "words", words[0]) : NONE;
  }
  if (!ignoreCase) return parts.length === 1 ? values(name, parts) : patternOn(name, termsOf(target), parts);
  const test = wildcardTest(parts.map(caseless));
  return pattern(name, termsOf(target), "", (term) => test(caseless(term)));
}

/** A typed word with wildcards. Where it is several words (`O'Ne*`), each is required, and one with a wildcard follows the plain ones before it. */
export function typedPattern(context: Context, target: Target, parts: Wildcards): Query | undefined {
  const { name, analyzer } = target;
  if (!analyzer) return termPattern(target, parts, false);
  const required: Query[] = [];
  let literal: string[] = [];
  const endLiteral = (): string[] | undefined => {
    if (literal.length === 0) return undefined;
    const terms = analyzer.terms(literal.join(" "));
    required.push(phrase(name, terms));
    literal = [];
    return terms;
  };
  const words = wordPatterns(analyzer, parts);
  context.countClauses(words.length);
  if (words.length > 1 && context.purpose !== "search") {
    throw queryError(
      `${quoted(parts.join(""))} is several words in ${quoted(name)}, and would match more than values that look like it. ` +
        `Write ${name}.keyword before the colon, or join the words with AND: a ${context.purpose} never guesses.`,
    );
  }
  for (const part of words) {
    if (part.length === 1) {
      literal.push(part[0]);
    } else {
      const after = endLiteral();
      if (part[0] !== "" || !isPrefix(part)) required.push({ ...patternOn(name, "words", part), after });
    }
  }
  endLiteral();
  return required.length > 0 ? allOf(required) : undefined;
}

/** The start of the word that is still being typed at the end of the text, if one is. */
export function unfinishedWord(analyzer: Analyzer, text: string): string | undefined {
  return (
    analyzer
      .foldTerms(text + STAND_IN)
      .at(-1)
      ?.slice(0, -STAND_IN.length) || undefined
  );
}

/** `terms` as they stand, or with the last one going on from `start`. A finished word keeps its score and its stem. */
export function finishedOrNot(field: string, terms: string[], start: string): Query {
  const goesOn = pattern(field, "words", start);
  const after = terms.slice(0, -1);
  return anyOf([phrase(field, terms), after.length > 0 ? allOf([phrase(field, after), { ...goesOn, after }]) : goesOn]);
}

/** A term that needs no more analysis, or one within the edits that its length allows. */
export function fuzzyTerm(target: Target, term: string, options: FuzzyOptions): Query {
  const length = [...term].length;
  const distance = length >= options.twoEditsFrom ? 2 : length >= options.oneEditFrom ? 1 : 0;
  if (distance > 0) return fuzzy(target.name, termsOf(target), term, { ...options, distance });
  return target.analyzer ? word(target.name, term) : values(target.name, [term]);
}

/** Edits count from the spelling as typed. Its own stem may be further off than that, and is found as well. */
export function fuzzyText(context: Context, target: Target, text: string, options: FuzzyOptions): Query | undefined {
  const { name, analyzer } = target;
  if (!analyzer) return fuzzyTerm(target, text, options);
  const spellings = analyzer.foldTerms(text);
  if (spellings.length === 0) return undefined;
  context.countClauses(spellings.length);
  const stems = analyzer.terms(text);
  const near = spellings.map((spelling) => fuzzyTerm(target, spelling, options));
  if (near.every((clause) => clause.kind === "word")) return phrase(name, stems);
  return allOf(
    near.map((clause, at) => (stems[at] === spellings[at] ? clause : best([word(name, stems[at]), clause]))),
  );
}

function patternOn(field: string, terms: Terms, parts: Wildcards): Pattern {
  if (parts.length > 1) return pattern(field, terms, parts[0], isPrefix(parts) ? undefined : wildcardTest(parts));
  return pattern(field, terms, parts[0], (term) => term === parts[0]);
}

/** Folds the pattern's text as words are folded, and divides it where words divide. */
function wordPatterns(analyzer: Analyzer, parts: Wildcards): Wildcards[] {
  const words: Wildcards[] = [];
  for (let at = 0; at < parts.length; at += 2) {
    const before = at > 0 ? STAND_IN : "";
    const after = at + 1 < parts.length ? STAND_IN : "";
    const terms = analyzer.foldTerms(before + parts[at] + after);
    terms.forEach((term, place) => {
      const continues = place === 0 && at > 0;
      const text = term.slice(
        continues ? before.length : 0,
        term.length - (place === terms.length - 1 ? after.length : 0),
      );
      if (continues) words[words.length - 1].push(parts[at - 1], text);
      else words.push([text]);
    });
  }
  return words;
}

/** Lower-casing alone would spell a sigma by its place in the word, which a pattern does not know. */
function caseless(text: string): string {
  return text.toLowerCase().replaceAll("ς", "σ");
}
