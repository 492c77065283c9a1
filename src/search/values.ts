// The whole values of a field, as sorting and aggregations read them: by ordinal, and never from the document store.
import { type Context, queryError } from "../query/context.ts";
import { unknownField } from "../query/fields.ts";
import { type Field, fieldOf, type Key } from "../schema/types.ts";
import { fromKey, quoted, toKey } from "../schema/values.ts";
import { compareKeys, encodeKey, hasValues } from "../split/keys.ts";
import { Slot } from "../split/reader.ts";
import type { Split } from "../split/split.ts";
import type { TermIndex } from "../split/term-index.ts";
import { Cached } from "../storage/cache.ts";
import type { Fetcher } from "../storage/fetcher.ts";

/** As results show it: a date is its milliseconds, a boolean 0 or 1, and only a long past 2^53 is a bigint. */
export type Value = string | number | bigint;

/** A field that has a column. */
export interface ValueField {
  name: string;
  field: Field;
}

const KEYWORD = ".keyword";
/** A remote dictionary up to this size is fetched with its column, which saves waiting for a second wave. */
const SMALL_DICTIONARY_BYTES = 16 * 1024;

/** `action` completes "Cannot ...". */
export function valueField(context: Context, spelled: string, action: string): ValueField {
  const isSuffixed = spelled.endsWith(KEYWORD) && !fieldOf(context.schema, spelled);
  const name = isSuffixed ? spelled.slice(0, -KEYWORD.length) : spelled;
  const field = fieldOf(context.schema, name);
  if (!field) throw unknownField(context, spelled);
  if (hasValues(field)) return { name, field };
  throw queryError(
    `Cannot ${action} ${quoted(name)}: only its words are indexed. ` +
      'Give the field "keyword": true in the schema, and build again.',
  );
}

export function valueOfKey(field: Field, key: Key): Value {
  return field.type === "boolean" ? Number(key) : (fromKey(field, key) as Value);
}

export function keyOfValue(field: Field, value: Value): Key {
  return typeof value === "string" ? value : field.type === "double" ? toKey(field, value) : BigInt(value);
}

export function compareValues(a: Value, b: Value): number {
  if (a === b) return 0;
  return typeof a === "string" ? compareKeys(a, b as string) : a < (b as number) ? -1 : 1;
}

/** One block of a dictionary, decoded. */
class ValueBlock extends Cached {
  readonly first: number;
  readonly values: Value[];
  readonly drop: () => void;

  constructor(owner: object, first: number, values: Value[], drop: () => void) {
    super(owner);
    this.first = first;
    this.values = values;
    this.drop = drop;
  }
}

/** Something made from a whole column. That costs more than one search gains, so the first to ask goes without. */
class Derived extends Slot {
  #wasAsked = false;

  get isDue(): boolean {
    this.#wasAsked = !this.#wasAsked;
    return !this.#wasAsked;
  }
}

const opened = new WeakMap<TermIndex, Values>();

/** Undefined if no document of the split has the field. */
export function valuesOf(split: Split, { name, field }: ValueField): Values | undefined {
  const index = split.values.get(name);
  if (!index || index.dictionary.size === 0) return undefined;
  let values = opened.get(index);
  if (!values) {
    values = new Values(index, field);
    opened.set(index, values);
  }
  return values;
}

/** One field in one split. Where the fetcher must bring something first, a method returns 0. */
export class Values {
  readonly index: TermIndex;
  /** The number of distinct values. */
  readonly size: number;
  readonly #field: Field;
  readonly #blocks: (ValueBlock | undefined)[];
  readonly #keys: Slot;
  readonly #planes: Derived;
  readonly #orders: Derived[] = [];
  #lastBlock: ValueBlock | undefined;

  constructor(index: TermIndex, field: Field) {
    this.index = index;
    this.size = index.dictionary.size;
    this.#field = field;
    this.#blocks = new Array(index.dictionary.blocks.count).fill(undefined);
    this.#keys = new Slot(index.file, index.file.reader);
    this.#planes = new Derived(index.file, index.file.reader);
  }

