// Measures one library, in a process of its own so that its memory is its own. A task on stdin, the result on stdout.
import { json } from "node:stream/consumers";
import type { Corpus } from "../corpus.ts";
import { LIBRARIES, type Search } from "./engines.ts";

export interface Task {
  name: string;
  corpus: Corpus;
  classes: Record<string, string[]>;
  cellSeconds: number;
}

/** Of the queries that there was time for, which are the first ones. */
export interface Answers {
  micros: number[];
  totals: number[];
}

export interface Measured {
  buildSeconds: number;
  peakMb: number;
  classes: Record<string, Answers | undefined>;
}

const MOST_PASSES = 20;

/** The first pass takes counts, for a third of the time. The others time the queries that it reached. */
async function measure(search: Search, queries: string[], seconds: number): Promise<Answers> {
  const start = performance.now();
  const spent = (): number => (performance.now() - start) / 1e3 / seconds;
  const totals: number[] = [];
  do totals.push(await search(queries[totals.length], true));
  while (totals.length < queries.length && spent() < 1 / 3);
  const micros = totals.map(() => Number.POSITIVE_INFINITY);
  for (let pass = 0; pass === 0 || (pass < MOST_PASSES && spent() < 2 / 3); pass++) {
    for (const at of totals.keys()) {
      const before = performance.now();
      await search(queries[at], false);
      micros[at] = Math.min(micros[at], (performance.now() - before) * 1e3);
    }
  }
  return { micros, totals };
}

const task = (await json(process.stdin)) as Task;
const build = await LIBRARIES[task.name]();
const start = performance.now();
const searches = await build(task.corpus);
const buildSeconds = (performance.now() - start) / 1e3;
const classes: Measured["classes"] = {};
for (const [name, queries] of Object.entries(task.classes))
  if (searches[name]) classes[name] = await measure(searches[name], queries, task.cellSeconds);
console.log(
  JSON.stringify({ buildSeconds, peakMb: process.resourceUsage().maxRSS / 1024, classes } satisfies Measured),
);
