import { analysisKernel } from "./fold.ts";

/** A folded term in a text, with its place among the text's terms and the UTF-16 offsets of its spelling. */
export interface Token {
  term: string;
  position: number;
  start: number;
  end: number;
}

/** The folded terms that are looked for. */
export interface Wanted {
  /** Distinct terms. */
  terms: string[];
  /** Any term that starts with one of these is wanted too, and others that start alike may come with it. */
  prefixes: string[];
}

/** The layout of `Token` in kernel/analysis/finder.ts. */
const TOKEN = { term: 0, position: 4, start: 8, end: 12, bytes: 16 };

/** What the kernel is set to look for, and the terms by the numbers that it gives them. */
let current: Wanted | undefined;
let vocabulary: string[] = [];

/** The wanted tokens of a text. Calls in a row with the same `wanted`, which must not change, share their set-up. */
export function findTokens(tokenizer: number, text: string, wanted: Wanted): Token[] {
  if (wanted !== current) want(wanted);
  return scan(tokenizer, text, false);
}

/** Where every term of a text stands, without making a string of any. */
export function termSpans(tokenizer: number, text: string): Omit<Token, "term">[] {
  return scan(tokenizer, text, true);
}

function want(wanted: Wanted): void {
  const kernel = analysisKernel();
  kernel.call.wantNothing();
  if (wanted.terms.length > 0) {
    const length = kernel.stage(`${wanted.terms.join(" ")} `);
    kernel.call.wantTerms(kernel.staged, length);
  }
  for (const prefix of wanted.prefixes) {
    const length = kernel.stage(prefix);
    kernel.call.wantInitial(kernel.staged, length);
  }
  current = wanted;
  vocabulary = wanted.terms.slice();
}

function scan(tokenizer: number, text: string, all: boolean): Token[] {
  const kernel = analysisKernel();
  const length = kernel.stage(text);
  const count = kernel.call.findTokens(tokenizer, kernel.staged, length, all);
  const tokens: Token[] = [];
  if (count === 0) return tokens;
  const view = kernel.view;
  for (let at = kernel.call.tokensAddress() >>> 0; tokens.length < count; at += TOKEN.bytes) {
    tokens.push({
      term: all ? "" : termNumbered(view.getInt32(at + TOKEN.term, true)),
      position: view.getInt32(at + TOKEN.position, true),
      start: view.getInt32(at + TOKEN.start, true),
      end: view.getInt32(at + TOKEN.end, true),
    });
  }
  return tokens;
}

function termNumbered(number: number): string {
  if (number === vocabulary.length) {
    const kernel = analysisKernel();
    vocabulary.push(kernel.text(kernel.call.termAddress(number), kernel.call.termLength(number)));
  }
  return vocabulary[number];
}
