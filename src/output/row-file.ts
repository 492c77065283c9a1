import { extname } from "node:path";
import { PigeonholeError } from "../errors.ts";
import { quoted } from "../schema/values.ts";
import { openSink, STDOUT } from "./sink.ts";
import { csvFile, jsonLinesFile } from "./text.ts";
import type { RowColumn, RowFile, RowFormat } from "./types.ts";

export { writeWhole } from "./sink.ts";
export type { Row, RowColumn, RowFile, RowFormat } from "./types.ts";

const FORMATS: RowFormat[] = ["jsonl", "csv", "parquet"];

/** The format that was asked for, or else the one that the path's extension names. Stdout gets JSON Lines. */
export function rowFormatOf(path: string, format?: string): RowFormat {
  const name = format ?? (path === STDOUT ? "jsonl" : extname(path).slice(1).toLowerCase().replace("ndjson", "jsonl"));
  const known = FORMATS.find((candidate) => candidate === name);
  if (known) return known;
  throw new PigeonholeError(
    "usage",
    format === undefined
      ? `Cannot tell what format to write ${path} in. End its name with .jsonl, .csv or .parquet, or give a format.`
      : `Cannot write the format ${quoted(format)}. Choose jsonl, csv or parquet.`,
  );
}

/** Opens a file, or `-` for stdout, for rows with these columns. */
export async function openRowFile(path: string, columns: RowColumn[], format?: RowFormat): Promise<RowFile> {
  const chosen = rowFormatOf(path, format);
  const fileOf =
    chosen === "parquet" ? (await import("./parquet.ts")).parquetFile : chosen === "csv" ? csvFile : jsonLinesFile;
  return fileOf(await openSink(path), columns);
}
