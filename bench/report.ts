import { availableParallelism, cpus } from "node:os";
import { figure, geometricMean, ratio, table } from "./figures.ts";
import { OURS } from "./install.ts";
import type { BuildFigures, Cell, Times } from "./measure.ts";

export interface Report {
  machine: string;
  quick?: boolean;
  corpus: { name: string; times: number; documents: number; bytes: number };
  /** `reused` engines' figures come, in whole or in part, from an earlier run. */
  engines: { name: string; version: string; reused: boolean; build: BuildFigures }[];
  /** `times` are by engine name. */
  cells: { file: string; class: string; mode: string; queries: number; times: Record<string, Times> }[];
}

const MEASURES: [key: keyof Times, title: string][] = [
  ["best", "best"],
  ["freshMean", "fresh"],
  ["freshP99", "p99"],
];

/** A line for each query of the cell that the engines answer differently. */
export function disagreements(cell: Cell, answers: [engine: string, answers: number[]][]): string[] {
  return cell.queries.flatMap(({ text }, at) => {
    if (new Set(answers.map(([, values]) => values[at])).size === 1) return [];
    const each = answers.map(([engine, values]) => `${engine} ${values[at]}`).join(", ");
    return `${cell.file}, ${cell.modeName}, ${JSON.stringify(text)}: ${each}`;
  });
}

/** The faster peer's time over Pigeonhole's. */
export function speedUp({ [OURS]: ours, ...peers }: Record<string, Times>, key: keyof Times): number {
  return Math.min(...Object.values(peers).map((times) => times[key])) / ours[key];
}

export function titleOf({ corpus: { name, times, documents, bytes } }: Pick<Report, "corpus">): string {
  return `${name}${times > 1 ? ` times ${times}` : ""}: ${documents.toLocaleString("en")} documents, ${figure(bytes / 1e6)} MB`;
}

export function describeMachine(): string {
  return `${cpus()[0].model.trim()}, ${availableParallelism()} threads`;
}

/** The report as Markdown. */
export function formatReport(report: Report): string {
  const files = [...new Set(report.cells.map(({ file }) => file))];
  return [
    `${titleOf(report)}. ${report.machine}.${report.quick ? " A quick run." : ""}`,
    buildTable(report),
    ...files.map((file) => searchTable(report, file)),
  ].join("\n\n");
}

export function buildTable({ engines }: Report): string {
  const rows = engines.map(({ version, reused, build }) => [
    reused ? `${version} (reused)` : version,
    ...[build.oneThreadSeconds, build.allThreadsSeconds, build.mergeSeconds, build.bytes / 1e6].map(figure),
  ]);
  const ours = engines.find(({ name }) => name === OURS)?.build;
  for (const { name, build } of engines) {
    if (!ours || name === OURS) continue;
    const speeds = [
      build.oneThreadSeconds / ours.oneThreadSeconds,
      build.allThreadsSeconds && ours.allThreadsSeconds && build.allThreadsSeconds / ours.allThreadsSeconds,
    ];
    rows.push([`Against ${name}`, ...speeds.map(ratio), "", `${(ours.bytes / build.bytes).toFixed(2)} of its size`]);
  }
  return table(["Build", "One thread, s", "All threads, s", "Merge, s", "Index, MB"], rows, 1);
}

function searchTable(report: Report, file: string): string {
  const names = report.engines.map(({ name }) => name);
  const peers = names.filter((name) => name !== OURS);
  const compared = names.includes(OURS) && peers.length > 0;
  const cells = report.cells.filter((cell) => cell.file === file);
  const rows = cells.map(({ times, ...cell }) => [
    cell.mode,
    cell.class,
    String(cell.queries),
    ...MEASURES.flatMap(([key]) => [
      names.map((name) => figure(times[name][key])).join(" / "),
      ...(compared ? [ratio(speedUp(times, key))] : []),
    ]),
  ]);
  if (compared) {
    const means = MEASURES.map(([key]) => geometricMean(cells.map(({ times }) => speedUp(times, key))));
    rows.push(["geometric mean", "", "", ...means.flatMap((value) => ["", ratio(value)])]);
  }
  const head = [
    "Mode",
    "Class",
    "Queries",
    ...MEASURES.flatMap(([, title]) => (compared ? [title, "ratio"] : [title])),
  ];
  const legend = compared ? " A ratio is the faster peer's time over Pigeonhole's." : "";
  return `${file}, in µs: ${names.join(" / ")}.${legend}\n\n${table(head, rows, 2)}`;
}
