import { PigeonholeError } from "../errors.ts";
import { type Evidence, isSpoiled, isUndecided, type Observed } from "../schema/infer.ts";
import {
  checkSchema,
  completeSchema,
  type Declarations,
  type Declared,
  declareSchema,
  idFields,
  isUnordered,
} from "../schema/schema.ts";
import type { Schema, SchemaInput } from "../schema/types.ts";
import { readSmallFile } from "./access.ts";
import { BOOKS_SCHEMA, bookBatches, bookFiles } from "./books.ts";
import type { Meter } from "./chunks.ts";
import { csvBatches, type Layout } from "./csv/batches.ts";
import { surveyRows } from "./csv/table.ts";
import { Encodings, UTF_8 } from "./encoding.ts";
import { findGarbled, type Suspect } from "./garbled.ts";
import { findInputs, type InputFile, type Inputs } from "./inputs.ts";
import { jsonBatches, lineBatches } from "./lines.ts";
import type { ReadingList } from "./manifest.ts";
import { renderBatch, withFolders } from "./render.ts";
import { surveyJson } from "./survey.ts";
import type { Batch, Input, SchemaGuess, Source, SourceOptions, SourceReport } from "./types.ts";

const BATCH_BYTES = 1024 * 1024;
const SAMPLE_BYTES = 128 * 1024;
/** Opening a small file takes about as long as reading this much. */
const FILE_BYTES = 4096;
const NO_SCHEMA: Schema = { fields: {} };
const LINES_SCHEMA: SchemaInput = { fields: { text: "text" } };

/** Finds the inputs and checks the options. No record is read yet. */
export async function openSource(input: Input, options: SourceOptions = {}): Promise<Source> {
  return openInputs(await findInputs(input, options), options);
}

/** As `openSource`, for files that are already listed. `known` is what inference starts from. */
export async function openInputs(inputs: Inputs, options: SourceOptions, known: Evidence = new Map()): Promise<Source> {
  const encodings = new Encodings(options.encoding);
  const schema = options.schema === undefined ? undefined : await loadSchema(options.schema);
  const format = formatSchema(inputs.files);
  const { id, analyzer, recorded } = options;
  return new Files(inputs, encodings, { schema, id, analyzer, format, recorded }, known);
}

export async function loadSchema(schema: SchemaInput | string): Promise<Schema> {
  if (typeof schema !== "string") return checkSchema(schema, "The schema");
  const bytes = await readSmallFile(schema);
  if (!bytes) throw new PigeonholeError("input", `There is no schema file ${schema}.`);
  let parsed: unknown;
  try {
    parsed = JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new PigeonholeError("input", `${schema} is not JSON: ${(cause as Error).message}.`, { cause });
  }
  return checkSchema(parsed, schema);
}

function ownSchema({ format, list }: InputFile): SchemaInput | undefined {
  return format === "books" || list ? BOOKS_SCHEMA : format === "lines" ? LINES_SCHEMA : undefined;
}

function formatSchema(files: InputFile[]): SchemaInput | undefined {
  const [first] = files;
  const other = files.find((file) => ownSchema(file) !== ownSchema(first));
  if (!other) return ownSchema(first);
  throw new PigeonholeError(
    "input",
    `${first.path} is read as ${first.format} and ${other.path} as ${other.format}, and their ids differ in kind. ` +
      "Build an index of each, or pass --format.",
  );
}

class Files implements Source {
  readonly inputBytes: number | undefined;
  readonly #inputs: Inputs;
  readonly #encodings: Encodings;
  readonly #declarations: Declarations;
  readonly #known: Evidence;
  #declared: Declared;
  readonly #books: Map<string, string>;
  readonly #layouts = new Map<InputFile, Layout>();
  readonly #titles = new Map<ReadingList, Map<string, string>>();
  #suspects = new Map<InputFile, Suspect | undefined>();
  #unpromised = 0;
  #spoiled: string[] = [];

  constructor(inputs: Inputs, encodings: Encodings, declarations: Declarations, known: Evidence) {
    const sizes = inputs.files.map(({ data }) => data);
    this.inputBytes = sizes.every((size) => typeof size === "number") ? sizes.reduce((a, b) => a + b) : undefined;
    this.#inputs = inputs;
    this.#encodings = encodings;
    this.#declarations = declarations;
    this.#known = known;
    this.#declared = declareSchema(declarations);
    this.#books = bookFiles(inputs.files.filter(({ format }) => format === "books"));
  }

  redeclare(recorded: Schema | undefined): void {
    this.#declared = declareSchema({ ...this.#declarations, recorded });
  }