  prepare(fetcher: Fetcher): void {
    const { dictionary, footer } = this.index;
    if (this.column(fetcher) !== 0 || footer.dictionary.section[1] > SMALL_DICTIONARY_BYTES) return;
    dictionary.scanBlocks(0, this.size, fetcher, () => {});
  }

  column(fetcher: Fetcher): number {
    return this.index.column(fetcher);
  }

  at(ordinal: number, fetcher: Fetcher): Value {
    let block = this.#lastBlock;
    if (!block || ordinal < block.first || ordinal >= block.first + block.values.length) {
      const number = this.index.dictionary.blocks.holding(ordinal);
      block = this.#blocks[number] ?? this.#decode(number, fetcher);
      if (!block) return 0;
      this.#lastBlock = block;
    }
    block.used = this.index.file.reader.cache.clock;
    return block.values[ordinal - block.first];
  }

  #decode(number: number, fetcher: Fetcher): ValueBlock | undefined {
    const { dictionary, file } = this.index;
    const { call, cursor, cache } = file.reader;
    if (!dictionary.openBlock(number, fetcher)) return undefined;
    const values: Value[] = [];
    let bytes = 0;
    while (call.nextEntry(cursor)) {
      values.push(valueOfKey(this.#field, dictionary.currentKey()));
      bytes += 24 + 2 * call.entryTermLength(cursor);
    }
    const block = new ValueBlock(file, dictionary.blocks.first(number), values, () => {
      this.#blocks[number] = this.#lastBlock = undefined;
    });
    cache.charge(block, bytes);
    this.#blocks[number] = block;
    return block;
  }

  /** The number of values below a key, or also `including` it. */
  countBefore(key: Key, including: boolean, fetcher: Fetcher): number {
    if (!this.index.mayHold(undefined, key)) return 0;
    if (!this.index.mayHold(key, undefined)) return this.size;
    return this.index.dictionary.countBefore(encodeKey(key), including, fetcher);
  }

  /** The address of a numeric field's keys, by ordinal. */
  keys(fetcher: Fetcher): number {
    if (this.#keys.use() !== 0) return this.#keys.address;
    const { dictionary, file } = this.index;
    const { call, cursor } = file.reader;
    const keys = call.allocateKeys(this.size);
    try {
      dictionary.scanBlocks(0, this.size, fetcher, () => call.readKeys(keys, cursor));
      return fetcher.waiting ? 0 : this.#keys.fill(keys, 8 * this.size);
    } finally {
      if (this.#keys.address === 0) call.release(keys);
    }
  }

  /** A bitmap for each value, or 0 if they are not made yet. */
  planes(column: number): number {
    const { call } = this.index.file.reader;
    const slot = this.#planes;
    return slot.use() || (slot.isDue ? slot.fill(call.openPlanes(column, this.size), call.planesBytes(this.size)) : 0);
  }

  /** The documents in the order of the kernel's first sort key, or 0 if that is not made yet. Each way to sort has its number. */
  order(way: number): number {
    const { file } = this.index;
    this.#orders[way] ??= new Derived(file, file.reader);
    const slot = this.#orders[way];
    return slot.use() || (slot.isDue ? slot.fill(file.reader.call.openOrder(this.size), 4 * file.documents) : 0);
  }
}

/** A value that a request gives for a field. `what` names its place in the request. */
export function givenValue({ name, field }: ValueField, value: unknown, what: string): Value {
  const given = value instanceof Date ? value.getTime() : value;
  if (field.type === "boolean" && (given === 0 || given === 1)) return given;
  try {
    if (typeof given !== "object" && given !== undefined) return valueOfKey(field, toKey(field, given));
  } catch {
    // The message is about indexing a record.
  }
  throw queryError(`${what} is ${quoted(value)}, which does not fit the ${field.type} field ${quoted(name)}.`);
}
