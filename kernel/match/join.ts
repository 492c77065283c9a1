// Joins a field's distinct values in a split with those in the batch, and finds the documents of the terms that agree.
import { Bytes, create, Span, span, zeroedSpan } from "../buffer";
import { createLookup } from "./arrange";
import { work } from "./compare";
import { cursor, Field, STRETCH } from "./field";
import { Level } from "./level";
import { found, Lookup } from "./lookup";

/** Agreeing values, as a term and then a value of the batch. */
const edges = create<Bytes>();

function lookupOf(field: Field, index: u32): Lookup {
  if (changetype<usize>(field.lookups.get(index)) === 0)
    field.lookups.set(index, createLookup(field.levels.get(index)));
  return field.lookups.get(index);
}

function noteEdges(field: Field, term: u32, documents: u32): void {
  field.postingStarts.set(term + 1, documents);
  for (let at = found.start; at < found.end; at += 4) {
    edges.push<u32>(term);
    edges.push<u32>(load<u32>(at));
  }
}

function joinBlock(field: Field, lookup: Lookup, block: u32): void {
  field.openBlock(block);
  while (cursor.next()) {
    lookup.find(lookup.level.parse(cursor.term.start, cursor.term.length, field.encoding, false));
    if (found.length > 0) noteEdges(field, cursor.ordinal, cursor.documents);
  }
}

/**
 * Makes the levels above the lowest `checkedLevels` probed ones, and returns how many pairs of values agree. Past `mostEdges` it gives up.
 * It leaves the number of documents of each agreeing term `t` in `postingStarts[t + 1]`.
 */
export function join(field: Field, checkedLevels: u32, documents: u32, mostEdges: f64): f64 {
  field.checkedLevels = checkedLevels;
  field.postingStarts = zeroedSpan<u32>(field.termCount + 2);
  const isStored = changetype<usize>(field.table) === 0;
  const counts = isStored ? countDocuments(field, documents) : changetype<Span<u32>>(0);
  let total: f64 = 0;
  for (let index = checkedLevels; index < field.levelCount && total <= mostEdges; index++) {
    const lookup = lookupOf(field, index);
    edges.length = 0;
    const steps: u32 = lookup.count === 0 ? 0 : isStored ? field.termCount : field.table.count;
    for (let step: u32 = 0; step < steps && total + f64(edges.length >> 3) <= mostEdges; step++) {
      if (isStored) {
        lookup.find(field.parse(lookup.level, step));
        if (found.length > 0) noteEdges(field, step, counts.get(step));
      } else joinBlock(field, lookup, step);
    }
    total += f64(edges.length >> 3);
    groupEdges(lookup.level);
  }
  counts.release();
  return total;
}

function countDocuments(field: Field, documents: u32): Span<u32> {
  const counts = zeroedSpan<u32>(field.termCount + 1);
  const isSingle = field.single.address !== 0;
  const terms = isSingle ? field.single : field.column.ordinals;
  const end: u32 = field.termCount === 0 ? 0 : isSingle ? documents : field.column.start(documents);
  for (let i: u32 = 0; i < end; i++) counts.set(terms.get(i), counts.get(terms.get(i)) + 1);
  return counts;
}

function groupEdges(level: Level): void {
  const count = u32(edges.length >> 3);
  const pairs = edges.as<u32>();
  const starts = zeroedSpan<u32>(level.count + 1);
  for (let i: u32 = 0; i < count; i++) starts.set(pairs.get(2 * i + 1), starts.get(pairs.get(2 * i + 1)) + 1);
  for (let value: u32 = 0; value < level.count; value++)
    starts.set(value + 1, starts.get(value + 1) + starts.get(value));
  level.terms = span<u32>(count);
  for (let i = count; i-- > 0; ) {
    const value = pairs.get(2 * i + 1);
    starts.set(value, starts.get(value) - 1);
    level.terms.set(starts.get(value), pairs.get(2 * i));
  }
  level.termStarts = starts;
}

