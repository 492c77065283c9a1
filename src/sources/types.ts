import type { Schema } from "../schema/types.ts";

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
}

/** A batch's records: ready, or in a form that the indexing thread converts. */
export type Content = { kind: "json"; bytes: Uint8Array };

/** What reading an input to its end found out, for the report and the audits. */
export interface SourceReport {
  /** Files in a folder that are not of the format being read. */
  skipped: string[];
  /** Files that were not UTF-8. `suspect` says why the file is plainly not in the encoding it was read as. */
  decoded: { file: string; encoding: string; suspect?: { reason: string; records: number; examples: string[] } }[];
  /** Records promised by `_manifest.json` files, plus those read from inputs without one; absent if there is none. */
  promised?: number;
  /** For books: the source file of each. */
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
  /** Every record, in input order, from the start. */
  batches(schema: Schema): AsyncIterable<Batch>;
  /** Valid once `batches` has been read to its end. */
  report(): SourceReport;
  close(): Promise<void>;
}
