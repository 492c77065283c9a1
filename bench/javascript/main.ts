import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type CorpusOptions, chooseCorpus, corpusCommand, positive, runMain, someOf } from "../command.ts";
import { figure, mean, table } from "../figures.ts";
import { built, bundle, OURS, run } from "../install.ts";
import { readQueries } from "../queries.ts";
import { describeMachine, titleOf } from "../report.ts";
import type { Answers, Measured, Task } from "./child.ts";
import { CLASSES, LIBRARIES, PEERS_FOLDER } from "./engines.ts";
import { dependencies } from "./package.json";

interface Options extends CorpusOptions {
  peers: string[];
  cellSeconds: number;
  peerSeconds: number;
}

function installPeers(): void {
  mkdirSync(PEERS_FOLDER, { recursive: true });
  copyFileSync("bench/javascript/package.json", join(PEERS_FOLDER, "package.json"));
  run("npm", ["install", "--prefix", PEERS_FOLDER, "--silent", "--no-audit", "--ignore-scripts", "--prefer-offline"]);
}

/** The library's figures, or why it has none. */
function measure(task: Task, seconds: number): Measured | string {
  console.error(`${task.name}: building and searching`);
  const args = ["--max-old-space-size=12000", bundle("bench/javascript/child.ts", "javascript-child.mjs")];
  const options = { input: JSON.stringify(task), timeout: seconds * 1e3, encoding: "utf8" } as const;
  const { status, stdout, stderr, error } = spawnSync(process.execPath, args, options);
  if (status === 0) return JSON.parse(stdout);
  console.error(stderr);
  if ((error as NodeJS.ErrnoException | undefined)?.code === "ETIMEDOUT") return `over ${seconds} s`;
  process.exitCode = 1;
  return "failed";
}

function describe({ micros, totals }: Answers, ours: Answers): string {
  const time = mean(micros.slice(0, ours.micros.length));
  const compared = Math.min(totals.length, ours.totals.length);
  const differing = ours.totals.slice(0, compared).filter((total, at) => total !== totals[at]).length;
  return `${figure(time)} (${figure(time / mean(ours.micros.slice(0, compared)))}x; ${differing} of ${compared} differ)`;
}

await runMain(async () => {
  const known = Object.keys(LIBRARIES).filter((name) => name !== OURS);
  const options = corpusCommand("npm run bench:javascript --")
    .description("Times Pigeonhole beside the search libraries written in JavaScript.")
    .option("--peers <list>", "the libraries to run beside Pigeonhole", someOf(known), known)
    .option("--cell-seconds <n>", "the time for one class in one library", positive, 3)
    .option("--peer-seconds <n>", "the time for one library, its build included", positive, 180)
    .parse()
    .opts<Options>();
  built(".");
  installPeers();
  const { corpus, queryFiles, about } = await chooseCorpus(options);
  // The last of the prose's files is the one drawn from its text, whose queries have hits.
  const file = readQueries(queryFiles.at(-1) as string, CLASSES);
  const classes = Object.fromEntries(
    [...file.classes].map(([name, queries]) => [name, queries.map(({ text }) => text)]),
  );
  rmSync(join(corpus.folder, "javascript"), { recursive: true, force: true });
  const names = [OURS, ...options.peers];
  const results = names.map((name) =>
    measure({ name, corpus, classes, cellSeconds: options.cellSeconds }, options.peerSeconds),
  );
  const [ours] = results;
  if (typeof ours === "string") throw new Error(`Pigeonhole has no figures: ${ours}.`);
  const row = (label: string, cell: (result: Measured) => string): string[] => [
    label,
    ...results.map((result) => (typeof result === "string" ? result : cell(result))),
  ];
  const rows = [
    row("Build, s", ({ buildSeconds }) => figure(buildSeconds)),
    row("Peak memory, MB", ({ peakMb }) => peakMb.toFixed(0)),
    ...Object.keys(classes).map((name) =>
      row(`${name}, µs`, (result) => {
        const answers = result.classes[name];
        if (!answers) return "none";
        return result === ours ? figure(mean(answers.micros)) : describe(answers, ours.classes[name] as Answers);
      }),
    ),
  ];
  const versions = Object.entries(dependencies).map((entry) => entry.join(" "));
  console.log(`${titleOf({ corpus: about })}. ${file.name}. ${describeMachine()}. ${versions.join(", ")}.\n`);
  console.log(table(["Work", ...names], rows, 1));
  console.log(
    "\nIn brackets: the time over Pigeonhole's on the same queries, and how many of their hit counts differ.",
  );
});
