// Figures and tables as people read them.
import { grouped } from "../catalog/figures.ts";
import { clean } from "./output.ts";

export { counted, grouped } from "../catalog/figures.ts";

const UNITS = ["bytes", "kB", "MB", "GB", "TB"];

/** `12.4 MB` */
export function size(bytes: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${UNITS[power]}`;
}

/** The columns that text takes on a terminal, near enough to line up Chinese, emoji and accents. */
export function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  const visible = text.replace(/[\p{Mn}\p{Cf}]/gu, "");
  const wide = visible.match(/[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uff01-\uff60\u{20000}-\u{3fffd}\p{EPres}]/gu);
  return [...visible].length + (wide?.length ?? 0);
}

export function padded(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

export function shortened(text: string, most: number): string {
  const whole = clean(text);
  return whole.length <= most ? whole : `${whole.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Rows in columns. A column that holds a number is aligned to the right. */
export function table(rows: (string | number)[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => (typeof cell === "number" ? grouped(cell) : clean(cell))));
  const columns = (rows[0] ?? []).map((_, at) => ({
    width: cells.reduce((most, row) => Math.max(most, widthOf(row[at])), 0),
    isNumeric: rows.some((row) => typeof row[at] === "number"),
  }));
  const pad = (cell: string, at: number): string =>
    columns[at].isNumeric ? cell.padStart(columns[at].width) : padded(cell, columns[at].width);
  return cells.map((row) => row.map(pad).join("  ").trimEnd());
}
