// An index that is added to, deleted from and merged.
import { cpSync } from "node:fs";
import { idOfCopy, type JsonRecord } from "../corpus.ts";
import { figure, mean, quantile, ratio } from "../figures.ts";
import { sample } from "../queries.ts";
import { type Context, duration, expectEqual, type Row, timed } from "./context.ts";

async function copyOfBase(context: Context): Promise<string> {
  const index = context.path("index");
  cpSync((await context.base()).index, index, { recursive: true });
  return index;
}

/** Some of the records again, under new ids. */
function newRecords({ idField }: Context, records: JsonRecord[], count: number): JsonRecord[] {
  return sample(records, count).map((record) => ({ ...record, [idField]: idOfCopy(record[idField], 1) }));
}

/** Makes so many adds of ten documents and deletes a tenth of all. Gives the index, and a file of its live records. */
async function changed(context: Context, adds: number): Promise<{ index: string; live: string; splits: number }> {
  const { library, idField } = context;
  const [index, records] = [await copyOfBase(context), context.records()];
  const added = newRecords(context, records, 10 * adds);
  for (let at = 0; at < added.length; at += 10) await library.add({ index, input: added.slice(at, at + 10) });
  const all = records.concat(added);
  const doomed = new Set(sample(all, Math.round(all.length / 10)));
  const { splits } = await library.remove({ index, ids: [...doomed].map((record) => String(record[idField])) });
  return { index, splits, live: context.write(all.filter((record) => !doomed.has(record))) };
}

export async function* add(context: Context): AsyncIterable<Row> {
  const base = await context.base();
  const added = newRecords(context, context.records(), 1000);
  const input = context.write(added);
  const times: number[] = [];
  for (let run = 0; run < 3; run++) {
    const index = await copyOfBase(context);
    const [seconds, { documents }] = await timed(() => context.library.add({ index, input }));
    expectEqual("Documents after the add", documents, base.documents + added.length);
    times.push(seconds);
  }
  const seconds = quantile(times, 0.5);
  const text = `${figure((100 * seconds) / base.seconds)}%: ${duration(seconds)} against ${duration(base.seconds)}`;
  const work = `Adding ${added.length.toLocaleString("en")} documents, against the build`;
  yield [work, text, "under 10%", seconds < base.seconds / 10];
}

export async function* merge(context: Context): AsyncIterable<Row> {
  const { index, live, splits } = await changed(context, 1);
  const [seconds, merged] = await timed(() => context.library.merge({ index }));
  expectEqual("The merge made a version", merged.published, true);
  for (const [on, options] of Object.entries({ "all threads": {}, "one thread": { threads: 1 } })) {
    const rebuilt = await context.build(live, options);
    expectEqual("Documents after the merge", merged.documents, rebuilt.documents);
    const text = `${ratio(seconds / rebuilt.seconds)}: ${duration(seconds)} against ${duration(rebuilt.seconds)}`;
    const work = `Merging ${splits} splits with 10% deleted, against a rebuild on ${on}`;
    yield [work, text, "under 1x", seconds < rebuilt.seconds];
  }
}

export async function* churn(context: Context): AsyncIterable<Row> {
  const adds = Math.ceil(context.size(50_000) / 100);
  const { index, live, splits } = await changed(context, adds);
  const fresh = await context.build(live);
  const readers = [await context.library.open(index), await context.library.open(fresh.index)];
  const queries = context.queries();
  for (const [name, request] of Object.entries({ count: { top: 0 }, "top 10": { count: false, fields: [] } })) {
    const best = readers.map(() => queries.map(() => Number.POSITIVE_INFINITY));
    const answers: string[] = [];
    for (let pass = 0; pass < 8; pass++) {
      for (const [side, reader] of readers.entries()) {
        for (const [at, query] of queries.entries()) {
          const asked = { query, ...request };
          const start = performance.now();
          const { total, hits } = await reader.search(asked);
          best[side][at] = Math.min(best[side][at], (performance.now() - start) * 1e3);
          const answer = String(total ?? hits.map(({ id }) => id));
          answers[at] ??= answer;
          expectEqual(`The ${name} of ${query}`, answer, answers[at]);
        }
      }
    }
    const [worn, clean] = best.map(mean);
    const work = `Warm ${name} after ${adds} adds and 10% deletes (${splits} splits), against a fresh build (${fresh.splits})`;
    yield [
      work,
      `${ratio(worn / clean)}: ${figure(worn)} µs against ${figure(clean)} µs`,
      "at most 1.5x",
      worn <= 1.5 * clean,
    ];
  }
  for (const reader of readers) await reader.close();
}
