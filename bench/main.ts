import { existsSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { basename, join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { writeCharacters } from "./characters.ts";
import { type Corpus, prepareCorpus } from "./corpus.ts";
import { Engine, type Reuse } from "./engine.ts";
import { CACHE, ENGINES, OURS } from "./install.ts";
import type { Cell } from "./measure.ts";
import { DEFAULT_MODES, MODES } from "./protocol.ts";
import { readQueries } from "./queries.ts";
import { disagreements, formatReport, type Report } from "./report.ts";

interface Options {
  corpus: string;
  schema: string;
  queries: string[];
  peers: string[];
  engines?: string[];
  modes: string[];
  classes?: string[];
  times: number;
  rounds: number;
  reuse?: boolean;
  keepIndex?: boolean;
  json?: string;
}

function someOf(known: string[]): (text: string) => string[] {
  return (text) => {
    const names = text === "all" ? known : [...new Set(text.split(","))];
    if (names.every((name) => known.includes(name))) return names;
    throw new InvalidArgumentError(`Choose from ${known.join(", ")}.`);
  };
}

function positive(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number above 0.");
}

function readOptions(): Options {
  const peers = Object.keys(ENGINES).filter((name) => name !== OURS);
  return new Command("npm run bench --")
    .description("Times Pigeonhole beside Lucene and Tantivy. Lists are separated by commas, or are `all`.")
    .requiredOption("--corpus <file>", "JSON Lines, plain or .gz")
    .requiredOption("--schema <file>", "a schema that names every field of the corpus")
    .requiredOption("--queries <files...>", 'lines of {"query": "...", "tags": ["class"]}')
    .option("--peers <list>", "the engines to run beside Pigeonhole", someOf(peers), peers)
    .option("--engines <list>", "exactly the engines to run", someOf(Object.keys(ENGINES)))
    .option("--modes <list>", Object.keys(MODES).join(", "), someOf(Object.keys(MODES)), DEFAULT_MODES)
    .option("--classes <list>", "the files' tags, and derived classes", (text) => text.split(","))
    .option("--times <n>", "make the corpus n times as large", positive, 1)
    .option("--rounds <n>", "how often to build, and to make two passes over every cell", positive, 3)
    .option("--reuse", "take the peers' indexes and results from earlier runs")
    .option("--keep-index", "search the index that Pigeonhole built in the last run")
    .option("--json <file>", "also write the figures as JSON")
    .parse()
    .opts();
}

function planCells(options: Options, { setup }: Corpus): Cell[] {
  for (const name of options.modes) {
    const { aggregate, sort, filter } = MODES[name];
    if (aggregate && !setup.keywordField) throw new Error(`The mode ${name} needs a keyword field in the schema.`);
    if ((sort || filter) && !setup.longField) throw new Error(`The mode ${name} needs a long field in the schema.`);
  }
  const files = options.queries.map((path) => readQueries(path, options.classes));
  const unknown = options.classes?.find((name) => name !== "all" && !files.some(({ classes }) => classes.has(name)));
  if (unknown !== undefined) throw new Error(`No query file has queries of the class "${unknown}".`);
  return files.flatMap(({ name: file, written, classes }) =>
    options.modes.flatMap((modeName) =>
      [...classes].map(([className, queries]) => ({
        file,
        className,
        modeName,
        mode: MODES[modeName],
        queries,
        written,
      })),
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
  const corpus = await prepareCorpus(options.corpus, options.schema, options.times, join(CACHE, "corpora"));
  const cells = planCells(options, corpus);
  const characters = join(corpus.folder, "characters.tsv");
  if (!options.reuse || !existsSync(characters)) writeCharacters(characters);
  const names = options.engines ?? [OURS, ...options.peers];
  const engines = names.map((name) => new Engine(name, corpus, { ...corpus.setup, characters }, options.rounds));
  const ours: Reuse = options.keepIndex ? "index" : "nothing";
  const peers: Reuse = options.reuse ? "results" : "nothing";
  for (const engine of engines) await engine.build(engine.name === OURS ? ours : peers);
  await checkAgreement(engines, cells);

  const report: Report = {
    machine: `${cpus()[0].model.trim()}, ${availableParallelism()} threads`,
    corpus: { name: basename(options.corpus), times: options.times, documents: corpus.documents, bytes: corpus.bytes },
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

try {
  await bench(readOptions());
} catch (error) {
  // Idle engines hold the process open, so it has to be ended, but only once the message is out.
  process.stderr.write(`${(error as Error).message}\n`, () => process.exit(1));
}
