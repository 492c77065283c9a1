import type { Evidence } from "../schema/infer.ts";
import type { RecordedSchema, Schema, SchemaInput } from "../schema/types.ts";
import type { Table } from "./csv/table.ts";
import type { Columns } from "./parquet/batches.ts";

/** Where a batch's lines come from: line `i` of its JSON is `${file} ${unit} ${first + i}` in a message. */
export interface Origin {
  file: string;
  unit: "line" | "row" | "passage" | "record";
  first: number;
}

/**
 * Consecutive records of one file, about a megabyte of them, as plain data that can be posted to a thread.
 * Every format ends as JSON Lines (see `renderBatch`), so that one kernel indexes and stores them all.
 */
export interface Batch {
  origin: Origin;
  /** Lines in its JSON. Blank ones count: they stand for lines of the file that start no record. */
  lines: number;
  /** Lines that are not blank. */
  records: number;
  /** Bytes of input that it accounts for, for progress. */
  inputBytes: number;
  content: Content;
  /** The `key=value` folders that its file lies in, which become fields of every record. */
  folders?: FolderField[];
}

export type FolderField = [name: string, value: string | null];

/** A batch's records: ready, or in a form that the indexing thread converts. */
export type Content =
  | { kind: "json"; bytes: Uint8Array }
  | { kind: "lines"; bytes: Uint8Array }
  | { kind: "csv"; bytes: Uint8Array; table: Table }
  | ({ kind: "parquet" } & Columns);

export const FORMATS = ["books", "lines", "jsonl", "csv", "parquet"] as const;
export type Format = (typeof FORMATS)[number];

/** Paths, `s3://` locations or `-` for stdin; or the records themselves. */
export type Input = string | string[] | Iterable<object> | AsyncIterable<object>;

export interface SourceOptions {
  /** Default: by extension. */
  format?: Format;
  /** Of every file that has no byte-order mark. */
  encoding?: string;
  /** A schema, or the path of its file. */
  schema?: SchemaInput | string;
  id?: string | string[];
  /** For text fields that name none. */
  analyzer?: string;
  /** The schema of the index being added to. Its types never change, and an option that contradicts it is an error. */
  recorded?: RecordedSchema;
  /** The location being written, which is not input even if it lies in an input folder. */
  index?: string;
}

/** What reading an input to its end found out, for the report and the audits. */
export interface SourceReport {
  /** Files in a folder that are not of the format being read. */
  skipped: string[];
  /** Files that were not UTF-8. `suspect` says why the file is plainly not in the encoding it was read as. */
  decoded: { file: string; encoding: string; suspect?: { reason: string; records: number; examples: string[] } }[];
  /** Sentences for the user about what was left out of a file, such as a title above its header. */
  notes: string[];
  /** Records promised by `_manifest.json` files, plus those read from inputs without one; absent if there is none. */
  promised?: number;
  /** For books: the absolute path of each one's source file. */
  books?: Record<string, string>;
}

/** A schema for an input. */
export interface SchemaGuess {
  schema: Schema;
  /** Fields that neither the user, the format nor the index gave a type. */
  inferred: string[];
  /** False if it rests on a sample, so that a later record may still bring a new field or a value that does not fit. */
  final: boolean;
}

/** The opened inputs of one build. It can be read more than once, even from a stream. */
export interface Source {
  /** The inputs' size, if known: what the batches' `inputBytes` add up to. */
  readonly inputBytes: number | undefined;
  /** The schema that fits the start of the input, or all of it. */
  infer(extent: "sample" | "whole"): Promise<SchemaGuess>;
  /** What all its values show, to be united with that of an input's other shares. */
  survey(): Promise<Evidence>;
  /** Every record, in input order, from the start. */
  batches(schema: Schema): AsyncIterable<Batch>;
  /** Takes another recorded schema, for an add that starts again after another writer. */
  redeclare(recorded: RecordedSchema | undefined): void;
  /** Valid once `batches` has been read to its end. */
  report(): SourceReport;
  close(): Promise<void>;
}
