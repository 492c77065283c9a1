import { PigeonholeError } from "../../errors.ts";
import { COMMA_NUMBER, POINT_NUMBER, TEXT } from "../../schema/kinds.ts";
import { DECIMAL_MARKS, type Declared, idFields } from "../../schema/schema.ts";
import { fieldOf, type Schema } from "../../schema/types.ts";
import { type Cutter, cutBatches, type Window } from "../cut.ts";
import { extensionOf, type InputFile } from "../inputs.ts";
import { ownCopy, sourcesKernel, tally } from "../kernel.ts";
import type { Batch } from "../types.ts";
import { findHeader, type Header } from "./header.ts";
import { type Column, columnKinds, type Table, withTable } from "./table.ts";

/** How much of a file's start tells its decimal mark. */
const MARK_BYTES = 64 * 1024;
const MARKS = new Map([
  [POINT_NUMBER, "."],
  [COMMA_NUMBER, ","],
]);
const KEPT = "It was read as a record: remove it if it is not one.";
const TOTAL_ROW = /[\r\n][\s,;|"]*((?:grand )?totals?|sum|summe|gesamt)[ :"]*[,;|\t][^\r\n]*[\s,;|]*$/i;
const NO_SCHEMA: Schema = { fields: {} };
const NOTHING = { taken: 0, lines: 0, records: 0 };

/** What the start of a file showed. It is kept, so that every reading of the file agrees. */
export interface Layout {
  table: Table;
  /** The lines up to and including the header. */
  lines: number;
  bytes: number;
  /** For the user: rows that were left out, or that may not be records. */
  notes: Set<string>;
}

export function csvBatches(
  file: InputFile,
  text: AsyncIterable<Uint8Array>,
  batchBytes: number,
  declared: Declared,
  layouts: Map<InputFile, Layout>,
): AsyncIterable<Batch> {
  const kernel = sourcesKernel();
  const cut: Cutter = (window) => {
    const { address, length, last, first } = window;
    const layout = layouts.get(file) ?? findLayout(window, file, declared);
    if (!layout) return { ...NOTHING, taken: last ? length : 0 };
    layouts.set(file, layout);
    if (first === 1 && length < layout.bytes) return NOTHING;
    if (first === 1) return { ...NOTHING, taken: layout.bytes, lines: layout.lines };
    const { table } = layout;
    // Every record repeats the names, which in a wide and sparse table outweigh the cells.
    const nameBytes = table.columns.reduce((sum, { name }) => sum + name.length + 8, 0);
    const taken = cutRows(window, table, file.path, Math.ceil((2 * batchBytes) / nameBytes));
    if (last && taken === length) {
      const label = TOTAL_ROW.exec(kernel.text(address + Math.max(0, length - 1024), Math.min(length, 1024)))?.[1];
      if (label) layout.notes.add(`${file.path}: the last row is labelled "${label}". ${KEPT}`);
    }
    return { taken, ...tally(), content: { kind: "csv", bytes: ownCopy(kernel.range(address, taken)), table } };
  };
  return cutBatches(text, { file: file.path, unit: "line" }, batchBytes, cut, "Is a closing quote missing?");
}

function cutRows({ address, length, last, first }: Window, table: Table, file: string, most: number): number {
  const bare = { ...table, columns: [] };
  return withTable(bare, { file, first }, NO_SCHEMA, () => sourcesKernel().call.cutRows(address, length, last, most));
}

function findLayout(window: Window, file: InputFile, declared: Declared): Layout | undefined {
  const header = findHeader(window, file.path, extensionOf(file.name) === "tsv");
  const table: Table = { delimiter: header?.delimiter ?? ",", padded: header?.padded ?? false, columns: [] };
  // With no header found, this throws the fault that hid it, if there is one.
  const bytes = cutRows(window, table, file.path, (header?.rowsAbove ?? 1) + 1);
  if (!header) return undefined;
  const { lines } = tally();
  table.columns = columnsOf(header, `${file.path} line ${lines}`, declared);
  const length = Math.min(window.length - bytes, MARK_BYTES);
  const body = { address: window.address + bytes, length, last: window.last && length < MARK_BYTES, first: lines + 1 };
  const sample = ownCopy(sourcesKernel().range(body.address, cutRows(body, table, file.path, MARK_BYTES)));
  settleMarks(table, columnKinds(sample, table, { file: file.path, first: body.first }), declared.given);
  const notes = new Set<string>();
  if (header.rowsAbove > 0)
    notes.add(`${file.path}: the header is on line ${lines}, and what is above it was left out.`);
  if (header.subheader) notes.add(`${file.path}: the row below the header looks like units or labels. ${KEPT}`);
  return { table, lines, bytes, notes };
}

/** A header that differs only in case from a field that is declared, and that no other header names, is that field. */
function columnsOf({ names }: Header, place: string, { fields, given, id }: Declared): Column[] {
  const headers = new Set(names);
  const declared = [...fields.keys(), ...idFields(id)];
  const unnamed = new Map(declared.filter((name) => !headers.has(name)).map((name) => [name.toLowerCase(), name]));
  const seen = new Map<string, number>();
  return names.map((header, index) => {
    const name = (fields.has(header) ? header : unnamed.get(header.toLowerCase())) ?? (header || `column${index + 1}`);
    if (seen.has(name)) {
      const problem = `columns ${seen.get(name)} and ${index + 1} are both named ${JSON.stringify(name)}`;
      throw new PigeonholeError("input", `${place}: ${problem}. Rename one.`);
    }
    seen.set(name, index + 1);
    const chosen = Object.hasOwn(given.fields, name);
    return { name, named: header !== "", decimalMark: "", markKnown: false, chosen, settled: fields.has(name) };
  });
}

/** A column's mark is the schema's, else the one that its own numbers show, else the one that the file's show. */
function settleMarks({ columns, delimiter }: Table, kinds: number[], given: Schema): void {
  const markOf = (shown: number): string | undefined => MARKS.get(shown & (POINT_NUMBER | COMMA_NUMBER));
  const numeric = kinds.map((shown) => (shown & TEXT ? 0 : shown));
  const all = numeric.reduce((a, b) => a | b, 0);
  columns.forEach((column, index) => {
    // Beside decimal points in a file of commas, `"1,5"` is a list.
    const shown = delimiter === "," && all & POINT_NUMBER ? "." : (markOf(numeric[index]) ?? markOf(all));
    const mark = DECIMAL_MARKS.get(fieldOf(given, column.name)?.format) ?? shown;
    column.decimalMark = mark ?? (delimiter === ";" ? "," : ".");
    column.markKnown = mark !== undefined;
  });
}
