// Finds each record's pairs in a split: walks the postings of the fields that a pair cannot do without, tests the
// documents met against the columns of the others, and compares values only for what can still reach the threshold.
import { Bytes, create, Span, span, zeroedSpan } from "../buffer";
import { Field } from "./field";
import { documentsOf, invert } from "./join";

/** Sums are kept in a byte, in units of which this many make the threshold. Rounding weights up keeps them bounds. */
const UNITS = 240.0;
const FULL: u32 = 255;
/** More than taking weights off their total can lose, as a share of it. */
const ROUNDING = 1e-12;
const PAIR_BYTES_PER_CALL: usize = 1 << 20;

/**   | Pair | grade u8 for each field | padding to 8 bytes |   */
@unmanaged
export class Pair {
  score: f64;
  record: u32;
  doc: u32;
}

@unmanaged
export class Tally {
  /** Pairs that were met in postings or by a scan, and those of them that came to have values compared. */
  touched: f64;
  checked: f64;
}

export const fields = create<Bytes>();
export const pairs = create<Bytes>();
export const tally = create<Tally>();

let threshold: f64 = 0;
let documents: u32 = 0;
/** Only the documents from `firstDoc` up to `endDoc` can be in a pair. */
let firstDoc: u32 = 0;
let endDoc: u32 = 0;
let deleted = changetype<Span<u8>>(0);
/** A byte for each document: whether it reached the checks; or, while some field is not loaded, passed them. */
export let reached = changetype<Span<u8>>(0);
/** Each document's sum for the record in hand. All 0 between records. */
let sums = changetype<Span<u8>>(0);
/** The candidates, each a document and its sum. */
let docs = changetype<Span<u32>>(0);
let bounds = changetype<Span<u8>>(0);
let count: u32 = 0;
let isAssuming = false;
const units = changetype<Span<u8>>(memory.data(256));
const probed = create<Bytes>();
const checked = create<Bytes>();

export function fieldCount(): u32 {
  return u32(fields.length >> 2);
}

export function pairBytes(): usize {
  return (offsetof<Pair>() + fieldCount() + 7) & ~7;
}

/** Forgets the split before. It takes over the bitmap of deletes, which may be 0. */
export function enterSplit(least: f64, size: u32, deletes: Span<u8>): void {
  for (let i: u32 = 0; i < fieldCount(); i++) fields.as<Field>().get(i).leaveSplit();
  deleted.release();
  reached.release();
  sums.release();
  docs.release();
  bounds.release();
  threshold = least;
  documents = size;
  setRange(0, size);
  deleted = deletes;
  reached = zeroedSpan<u8>(size);
  sums = zeroedSpan<u8>(size);
  docs = span<u32>(size);
  bounds = span<u8>(size);
  checked.length = 0;
  tally.touched = tally.checked = 0;
}

export function setRange(from: u32, to: u32): void {
  firstDoc = from;
  endDoc = to;
}

/** Fields with checked levels are compared in the order in which they are given. */
export function checkNext(field: Field): void {
  checked.push<Field>(field);
}

/** False if the joins so far show that no record has a pair in the split. It needs no column. */
export function mayMatch(records: u32): bool {
  for (let record: u32 = 0; record < records; record++) {
    let total: f64 = 0;
    for (let i: u32 = 0; i < fieldCount(); i++) {
      const field = fields.as<Field>().get(i);
      field.enter(record);
      total += field.base + field.gain;
    }
    if (total >= threshold) return true;
  }
  return false;
}

/** Puts the pairs of some records from `record` on in `pairs`, and returns the record to go on with. */
export function sweep(record: u32, records: u32): u32 {
  pairs.length = 0;
  while (record < records && pairs.length < PAIR_BYTES_PER_CALL) matchRecord(record++);
  return record;
}

function matchRecord(record: u32): void {
  let unprobed: f64 = 0;
  let total: f64 = 0;
  probed.length = 0;
  isAssuming = false;
  for (let i: u32 = 0; i < fieldCount(); i++) {
    const field = fields.as<Field>().get(i);
    field.enter(record);
    total += field.base + field.gain;
    unprobed += field.base;
    if (!field.isLoaded) isAssuming = true;
    if (field.gain > 0) addProbed(field);
  }
  if (total < threshold) return;
  const slack = total * ROUNDING;
  if (unprobed >= threshold) {
    if (!isAssuming) tally.touched += f64(endDoc - firstDoc);
    for (let doc = firstDoc; doc < endDoc; doc++) check(record, doc, total + slack);
    return;
  }
  narrow(unprobed);
  for (let i: u32 = 0; i < count; i++) {
    const sum = u32(bounds.get(i));
    check(record, docs.get(i), slack + (sum === FULL ? total : unprobed + (f64(sum) * threshold) / UNITS));
  }
}

