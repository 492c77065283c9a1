// A panel for each run, a row for each mode, and a dot for each cell, on one logarithmic scale.
import { figure, geometricMean } from "../figures.ts";
import { OURS } from "../install.ts";
import { type Report, speedUp, titleOf } from "../report.ts";
import { distinct, TARGET } from "./ratios.ts";

const [PANEL, LABELS, PLOT, ROW, HEAD, FOOT, TOP, MARGIN] = [440, 130, 240, 22, 28, 44, 62, 16];

// A page's theme may differ from the system's, which is all that an image can see. So the chart brings its own ground.
const STYLE = `
svg { --ground: #fff; --ink: #1f2328; --faint: #59636e; --rule: #d8dee4; --mark: #0969da }
@media (prefers-color-scheme: dark) {
  svg { --ground: #0d1117; --ink: #e6edf3; --faint: #9198a1; --rule: #30363d; --mark: #58a6ff }
}
text { font: 12px system-ui, sans-serif; fill: var(--ink) }
.ground { fill: var(--ground) }
.title { font-size: 15px }
.title, .strong { font-weight: 600 }
.faint { fill: var(--faint) }
.rule { stroke: var(--rule) }
.level { stroke: var(--faint) }
.target { stroke: var(--faint); stroke-dasharray: 3 3 }
.cell { fill: var(--mark); opacity: 0.45 }
.mean { stroke: var(--ink); stroke-width: 2.5 }
`;

const NAMES: Record<string, string> = {
  count: "Count",
  top10: "Top 10",
  top100: "Top 100",
  top10count: "Top 10 with count",
  documents: "With documents",
  aggregate: "Aggregation",
  sort: "Sort",
  filtercount: "Filtered count",
  filtertop10: "Filtered top 10",
};

type Row = [label: string, ratios: number[]];

function rowsOf({ cells, engines }: Report): Row[] {
  const seconds = (ours: boolean): number =>
    Math.min(...engines.filter(({ name }) => (name === OURS) === ours).map(({ build }) => build.oneThreadSeconds));
  const searches = distinct(cells, "mode").map(
    (mode): Row => [
      NAMES[mode] ?? mode,
      cells.filter((cell) => cell.mode === mode).map(({ times }) => speedUp(times, "best")),
    ],
  );
  return [...searches, ["Build, one thread", [seconds(false) / seconds(true)]]];
}

function text(x: number, y: number, content: string, style = "", anchor = "start"): string {
  const escaped = content.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<text x="${x}" y="${y}" class="${style}" text-anchor="${anchor}">${escaped}</text>`;
}

function upright(x: number, from: number, to: number, style: string): string {
  return `<path d="M${x} ${from}V${to}" class="${style}"/>`;
}

/** The scale runs from 2 to the power `least` to 2 to the power `most`. */
function drawPanel(title: string, rows: Row[], [least, most]: number[]): string[] {
  const xOf = (ratio: number): number => Math.round(LABELS + (PLOT * (Math.log2(ratio) - least)) / (most - least));
  const bottom = HEAD + rows.length * ROW;
  const parts = [text(0, 16, title, "strong")];
  for (let power = least; power <= most; power++) {
    const ratio = 2 ** power;
    parts.push(upright(xOf(ratio), HEAD, bottom, { 1: "level", [TARGET]: "target" }[ratio] ?? "rule"));
    if (most - least > 7 && power % 2 !== 0) continue;
    parts.push(text(xOf(ratio), bottom + 15, power < 0 ? `1/${1 / ratio}` : `${ratio}x`, "faint", "middle"));
  }
  for (const [at, [label, ratios]] of rows.entries()) {
    const [y, mean] = [HEAD + (at + 0.5) * ROW, geometricMean(ratios)];
    parts.push(
      text(0, y + 4, label),
      ...ratios.map((ratio) => `<circle cx="${xOf(ratio)}" cy="${y}" r="3.5" class="cell"/>`),
      upright(xOf(mean), y - 7, y + 7, "mean"),
      text(LABELS + PLOT + 42, y + 4, `${figure(mean)}x`, "strong", "end"),
    );
  }
  return parts;
}

export function drawChart(reports: Report[]): string {
  const panels = reports.map(rowsOf);
  const powers = panels.flat().flatMap(([, ratios]) => ratios.map(Math.log2));
  const scale = [Math.floor(Math.min(0, ...powers)), Math.ceil(Math.max(2, ...powers))];
  const parts: string[] = [];
  let [top, height] = [TOP, TOP];
  for (const [at, rows] of panels.entries()) {
    if (at % 2 === 0) top = height;
    height = Math.max(height, top + HEAD + rows.length * ROW + FOOT);
    const place = `translate(${MARGIN + (at % 2) * PANEL} ${top})`;
    parts.push(`<g transform="${place}">`, ...drawPanel(titleOf(reports[at]), rows, scale), "</g>");
  }
  const width = Math.min(2, panels.length) * PANEL + MARGIN;
  const title = "Times as fast as the faster peer";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
    `<title>${title}</title><style>${STYLE}</style>`,
    `<rect width="${width}" height="${height}" rx="6" class="ground"/>`,
    text(MARGIN, 28, title, "title"),
    text(MARGIN, 47, "A dot is a class of queries, and a bar their geometric mean.", "faint"),
    ...parts,
    "</svg>\n",
  ].join("\n");
}
