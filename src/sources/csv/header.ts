// Finds, from the first rows of a CSV file, its delimiter and its header.
import { PigeonholeError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { dateOrders } from "../../schema/dates.ts";
import type { Window } from "../cut.ts";
import { kernelOutput, sourcesKernel } from "../kernel.ts";
import { withTable } from "./table.ts";

export interface Header {
  delimiter: string;
  padded: boolean;
  names: string[];
  /** The rows above it that are not empty, such as a title. */
  rowsAbove: number;
  /** Whether the row below it holds no number or date in the columns that otherwise do, as a row of units would. */
  subheader: boolean;
}

interface Row {
  cells: string[];
  filled: number;
  /** Whether every filled cell after the first starts with a space. */
  padded: boolean;
  afterGap: boolean;
}

/** Where two fit alike, the earlier wins: a comma is the likeliest to be part of a value. */
const DELIMITERS = ["\t", ";", "|", ","];
const ROWS = 64;
const MOST_ROWS_ABOVE = 20;

/** Returns nothing if the window is too short to tell, or the file is empty. */
export function findHeader(window: Window, file: string, tabbed: boolean): Header | undefined {
  const start = sourcesKernel().text(window.address, Math.min(window.length, 64 * 1024));
  const stated = /^"?sep=([^\w\s"]|\t)"?[\r\n]/i.exec(start)?.[1];
  const present = DELIMITERS.filter((delimiter) => start.includes(delimiter));
  const candidates = stated ? [stated] : tabbed && present[0] === "\t" ? ["\t"] : present.length > 0 ? present : [","];
  const readings = candidates.map((delimiter) => {
    const rows = listRows(window, file, delimiter).slice(stated ? 1 : 0);
    const width = commonWidth(rows);
    const above = rowsAbove(rows, width);
    const headed = (rows[above]?.cells.length ?? 0) > 1;
    return {
      delimiter,
      rows,
      above,
      width,
      fit: headed ? rows.filter((row) => row.cells.length === width).length : -1,
    };
  });
  const tabular = ({ width, fit }: (typeof readings)[0]): number => (width > 1 ? fit : Math.min(fit, 0));
  const [best] = readings.sort((a, b) => tabular(b) - tabular(a) || b.width - a.width);
  const { rows, above } = best;
  if (rows.length < (window.last ? 1 : 2)) return undefined;
  const { cells, padded } = rows[above];
  const body = rows.slice(above + 1);
  if (cells.length > LIMITS.fields) {
    throw new PigeonholeError("input", `${file} has ${cells.length} columns, over the limit of ${LIMITS.fields}.`);
  }
  refuseData(cells, body, file);
  const names = cells.map((cell) => cell.trim());
  // A delimiter that ends the header alone, or every row but the header, is layout.
  if (body.length > 0 && body.every((row) => row.cells.length === names.length + 1 && !row.cells.at(-1)?.trim())) {
    names.push("");
  }
  while (names.at(-1) === "" && body.length > 0 && body.every((row) => row.cells.length < names.length)) names.pop();
  const rest = body.slice(1);
  const valued = body[0]?.cells.filter((_, column) => holdsValues(rest, column)) ?? [];
  // A file of one column gets a delimiter that leaves its values whole. Other commas than those of `1,5` are a fault.
  const numbers = body.every((row) => isNumber(row.cells.join(best.delimiter)));
  const whole = tabbed || (numbers && best.delimiter === "," && best.width > 1) ? "\t" : ",";
  return {
    delimiter: names.length === 1 && !stated ? whole : best.delimiter,
    padded: padded || body.filter((row) => row.padded).length * 2 > body.length,
    names,
    subheader:
      valued.length > 0 && valued.every((cell) => !isValue(cell)) && valued.filter((cell) => cell.trim()).length > 1,
    rowsAbove: above + (stated ? 1 : 0),
  };
}

