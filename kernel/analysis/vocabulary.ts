// Numbers the distinct terms that the finder reports, so that JavaScript judges each only once.
import { Bytes, create } from "../buffer";

const FIRST_SLOTS: u32 = 64;
const EMPTY: i32 = -1;

/** Every term's bytes, end to end. */
const text = create<Bytes>();
/** Where each term starts in `text`, and then where the last ends. */
const starts = create<Bytes>();
/** An open-addressed table of term numbers, at most half full. */
const slots = create<Bytes>();
let terms: u32 = 0;
let mask: u32 = 0;

export function clearVocabulary(): void {
  terms = 0;
  text.length = 0;
  starts.length = 0;
  starts.push<u32>(0);
  resize(FIRST_SLOTS);
}

export function termAddress(term: u32): usize {
  return text.start + starts.as<u32>().get(term);
}

export function termLength(term: u32): usize {
  return starts.as<u32>().get(term + 1) - starts.as<u32>().get(term);
}

/** A term's number, or -1. */
export function lookUp(source: usize, length: usize): i32 {
  return load<i32>(slotOf(source, length));
}

/** A term's number; the next one if it is new. */
export function enter(source: usize, length: usize): i32 {
  const slot = slotOf(source, length);
  if (load<i32>(slot) !== EMPTY) return load<i32>(slot);
  store<i32>(slot, terms++);
  text.append(source, length);
  starts.push<u32>(u32(text.length));
  if (terms > mask >> 1) resize((mask + 1) << 2);
  return terms - 1;
}

function resize(count: u32): void {
  mask = count - 1;
  slots.length = 0;
  memory.fill(slots.reserve(count * sizeof<i32>()), 0xff, count * sizeof<i32>());
  for (let term: u32 = 0; term < terms; term++) store<i32>(slotOf(termAddress(term), termLength(term)), term);
}

/** The slot that holds a term, or the empty one where it belongs. */
function slotOf(source: usize, length: usize): usize {
  let hash: u32 = 0x811c9dc5;
  for (let i: usize = 0; i < length; i++) hash = (hash ^ load<u8>(source + i)) * 0x01000193;
  let index = (hash ^ (hash >> 15)) & mask;
  let term = slots.as<i32>().get(index);
  while (term !== EMPTY && (termLength(term) !== length || memory.compare(termAddress(term), source, length) !== 0)) {
    index = (index + 1) & mask;
    term = slots.as<i32>().get(index);
  }
  return slots.as<i32>().at(index);
}
