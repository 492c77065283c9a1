// One field of the rules: the batch's values of it, and those of the split that is being matched.
import { Bytes, create, Span, span, zeroedSpan } from "../buffer";
import { BlockTable, blockHolding } from "../format/blocks";
import { Column } from "../format/column";
import { createCursor } from "../format/dictionary";
import { release } from "../memory";
import { agrees } from "./compare";
import { Encoding, Role } from "./constants";
import { Level } from "./level";
import { Lookup } from "./lookup";
import { Value } from "./value";

/** Values that were read for checking are kept up to this size. */
const MOST_READ_BYTES: usize = 64 << 20;
/** In `grades`: the term was compared, and no level agrees. */
const NO_LEVEL: u8 = 255;

export const cursor = createCursor();

/**
 * A grade says how well two values agree: 0 for not at all, and otherwise the number of the best level that does,
 * counted from 1 in order of rising weight.
 */
@unmanaged
export class Field {
  levels: Span<Level>;
  lookups: Span<Lookup>;
  levelCount: u32;
  /** By grade. */
  weights: Span<f64>;
  /** Record `r` has the values from `valueStarts[r]` up to `valueStarts[r + 1]` of `values`. */
  valueStarts: Span<u32>;
  values: Span<u32>;

  role: Role;
  encoding: Encoding;
  termCount: u32;
  /** A dictionary's frames and its table; or, with no table, strings end to end and where each starts. */
  text: usize;
  table: BlockTable;
  textStarts: Span<u32>;
  column: Column;
  /** Each document's one term, or `termCount` for none. Address 0 if some have several. */
  single: Span<u32>;
  /** For a probed field, the documents of each term that agrees with something. Made when first needed. */
  postingStarts: Span<u32>;
  postings: Span<u32>;

  /** For the record in hand: each term's grade as far as it is known, and the terms whose entry is not 0. */
  grades: Span<u8>;
  graded: Bytes;
  /** The most that the field can add for that record, and the postings that it would take to walk. */
  reach: f64;
  cost: f64;

  /** The value of a term, which lasts until the next is read. */
  parse(level: Level, term: u32): Value {
    if (changetype<usize>(this.table) === 0) {
      const start = this.textStarts.get(term);
      return level.parse(this.text + start, this.textStarts.get(term + 1) - start, this.encoding, false);
    }
    this.openBlock(blockHolding(this.table, term));
    while (cursor.next() && cursor.ordinal < term);
    return level.parse(cursor.term.start, cursor.term.length, this.encoding, false);
  }

  openBlock(block: u32): void {
    cursor.open(this.table, block, this.text + this.table.offsets.get(block), false);
  }

  private read(level: Level, term: u32): Value {
    if (level.read.length > MOST_READ_BYTES || level.readOffsets.address === 0) {
      level.readOffsets.release();
      level.readOffsets = zeroedSpan<u32>(this.termCount);
      level.read.length = 0;
    }
    if (level.readOffsets.get(term) === 0) {
      const value = this.parse(level, term);
      level.complete(value);
      level.readOffsets.set(term, u32(level.read.length) + 1);
      level.read.append(changetype<usize>(value), value.bytes);
    }
    return changetype<Value>(level.read.start + level.readOffsets.get(term) - 1);
  }

  /** Compares a term with a record's values. */
  compare(term: u32, record: u32): u32 {
    for (let grade = this.levelCount; grade > 0; grade--) {
      const level = this.levels.get(grade - 1);
      const value = this.read(level, term);
      for (let i = this.valueStarts.get(record); value.length > 0 && i < this.valueStarts.get(record + 1); i++) {
        const other = level.value(this.values.get(i));
        if (other.length > 0 && agrees(level.comparator, level.bound, value, other)) return grade;
      }
    }
    return 0;
  }

  @inline private gradeOfTerm(term: u32, record: u32): u32 {
    let grade = this.grades.get(term);
    if (grade === 0 && this.role === Role.CHECKED && term !== this.termCount) {
      grade = u8(this.compare(term, record)) || NO_LEVEL;
      this.grades.set(term, grade);
      this.graded.push<u32>(term);
    }
    return grade === NO_LEVEL ? 0 : grade;
  }

  /** How well a document agrees with the record in hand. */
  gradeOf(doc: u32, record: u32): u32 {
    if (this.reach === 0) return 0;
    if (this.single.address !== 0) return this.gradeOfTerm(this.single.get(doc), record);
    let best: u32 = 0;
    for (let i = this.column.start(doc), end = this.column.start(doc + 1); i < end; i++) {
      best = max(best, this.gradeOfTerm(this.column.ordinals.get(i), record));
    }
    return best;
  }

  /** Takes a record in hand. */
  enter(record: u32): void {
    const graded = this.graded;
    for (let at = graded.start; at < graded.end; at += 4) this.grades.set(load<u32>(at), 0);
    graded.length = 0;
    this.reach = 0;
    if (this.termCount === 0 && this.role !== Role.ASSUMED) return;
    for (let grade = this.levelCount; grade > 0; grade--) {
      const level = this.levels.get(grade - 1);
      for (let i = this.valueStarts.get(record); i < this.valueStarts.get(record + 1); i++) {
        const value = this.values.get(i);
        const mayAgree =
          this.role === Role.PROBED ? this.markTerms(level, value, grade) : level.value(value).length > 0;
        if (mayAgree) this.reach = max(this.reach, level.weight);
      }
    }
  }

  private markTerms(level: Level, value: u32, grade: u32): bool {
    const end = level.termStarts.get(value + 1);
    for (let i = level.termStarts.get(value); i < end; i++) {
      const term = level.terms.get(i);
      if (this.grades.get(term) !== 0) continue;
      this.grades.set(term, u8(grade));
      this.graded.push<u32>(term);
    }
    return end > level.termStarts.get(value);
  }

  /** Takes over a column. */
  setColumn(column: Column, documents: u32, hasLists: bool): void {
    this.column = column;
    this.grades = zeroedSpan<u8>(this.termCount + 1);
    if (hasLists) return;
    this.single = column.isSingle ? column.ordinals : column.starts;
    for (let doc: u32 = 0; !column.isSingle && doc < documents; doc += STRETCH) {
      flatten(column, doc, min(documents, doc + STRETCH), this.termCount);
    }
  }

  leaveSplit(): void {
    release(this.text);
    release(changetype<usize>(this.table));
    release(changetype<usize>(this.column));
    this.textStarts.release();
    this.postingStarts.release();
    this.postings.release();
    this.grades.release();
    const from = offsetof<Field>("role");
    memory.fill(changetype<usize>(this) + from, 0, offsetof<Field>("graded") - from);
    this.graded.length = 0;
    for (let i: u32 = 0; i < this.levelCount; i++) this.levels.get(i).leaveSplit();
  }
}

/** A long loop runs as many calls, because the engine switches to optimised code only between calls. */
export const STRETCH: u32 = 4096;

/** Overwrites the starts of documents with their terms. */
function flatten(column: Column, from: u32, to: u32, none: u32): void {
  const starts = column.starts;
  const ordinals = column.ordinals;
  for (let doc = from; doc < to; doc++) {
    const start = starts.get(doc);
    starts.set(doc, select(ordinals.get(start), none, start !== starts.get(doc + 1)));
  }
}

export function createField(levelCount: u32): Field {
  const field = create<Field>();
  field.levels = span<Level>(levelCount);
  field.lookups = zeroedSpan<Lookup>(levelCount);
  field.weights = zeroedSpan<f64>(levelCount + 1);
  field.graded = create<Bytes>();
  return field;
}
