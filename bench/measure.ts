import { readdirSync, rmSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { Child } from "./child.ts";
import { mean, quantile } from "./figures.ts";
import type { EngineKind } from "./install.ts";
import type { Mode } from "./protocol.ts";
import type { Query } from "./queries.ts";

/** Passes over a cell's queries in each round. */
const PASSES = 2;
/** Queries of each cell in one turn of the warm-up, so that it sees every cell however slow they are. */
const WARM_TURN = 10;

/** One class of one query file, in one mode. */
export interface Cell {
  file: string;
  className: string;
  modeName: string;
  mode: Mode;
  queries: Query[];
  /** The file's own queries, of every class. */
  written: Query[];
}

/** How one engine is measured. */
export interface Plan extends Omit<EngineKind, "install">, Effort {
  index: string;
}

export interface Effort {
  rounds: number;
  /** Builds on one thread only, halves the warm-up, and opens anew for fresh times only an engine that caches. */
  quick?: boolean;
}

export interface BuildFigures {
  oneThreadSeconds: number;
  allThreadsSeconds?: number;
  mergeSeconds?: number;
  bytes: number;
}

/** In microseconds. */
export interface Times {
  /** The mean of each query's best time. */
  best: number;
  freshMean: number;
  freshP99: number;
}

/** Keeps the best of each kind of build, so the first ones serve to warm up. Leaves an index that one thread built. */
export async function measureBuild(
  child: Child,
  corpus: string,
  { index, rounds, merges, quick }: Plan,
): Promise<BuildFigures> {
  const build = async (threads: number): Promise<number> => {
    rmSync(index, { recursive: true, force: true });
    return (await child.ask("build", { corpus, index, threads })).seconds;
  };
  const [all, one]: number[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    if (!quick) all.push(await build(availableParallelism()));
    one.push(await build(1));
  }
  const [allThreadsSeconds, oneThreadSeconds] = [quick ? undefined : Math.min(...all), Math.min(...one)];
  const mergeSeconds = merges ? (await child.ask("merge", { index })).seconds : undefined;
  const files = readdirSync(index, { recursive: true, encoding: "utf8" }).map((name) => statSync(join(index, name)));
  const bytes = files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
  return { oneThreadSeconds, allThreadsSeconds, mergeSeconds, bytes };
}

export function run(child: Child, mode: Mode, queries: Query[]): Promise<{ micros: number[]; answers: number[] }> {
  return child.ask("run", { mode, queries: queries.map(({ text }) => text) });
}

/** One way to answer a cell, and its times in each pass so far. */
interface Trial {
  cell: Cell;
  way: Mode;
  passes: number[][];
}

function bestOf({ cell, passes }: Trial): number {
  return mean(cell.queries.map((_, at) => Math.min(...passes.map((micros) => micros[at]))));
}

async function warm(child: Child, trials: Trial[], seconds: number): Promise<void> {
  const until = performance.now() + seconds * 1e3;
  for (let turn = 0; performance.now() < until; turn++) {
    for (const { cell, way } of trials) {
      const start = (turn * WARM_TURN) % cell.queries.length;
      await run(child, way, cell.queries.slice(start, start + WARM_TURN));
    }
  }
}

/** Times every cell. Each round visits them all, so that a slow spell of the machine spoils none of them whole. */
export async function measureSearch(child: Child, cells: Cell[], plan: Plan): Promise<Times[]> {
  let trials = cells.map((cell): Trial[] => {
    const { mode } = cell;
    const ways = plan.triesApart && mode.count && mode.top > 0 ? [mode, { ...mode, apart: true }] : [mode];
    return ways.map((way) => ({ cell, way, passes: [] }));
  });
  await warm(child, trials.flat(), plan.quick ? plan.warmSeconds / 2 : plan.warmSeconds);
  for (let round = 0; round < plan.rounds; round++) {
    for (const { cell, way, passes } of trials.flat())
      for (let pass = 0; pass < PASSES; pass++) passes.push((await run(child, way, cell.queries)).micros);
    // A way that is close to the faster one may only have met a slow spell, so it stays in.
    trials = trials.map((ways) => ways.filter((trial) => bestOf(trial) <= 1.5 * Math.min(...ways.map(bestOf))));
  }
  const times: Times[] = [];
  for (const ways of trials) {
    const [trial] = ways.sort((a, b) => bestOf(a) - bestOf(b));
    const reopens = plan.caches || !plan.quick;
    const fresh = reopens ? await measureFresh(child, trial.cell, trial.way, plan.index) : trial.passes[0];
    times.push({ best: bestOf(trial), freshMean: mean(fresh), freshP99: quantile(fresh, 0.99) });
  }
  return times;
}

/** One pass leaves the JavaScript engine still compiling its calls into a newly opened index. */
const FRESH_WARMING = { passes: 5, ms: 150 };

/** Times each query once, on a newly opened index that has seen only the other half of the queries. */
export async function measureFresh(child: Child, cell: Cell, way: Mode, index: string): Promise<number[]> {
  const micros: number[] = [];
  for (const half of [0, 1]) {
    const timed = cell.queries.filter((query) => query.half === half);
    if (timed.length === 0) continue;
    const isTimed = new Set(timed.map(({ text }) => text));
    const others = [...new Set([...cell.written, ...cell.queries])];
    await child.ask("open", { index });
    const warming = others.filter((query) => query.half !== half && !isTimed.has(query.text));
    const start = performance.now();
    for (
      let pass = 0;
      pass < FRESH_WARMING.passes && (pass === 0 || performance.now() - start < FRESH_WARMING.ms);
      pass++
    ) {
      await run(child, way, warming);
    }
    micros.push(...(await run(child, way, timed)).micros);
  }
  return micros;
}
