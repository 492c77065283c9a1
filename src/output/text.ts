// Rows as lines of text.
import { stringifyJson } from "../schema/json.ts";
import type { Row, RowColumn, RowFile, Sink } from "./types.ts";

/** Lines are joined up to about this many characters for one write. */
const WRITE_LENGTH = 1 << 20;
/** What makes a spreadsheet run a cell, also after spaces and in the full-width forms. */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const NEGATIVE_NUMBER = /^-\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;
/** Any separator that a spreadsheet may split at, and spaces that a reader may trim. */
const NEEDS_QUOTES = /[",;|\t\r\n]|^\s|\s$/;

export function jsonLinesFile(sink: Sink, columns: RowColumn[]): RowFile {
  const names = columns.map(({ name }) => `${JSON.stringify(name)}:`);
  const lineOf = (row: Row): string =>
    `{${columns.map((column, i) => names[i] + stringifyJson(spelled(column, row[i]) ?? null)).join(",")}}\n`;
  return linesFile(sink, "", lineOf);
}

export function csvFile(sink: Sink, columns: RowColumn[]): RowFile {
  const header = `${columns.map(({ name }) => csvText(name)).join(",")}\n`;
  const lineOf = (row: Row): string => `${columns.map((column, i) => csvCell(column, row[i])).join(",") || '""'}\n`;
  return linesFile(sink, header, lineOf);
}

function linesFile(sink: Sink, header: string, lineOf: (row: Row) => string): RowFile {
  let pending = header;
  const flush = (): Promise<void> => {
    const text = pending;
    pending = "";
    return sink.write(text);
  };
  return {
    async write(rows) {
      for (const row of rows) {
        pending += lineOf(row);
        if (pending.length >= WRITE_LENGTH) await flush();
      }
    },
    finish: () => flush().then(sink.finish),
    abort: sink.abort,
  };
}

function spelled(column: RowColumn, cell: unknown): unknown {
  if (column.type !== "date") return cell;
  if (Array.isArray(cell)) return cell.map((item) => spelled(column, item));
  return typeof cell === "number" ? new Date(cell).toISOString() : cell;
}

function csvCell(column: RowColumn, cell: unknown): string {
  if (cell === null || cell === undefined) return "";
  const value = spelled(column, cell);
  if (typeof value === "object" || column.type === "json") return csvText(stringifyJson(value));
  return typeof value === "string" ? csvText(value) : String(value);
}

function csvText(text: string): string {
  const guarded = FORMULA.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text;
  return NEEDS_QUOTES.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}
