import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeCharacters } from "./characters.ts";
import { type CorpusOptions, chooseCorpus, corpusCommand, positive, runMain, someOf } from "./command.ts";
import type { Corpus } from "./corpus.ts";
import { Engine, type Reuse } from "./engine.ts";
import { ENGINES, OURS } from "./install.ts";
import type { Cell } from "./measure.ts";
import { DEFAULT_MODES, MODES } from "./protocol.ts";
import { isOptional, readQueries, sample } from "./queries.ts";
import { describeMachine, disagreements, formatReport, type Report } from "./report.ts";

/** Queries in a cell whose mode or class is not a default one. Those cells are many, and slow. */
const SAMPLE = 50;

interface Options extends CorpusOptions {
  peers: string[];
  engines?: string[];
  modes: string[];
  classes?: string[];
  times: number;
  rounds?: number;
  quick?: boolean;
  reuse?: boolean;
  keepIndex?: boolean;
  json?: string;
}

function readOptions(): Options {
  const peers = Object.keys(ENGINES).filter((name) => name !== OURS);
  return corpusCommand("npm run bench --")
    .description("Times Pigeonhole beside Lucene and Tantivy. Lists are separated by commas, or are `all`.")
    .option("--peers <list>", "the engines to run beside Pigeonhole", someOf(peers), peers)
    .option("--engines <list>", "exactly the engines to run", someOf(Object.keys(ENGINES)))
    .option("--modes <list>", Object.keys(MODES).join(", "), someOf(Object.keys(MODES)), DEFAULT_MODES)
    .option("--classes <list>", "the files' tags, and derived classes", (text) => text.split(","))
    .option("--times <n>", "make the corpus n times as large", positive, 1)
    .option("--rounds <n>", "how often to build, and to make two passes over every cell (default: 3)", positive)
    .option("--quick", "one round, builds on one thread only, and half the warm-up")
    .option("--reuse", "take the peers' indexes and results from earlier runs")
    .option("--keep-index", "search the index that Pigeonhole built in the last run")
    .option("--json <file>", "also write the figures as JSON")
    .parse()
    .opts();
}

function planCells(options: Options, { setup }: Corpus, queryFiles: string[]): Cell[] {
  for (const name of options.modes) {
    const { aggregate, sort, filter } = MODES[name];
    if (aggregate && !setup.keywordField) throw new Error(`The mode ${name} needs a keyword field in the schema.`);
    if ((sort || filter) && !setup.longField) throw new Error(`The mode ${name} needs a long field in the schema.`);
  }
  const files = queryFiles.map((path) => readQueries(path, options.classes));
  const unknown = options.classes?.find((name) => name !== "all" && !files.some(({ classes }) => classes.has(name)));
  if (unknown !== undefined) throw new Error(`No query file has queries of the class "${unknown}".`);
  return files.flatMap(({ name: file, written, classes }) =>
    options.modes.flatMap((modeName) =>
      [...classes].map(([className, queries]) => {
        const cell = { file, className, modeName, mode: MODES[modeName], queries, written };
        if (DEFAULT_MODES.includes(modeName) && !isOptional(className)) return cell;
        return { ...cell, queries: sample(queries, SAMPLE), written: sample(written, 4 * SAMPLE) };
      }),
    ),
  );
}

/** Hit counts are compared whichever modes are timed. */
async function checkAgreement(engines: Engine[], cells: Cell[]): Promise<void> {
  console.error("checking that the engines agree");
  const counted = cells.filter(({ modeName }) => modeName === cells[0].modeName);
  const checks = [
    ...counted.map((cell) => ({ ...cell, modeName: "count", mode: MODES.count })),
    ...cells.filter(({ modeName }) => modeName !== "count"),
  ];
  const lines: string[] = [];
  for (const cell of checks) {
    const answers: [string, number[]][] = [];
    for (const engine of engines) answers.push([engine.name, await engine.answers(cell)]);
    lines.push(...disagreements(cell, answers));
  }
  if (lines.length > 0) throw new Error(`${lines.join("\n")}\nThe engines disagree on ${lines.length} answers.`);
}

async function bench(options: Options): Promise<void> {
  const { corpus, queryFiles, about } = await chooseCorpus(options, options.times);
  const cells = planCells(options, corpus, queryFiles);
  const characters = join(corpus.folder, "characters.tsv");
  if (!options.reuse || !existsSync(characters)) writeCharacters(characters);
  const names = options.engines ?? [OURS, ...options.peers];
  const { quick, rounds = quick ? 1 : 3 } = options;
  const engines = names.map((name) => new Engine(name, corpus, { ...corpus.setup, characters }, { rounds, quick }));
  const ours: Reuse = options.keepIndex ? "index" : "nothing";
  const peers: Reuse = options.reuse ? "results" : "nothing";
  for (const engine of engines) await engine.build(engine.name === OURS ? ours : peers);
  await checkAgreement(engines, cells);

  const report: Report = {
    machine: describeMachine(),
    quick,
    corpus: about,
    engines: engines.map(({ name, reused, figures }) => ({ name, reused, ...figures })),
    cells: cells.map((cell) => ({
      file: cell.file,
      class: cell.className,
      mode: cell.modeName,
      queries: cell.queries.length,
      times: {},
    })),
  };
  for (const engine of engines) {
    const times = await engine.times(cells);
    for (const [at, cell] of report.cells.entries()) cell.times[engine.name] = times[at];
  }
  console.log(formatReport(report));
  if (options.json) writeFileSync(options.json, `${JSON.stringify(report, null, 2)}\n`);
}

await runMain(() => bench(readOptions()));