function listRows({ address, length, last }: Window, file: string, delimiter: string): Row[] {
  const kernel = sourcesKernel();
  withTable({ delimiter, padded: false, columns: [] }, { file, first: 1 }, { fields: {} }, () => {
    const whole = unlessFaulty(() => kernel.call.cutRows(address, length, last, ROWS)) ?? length;
    unlessFaulty(() => kernel.call.listRows(address, whole, ROWS));
  });
  const lines = new TextDecoder().decode(kernelOutput()).split("\n").slice(0, -1);
  return lines.flatMap((line, index) => {
    if (line === "[]") return [];
    const items: unknown[] = JSON.parse(line);
    const cells = items.filter((item) => typeof item === "string");
    const spaced = cells.flatMap((cell, at) => (at > 0 && cell.trim() ? [items[2 * at + 1] === 1] : []));
    const filled = cells.filter((cell) => cell.trim()).length;
    return [{ cells, filled, padded: spaced.length > 0 && spaced.every(Boolean), afterGap: lines[index - 1] === "[]" }];
  });
}

/** With the wrong delimiter quotes seem misplaced, and with the right one the fault is met again when the row is read. */
function unlessFaulty<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof PigeonholeError) return undefined;
    throw error;
  }
}

function commonWidth(rows: Row[]): number {
  const counts = new Map<number, number>();
  for (const { cells } of rows) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  return [...counts].sort(([a, aCount], [b, bCount]) => bCount - aCount || b - a)[0]?.[0] ?? 0;
}

/** The header is the first full row, if that looks like one and the rows above it could not be the table's. */
function rowsAbove(rows: Row[], width: number): number {
  const fullest = Math.max(...rows.filter((row) => row.cells.length === width).map((row) => row.filled));
  const at = rows.findIndex((row) => row.cells.length >= width && row.filled * 2 > fullest);
  if (at < 1 || at > MOST_ROWS_ABOVE || at === rows.length - 1) return 0;
  const { cells, afterGap } = rows[at];
  const body = rows.slice(at + 1);
  const names = cells.filter((cell) => cell.trim());
  if (
    new Set(names).size < names.length ||
    cells.some((cell, column) => isValue(cell) && !(column > 0 && isYear(cell)))
  )
    return 0;
  const slight = rows.slice(0, at).every((row) => row.filled * 2 <= width);
  return afterGap || slight || cells.some((_, column) => holdsValues(body, column)) ? at : 0;
}

/** Without a header, the first record would be lost as one. */
function refuseData(cells: string[], body: Row[], file: string): void {
  const labelled = cells.some((cell, column) => cell.trim() && !isValue(cell) && holdsValues(body, column));
  const numbers = cells.filter(isNumber).map(Number);
  const counting = numbers.length > 1 && numbers.every((number, at) => number === numbers[0] + at);
  const value = cells.find((cell, column) => {
    const alike = holdsValues(body, column) && body.some((row) => isNumber(cell) === isNumber(row.cells[column] ?? ""));
    return isValue(cell) && alike && !(isYear(cell) && !body.some((row) => isYear(row.cells[column] ?? "")));
  });
  if (labelled || counting || value === undefined) return;
  throw new PigeonholeError(
    "input",
    `${file} seems to have no header: its first row holds "${value.trim()}", a value like those below it. ` +
      "Add a first line that names the columns.",
  );
}

/** Whether a column has cells, and all are numbers or dates. */
function holdsValues(rows: Row[], column: number): boolean {
  const cells = rows
    .slice(0, 8)
    .map((row) => row.cells[column]?.trim() ?? "")
    .filter(Boolean);
  return cells.length > 0 && cells.every(isValue);
}

function isNumber(cell: string): boolean {
  return cell.length < 64 && /^\s*-?[\d.,]*\d\s*$/.test(cell);
}

function isYear(cell: string): boolean {
  return /^\s*(19|20)\d\d\s*$/.test(cell);
}

function isValue(cell: string): boolean {
  return isNumber(cell) || dateOrders(cell) !== 0;
}
