import { Comparator, Encoding } from "../../kernel/match/constants.ts";
import { Kernel } from "../kernel/kernel.ts";
import { binary, type Exports } from "../kernel/match.generated.ts";
import { type Field, fieldOf } from "../schema/types.ts";
import { quoted } from "../schema/values.ts";
import { decodeKey, plainText } from "../split/keys.ts";
import type { BatchContext, BatchRecord } from "./batch.ts";
import { comparesText, type FieldRule, type Level } from "./rules.ts";
import { measure, normalise } from "./values.ts";

const encoder = new TextEncoder();

export interface ChunkField {
  rule: FieldRule;
  /** As the index has it. */
  field: Field;
  /** In the kernel. */
  address: number;
}

/** Some records of a batch, in a kernel of their own, which goes when they do. */
export class Chunk {
  readonly kernel: Kernel<Exports>;
  readonly records: BatchRecord[];
  readonly fields: ChunkField[];
  /** By the kernel's number for them. */
  readonly #levels: (ChunkField & Level)[] = [];

  constructor(records: BatchRecord[], { rules, schema, notes }: BatchContext) {
    this.records = records;
    this.kernel = new Kernel<Exports>(binary, {
      level: {
        normalise: (level: number, term: number, length: number, encoding: Encoding) => {
          const { rule, comparator } = this.#levels[level];
          const text = normalise(this.#textOf(level, term, length, encoding), rule.foldAccents, comparator);
          const room = this.kernel.range(this.kernel.call.reserveNormalised(3 * text.length), 3 * text.length);
          this.kernel.call.setNormalised(encoder.encodeInto(text, room).written);
        },
        measure: (level: number, term: number, length: number, encoding: Encoding) => {
          const { rule, field, comparator } = this.#levels[level];
          return measure(this.#textOf(level, term, length, encoding), comparator, rule, field.format ?? rule.format);
        },
      },
    });
    this.fields = rules.fields.map((rule, index) =>
      this.#addField(rule, fieldOf(schema, rule.name) as Field, index, notes),
    );
  }

  #textOf(level: number, term: number, length: number, encoding: Encoding): string {
    const key = decodeKey(this.kernel.range(term, length), encoding !== Encoding.STRING);
    return typeof key === "string" ? key : plainText(this.#levels[level].field, key);
  }

  #addField(rule: FieldRule, field: Field, index: number, notes: Set<string>): ChunkField {
    const { call } = this.kernel;
    const numbers = new Map<string, number>();
    const starts = [0];
    const values: number[] = [];
    for (const record of this.records) {
      for (const text of record.values[index]) {
        const number = numbers.get(text) ?? numbers.size;
        if (number === numbers.size) numbers.set(text, number);
        values.push(number);
      }
      starts.push(values.length);
    }
    const texts = [...numbers.keys()];
    const [text, textStarts] = this.storeTexts(texts);
    const address = call.addField(rule.levels.length, this.storeNumbers(starts), this.storeNumbers(values));
    for (const level of rule.levels) {
      const { comparator, bound, weight } = level;
      const added = call.addLevel(address, this.#levels.length, comparator, bound, weight);
      this.#levels.push({ rule, field, address, ...level });
      if (comparesText(level)) call.addTexts(added, text, textStarts, texts.length);
      else for (const number of measureAll(texts, comparator, rule, field, notes)) call.addNumber(added, number);
    }
    call.release(text);
    call.release(textStarts);
    return { rule, field, address };
  }

  storeNumbers(numbers: ArrayLike<number>): number {
    return this.kernel.store(new Uint8Array(Uint32Array.from(numbers).buffer));
  }

  /** Puts strings in the kernel end to end, and returns the address of their bytes and that of their starts. */
  storeTexts(texts: string[]): [text: number, starts: number] {
    const starts = [0];
    for (const text of texts) starts.push(starts[starts.length - 1] + Buffer.byteLength(text));
    const length = starts[texts.length];
    const address = this.kernel.call.allocate(length) >>> 0;
    const bytes = Buffer.from(this.kernel.bytes.buffer, address, length);
    texts.forEach((text, index) => void bytes.write(text, starts[index]));
    return [address, this.storeNumbers(starts)];
  }
}

function measureAll(
  texts: string[],
  comparator: Comparator,
  rule: FieldRule,
  field: Field,
  notes: Set<string>,
): number[] {
  const numbers = texts.map((text) => measure(text, comparator, rule, rule.format ?? field.format));
  const unread = texts.find((text, index) => !Number.isFinite(numbers[index]) && text.trim() !== "");
  const start = `Some values of ${quoted(rule.batchName)} in the batch are not ${comparator === Comparator.DATE ? "dates" : "numbers"}`;
  if (unread !== undefined && ![...notes].some((note) => note.startsWith(start))) {
    notes.add(`${start}, such as ${quoted(unread)}. They agree with nothing as such.`);
  }
  return numbers;
}
