import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Child, startChild } from "./child.ts";
import type { Corpus } from "./corpus.ts";
import { ENGINES } from "./install.ts";
import {
  type BuildFigures,
  type Cell,
  type Effort,
  measureBuild,
  measureSearch,
  type Plan,
  run,
  type Times,
} from "./measure.ts";
import type { Setup } from "./protocol.ts";
import { digest } from "./random.ts";

/** What has been measured of one index, kept beside it. */
interface Results {
  version: string;
  build: BuildFigures;
  /** By `keyOf` the cell. */
  answers: Record<string, number[]>;
  times: Record<string, Times>;
}

/** What an engine may take from an earlier run. */
export type Reuse = "nothing" | "index" | "results";

function keyOf({ mode, queries, written }: Cell): string {
  return digest([mode, queries, written]);
}

/** One engine on one corpus. It is installed and started only when something has to be measured. */
export class Engine {
  readonly name: string;
  reused = false;
  private readonly corpus: Corpus;
  private readonly setup: Setup;
  private readonly plan: Plan;
  private readonly resultsFile: string;
  private results!: Results;
  private command?: string[];
  private searcher?: Child;

  constructor(name: string, corpus: Corpus, setup: Setup, effort: Effort) {
    this.name = name;
    this.corpus = corpus;
    this.setup = setup;
    this.plan = { ...ENGINES[name], index: join(corpus.folder, name), ...effort };
    this.resultsFile = `${this.plan.index}.json`;
  }

  async build(reuse: Reuse): Promise<void> {
    this.reused = reuse !== "nothing" && existsSync(this.resultsFile);
    if (this.reused) {
      this.results = JSON.parse(readFileSync(this.resultsFile, "utf8"));
      if (reuse === "index") this.results = { ...this.results, answers: {}, times: {} };
      return;
    }
    rmSync(this.resultsFile, { force: true });
    // A process of its own, so that the searcher inherits neither its heap nor its compiled code.
    const builder = this.start();
    console.error(`${this.name}: building`);
    const { version } = await builder.ask("version", {});
    const build = await measureBuild(builder, this.corpus.file, this.plan);
    await builder.stop();
    this.results = { version, build, answers: {}, times: {} };
    this.save();
  }

  get figures(): { version: string; build: BuildFigures } {
    return { version: this.results.version, build: this.results.build };
  }

  async answers(cell: Cell): Promise<number[]> {
    const key = keyOf(cell);
    this.results.answers[key] ??= (await run(await this.open(), cell.mode, cell.queries)).answers;
    return this.results.answers[key];
  }

  /** Times the cells, and ends the engine's process. */
  async times(cells: Cell[]): Promise<Times[]> {
    const missing = cells.filter((cell) => !this.results.times[keyOf(cell)]);
    if (missing.length > 0) {
      console.error(`${this.name}: timing ${missing.length} cells`);
      const times = await measureSearch(await this.open(), missing, this.plan);
      for (const [at, cell] of missing.entries()) this.results.times[keyOf(cell)] = times[at];
    }
    this.save();
    await this.searcher?.stop();
    return cells.map((cell) => this.results.times[keyOf(cell)]);
  }

  private start(): Child {
    this.command ??= ENGINES[this.name].install();
    return startChild(this.name, this.command, this.setup);
  }

  private async open(): Promise<Child> {
    if (!this.searcher) {
      this.searcher = this.start();
      await this.searcher.ask("open", { index: this.plan.index });
    }
    return this.searcher;
  }

  private save(): void {
    writeFileSync(this.resultsFile, JSON.stringify(this.results));
  }
}
