import { STANDARD } from "../../kernel/analysis/tokenizers.ts";
import { foldTerms } from "./fold.ts";
import { SPELLINGS } from "./spellings.ts";

type Stem = (term: string) => string;

/** Longer terms are hashes and the like, not words, and are left whole. */
const LONGEST_WORD = 64;

/** A language's stemmer for folded terms. Snippets rely on a stem starting with its term's first character. */
export async function loadStemmer(language: string): Promise<Stem> {
  const stem = language === "english" ? (await import("porter2")).stem : await loadSnowball(language);
  return (term) => {
    if (term.length > LONGEST_WORD) return term;
    const stemmed = stem(term);
    return stemmed.codePointAt(0) === term.codePointAt(0) ? stemmed : term;
  };
}

async function loadSnowball(language: string): Promise<Stem> {
  const snowball = (await import("snowball-stemmers")).default.newStemmer(language);
  const { respell = [], trim } = SPELLINGS[language];
  return (term) => {
    let word = term;
    for (const [pattern, replacement] of respell) word = word.replace(pattern, replacement);
    const stemmed = snowball.stem(word);
    const folded = term.startsWith(stemmed) ? stemmed : foldTerms(STANDARD, stemmed).join("");
    return withWholeNumber(trim ? folded.replace(trim, "") : folded, term);
  };
}

/** The Danish and Finnish stemmers take a doubled digit for a doubled consonant, and would make `200` of `2000`. */
function withWholeNumber(stem: string, term: string): string {
  return term.startsWith(stem) ? stem + (/^\p{N}+/u.exec(term.slice(stem.length))?.[0] ?? "") : stem;
}
