import { figure, geometricMean, table } from "../figures.ts";
import { OURS } from "../install.ts";
import type { Times } from "../measure.ts";
import { DEFAULT_MODES } from "../protocol.ts";
import { isOptional } from "../queries.ts";
import { buildTable, type Report, speedUp, titleOf } from "../report.ts";

type Cells = Report["cells"];

export const TARGET = 2;
/** Where the peer takes under `SHORT` µs, the target is to be within `SLACK` µs of it. */
const [SHORT, SLACK] = [5, 2];

export function meanRatio(cells: Cells, key: keyof Times = "best"): number {
  return geometricMean(cells.map(({ times }) => speedUp(times, key)));
}

export function meetsTarget({ times }: Cells[number]): boolean {
  const [ratio, ours] = [speedUp(times, "best"), times[OURS].best];
  const peer = ratio * ours;
  return ratio >= TARGET || (peer < SHORT && ours <= peer + SLACK);
}

export function distinct(cells: Cells, key: "mode" | "class"): string[] {
  return [...new Set(cells.map((cell) => cell[key]))];
}

/** The lowest ratio among the query files, marked if any of them misses the target. */
function lowest(cells: Cells): string {
  if (cells.length === 0) return "";
  const text = figure(Math.min(...cells.map(({ times }) => speedUp(times, "best"))));
  return cells.every(meetsTarget) ? text : `_${text}_`;
}

/** A run as Markdown: classes down, modes across, and then the builds. */
export function summarize(report: Report): string {
  const { cells } = report;
  const modes = distinct(cells, "mode");
  const columns = modes.map((mode) => cells.filter((cell) => cell.mode === mode));
  const means = (key: keyof Times): string[] => columns.map((column) => figure(meanRatio(column, key)));
  const rows = [
    ...distinct(cells, "class").map((name) => [
      name,
      ...columns.map((column) => lowest(column.filter((cell) => cell.class === name))),
    ]),
    ["**geometric mean**", ...means("best").map((text) => `**${text}**`)],
    ["on fresh queries", ...means("freshMean")],
    ["at their p99", ...means("freshP99")],
  ];
  const usual = cells.filter((cell) => DEFAULT_MODES.includes(cell.mode) && !isOptional(cell.class));
  const overall = (some: Cells, name: string): string =>
    `${figure(meanRatio(some))}x over ${name}, and ${figure(meanRatio(some, "freshMean"))}x on fresh queries`;
  const totals = [overall(cells, `all ${cells.length} cells`)];
  if (usual.length > 0 && usual.length < cells.length) totals.push(overall(usual, `the ${usual.length} default ones`));
  const missed = cells.filter((cell) => !meetsTarget(cell)).length;
  return [
    `${titleOf(report)}. ${report.machine}.${report.quick ? " A quick run." : ""}`,
    table(["Times as fast", ...modes], rows, 1),
    `Geometric mean: ${totals.join("; ")}. Cells under the target, in italics: ${missed}.`,
    buildTable(report),
  ].join("\n\n");
}
