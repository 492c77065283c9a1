// The bespin tokenizer, one step at a time: lower-case all of the text, then trim each token. fold.ts drives it.
import { afterVarint, lowerCaseRule, varintAt, write } from "./rules";
import { within } from "./standard";
import { Kind } from "./tables";
import { characterBefore, codePointAt, encode, SPACE, widthOf } from "./utf8";

const TAB = 0x09;
const FORM_FEED = 0x0c;
const CAPITAL_SIGMA: u32 = 0x3a3;
const FINAL_SIGMA: u32 = 0x3c2;
const SMALL_SIGMA: u32 = 0x3c3;

/** Whether the output holds a capital sigma, whose small form depends on its neighbours. */
let sigmas = false;

/** Lower-cases letters, and makes tab, LF, form feed and CR spaces. */
export function bespinAscii(bytes: v128): v128 {
  const spaces = i8x16.splat(SPACE);
  const lower = v128.or(bytes, v128.and(inline.always(within(bytes, 0x41, 26)), spaces));
  const blank = v128.or(inline.always(within(bytes, TAB, 2)), inline.always(within(bytes, FORM_FEED, 2)));
  return v128.bitselect(spaces, lower, blank);
}

export function applyBespin(codePoint: u32, target: usize): usize {
  if (codePoint === CAPITAL_SIGMA) {
    sigmas = true;
    store<u32>(target, encode(CAPITAL_SIGMA));
    return target + 2;
  }
  const rule = lowerCaseRule(codePoint);
  if (rule.kind !== Kind.SEQUENCE) return write(rule, target);
  for (let i: u32 = 0, next = usize(rule.bytes); i < rule.length; i++, next = afterVarint(next)) {
    target = write(lowerCaseRule(varintAt(next)), target);
  }
  return target;
}

/** Blanks all but a-z at both ends of each token. The output ends with a space. */
export function finishBespin(start: usize, end: usize): void {
  const spaces = i8x16.splat(SPACE);
  for (let at = start; at < end; at += 16) {
    const bytes = v128.load(at);
    const plain = v128.or(inline.always(within(bytes, 0x61, 26)), i8x16.eq(bytes, spaces));
    const others = ~i8x16.bitmask(plain) & 0xffff;
    if (others === 0) continue;
    const first = at + ctz(others);
    if (first >= end) break;
    let after = first;
    while (!isLetter(after) && load<u8>(after) !== SPACE) after++;
    const inside = first > start && isLetter(first - 1) && isLetter(after);
    if (!inside) for (let byte = first; byte < after; byte++) store<u8>(byte, SPACE);
    else if (sigmas) lowerSigmas(first, after);
    at = after - 16;
  }
  sigmas = false;
}

function isLetter(address: usize): bool {
  return u32(load<u8>(address)) - 0x61 < 26;
}

/** A sigma is final if it is its word's last cased letter, and not the first. */
function lowerSigmas(start: usize, end: usize): void {
  for (let at = start; at < end; at += widthOf(load<u8>(at))) {
    if (codePointAt(at) !== CAPITAL_SIGMA) continue;
    let before = characterBefore(at - usize(joinsWords(load<u8>(at - 1))));
    while (isDigitOrAccent(before)) before = characterBefore(before);
    let after = at + 2;
    while (isDigitOrAccent(after)) after += widthOf(load<u8>(after));
    after += usize(joinsWords(load<u8>(after)));
    store<u16>(at, u16(encode(isCased(before) && !isCased(after) ? FINAL_SIGMA : SMALL_SIGMA)));
  }
}

function isDigitOrAccent(address: usize): bool {
  const codePoint = codePointAt(address);
  return codePoint - 0x30 < 10 || codePoint - 0x300 < 0x70;
}

/** In Java a word runs on across one of `' " . - _`. */
function joinsWords(byte: u8): bool {
  return byte === 0x27 || byte === 0x22 || byte === 0x2e || byte === 0x2d || byte === 0x5f;
}

function isCased(address: usize): bool {
  return lowerCaseRule(codePointAt(address)).kind === Kind.CASED;
}
