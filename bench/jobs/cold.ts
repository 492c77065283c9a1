// A first search, on storage that is far away.
import { setTimeout } from "node:timers/promises";
import type { Reads, Storage } from "../../src/reader.ts";
import { FileStorage } from "../../src/storage/file.ts";
import { quantile } from "../figures.ts";
import { sample, wordsOf } from "../queries.ts";
import { type Context, duration, type Row, timed } from "./context.ts";

const DELAY_MS = 30;

/** Delays and counts every request. One that starts after another has ended is a round trip further. */
export function delayed(storage: Storage, ms: number): Storage & { reads: Reads } {
  const reads = { requests: 0, bytes: 0, roundTrips: 0 };
  async function request<Reply>(send: () => Promise<Reply>, sizeOf: (reply: Reply) => number): Promise<Reply> {
    const trip = reads.roundTrips + 1;
    const [reply] = await Promise.all([send(), setTimeout(ms)]);
    reads.requests++;
    reads.bytes += sizeOf(reply);
    reads.roundTrips = Math.max(reads.roundTrips, trip);
    return reply;
  }
  return {
    reads,
    location: storage.location,
    read: (name, start, end) =>
      request(
        () => storage.read(name, start, end),
        (bytes) => bytes.length,
      ),
    get: (name) =>
      request(
        () => storage.get(name),
        (file) => file?.bytes.length ?? 0,
      ),
    close: () => storage.close(),
  };
}

export async function* cold(context: Context): AsyncIterable<Row> {
  const { index, splits } = await context.base();
  const pairs = context.queries("union").filter((query) => wordsOf(query).length === 2);
  const runs: (Reads & { seconds: number; allowed: number })[] = [];
  for (const query of sample(pairs, 25)) {
    const storage = delayed(new FileStorage(index), DELAY_MS);
    const [opening, reader] = await timed(() => context.library.open(storage));
    const [searching, { hits }] = await timed(() => reader.search({ query }));
    runs.push({ ...storage.reads, seconds: opening + searching, allowed: 7 * splits + hits.length });
    await reader.close();
  }
  const of = (key: keyof Reads | "seconds", share: number): number =>
    quantile(
      runs.map((run) => run[key]),
      share,
    );
  const spread = (key: keyof Reads): string => `median ${of(key, 0.5)}, most ${of(key, 1)}`;
  const withinBudget = runs.every(({ requests, allowed }) => requests <= allowed);
  yield [`Cold open and two-word top 10, at ${DELAY_MS} ms a request`, `median ${duration(of("seconds", 0.5))}`];
  yield ["Its round trips", spread("roundTrips"), "at most 5", of("roundTrips", 1) <= 5];
  yield [`Its requests, to ${splits} splits`, spread("requests"), "7 a split and 1 a hit", withinBudget];
  yield ["Its bytes", `median ${(of("bytes", 0.5) / 1e3).toFixed(0)} kB`, "under 1 MB", of("bytes", 0.5) < 1e6];
}
