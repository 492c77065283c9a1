import type { FieldType } from "../schema/types.ts";

export type RowFormat = "jsonl" | "csv" | "parquet";

export interface RowColumn {
  name: string;
  /** `json` holds anything: JSON Lines nests it, and the other formats write its JSON text. */
  type: FieldType | "json";
  /** Whether a cell may be a list of such values. */
  list?: boolean;
}

/** A cell for each column, null or undefined where there is no value. A date is milliseconds or ISO 8601 text. */
export type Row = unknown[];

/** A file being written. Nothing appears at its path, and what is there stays, until `finish` succeeds. */
export interface Output<Content> {
  /** Wait for each call before the next. */
  write(content: Content): Promise<void>;
  finish(): Promise<void>;
  /** Gives up, and leaves no file. It never fails, and may follow a failed `write` or `finish`. */
  abort(): Promise<void>;
}

export type RowFile = Output<Row[]>;
export type Sink = Output<string | Uint8Array>;
