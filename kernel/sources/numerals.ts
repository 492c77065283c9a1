// Numbers as people write them in tables.
import { TEXT, TWO_NUMBERS } from "../../src/schema/kinds";
import { copy } from "../buffer";
import { delimiter } from "./cells";
import { COMMA, MINUS, POINT, SPACE, writeByte, ZERO } from "./output";
import { numberKind, skipDigits } from "./values";

const APOSTROPHE: u8 = 0x27;
const SEMICOLON: u8 = 0x3b;
const NO_BREAK_SPACE: u32 = 0xc2a0;
const NARROW_SPACE: u32 = 0xe280af;
/** U+2212, which Nordic locales write. */
const MINUS_SIGN: u32 = 0xe28892;

/** The end of what `writeNumeral` last wrote. */
export let numeralEnd: usize = 0;

export function otherMark(mark: u8): u8 {
  return mark === POINT ? COMMA : POINT;
}

/** The bytes of a mark between thousands, or 0. */
function groupMarkWidth(at: usize, decimalMark: u8): usize {
  const utf8 = bswap(load<u32>(at)) >> 8;
  const byte = load<u8>(at);
  if (byte === otherMark(decimalMark) || byte === SPACE || byte === APOSTROPHE) return 1;
  return utf8 >> 8 === NO_BREAK_SPACE ? 2 : utf8 === NARROW_SPACE ? 3 : 0;
}

/**
 * Writes a number as JSON, with its digits as they are, and returns its kind, or `TEXT` if it is none.
 * `TWO_NUMBERS` is added if its one mark, taken to be between thousands, could as well be a decimal mark.
 */
export function writeNumeral(out: usize, at: usize, end: usize, decimalMark: u8): u32 {
  const start = out;
  if (load<u8>(at) === MINUS) out = writeByte(out, load<u8>(at++));
  else if (bswap(load<u32>(at)) >> 8 === MINUS_SIGN) {
    out = writeByte(out, MINUS);
    at += 3;
  }
  const first = at;
  at = inline.always(skipDigits(at, end));
  inline.always(copy(out, first, at - first));
  out += at - first;
  const groupMark = load<u8>(at);
  let groups = 0;
  if (at < end && at - first - 1 < 3) {
    for (let width = groupMarkWidth(at, decimalMark); width > 0 && at < end && load<u8>(at) === groupMark; groups++) {
      if (skipDigits(at + width, end) !== at + width + 3) return TEXT;
      store<u32>(out, load<u32>(at + width));
      out += 3;
      at += width + 3;
    }
  }
  if (at === end) {
    // Groups between plain spaces, with no fraction, are often a telephone number or a postal code.
    if (groups > 0 && groupMark === SPACE && (groups > 1 || delimiter !== SEMICOLON)) return TEXT;
    numeralEnd = out;
    return numberKind(start, out) | (groups === 1 && groupMark === otherMark(decimalMark) ? TWO_NUMBERS : 0);
  }
  if (load<u8>(at) === decimalMark) {
    if (at === first) out = writeByte(out, ZERO);
    out = writeByte(out, POINT);
    at++;
  } else if (load<u8>(at) === POINT) return TEXT;
  inline.always(copy(out, at, end - at));
  numeralEnd = out + (end - at);
  return numberKind(start, numeralEnd);
}