/** Keeps the probed fields in order of falling postings for their weight. */
function addProbed(field: Field): void {
  let postings: f64 = 0;
  for (let at = field.graded.start; at < field.graded.end; at += 4) postings += f64(documentsOf(field, load<u32>(at)));
  field.cost = postings / field.gain;
  probed.push<Field>(field);
  const order = probed.as<Field>();
  let at = u32(probed.length >> 2) - 1;
  for (; at > 0 && order.get(at - 1).cost < field.cost; at--) order.set(at, order.get(at - 1));
  order.set(at, field);
}

/** Leaves as candidates the documents that reach the threshold if every checked level agrees. */
function narrow(unprobed: f64): void {
  const order = probed.as<Field>();
  let rest = unprobed;
  let spared: u32 = 0;
  count = 0;
  // The costliest fields are spared a walk while together they fall short, so a pair agrees on one of the others.
  for (let i: u32 = 0; i < u32(probed.length >> 2); i++) {
    const field = order.get(i);
    if (rest + field.gain < threshold) {
      rest += field.gain;
      order.set(spared++, field);
    } else walk(field);
  }
  if (!isAssuming) tally.touched += f64(count);
  collect(unitsShort(rest));
  while (spared > 0 && count > 0) {
    const field = order.get(--spared);
    rest -= field.gain;
    test(field, unitsShort(rest));
  }
}

function unitsShort(rest: f64): u32 {
  return u32(ceil(((threshold - rest) * UNITS) / threshold - 1e-6));
}

function setUnits(field: Field): void {
  for (let grade = field.checkedLevels + 1; grade <= field.levelCount; grade++) {
    units.set(grade, u8(min(f64(FULL), ceil(((field.weights.get(grade) - field.base) * UNITS) / threshold))));
  }
}

function walk(field: Field): void {
  if (field.postings.address === 0) invert(field, documents);
  setUnits(field);
  const sumOf = sums;
  const met = docs;
  let size = count;
  for (let next = field.graded.start; next < field.graded.end; next += 4) {
    const term = load<u32>(next);
    const weight = max<u32>(1, units.get(field.grades.get(term)));
    const end = field.postings.at(field.postingStarts.get(term + 1));
    for (let at = field.postings.at(field.postingStarts.get(term)); at < end; at += 4) {
      const doc = load<u32>(at);
      const sum = u32(sumOf.get(doc));
      met.set(size, doc);
      size += u32(sum === 0);
      sumOf.set(doc, u8(min(FULL, sum + weight)));
    }
  }
  count = size;
}

/** Moves the sums of the documents met beside them, and keeps those that have at least `least`. */
function collect(least: u32): void {
  const sumOf = sums;
  const met = docs;
  const kept = bounds;
  let size: u32 = 0;
  for (let i: u32 = 0, end = count; i < end; i++) {
    const doc = met.get(i);
    const sum = sumOf.get(doc);
    sumOf.set(doc, 0);
    met.set(size, doc);
    kept.set(size, sum);
    size += u32(u32(sum) >= least);
  }
  count = size;
}

/** Adds a probed field's weight from its column, and keeps the candidates that then have at least `least`. */
function test(field: Field, least: u32): void {
  setUnits(field);
  const single = field.single;
  const grades = field.grades;
  const met = docs;
  const kept = bounds;
  let size: u32 = 0;
  for (let i: u32 = 0, end = count; i < end; i++) {
    const doc = met.get(i);
    const grade = single.address !== 0 ? u32(grades.get(single.get(doc))) : field.probedGradeOf(doc);
    const sum = min(FULL, u32(kept.get(i)) + units.get(grade));
    met.set(size, doc);
    kept.set(size, u8(sum));
    size += u32(sum >= least);
  }
  count = size;
}

/** Scores a pair, unless `most`, which is no less than its score, falls short on the way. */
function check(record: u32, doc: u32, most: f64): void {
  if (doc < firstDoc || doc >= endDoc) return;
  if (deleted.address !== 0 && deleted.get(doc >> 3) & (1 << u8(doc & 7))) return;
  if (!isAssuming) {
    reached.set(doc, 1);
    tally.checked++;
  }
  for (let at = checked.start; at < checked.end; at += 4) {
    const field = load<Field>(at);
    if (!field.isLoaded) continue;
    most -= max(0, field.base - field.weights.get(field.gradeOf(doc, record)));
    if (most < threshold) return;
  }
  if (isAssuming) {
    reached.set(doc, 1);
    return;
  }
  const pair = changetype<Pair>(pairs.reserve(pairBytes()));
  const grades = changetype<Span<u8>>(changetype<usize>(pair) + offsetof<Pair>());
  let score: f64 = 0;
  for (let i: u32 = 0; i < fieldCount(); i++) {
    const field = fields.as<Field>().get(i);
    grades.set(i, u8(field.gradeOf(doc, record)));
    score += field.weights.get(grades.get(i));
  }
  if (score < threshold) return;
  pair.score = score;
  pair.record = record;
  pair.doc = doc;
  pairs.length += pairBytes();
}
