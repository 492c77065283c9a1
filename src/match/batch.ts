// The records to be matched, cut down to their ids and the values that the rules compare.
import { PigeonholeError } from "../errors.ts";
import { parseJsonAsWritten } from "../schema/json.ts";
import { textsAt } from "../schema/paths.ts";
import { idFields } from "../schema/schema.ts";
import { type Field, fieldOf, ID_FIELD, type Schema } from "../schema/types.ts";
import { quoted } from "../schema/values.ts";
import type { Snapshot } from "../search/snapshot.ts";
import type { Column } from "../sources/csv/table.ts";
import { recordChunks } from "../sources/records.ts";
import type { Input, Origin, SourceOptions } from "../sources/types.ts";
import { comparesText, type FieldRule, listFields, type Rules } from "./rules.ts";
import { refuseNearness, storedSpellings } from "./spelling.ts";
import { recordsInOrder } from "./stored.ts";
import { readingsOf } from "./values.ts";

export interface BatchRecord {
  id: string;
  /** For each field of the rules. */
  values: string[][];
  /** It is paired only with documents whose sequence number is lower. */
  before: number;
}

export interface BatchOptions extends Pick<SourceOptions, "format" | "encoding" | "id"> {}

/** What reading a batch needs, and where it leaves sentences for the user. */
export interface BatchContext {
  rules: Rules;
  schema: Schema;
  notes: Set<string>;
}

const NO_SCHEMA: Schema = { fields: {} };
const decoder = new TextDecoder();

/** The index's own documents, each to be paired with those before it. */
export async function* ownRecords(snapshot: Snapshot, { fields }: Rules): AsyncGenerator<BatchRecord[]> {
  for await (const records of recordsInOrder(snapshot)) {
    yield records.map(({ id, json, sequence }) => {
      const doc = parseJsonAsWritten(json);
      return {
        id,
        values: fields.map(({ name }) => (name === ID_FIELD ? [id] : textsAt(doc, name))),
        before: sequence,
      };
    });
  }
}

export async function* batchRecords(
  input: Input,
  options: BatchOptions,
  context: BatchContext,
  respelled: Set<FieldRule>,
): AsyncGenerator<BatchRecord[]> {
  const reader = new BatchReader(options.id ?? context.schema.id, context, respelled);
  if (typeof input === "string" || (Array.isArray(input) && typeof input[0] === "string")) {
    yield* fileRecords(input, options, reader);
  } else {
    const file = "The batch's";
    for await (const json of recordChunks(input, file)) {
      yield reader.read(json, { file, unit: "record", first: reader.count + 1 });
    }
  }
  reader.finish();
}

async function* fileRecords(
  input: Input,
  { format, encoding }: BatchOptions,
  reader: BatchReader,
): AsyncGenerator<BatchRecord[]> {
  const [{ openSource }, { renderBatch }] = await Promise.all([
    import("../sources/open.ts"),
    import("../sources/render.ts"),
  ]);
  // Naming the fields lets a header differ from them in case. With no types, a table's cells stay as they are written.
  const fields = Object.fromEntries(reader.names.map((name) => [name, "keyword" as const]));
  const source = await openSource(input, { format, encoding, schema: { fields } });
  try {
    for await (const batch of source.batches(NO_SCHEMA)) {
      const { content, origin, folders = [] } = batch;
      const columns = content.kind === "csv" ? content.table.columns : undefined;
      const json = await renderBatch(batch, NO_SCHEMA);
      if (columns)
        reader.requireColumns([...columns.map(({ name }) => name), ...folders.map(([name]) => name)], origin.file);
      else if (content.kind === "parquet" && batch.records > 0) {
        reader.requireColumns(
          Object.keys(JSON.parse(decoder.decode(json.subarray(0, json.indexOf(0x0a))))),
          origin.file,
        );
      }
      yield reader.read(json, origin, columns);
    }
    const { notes, decoded } = source.report();
    for (const { file, encoding, suspect } of decoded) {
      if (suspect)
        throw new PigeonholeError("input", `${file} is not ${encoding}: ${suspect.reason}. Pass --encoding.`);
      reader.notes.add(`${file} was read as ${encoding}.`);
    }
    for (const note of notes) reader.notes.add(note);
  } finally {
    await source.close();
  }
}

/** Turns a batch's JSON Lines into records, and keeps what it has seen of them. */
class BatchReader {
  count = 0;
  readonly notes: Set<string>;
  /** The fields that it reads. */
  readonly names: string[];
  readonly #rules: Rules;
  readonly #fields: Field[];
  /** With none, a record's id is its field `id`, or else its running number. */
  readonly #id: string[];
  readonly #unseen: Set<number>;
  readonly #respelled: Set<FieldRule>;
  /** For each of those fields, how many more of its values an index would spell otherwise than would keep. */
  readonly #respelledLead: number[];

