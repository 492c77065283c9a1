// Every hit of a query, in batches, before anything of them is read.
import type { Query } from "../query/tree.ts";
import { Pass, type PassOptions } from "./pass.ts";
import type { Snapshot } from "./snapshot.ts";
import { SortedHits, sequenceOf } from "./sort.ts";
import { BY_DOCUMENT, type Sort } from "./sort-keys.ts";
import type { Ranked } from "./top.ts";
import type { Value } from "./values.ts";

const BATCH_HITS = 1024;
/** A sorted export searches again for each page, starting after the last. */
const PAGE_HITS = 65_536;

/** The matches of one split, and how many of them have been given out. */
interface Run {
  split: number;
  docs: Uint32Array;
  scores: Float64Array;
  sequences: Float64Array;
  at: number;
}

/** Only splits that overlap in input order, as shards do, are held at the same time. */
export async function* inInputOrder(snapshot: Snapshot, query: Query, options: PassOptions): AsyncGenerator<Ranked[]> {
  const startOf = (split: number): number => {
    const { base, first } = snapshot.splits[split].entry.sequence;
    return base + first;
  };
  // In both lists, the one that comes next is last.
  const unopened = [...(options.splits ?? snapshot.splits.keys())].sort((a, b) => startOf(b) - startOf(a));
  const runs: Run[] = [];
  let batch: Ranked[] = [];
  while (runs.length + unopened.length > 0) {
    const run = runs[runs.length - 1];
    if (unopened.length > 0 && (!run || startOf(unopened[unopened.length - 1]) < run.sequences[run.at])) {
      const opened = await runOf(snapshot, query, { ...options, splits: [unopened.pop() as number] });
      if (opened) enqueue(runs, opened);
      continue;
    }
    batch.push({ score: run.scores[run.at], sequence: run.sequences[run.at], split: run.split, doc: run.docs[run.at] });
    if (++run.at === run.docs.length) runs.pop();
    else if (runs.length > 1) enqueue(runs, runs.pop() as Run);
    if (batch.length < BATCH_HITS) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

function enqueue(runs: Run[], run: Run): void {
  let low = 0;
  for (let high = runs.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (runs[middle].sequences[runs[middle].at] > run.sequences[run.at]) low = middle + 1;
    else high = middle;
  }
  runs.splice(low, 0, run);
}

async function runOf(snapshot: Snapshot, query: Query, options: PassOptions): Promise<Run | undefined> {
  let run: Run | undefined;
  await new Pass(snapshot, query, options).finish({
    scores: true,
    orders: false,
    prepare: (split, fetcher) => void sequenceOf(split, 0, fetcher),
    collect(root, binder, split) {
      const docs = binder.matches(root);
      const scores = new Float64Array(docs.length);
      const sequences = new Float64Array(docs.length);
      for (let i = 0; i < docs.length; i++) {
        scores[i] = binder.call.score(root, docs[i]);
        sequences[i] = sequenceOf(binder.split, docs[i], binder.fetcher);
      }
      if (docs.length > 0) run = { split, docs, scores, sequences, at: 0 };
    },
  });
  return run;
}

export async function* inSortOrder(
  snapshot: Snapshot,
  query: Query,
  sort: Sort,
  options: PassOptions,
  pageHits = PAGE_HITS,
): AsyncGenerator<Ranked[]> {
  const keys = [...sort.keys, BY_DOCUMENT];
  for (let after = sort.after && [...sort.after, Number.MAX_SAFE_INTEGER]; ; ) {
    const page = new SortedHits(snapshot, { keys, after }, pageHits);
    await new Pass(snapshot, query, options).finish(page);
    const { ranked } = page;
    after = ranked.at(-1)?.sort?.slice() as (Value | null)[];
    for (const hit of ranked) hit.sort?.pop();
    for (let from = 0; from < ranked.length; from += BATCH_HITS) yield ranked.slice(from, from + BATCH_HITS);
    if (ranked.length < pageHits) return;
  }
}
