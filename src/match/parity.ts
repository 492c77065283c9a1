import { PigeonholeError } from "../errors.ts";
import { quoted } from "../schema/values.ts";
import type { Snapshot } from "../search/snapshot.ts";
import type { BatchRecord } from "./batch.ts";
import { type Found, Matcher, type MatcherOptions } from "./matcher.ts";
import type { Rules } from "./rules.ts";
import type { MatchParity } from "./types.ts";

/** With no sample, both ways are compared on so many records at a time. */
const STRETCH = 50_000;

/** Matches the records that pass through it both through the index and by a scan, and compares the pairs. */
export class Parity {
  readonly #matchers: [index: Matcher, scan: Matcher];
  readonly #sampleSize: number | undefined;
  readonly #result = { records: 0, pairs: 0, indexMs: 0, scanMs: 0 };
  #kept: BatchRecord[] = [];
  #stride = 1;
  #seen = 0;

  constructor(snapshot: Snapshot, rules: Rules, { best, signal }: MatcherOptions, sampleSize: number | undefined) {
    this.#matchers = [
      new Matcher(snapshot, rules, { best, signal }),
      new Matcher(snapshot, rules, { best, signal, scan: true }),
    ];
    this.#sampleSize = sampleSize;
  }

  async *watch(batch: AsyncIterable<BatchRecord[]>): AsyncGenerator<BatchRecord[]> {
    for await (const records of batch) {
      for (const record of records) {
        if (this.#seen++ % this.#stride === 0) this.#kept.push(record);
        // The batch's length is not known, so an even sample is kept by thinning it whenever it has doubled.
        if (this.#sampleSize === undefined || this.#kept.length < 2 * this.#sampleSize) continue;
        this.#kept = this.#kept.filter((_, index) => index % 2 === 0);
        this.#stride *= 2;
      }
      if (this.#sampleSize === undefined && this.#kept.length >= STRETCH) await this.#compare(this.#kept.splice(0));
      yield records;
    }
  }

  async finish(): Promise<MatchParity> {
    const kept = this.#kept;
    const size = Math.min(kept.length, this.#sampleSize ?? kept.length);
    await this.#compare(Array.from({ length: size }, (_, index) => kept[Math.floor((index * kept.length) / size)]));
    const { indexMs, scanMs } = this.#result;
    return {
      ...this.#result,
      indexMs: Math.round(indexMs),
      scanMs: Math.round(scanMs),
      speedUp: Number((scanMs / indexMs).toPrecision(3)),
    };
  }

  async #compare(records: BatchRecord[]): Promise<void> {
    const [indexed, scanned] = [this.#timed(0, "indexMs", records), this.#timed(1, "scanMs", records)];
    for (;;) {
      const [a, b] = [(await indexed.next()).value, (await scanned.next()).value];
      if (!a && !b) break;
      if (a?.sequence !== b?.sequence || a?.batchId !== b?.batchId || a?.score !== b?.score) {
        throw new PigeonholeError(
          "damaged",
          `Parity failed: the index gave ${describe(a)} where a scan gave ${describe(b)}. Verify the index, and use --scan meanwhile.`,
        );
      }
      this.#result.pairs++;
    }
    this.#result.records += records.length;
  }

  async *#timed(way: number, clock: "indexMs" | "scanMs", records: BatchRecord[]): AsyncGenerator<Found, undefined> {
    let start = performance.now();
    for await (const found of this.#matchers[way].pairs([records])) {
      this.#result[clock] += performance.now() - start;
      yield* found;
      start = performance.now();
    }
    this.#result[clock] += performance.now() - start;
  }
}

function describe(pair: Found | undefined): string {
  return pair ? `${quoted(pair.referenceId)} and ${quoted(pair.batchId)} a score of ${pair.score}` : "no further pair";
}
