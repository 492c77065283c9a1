// Finds where the terms that a query may want stand in a text, for snippets.
import { Bytes, create, Span } from "../buffer";
import { foldWithOrigins } from "./fold";
import { Origins } from "./origins";
import { SPACE } from "./utf8";
import { clearVocabulary, enter, lookUp } from "./vocabulary";

/** A term in a text. src/analysis/finder.ts reads it as four integers. */
@unmanaged
class Token {
  /** Its number in the vocabulary. */
  term: i32;
  /** How many terms come before it. */
  position: u32;
  /** UTF-16 offsets in the source. */
  start: u32;
  end: u32;
}

/** In a mask of lengths, the bit of length 0, which no term has: terms not yet in the vocabulary are wanted too. */
const UNKNOWN: u32 = 1;
const EVERY_TERM: u32 = u32.MAX_VALUE;

/** By a term's first byte, the lengths that are wanted. It turns most tokens away unhashed. */
const wanted = changetype<Span<u32>>(memory.data(256 * sizeof<u32>(), 16));
const folded = create<Bytes>();
const pieces = create<Bytes>();
const origins = create<Origins>();
const tokens = create<Bytes>();

function lengthBit(length: usize): u32 {
  return u32(1) << min<u32>(u32(length), 31);
}

export function wantNothing(): void {
  memory.fill(wanted.address, 0, 256 * sizeof<u32>());
  clearVocabulary();
}

/** Wants each of these distinct terms, which a space ends. The vocabulary numbers them in order. */
export function wantTerms(source: usize, length: usize): void {
  for (let start = source, at = source; at < source + length; at++) {
    if (load<u8>(at) !== SPACE) continue;
    const initial = load<u8>(start);
    wanted.set(initial, wanted.get(initial) | lengthBit(at - start));
    enter(start, at - start);
    start = at + 1;
  }
}

/** Wants every term that starts with the same byte as this text; if it is empty, every term. */
export function wantInitial(source: usize, length: usize): void {
  if (length === 0) memory.fill(wanted.address, 0xff, 256 * sizeof<u32>());
  else wanted.set(load<u8>(source), EVERY_TERM);
}

/** Lists the text's wanted tokens, or else all of them with no numbers, at `tokensAddress`. Returns their count. */
export function findTokens(tokenizer: u32, source: usize, length: usize, all: bool): u32 {
  folded.length = 0;
  tokens.length = 0;
  origins.reset(pieces);
  foldWithOrigins(tokenizer, source, length, folded, origins);

  memory.fill(folded.reserve(64), SPACE, 64);
  let position: u32 = 0;
  let start: usize = 0;
  let inTerm = false;
  for (let block = folded.start; block < folded.end; block += 64) {
    const letters = ~inline.always(spacesAt(block));
    for (let edges = letters ^ ((letters << 1) | u64(inTerm)); edges !== 0; edges &= edges - 1) {
      const edge = block + usize(ctz(edges));
      inTerm = !inTerm;
      if (inTerm) {
        start = edge;
        continue;
      }
      const lengths = wanted.get(load<u8>(start));
      if (all) addToken(-1, position, start, edge);
      else if (lengths & inline.always(lengthBit(edge - start))) {
        const term = lengths & UNKNOWN ? enter(start, edge - start) : lookUp(start, edge - start);
        if (term >= 0) addToken(term, position, start, edge);
      }
      position++;
    }
  }
  return u32(tokens.length / offsetof<Token>());
}

export function tokensAddress(): usize {
  return tokens.start;
}

function spacesAt(block: usize): u64 {
  const spaces = i8x16.splat(SPACE);
  return (
    u64(i8x16.bitmask(i8x16.eq(v128.load(block), spaces))) |
    (u64(i8x16.bitmask(i8x16.eq(v128.load(block, 16), spaces))) << 16) |
    (u64(i8x16.bitmask(i8x16.eq(v128.load(block, 32), spaces))) << 32) |
    (u64(i8x16.bitmask(i8x16.eq(v128.load(block, 48), spaces))) << 48)
  );
}

function addToken(term: i32, position: u32, start: usize, end: usize): void {
  const token = changetype<Token>(tokens.reserve(offsetof<Token>()));
  token.term = term;
  token.position = position;
  token.start = origins.startOf(u32(start - folded.start));
  token.end = origins.endOf(u32(end - folded.start));
  tokens.length += offsetof<Token>();
}
