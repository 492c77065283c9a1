// The tokenizer for queries and snippets.
import { fold } from "../analysis/fold";
import { Bytes, create } from "../buffer";

export { findTokens, tokensAddress, wantInitial, wantNothing, wantTerms } from "../analysis/finder";
export { termAddress, termLength } from "../analysis/vocabulary";

const folded = create<Bytes>();

/** Puts a text's terms, with spaces between, at `foldedAddress`, and returns their length. */
export function foldText(tokenizer: u32, source: usize, length: usize): usize {
  folded.length = 0;
  fold(tokenizer, source, length, folded);
  return folded.length;
}

export function foldedAddress(): usize {
  return folded.start;
}
