// Times whole `match` commands beside a DuckDB plan that was tuned for one set of rules. See docs/matching.md.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { MatchReport } from "../src/match/types.ts";
import { LABELLED, OTHER_RULES, writeUnrelated } from "./match-jobs.ts";

const { values: flags } = parseArgs({
  options: {
    shared: { type: "string", default: "../shared" },
    dist: { type: "string", default: "dist" },
    rounds: { type: "string", default: "3" },
    /** How many times the reference's size to add in unrelated records. */
    unrelated: { type: "string", default: "10" },
  },
});
const folder = resolve(".cache/bench/match");
const cli = resolve(flags.dist as string, "cli.js");
const data = (path: string): string => resolve(flags.shared as string, "data/match", path);
const tool = (name: string): string => resolve(flags.shared as string, "tools", name);
const RULES = data("febrl/rules.json");
const REPORT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

interface Run {
  ms: number;
  cpuMs: number;
  megabytes: number;
  report: MatchReport;
}

function node(...args: string[]): string {
  return execFileSync(process.execPath, args, { cwd: folder, encoding: "utf8" });
}

function buildIndex(index: string, ...args: string[]): void {
  rmSync(join(folder, index), { recursive: true, force: true });
  node(cli, "build", "--index", index, ...args);
}

function runMatch(index: string, batch: string, rules: string, ...more: string[]): Run {
  const args = [
    "--import",
    REPORT_USAGE,
    cli,
    "match",
    index,
    batch,
    "--rules",
    rules,
    "--output",
    "pairs.csv",
    "--json",
  ];
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, [...args, ...more], { cwd: folder, encoding: "utf8" });
  const ms = performance.now() - start;
  if (status !== 0) throw new Error(stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.slice(stderr.lastIndexOf("{")));
  return { ms, cpuMs: (userCPUTime + systemCPUTime) / 1000, megabytes: maxRSS / 1000, report: JSON.parse(stdout) };
}

/** Prints the best of some rounds, with what `remark` says of it. */
function time(name: string, job: Parameters<typeof runMatch>, remark: (run: Run) => string): Run {
  const [run] = Array.from({ length: Number(flags.rounds) }, () => runMatch(...job)).sort((a, b) => a.ms - b.ms);
  const { matches, plan } = run.report;
  const figures = [run.ms, run.cpuMs, run.megabytes, matches, plan.touchedPairs].map(Math.round);
  console.log(`| ${[name, ...figures, remark(run)].join(" | ")} |`);
  return run;
}

function rowsOf(path: string): string[] {
  return readFileSync(resolve(folder, path), "utf8").replaceAll('"', "").trim().split(/\r?\n/).slice(1).sort();
}

function requirePeersPairs(): void {
  if (rowsOf("pairs.csv").join() !== rowsOf("peer.csv").join()) throw new Error("The pairs differ from DuckDB's.");
}

function rulesFile(rules: object): string {
  writeFileSync(join(folder, "rules.json"), JSON.stringify(rules));
  return "rules.json";
}

mkdirSync(folder, { recursive: true });
if (!existsSync(join(folder, "batch10k.csv"))) node(tool("match-data.mjs"));
writeFileSync(
  join(folder, "batch10.csv"),
  readFileSync(join(folder, "batch10k.csv"), "utf8").split("\n", 11).join("\n"),
);
buildIndex("prepared", "ref1m.csv", "--id", "rec_id", "--rules", RULES);
buildIndex("plain", "ref1m.csv", "--id", "rec_id");
const peer = JSON.parse(node(tool("match-peer.mjs"), "ref1m.csv", "batch10k.csv", "peer.csv"));
console.log(
  `DuckDB: load ${peer.loadMs} ms, prepare ${peer.prepareMs} ms, match ${peer.matchMs} ms, ${peer.pairs} pairs\n`,
);
console.log("| Job | ms | CPU ms | MB | Pairs | Touched | |\n|---|--:|--:|--:|--:|--:|---|");

const againstPeer = ({ ms }: Run): string => {
  requirePeersPairs();
  return `${(ms / peer.matchMs).toFixed(2)} of DuckDB's match, same pairs`;
};
const large = time("10,000 against 1,000,000, built with rules", ["prepared", "batch10k.csv", RULES], againstPeer);
time("The same, built without", ["plain", "batch10k.csv", RULES], againstPeer);
const small = time(
  "10 against 1,000,000",
  ["prepared", "batch10.csv", RULES],
  ({ ms }) => `${(ms / peer.loadMs).toFixed(2)} of DuckDB's load`,
);

for (const [name, rules] of Object.entries(OTHER_RULES)) {
  const job: Parameters<typeof runMatch> = ["plain", "batch10k.csv", rulesFile(rules)];
  time(
    `Other rules: ${name}`,
    job,
    () => `equals the scan on ${runMatch(...job, "--parity", "10").report.parity?.records} records`,
  );
}

for (const { name, reference, batch, truth, rules } of LABELLED) {
  buildIndex(name, data(reference));
  const job: Parameters<typeof runMatch> = [name, data(batch), rulesFile(rules), "--best"];
  time(`${name}, best pairs`, job, () => {
    const right = new Set(rowsOf(data(truth)));
    const found = rowsOf("pairs.csv").map((row) => row.slice(0, row.lastIndexOf(",")));
    const hits = found.filter((pair) => right.has(pair)).length;
    const { parity } = runMatch(...job, "--parity").report;
    return `precision ${(hits / found.length).toFixed(3)}, recall ${(hits / right.size).toFixed(3)}, ${parity?.speedUp} times the scan`;
  });
}

const copies = Number(flags.unrelated);
if (copies > 0) {
  rmSync(join(folder, "padded"), { recursive: true, force: true });
  cpSync(join(folder, "prepared"), join(folder, "padded"), { recursive: true });
  writeUnrelated(join(folder, "ref1m.csv"), join(folder, "unrelated.csv"), copies);
  node(cli, "add", "unrelated.csv", "--index", "padded");
  rmSync(join(folder, "unrelated.csv"));
  const growth = (before: Run, { ms }: Run): string =>
    `${(ms / before.ms).toFixed(2)} times as long for ${copies + 1} times the reference`;
  time("10,000, with unrelated records added", ["padded", "batch10k.csv", RULES], (run) => {
    requirePeersPairs();
    return growth(large, run);
  });
  time("10, with unrelated records added", ["padded", "batch10.csv", RULES], (run) => growth(small, run));
}
