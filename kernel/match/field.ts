// One field of the rules: the batch's values of it, and those of the split that is being matched.
import { Bytes, create, Span, span, zeroedSpan } from "../buffer";
import { BlockTable, blockHolding } from "../format/blocks";
import { Column } from "../format/column";
import { createCursor } from "../format/dictionary";
import { release } from "../memory";
import { agrees } from "./compare";
import { Encoding } from "./constants";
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

  /** The levels up to this grade are checked: each candidate's values are compared. Those above it are probed. */
  checkedLevels: u32;
  /** Whether its values have been loaded. Until then it is taken to agree. */
  isLoaded: bool;
  encoding: Encoding;
  termCount: u32;
  /** A dictionary's frames and its table; or, with no table, strings end to end and where each starts. */
  text: usize;
  table: BlockTable;
  textStarts: Span<u32>;
  /** Each document's one term, or `termCount` for none; or, if some have several, address 0 and a column. */
  single: Span<u32>;
  column: Column;
  /** For a probed field, the documents of each term that agrees with something. Made when first needed. */
  postingStarts: Span<u32>;
  postings: Span<u32>;

  /** For the record in hand: each term's grade as far as it is known, and the terms whose entry is not 0. */
  grades: Span<u8>;
  graded: Bytes;
  /** The most that its checked levels can add for that record, and how much more its probed ones can. */
  base: f64;
  gain: f64;
  /** The postings that it would take to walk, for each unit of gain. */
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

  /** Whether a term agrees with one of a record's values. */
  agreesOn(level: Level, term: u32, record: u32): bool {
    const value = this.read(level, term);
    for (let i = this.valueStarts.get(record); value.length > 0 && i < this.valueStarts.get(record + 1); i++) {
      const other = level.value(this.values.get(i));
      if (other.length > 0 && agrees(level.comparator, level.bound, value, other)) return true;
    }
    return false;
  }

  private gradeOfTerm(term: u32, record: u32): u32 {
    const known = this.grades.get(term);
    if (known !== 0 || this.checkedLevels === 0 || term === this.termCount) return known === NO_LEVEL ? 0 : known;
    let grade = this.checkedLevels;
    while (grade > 0 && !this.agreesOn(this.levels.get(grade - 1), term, record)) grade--;
    this.grades.set(term, grade === 0 ? NO_LEVEL : u8(grade));
    this.graded.push<u32>(term);
    return grade;
  }

  /** How well a document agrees with the record in hand. */
  gradeOf(doc: u32, record: u32): u32 {
    if (this.base + this.gain === 0) return 0;
    if (this.single.address !== 0) return this.gradeOfTerm(this.single.get(doc), record);
    let best: u32 = 0;
    for (let i = this.column.start(doc), end = this.column.start(doc + 1); i < end; i++) {
      best = max(best, this.gradeOfTerm(this.column.ordinals.get(i), record));
    }
    return best;
  }

  /** The same for the probed levels alone, and for a list. It holds until the record's first check. */
  probedGradeOf(doc: u32): u32 {
    let best: u32 = 0;
    for (let i = this.column.start(doc), end = this.column.start(doc + 1); i < end; i++) {
      best = max<u32>(best, this.grades.get(this.column.ordinals.get(i)));
    }
    return best;
  }

  /** Takes a record in hand. */
  enter(record: u32): void {
    const graded = this.graded;
    for (let at = graded.start; at < graded.end; at += 4) this.grades.set(load<u32>(at), 0);
    graded.length = 0;
    let base: f64 = 0;
    let best: f64 = 0;
    for (let grade = this.levelCount; grade > 0 && (this.termCount > 0 || !this.isLoaded); grade--) {
      const level = this.levels.get(grade - 1);
      for (let i = this.valueStarts.get(record); i < this.valueStarts.get(record + 1); i++) {
        const value = this.values.get(i);
        if (grade > this.checkedLevels) {
          if (this.markTerms(level, value, grade)) best = max(best, level.weight);
        } else if (level.value(value).length > 0) base = max(base, level.weight);
      }
    }
    this.base = base;
    this.gain = max(0, best - base);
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

  setTerms(text: usize, count: u32): void {
    this.isLoaded = true;
    this.text = text;
    this.termCount = count;
    this.grades = zeroedSpan<u8>(count + 1);
  }

  /** Takes over a column. */
  setColumn(column: Column, documents: u32, hasLists: bool): void {
    if (hasLists) {
      this.column = column;
      return;
    }
    this.single = span<u32>(documents);
    if (column.isSingle) memory.copy(this.single.address, column.ordinals.address, 4 * documents);
    for (let doc: u32 = 0; !column.isSingle && doc < documents; doc += STRETCH) {
      flatten(column, this.single, doc, min(documents, doc + STRETCH), this.termCount);
    }
    release(changetype<usize>(column));
  }

  leaveSplit(): void {
    release(this.text);
    release(changetype<usize>(this.table));
    release(changetype<usize>(this.column));
    this.single.release();
    this.textStarts.release();
    this.postingStarts.release();
    this.postings.release();
    this.grades.release();
    const from = offsetof<Field>("checkedLevels");
    memory.fill(changetype<usize>(this) + from, 0, offsetof<Field>("graded") - from);
    this.graded.length = 0;
    this.checkedLevels = this.levelCount;
    for (let i: u32 = 0; i < this.levelCount; i++) this.levels.get(i).leaveSplit();
  }
}

/** A long loop runs as many calls, because the engine switches to optimised code only between calls. */
export const STRETCH: u32 = 4096;

function flatten(column: Column, single: Span<u32>, from: u32, to: u32, none: u32): void {
  const starts = column.starts;
  const ordinals = column.ordinals;
  for (let doc = from; doc < to; doc++) {
    const start = starts.get(doc);
    single.set(doc, select(ordinals.get(start), none, start !== starts.get(doc + 1)));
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
