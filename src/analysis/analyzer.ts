import { BESPIN, STANDARD } from "../../kernel/analysis/tokenizers.ts";
import { PigeonholeError } from "../errors.ts";
import { foldTerms } from "./fold.ts";

/** Turns text into terms. */
export interface Analyzer {
  name: string;
  /** Which of the kernel's tokenizers it starts with. */
  tokenizer: number;
  /** From a folded term to the term that is indexed, which is never empty and starts with the same character. */
  stem?: (term: string) => string;
  /** The terms that the index holds for a text, in order. */
  terms(text: string): string[];
  /** The same before stemming: for prefixes, wildcards and fuzzy words. */
  foldTerms(text: string): string[];
}

const LANGUAGES = [
  "danish",
  "dutch",
  "english",
  "finnish",
  "french",
  "german",
  "hungarian",
  "italian",
  "norwegian",
  "portuguese",
  "romanian",
  "russian",
  "spanish",
  "swedish",
  "turkish",
];

export const ANALYZERS: readonly string[] = ["standard", "bespin", ...LANGUAGES];

const loaded = new Map<string, Analyzer>();
define("standard", STANDARD);
define("bespin", BESPIN);

function define(name: string, tokenizer: number, stem?: (term: string) => string): void {
  const fold = (text: string): string[] => foldTerms(tokenizer, text);
  loaded.set(name, { name, tokenizer, stem, foldTerms: fold, terms: stem ? (text) => fold(text).map(stem) : fold });
}

function checkName(name: string): void {
  if (ANALYZERS.includes(name)) return;
  throw new PigeonholeError(
    "usage",
    `There is no analyzer ${JSON.stringify(name)}. Use one of ${ANALYZERS.join(", ")}.`,
  );
}

/** Makes these analyzers ready for `analyzerNamed`. A stemmer's code is imported only when it is named here. */
export async function loadAnalyzers(names: Iterable<string>): Promise<void> {
  for (const name of names) {
    if (loaded.has(name)) continue;
    checkName(name);
    const { loadStemmer } = await import("./stemmer.ts");
    define(name, STANDARD, await loadStemmer(name));
  }
}

/** `standard` and `bespin` are always there; a language needs `loadAnalyzers` first. */
export function analyzerNamed(name: string): Analyzer {
  const analyzer = loaded.get(name);
  if (analyzer) return analyzer;
  checkName(name);
  throw new Error(`The analyzer "${name}" was used before loadAnalyzers had loaded it.`);
}
