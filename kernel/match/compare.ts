// The comparators, and for each the fewest items that two values must share to agree.
import { Bytes, copy, create, Span } from "../buffer";
import { Comparator } from "./constants";
import { LONGEST_COUNTED, tokenCount, Value } from "./value";

const PREFIX_SCALE = 0.1;
export const LONGEST_PREFIX: u32 = 4;
const BOOST_ABOVE = 0.7;
/** Keeps rounding from raising a bound. */
const ROUNDING = 1e-6;
/** No code point. */
const TAKEN = u32.MAX_VALUE;

/** About how many nanoseconds comparing and looking up have taken, for the planner. */
export let work: f64 = 0;

export function addWork(amount: u32): void {
  work += f64(amount);
}

/** `bound` is the rule's `min` or `max`, with its tolerance. Neither value is null, and both are signed. */
export function agrees(comparator: Comparator, bound: f64, a: Value, b: Value): bool {
  work += 5;
  if (comparator === Comparator.EXACT) return a.length === b.length && commonPrefix(a, b, a.length) === a.length;
  if (comparator >= Comparator.NUMBER) return abs(a.number - b.number) <= bound;
  const prefix = comparator === Comparator.JARO_WINKLER ? commonPrefix(a, b, LONGEST_PREFIX) : 0;
  const least = leastShared(comparator, bound, a.length, b.length, prefix);
  if (i32(popcnt(a.signature & b.signature)) + i32(min(a.hidden, b.hidden)) < least) return false;
  if (comparator === Comparator.LEVENSHTEIN) return isWithinEdits(a, b, i32(bound));
  if (comparator === Comparator.JACCARD) return jaccard(a, b) >= bound;
  if (max(a.length, b.length) <= LONGEST_COUNTED && sharedByClass(a, b) < least) return false;
  const similarity = jaro(a, b);
  return (similarity > BOOST_ABOVE ? similarity + f64(prefix) * PREFIX_SCALE * (1 - similarity) : similarity) >= bound;
}

/** For values of these lengths, whose common prefix is at most `prefix`. docs/matching.md derives each. */
export function leastShared(comparator: Comparator, bound: f64, a: u32, b: u32, prefix: u32): i32 {
  if (comparator === Comparator.LEVENSHTEIN) return i32(max(a, b)) - i32(bound);
  if (comparator === Comparator.JACCARD) return i32(ceil((bound * f64(a + b)) / (1 + bound) - ROUNDING));
  const boost = f64(prefix) * PREFIX_SCALE;
  const similarity = min(bound, max(BOOST_ABOVE, (bound - boost) / (1 - boost)));
  return i32(ceil(((3 * similarity - 1) * f64(a) * f64(b)) / f64(a + b) - ROUNDING));
}

function commonPrefix(a: Value, b: Value, most: u32): u32 {
  const end = min(most, min(a.length, b.length));
  let length: u32 = 0;
  while (length < end && a.items.get(length) === b.items.get(length)) length++;
  return length;
}

function sharedByClass(a: Value, b: Value): i32 {
  const bytes = i8x16.add(i8x16.min_u(a.lowCounts, b.lowCounts), i8x16.min_u(a.highCounts, b.highCounts));
  const sums = i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(bytes));
  const halves = i64x2.extract_lane(sums, 0) + i64x2.extract_lane(sums, 1);
  return i32(halves) + i32(halves >> 32);
}

const scratch = create<Bytes>();

/** Follows each diagonal of the table of distances as far as so many edits reach (Ukkonen). */
function isWithinEdits(a: Value, b: Value, most: i32): bool {
  const height = i32(a.length);
  const width = i32(b.length);
  if (max(height, width) <= most) return true;
  const goal = width - height;
  if (abs(goal) > most) return false;
  // Diagonal `d` is at `d + most + 1`, and holds the last row reached on it.
  const rows = changetype<Span<i32>>(scratch.reserve(4 * (2 * most + 3)));
  for (let i = 0; i < 2 * most + 3; i++) rows.set(i, i32.MIN_VALUE);
  rows.set(most + 1, -1);
  for (let edits = 0; edits <= most; edits++) {
    const first = max(max(-edits, -height), goal - (most - edits));
    const last = min(min(edits, width), goal + (most - edits));
    let left = rows.get(first + most);
    work += f64(6 * (last - first + 1));
    for (let diagonal = first; diagonal <= last; diagonal++) {
      const here = rows.get(diagonal + most + 1);
      const end = min(height, width - diagonal);
      let row = min(end, max(left, max(here, rows.get(diagonal + most + 2)) + 1));
      while (row < end && a.items.get(row) === b.items.get(row + diagonal)) row++;
      if (diagonal === goal && row === height) return true;
      rows.set(diagonal + most + 1, row);
      left = here;
    }
  }
  return false;
}

function jaro(a: Value, b: Value): f64 {
  const reach = max(i32(max(a.length, b.length) >> 1) - 1, 0);
  const free = changetype<Span<u32>>(scratch.reserve(4 * (a.length + b.length + 4)));
  const matched = free.from(b.length + 4);
  copy(free.address, b.items.address, 4 * b.length);
  work += f64(a.length) * f64(6 + (reach >> 2));
  let count: u32 = 0;
  for (let i = 0; i < i32(a.length); i++) {
    const point = a.items.get(i);
    const wanted = i32x4.splat(point);
    const end = min(i + reach + 1, i32(b.length));
    for (let j = max(i - reach, 0); j < end; j += 4) {
      const equal = i32x4.eq(v128.load(free.at(j)), wanted);
      if (!v128.any_true(equal)) continue;
      j += ctz(i32x4.bitmask(equal));
      if (j < end) {
        free.set(j, TAKEN);
        matched.set(count++, point);
      }
      break;
    }
  }
  if (count === 0) return 0;
  let halves: u32 = 0;
  for (let j: u32 = 0, next: u32 = 0; next < count; j++) {
    if (free.get(j) === TAKEN) halves += u32(matched.get(next++) !== b.items.get(j));
  }
  const matches = f64(count);
  return (matches / f64(a.length) + matches / f64(b.length) + (matches - f64(halves >> 1)) / matches) / 3;
}

/** A byte for each token of the batch, 0 between calls. */
const marks = create<Bytes>();

function jaccard(a: Value, b: Value): f64 {
  while (marks.length < usize(tokenCount)) marks.push<u8>(0);
  const marked = marks.as<u8>();
  work += f64(2 * a.stored + b.stored);
  let shared: u32 = 0;
  for (let i: u32 = 0; i < a.stored; i++) marked.set(a.items.get(i), 1);
  for (let i: u32 = 0; i < b.stored; i++) shared += marked.get(b.items.get(i));
  for (let i: u32 = 0; i < a.stored; i++) marked.set(a.items.get(i), 0);
  return f64(shared) / f64(a.length + b.length - shared);
}