/** How many documents hold a term that agrees with something, deleted ones too. */
export function documentsOf(field: Field, term: u32): u32 {
  const starts = field.postingStarts;
  return starts.get(term + 1) - (field.postings.address === 0 ? 0 : starts.get(term));
}

/** Makes the postings of the agreeing terms from the column, which takes one read where their lists would take many. */
export function invert(field: Field, documents: u32): void {
  const starts = field.postingStarts;
  const wanted = span<u8>(field.termCount + 1);
  let total: u32 = 0;
  // Each entry starts as the place of the term's first document, and ends as that of the next term's.
  for (let term: u32 = 0; term <= field.termCount; term++) {
    const count = starts.get(term + 1);
    wanted.set(term, u8(count > 0));
    starts.set(term + 1, total);
    total += count;
  }
  field.postings = span<u32>(total);
  for (let doc: u32 = 0; doc < documents; doc += STRETCH) scatter(field, wanted, doc, min(documents, doc + STRETCH));
  wanted.release();
}

function scatter(field: Field, wanted: Span<u8>, from: u32, to: u32): void {
  const next = field.postingStarts.from(1);
  const postings = field.postings;
  const single = field.single;
  if (single.address !== 0) {
    for (let doc = from; doc < to; doc++) {
      const term = single.get(doc);
      if (wanted.get(term) === 0) continue;
      postings.set(next.get(term), doc);
      next.set(term, next.get(term) + 1);
    }
    return;
  }
  for (let doc = from; doc < to; doc++) {
    for (let i = field.column.start(doc), end = field.column.start(doc + 1); i < end; i++) {
      const term = field.column.ordinals.get(i);
      // The column lists a value as often as the document does, and the dictionary counts it once.
      if (wanted.get(term) === 0 || (wanted.get(term) === 2 && postings.get(next.get(term) - 1) === doc)) continue;
      wanted.set(term, 2);
      postings.set(next.get(term), doc);
      next.set(term, next.get(term) + 1);
    }
  }
}

/** What a sample of the split shows of one level of a field. Each figure is a mean over the sample. */
@unmanaged
export class Estimate {
  /** The records that agree with a document. */
  agreeing: f64;
  /** The work of looking a term up, and of comparing it with one record. */
  joinWork: f64;
  checkWork: f64;
}

const estimate = create<Estimate>();
/** The work of noting that two values agree, and of going through that for each record. */
const EDGE_WORK = 12.0;

/** A document's first term; or, before the column is loaded, any term. */
function sampledTerm(field: Field, documents: u32, turn: u32): u32 {
  const spread = u64(turn) * 0x9e3779b1;
  const doc = u32(spread % u64(documents));
  if (field.single.address !== 0) return field.single.get(doc);
  if (changetype<usize>(field.column) === 0) return u32(spread % u64(field.termCount));
  const start = field.column.start(doc);
  return start === field.column.start(doc + 1) ? field.termCount : field.column.ordinals.get(start);
}

export function sample(field: Field, index: u32, documents: u32, records: u32, size: u32): Estimate {
  estimate.agreeing = estimate.joinWork = estimate.checkWork = 0;
  if (field.termCount === 0) return estimate;
  const lookup = lookupOf(field, index);
  const level = lookup.level;
  const uses = zeroedSpan<u32>(level.count);
  for (let i: u32 = 0, end = field.valueStarts.get(records); i < end; i++) {
    uses.set(field.values.get(i), uses.get(field.values.get(i)) + 1);
  }
  let terms: f64 = 0;
  for (let turn: u32 = 0; turn < size; turn++) {
    const term = sampledTerm(field, documents, turn);
    if (term === field.termCount) continue;
    terms++;
    const before = work;
    lookup.find(field.parse(level, term));
    estimate.joinWork += work - before + EDGE_WORK * f64(found.length >> 2);
    for (let at = found.start; at < found.end; at += 4) estimate.agreeing += f64(uses.get(load<u32>(at))) / f64(size);
    const joined = work;
    field.agreesOn(level, term, turn % records);
    estimate.checkWork += (work - joined) / f64(size);
  }
  estimate.joinWork /= max(1, terms);
  uses.release();
  return estimate;
}
