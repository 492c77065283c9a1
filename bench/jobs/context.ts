import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BuildOptions } from "../../src/index.ts";
import type { Chosen, CorpusOptions } from "../command.ts";
import type { JsonRecord } from "../corpus.ts";
import { built, type Library } from "../install.ts";
import { readQueries } from "../queries.ts";

/** A line of the table. Without a target, it only informs. */
export type Row = [work: string, figure: string, target?: string, met?: boolean];

/** A job that finds a wrong answer throws. */
export type Job = (context: Context) => AsyncIterable<Row>;

export interface Options extends CorpusOptions {
  /** How many times as large the large corpus is. */
  times: number;
}

export interface Built {
  index: string;
  seconds: number;
  documents: number;
  splits: number;
  bytes: number;
}

/** What jobs share: the corpus, the library, and a scratch folder. */
export class Context {
  readonly options: Options;
  readonly library: Library;
  readonly chosen: Chosen;
  readonly #scratch: string;
  #base?: Promise<Built>;

  constructor(options: Options, library: Library, chosen: Chosen, scratch: string) {
    this.options = options;
    this.library = library;
    this.chosen = chosen;
    this.#scratch = scratch;
  }

  /** A path that nothing has used. */
  path(name: string): string {
    return join(mkdtempSync(join(this.#scratch, "job-")), name);
  }

  /** A fixed size of a job, which `--documents` lowers for a trial. */
  size(full: number): number {
    return Math.min(full, this.options.documents ?? full);
  }

  get idField(): string {
    return this.chosen.corpus.setup.fields[0][0];
  }

  records(): JsonRecord[] {
    return readFileSync(this.chosen.corpus.file, "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  write(records: JsonRecord[]): string {
    const file = this.path("records.jsonl");
    writeFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
    return file;
  }

  /** Every query of the files, or those of one class. */
  queries(className?: string): string[] {
    const files = this.chosen.queryFiles.map((path) => readQueries(path));
    return files
      .flatMap(({ written, classes }) => (className ? (classes.get(className) ?? []) : written))
      .map(({ text }) => text);
  }

  /** Builds a new index on all threads. */
  async build(input: string, options: Partial<BuildOptions> = {}): Promise<Built> {
    const [index, { schema }] = [this.path("index"), this.chosen.corpus.setup];
    const [seconds, { documents, splits, bytes }] = await timed(() =>
      this.library.build({ index, input, schema, ...options }),
    );
    return { index, seconds, documents, splits, bytes };
  }

  /** The faster of two builds, so that compiling does not count. */
  async bestBuild(input: string, options?: Partial<BuildOptions>): Promise<Built> {
    const [first, second] = [await this.build(input, options), await this.build(input, options)];
    return first.seconds < second.seconds ? first : second;
  }

  /** The corpus's index, which no job may change. */
  base(): Promise<Built> {
    this.#base ??= this.bestBuild(this.chosen.corpus.file);
    return this.#base;
  }
}

export async function timed<Result>(work: () => Promise<Result> | Result): Promise<[seconds: number, result: Result]> {
  const start = performance.now();
  const result = await work();
  return [(performance.now() - start) / 1e3, result];
}

export function expectEqual(what: string, actual: unknown, expected: unknown): void {
  if (actual !== expected) throw new Error(`${what}: ${actual}, where ${expected} is right.`);
}

export function duration(seconds: number): string {
  return seconds < 1 ? `${(seconds * 1e3).toFixed(0)} ms` : `${seconds.toFixed(2)} s`;
}

export function pigeonhole(...args: string[]): string[] {
  return [process.execPath, built("pigeonhole.cjs"), ...args];
}

/** Runs a command to its end. Extra certificates would add the same long wait to every start of Node. */
export function execute([command, ...args]: string[], input = ""): { stdout: string; stderr: string } {
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const result = spawnSync(command, args, { env, input, encoding: "utf8", maxBuffer: 2 ** 30 });
  if (result.status === 0) return result;
  const cause = result.error?.message ?? (result.stderr || result.stdout).slice(-1000);
  throw new Error(`${[command, ...args].join(" ")} ended with ${result.signal ?? result.status}: ${cause}`);
}
