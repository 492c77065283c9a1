// Every benchmark of speed, one after another, on one build of the package.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { built, CACHE } from "./install.ts";

const RESULTS = join(CACHE, "results");
const EVERY_CELL = ["--modes", "all", "--classes", "all"];

/** The arguments of `npm run bench` for each comparison with Lucene and Tantivy. */
const COMPARISONS: Record<string, string[]> = {
  prose: EVERY_CELL,
  prose10: ["--times", "10", "--quick", ...EVERY_CELL],
  long: ["--corpus", "long", "--quick"],
  cyrillic: ["--corpus", "cyrillic", "--quick"],
  // Nearly every word of these two is a common one, so their queries are slow in all engines.
  logs: ["--corpus", "logs", "--quick", "--documents", "300000"],
  chinese: ["--corpus", "chinese", "--quick", "--documents", "40000"],
};
const STEPS = [...Object.keys(COMPARISONS), "jobs", "javascript", "summary"];

function figuresOf(step: string): string {
  return join(RESULTS, `${step}.json`);
}

function scriptOf(step: string): [script: string, ...args: string[]] {
  if (step in COMPARISONS) return ["bench", ...COMPARISONS[step], "--json", figuresOf(step)];
  if (step !== "summary") return [`bench:${step}`];
  const measured = Object.keys(COMPARISONS).map(figuresOf).filter(existsSync);
  return ["bench:summary", ...measured, "--chart", join(RESULTS, "benchmarks.svg")];
}

const { args: asked } = new Command("npm run bench:all --")
  .description(`Runs the benchmarks in turn, and keeps their output in ${RESULTS}.`)
  .addArgument(new Argument("[steps...]", "default: all").choices(STEPS))
  .parse();

mkdirSync(RESULTS, { recursive: true });
if (asked.join() !== "summary") built(".");
for (const step of asked.length > 0 ? asked : STEPS) {
  const [script, ...args] = scriptOf(step);
  rmSync(figuresOf(step), { force: true });
  const { status, stdout } = spawnSync("npm", ["run", "-s", script, "--", ...args], { stdio: ["ignore", "pipe", 2] });
  writeFileSync(join(RESULTS, `${step}.md`), stdout);
  console.log(`## ${step}${status === 0 ? "" : " (failed)"}\n\n${stdout}`);
  if (status !== 0) process.exitCode = 1;
}
