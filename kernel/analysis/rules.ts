// What becomes of each code point. A table of tables.ts lists all code points in order, as runs:
//
//   | kind << 2 | mapping : u8 | count : varint | target : varint, if SHIFTED or MERGED |
//   | SEQUENCE << 2       : u8 | count : varint | count code points : varint            |   (covers one code point)
//
// Runs are expanded into pages of rules when text first needs them, so ASCII text pays for none.
import { allocate } from "../memory";
import { Kind, LOWER_CASE_RUNS, Mapping, STANDARD_RUNS } from "./tables";
import { encode, widthOf } from "./utf8";

@unmanaged
export class Rule {
  /** The UTF-8 to write. For a SEQUENCE, the address of its code points. */
  bytes: u32;
  /** How many bytes. For a SEQUENCE, how many code points. */
  length: u16;
  kind: u16;
}

const PAGE_BITS: u32 = 7;
const PAGE_RULES: u32 = 1 << PAGE_BITS;
const PAGES: u32 = 0x110000 >> PAGE_BITS;
const STANDARD_PAGES: usize = memory.data(PAGES * sizeof<usize>());
const LOWER_CASE_PAGES: usize = memory.data(PAGES * sizeof<usize>());

export function standardRule(codePoint: u32): Rule {
  return inline.always(ruleIn(STANDARD_PAGES, STANDARD_RUNS, codePoint));
}

export function lowerCaseRule(codePoint: u32): Rule {
  return inline.always(ruleIn(LOWER_CASE_PAGES, LOWER_CASE_RUNS, codePoint));
}

function ruleIn(pages: usize, runs: usize, codePoint: u32): Rule {
  const slot = pages + (codePoint >> PAGE_BITS) * sizeof<usize>();
  let page = load<usize>(slot);
  if (page === 0) {
    page = expand(runs, codePoint & ~(PAGE_RULES - 1));
    store<usize>(slot, page);
  }
  return changetype<Rule>(page + (codePoint & (PAGE_RULES - 1)) * offsetof<Rule>());
}

export function varintAt(address: usize): u32 {
  const byte = u32(load<u8>(address));
  return byte < 0x80 ? byte : (byte & 0x7f) | (varintAt(address + 1) << 7);
}

export function afterVarint(address: usize): usize {
  while (load<u8>(address) >= 0x80) address++;
  return address + 1;
}

/** The rules of the page that starts at the code point `from`. */
function expand(run: usize, from: u32): usize {
  const page = allocate(PAGE_RULES * offsetof<Rule>());
  for (let first: u32 = 0; first < from + PAGE_RULES; ) {
    const kind = i32(load<u8>(run) >> 2);
    const mapping = i32(load<u8>(run) & 3);
    const count = varintAt(run + 1);
    const targets = afterVarint(run + 1);
    const after = first + (kind === Kind.SEQUENCE ? 1 : count);

    for (let codePoint = max(first, from); codePoint < min(after, from + PAGE_RULES); codePoint++) {
      const rule = changetype<Rule>(page + (codePoint - from) * offsetof<Rule>());
      rule.kind = u16(kind);
      rule.bytes = kind === Kind.SEQUENCE ? u32(targets) : encode(mapped(mapping, first, codePoint - first, targets));
      rule.length = u16(kind === Kind.SEQUENCE ? count : widthOf(rule.bytes & 0xff));
    }

    run = targets;
    if (mapping === Mapping.SHIFTED || mapping === Mapping.MERGED) run = afterVarint(run);
    if (kind === Kind.SEQUENCE) for (let i: u32 = 0; i < count; i++) run = afterVarint(run);
    first = after;
  }
  return page;
}

function mapped(mapping: i32, first: u32, index: u32, target: usize): u32 {
  if (mapping === Mapping.ITSELF) return first + index;
  if (mapping === Mapping.PAIRED) return first + (index | 1);
  return varintAt(target) + (mapping === Mapping.SHIFTED ? index : 0);
}

/** Writes a rule's bytes, and perhaps three more, and returns their end. */
export function write(rule: Rule, target: usize): usize {
  store<u32>(target, rule.bytes);
  return target + rule.length;
}
