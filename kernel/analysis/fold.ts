// Text to terms: the one rule that indexing, queries and snippets share.
import { Bytes } from "../buffer";
import { applyBespin, bespinAscii, finishBespin } from "./bespin";
import { Origins } from "./origins";
import { standardRule } from "./rules";
import { afterAscii, applyStandard, beforeLetters, beginStandard, finishStandard, standardAscii } from "./standard";
import { BESPIN } from "./tokenizers";
import { decode, SPACE, widthOf } from "./utf8";

/** More than any one character folds to (U+FDFA: 33 bytes), with the spaces around it. */
const HEADROOM: usize = 64;

/**
 * Appends the terms of some UTF-8 to `out`, each followed by one space or more; spaces may also come first.
 * A term is valid UTF-8 and holds no space. The source must be readable for SLACK bytes past its end.
 */
export function fold(tokenizer: u32, source: usize, length: usize, out: Bytes): void {
  if (tokenizer === BESPIN) inline.always(run(true, source, length, out, null));
  else inline.always(run(false, source, length, out, null));
}

/** As `fold`, and tells `origins` where each part of the output came from. */
export function foldWithOrigins(tokenizer: u32, source: usize, length: usize, out: Bytes, origins: Origins): void {
  run(tokenizer === BESPIN, source, length, out, origins);
}

function run(bespin: bool, source: usize, length: usize, out: Bytes, origins: Origins | null): void {
  const end = source + length;
  const firstOffset = out.length;
  // There is always room for the rest of the source, byte for byte, so ASCII needs no check.
  let target = out.reserve(length + 2 * HEADROOM);
  let limit = out.start + out.capacity - HEADROOM;
  if (!bespin) beginStandard();

  while (source < end) {
    const lead = u32(load<u8>(source));
    if (lead < 0x80) {
      if (origins) origins.ascii(target - out.start, 0);
      if (!bespin) target = inline.always(beforeLetters(target));
      const count = inline.always(foldAscii(bespin, source, end - source, target));
      if (origins) origins.ascii(target - out.start, count);
      source += count;
      target += count;
      if (!bespin) inline.always(afterAscii(target));
      continue;
    }
    if (target + (end - source) > limit) {
      out.end = target;
      target = out.reserve(end - source + 2 * HEADROOM);
      limit = out.start + out.capacity - HEADROOM;
    }
    const width = inline.always(widthOf(lead));
    const codePoint = inline.always(decode(source, width));
    source += width;
    if (origins) origins.character(target - out.start, width);
    if (bespin) target = applyBespin(codePoint, target);
    else target = inline.always(applyStandard(inline.always(standardRule(codePoint)), target));
  }

  if (origins) origins.ascii(target - out.start, 0);
  store<u8>(target++, SPACE);
  out.end = target;
  if (bespin) finishBespin(out.start + firstOffset, target);
  else finishStandard(out.start + firstOffset, target);
}

/** Folds up to `length` bytes, as far as they are ASCII, and returns how many. */
function foldAscii(bespin: bool, source: usize, length: usize, target: usize): usize {
  let done: usize = 0;
  do {
    const bytes = v128.load(source + done);
    v128.store(target + done, bespin ? inline.always(bespinAscii(bytes)) : inline.always(standardAscii(bytes)));
    const others = i8x16.bitmask(bytes);
    if (others !== 0) return min(done + ctz(others), length);
    done += 16;
  } while (done < length);
  return length;
}
