import { readdirSync, rmSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { Child } from "./child.ts";
import type { EngineKind } from "./install.ts";
import type { Mode } from "./protocol.ts";
import type { Query } from "./queries.ts";

/** Passes over a cell's queries in each round. */
const PASSES = 2;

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
export interface Plan extends Omit<EngineKind, "install"> {
  index: string;
  rounds: number;
}

export interface BuildFigures {
  oneThreadSeconds: number;
  allThreadsSeconds: number;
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
  { index, rounds, merges }: Plan,
): Promise<BuildFigures> {
  const build = async (threads: number): Promise<number> => {
    rmSync(index, { recursive: true, force: true });
    return (await child.ask("build", { corpus, index, threads })).seconds;
  };
  let [allThreadsSeconds, oneThreadSeconds] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
  for (let round = 0; round < rounds; round++) {
    allThreadsSeconds = Math.min(allThreadsSeconds, await build(availableParallelism()));
    oneThreadSeconds = Math.min(oneThreadSeconds, await build(1));
  }
  const mergeSeconds = merges ? (await child.ask("merge", { index })).seconds : undefined;
  const files = readdirSync(index, { recursive: true, encoding: "utf8" }).map((name) => statSync(join(index, name)));
  const bytes = files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
  return { oneThreadSeconds, allThreadsSeconds, mergeSeconds, bytes };
}

export function run(child: Child, mode: Mode, queries: Query[]): Promise<{ micros: number[]; answers: number[] }> {
  return child.ask("run", { mode, queries: queries.map(({ text }) => text) });
}

/** Times every cell. Each round visits them all, so that a slow spell of the machine spoils none of them whole. */
export async function measureSearch(child: Child, cells: Cell[], plan: Plan): Promise<Times[]> {
  const trials = cells.map((cell) => {
    const { mode } = cell;
    const ways = plan.triesApart && mode.count && mode.top > 0 ? [mode, { ...mode, apart: true }] : [mode];
    return ways.map((way) => ({ cell, way, best: cell.queries.map(() => Number.POSITIVE_INFINITY) }));
  });
  const warmUntil = performance.now() + plan.warmSeconds * 1e3;
  while (performance.now() < warmUntil) for (const { cell, way } of trials.flat()) await run(child, way, cell.queries);
  for (let round = 0; round < plan.rounds; round++) {
    for (const trial of trials.flat()) {
      for (let pass = 0; pass < PASSES; pass++) {
        const { micros } = await run(child, trial.way, trial.cell.queries);
        trial.best = trial.best.map((best, at) => Math.min(best, micros[at]));
      }
    }
  }
  const times: Times[] = [];
  for (const ways of trials) {
    const [{ cell, way, best }] = ways.sort((a, b) => mean(a.best) - mean(b.best));
    const fresh = (await measureFresh(child, cell, way, plan.index)).sort((a, b) => a - b);
    times.push({ best: mean(best), freshMean: mean(fresh), freshP99: fresh[Math.ceil(0.99 * fresh.length) - 1] });
  }
  return times;
}

/** Times each query once, on a newly opened index that has seen only the other half of the queries. */
export async function measureFresh(child: Child, cell: Cell, way: Mode, index: string): Promise<number[]> {
  const micros: number[] = [];
  for (const half of [0, 1]) {
    const timed = cell.queries.filter((query) => query.half === half);
    if (timed.length === 0) continue;
    const isTimed = new Set(timed.map(({ text }) => text));
    const others = [...new Set([...cell.written, ...cell.queries])];
    await child.ask("open", { index });
    await run(
      child,
      way,
      others.filter((query) => query.half !== half && !isTimed.has(query.text)),
    );
    micros.push(...(await run(child, way, timed)).micros);
  }
  return micros;
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
