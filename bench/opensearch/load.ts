// Puts the same load on our server and on OpenSearch, one after the other, and then on ours while versions are published.
import { execFile } from "node:child_process";
import { createReadStream, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Command } from "commander";
import { wholeNumber } from "../../src/cli/arguments.ts";
import { type Corpus, prepareCorpus } from "../corpus.ts";
import { CACHE as BENCH_CACHE, loadLibrary } from "../install.ts";
import { readQueries } from "../queries.ts";
import { bulk, CACHE, createLike, must, RELEASE, startOpenSearch } from "./servers.ts";

const NAME = "bench";
const VERSIONS = 20;
const ADDED_A_VERSION = 50;
const BULK_SIZE = 5000;
const ROUNDS = 3;

interface Figures {
  requests: number;
  seconds: number;
  failed: number;
  /** Milliseconds. */
  p50: number;
  p99: number;
}

const options = new Command("npm run bench:server --")
  .requiredOption("--corpus <file>", "JSON Lines, plain or .gz")
  .requiredOption("--schema <file>", "a schema that names every field of the corpus")
  .requiredOption("--queries <files...>", 'lines of {"query": "..."}')
  .option("--connections <n>", "open at once", wholeNumber, 16)
  .option("--warm <seconds>", "of load on each server before it is timed", wholeNumber, 60)
  .option("--seconds <n>", `of each of ${ROUNDS} timed rounds`, wholeNumber, 10)
  .option("--alone", "leave OpenSearch out")
  .parse()
  .opts();

/** wrk ends early, with its figures, on SIGINT. */
function load(url: string, bodies: string, seconds: number): Promise<Figures> & { stop(): void } {
  const target = `${url}/${NAME}/_search?request_cache=false`;
  const settings = ["-t1", `-c${options.connections}`, `-d${seconds}s`, "--timeout=30s"];
  const run = promisify(execFile)("wrk", [...settings, "-s", "bench/opensearch/load.lua", target, "--", bodies]);
  const figures = run.then(({ stdout }) => JSON.parse(stdout.slice(stdout.lastIndexOf("{"))));
  return Object.assign(figures, { stop: () => void run.child.kill("SIGINT") });
}

function rate({ requests, seconds }: Figures): number {
  return requests / seconds;
}

/** The fastest round, with the failures of all. */
async function measure(url: string, bodies: string): Promise<Figures> {
  const rounds: Figures[] = [];
  await load(url, bodies, options.warm);
  while (rounds.length < ROUNDS) rounds.push(await load(url, bodies, options.seconds));
  const failed = rounds.reduce((sum, round) => sum + round.failed, 0);
  return { ...rounds.sort((a, b) => rate(b) - rate(a))[0], failed };
}

async function* batchesOf({ file, setup }: Corpus): AsyncGenerator<[string, string][]> {
  let batch: [string, string][] = [];
  for await (const line of createInterface({ input: createReadStream(file) })) {
    if (batch.push([String(JSON.parse(line)[setup.fields[0][0]]), line]) < BULK_SIZE) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

/** At its best: one segment, and its own defaults, under which it stops counting at 10,000 hits. */
async function measureOpenSearch(ours: string, corpus: Corpus, bodies: string): Promise<Figures> {
  const { url, close } = await startOpenSearch(2048);
  try {
    await createLike(ours, url, NAME);
    for await (const batch of batchesOf(corpus)) await bulk(url, NAME, batch);
    for (const step of ["_refresh", "_forcemerge?max_num_segments=1", "_refresh"])
      await must("POST", `${url}/${NAME}/${step}`);
    return await measure(url, bodies);
  } finally {
    await close();
  }
}

const library = await loadLibrary();
const corpus = await prepareCorpus(options.corpus, options.schema, 1, BENCH_CACHE);
const folder = mkdtempSync(join(CACHE, "load-"));
process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
const [index, bodies] = [join(folder, NAME), join(folder, "bodies.jsonl")];
const fields = corpus.setup.fields.flatMap(([name, kind]) => (kind === "text" ? name : []));
const queries = (options.queries as string[]).flatMap((file) => readQueries(file).written);
writeFileSync(
  bodies,
  queries.map(({ text }) => `${JSON.stringify({ query: { query_string: { query: text, fields } } })}\n`).join(""),
);
await library.build({ index, input: [corpus.file], schema: options.schema });
await library.merge({ index });

const server = await library.serve({ index, port: 0, refreshMs: 100 });
const rows = new Map([["Pigeonhole", await measure(server.url, bodies)]]);
const [ours] = rows.values();
const theirs = options.alone ? undefined : await measureOpenSearch(server.url, corpus, bodies);
if (theirs) rows.set(`OpenSearch ${RELEASE}`, theirs);

// Each version replaces some documents, and is served before the next is published.
const replaced = (await batchesOf(corpus).next()).value as [string, string][];
const publishing = load(server.url, bodies, 600);
try {
  for (let i = 0; i < VERSIONS; i++) {
    const input = Array.from({ length: ADDED_A_VERSION }, (_, j) =>
      JSON.parse(replaced[(i * ADDED_A_VERSION + j) % replaced.length][1]),
    );
    const { version } = await library.add({ index, input, threads: 1 });
    do await sleep(250);
    while (server.version !== version);
  }
} finally {
  publishing.stop();
}
rows.set(`Pigeonhole, while ${VERSIONS} versions are published`, await publishing);
await server.close();

console.log(`${corpus.documents} documents, ${queries.length} queries, ${options.connections} connections`);
console.log(`${availableParallelism()} cores (${cpus()[0]?.model}), shared with wrk; Node ${process.version}\n`);
console.log("| Server | Requests a second | p50, ms | p99, ms | Requests | Failed |\n|---|--:|--:|--:|--:|--:|");
for (const [name, row] of rows) {
  const cells = [name, Math.round(rate(row)), row.p50.toFixed(2), row.p99.toFixed(2), row.requests, row.failed];
  console.log(`| ${cells.join(" | ")} |`);
}
if (theirs)
  console.log(`\nPigeonhole serves ${(rate(ours) / rate(theirs)).toFixed(1)} times OpenSearch's requests a second.`);
process.exitCode = [...rows.values()].some(({ failed }) => failed > 0) ? 1 : 0;
