import { readFileSync, writeFileSync } from "node:fs";
import { Command } from "commander";
import { runMain } from "../command.ts";
import { OURS } from "../install.ts";
import type { Report } from "../report.ts";
import { drawChart } from "./chart.ts";
import { summarize } from "./ratios.ts";

function readReport(file: string): Report {
  const report: Report = JSON.parse(readFileSync(file, "utf8"));
  if (report.engines?.length > 1 && report.engines.some(({ name }) => name === OURS)) return report;
  throw new Error(`${file} does not compare Pigeonhole with a peer. Give what \`npm run bench -- --json\` wrote.`);
}

await runMain(async () => {
  const command = new Command("npm run bench:summary --")
    .description("Sums up runs as ratios to the faster peer.")
    .argument("<files...>", "what `npm run bench -- --json` wrote")
    .option("--chart <file>", "also draw them as SVG")
    .parse();
  const reports = command.args.map(readReport);
  console.log(reports.map(summarize).join("\n\n"));
  const { chart } = command.opts();
  if (chart) writeFileSync(chart, drawChart(reports));
});