  async infer(extent: "sample" | "whole"): Promise<SchemaGuess> {
    const evidence = structuredClone(this.#known);
    const final = await this.#survey(evidence, extent === "sample" ? SAMPLE_BYTES : Number.POSITIVE_INFINITY);
    const { fields, id } = this.#declared;
    const open = [...evidence].filter(([name]) => isUnordered(fields.get(name)) || !fields.has(name));
    if (!final && open.some(([, observed]) => isUndecided(observed))) return this.infer("whole");
    const [first] = this.#inputs.files;
    const missing = idFields(id).find((name) => !evidence.has(name));
    if (missing !== undefined && evidence.size > 0 && !ownSchema(first)) {
      const names = [...evidence.keys()].slice(0, 20).map((name) => JSON.stringify(name));
      const message = `${first.path} has no values for the id field "${missing}". Its fields are ${names.join(", ")}.`;
      throw new PigeonholeError("input", message);
    }
    const guess = completeSchema(this.#declared, evidence, first.path);
    this.#spoiled = guess.inferred.filter((name) => isSpoiled(evidence.get(name) as Observed));
    return { ...guess, final };
  }

  async survey(): Promise<Evidence> {
    const evidence: Evidence = new Map();
    await this.#survey(evidence, Number.POSITIVE_INFINITY);
    return evidence;
  }

  /** Returns whether it reached the end of the input. */
  async #survey(evidence: Evidence, bytes: number): Promise<boolean> {
    let left = bytes;
    for (const file of this.#inputs.files) {
      const { folders, path } = file;
      if (folders.length > 0 && (ownSchema(file) || file.format === "csv")) {
        surveyJson(evidence, withFolders(Buffer.from("{}\n"), folders, NO_SCHEMA).slice(), path);
      }
      if (ownSchema(file)) continue;
      for await (const batch of this.#read(file, Math.min(bytes, BATCH_BYTES))) {
        if (left <= 0) return false;
        const { content } = batch;
        const text = content.kind === "csv" ? content.bytes : await renderBatch(batch, NO_SCHEMA);
        left -= text.length + FILE_BYTES;
        if (content.kind === "csv") surveyRows(evidence, text, content.table, batch.origin);
        else surveyJson(evidence, text, path, content.kind === "parquet");
      }
    }
    return true;
  }

  async *batches(): AsyncGenerator<Batch> {
    const { files } = this.#inputs;
    const meter = { bytes: 0 };
    let records = 0;
    this.#suspects = new Map();
    this.#unpromised = 0;
    for (const file of files) {
      for await (const batch of this.#read(file, BATCH_BYTES, meter)) {
        batch.inputBytes = meter.bytes;
        meter.bytes = 0;
        records += batch.records;
        if (!file.promised) this.#unpromised += batch.records;
        if ("bytes" in batch.content && this.#encodings.isGuessed(file)) {
          const textStart = file.format === "books" ? ',"text":"' : "";
          this.#suspects.set(file, findGarbled(batch, batch.content.bytes, textStart, this.#suspects.get(file)));
        }
        yield batch;
      }
    }
    if (records === 0 && !files[0].records && !this.#inputs.isShare) {
      const others = files.length > 1 ? `, and neither do the other ${files.length - 1} files` : "";
      throw new PigeonholeError("input", `${files[0].path} is empty: it holds no records${others}.`);
    }
  }

  async *#read(file: InputFile, batchBytes: number, meter = { bytes: 0 }): AsyncGenerator<Batch> {
    for await (const batch of await this.#open(file, batchBytes, meter)) {
      if (file.folders.length > 0) batch.folders = file.folders;
      yield batch;
    }
  }

  async #open(file: InputFile, batchBytes: number, meter: Meter): Promise<AsyncIterable<Batch>> {
    const { format, list } = file;
    if (list) {
      const { passageBatches, readTitles } = await import("./parquet/reading-list.ts");
      const titles = this.#titles.get(list) ?? (await readTitles(list));
      if (!this.#titles.has(list)) for (const book of titles.keys()) this.#books.set(book, list.folder);
      this.#titles.set(list, titles);
      return passageBatches(file, titles, batchBytes, meter);
    }
    if (format === "parquet") return (await import("./parquet/batches.ts")).parquetBatches(file, batchBytes, meter);
    const text = this.#encodings.chunks(file, batchBytes, meter);
    if (format === "csv") return csvBatches(file, text, batchBytes, this.#declared, this.#layouts);
    return (format === "books" ? bookBatches : format === "lines" ? lineBatches : jsonBatches)(file, text, batchBytes);
  }

  report(): SourceReport {
    const { files, skipped, promised } = this.#inputs;
    const decoded = files.flatMap((file) => {
      const encoding = this.#encodings.of(file);
      const suspect = this.#suspects.get(file);
      return encoding === UTF_8 ? [] : [{ file: file.path, encoding, ...(suspect && { suspect }) }];
    });
    const notes = [...this.#layouts.values()].flatMap((layout) => [...layout.notes]);
    for (const name of this.#spoiled) {
      notes.push(
        `The field ${JSON.stringify(name)} has text among its numbers or dates, so it sorts and compares as text. ` +
          "Give it a type in --schema to be shown the first value that does not fit.",
      );
    }
    return {
      skipped,
      decoded: [...decoded, ...[...this.#titles.keys()].flatMap((list) => list.decoded)],
      notes,
      ...(promised !== undefined && { promised: promised + this.#unpromised }),
      ...(this.#books.size > 0 && { books: Object.fromEntries(this.#books) }),
    };
  }

  async close(): Promise<void> {
    for (const { data } of this.#inputs.files) if (typeof data !== "number") await data.close();
  }
}