  constructor(id: Schema["id"], { rules, schema, notes }: BatchContext, respelled: Set<FieldRule>) {
    this.#respelled = respelled;
    this.#respelledLead = rules.fields.map(() => 0);
    this.notes = notes;
    this.#rules = rules;
    this.#fields = rules.fields.map(({ name }) => fieldOf(schema, name) as Field);
    this.#id = idFields(id);
    this.#unseen = new Set(rules.fields.keys());
    this.names = [...this.#id, ...rules.fields.map(({ batchName }) => batchName)];
  }

  requireColumns(columns: string[], file: string): void {
    const missing = this.names.find((name) => !columns.some((column) => `${name}.`.startsWith(`${column}.`)));
    if (missing === undefined) return;
    const remedy = this.#id.includes(missing)
      ? "Name its id field with --id"
      : 'Give the field a "batchName" in the rules';
    throw new PigeonholeError("input", `${file} has no field ${quoted(missing)}. ${listFields(columns)} ${remedy}.`);
  }

  read(json: Uint8Array, { file, unit, first }: Origin, columns?: Column[]): BatchRecord[] {
    const { fields } = this.#rules;
    const marks = fields.map(({ batchName }) => columns?.find(({ name }) => name === batchName)?.decimalMark ?? ".");
    const records: BatchRecord[] = [];
    for (const [index, line] of decoder.decode(json).split("\n").entries()) {
      if (line.trim() === "") continue;
      try {
        const record = parseRecord(line, columns !== undefined);
        const values = fields.map(({ batchName }, field) =>
          this.#spell(textsAt(record, batchName), field, marks[field]),
        );
        records.push({ id: this.#idOf(record), values, before: Number.POSITIVE_INFINITY });
      } catch (cause) {
        if (!(cause instanceof PigeonholeError)) throw cause;
        throw new PigeonholeError("input", `${file} ${unit} ${first + index}: ${cause.message}`, { cause });
      }
      this.count++;
    }
    // A few odd values are slips. If most are, that is how such tables are written, and so was the index's.
    for (const [index, lead] of this.#respelledLead.entries()) {
      if (lead > 0) refuseNearness(fields[index], this.#fields[index]);
    }
    return records;
  }

  #spell(texts: string[], index: number, decimalMark: string): string[] {
    if (texts.length === 0) return texts;
    if (this.#unseen.size > 0) this.#unseen.delete(index);
    const rule = this.#rules.fields[index];
    const field = this.#fields[index];
    if (!this.#respelled.has(rule)) {
      return rule.levels.every(comparesText)
        ? texts
        : texts.flatMap((text) => readingsOf(text, rule, field, decimalMark));
    }
    const spellings: string[] = [];
    for (const text of texts) {
      const others = storedSpellings(text, field, rule.format ?? field.format, decimalMark);
      spellings.push(...readingsOf(text, rule, field, decimalMark), ...others);
      this.#respelledLead[index] += others.length > 0 ? 1 : -1;
    }
    if (spellings.length > texts.length) {
      this.notes.add(
        `The index holds ${quoted(rule.name)} as a ${field.type}, so the batch's values were also compared in the ` +
          "spelling that it stores. Build it with --rules to compare them only as they are written.",
      );
    }
    return spellings;
  }

  #idOf(record: unknown): string {
    if (this.#id.length === 0) return textsAt(record, "id")[0] ?? String(this.count);
    const parts = this.#id.map((name) => {
      const texts = textsAt(record, name);
      if (texts.length === 1 && texts[0] !== "") return texts[0];
      const problem = `the id field ${quoted(name)} has ${texts.length > 1 ? "several values" : "no value"}`;
      throw new PigeonholeError("input", `${problem}. Give it one, or name the batch's id field with --id.`);
    });
    return parts.join(":");
  }

  finish(): void {
    for (const index of this.count > 0 ? this.#unseen : []) {
      const name = quoted(this.#rules.fields[index].batchName);
      this.notes.add(
        `No record of the batch has a value for ${name}. If its name is another there, give the field a "batchName".`,
      );
    }
  }
}

function parseRecord(line: string, onlyStrings: boolean): unknown {
  let record: unknown;
  try {
    record = JSON.parse(line);
  } catch (error) {
    throw new PigeonholeError("input", `it is not JSON: ${(error as Error).message}.`);
  }
  if (typeof record !== "object" || record === null || Array.isArray(record)) {
    throw new PigeonholeError("input", `a record must be an object, not ${quoted(record)}.`);
  }
  return onlyStrings ? record : parseJsonAsWritten(line);
}
