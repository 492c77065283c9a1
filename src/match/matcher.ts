import { setImmediate } from "node:timers/promises";
import { Comparator } from "../../kernel/match/constants.ts";
import type { Snapshot } from "../search/snapshot.ts";
import type { Split } from "../split/split.ts";
import type { BatchContext, BatchRecord } from "./batch.ts";
import { Chunk } from "./chunk.ts";
import { type Level, needsScan, type Rules, requireFields, rounded } from "./rules.ts";
import { SplitMatch, type SplitWork, TooMany } from "./split.ts";
import { idsOf, type Place } from "./stored.ts";
import type { MatchPlan } from "./types.ts";

/** A chunk shares one pass over each split, so it is as large as memory comfortably allows. */
const CHUNK_VALUES = 1_000_000;
const CHUNK_BYTES = 150_000_000;
/** What a level keeps for each character of a value. One edit takes three keys for each. */
const CHARACTER_BYTES = { oneEdit: 90, other: 10 };
const MOST_PAIRS = 500_000;

export interface Found extends Place {
  referenceId: string;
  batchId: string;
  score: number;
  /** What each field added. */
  parts: number[] | undefined;
  /** The record's place in its chunk, and the document's in the index. */
  record: number;
  sequence: number;
  /** The record's own place in the index, if it comes from there. */
  before: number;
}

type Counted = Omit<SplitWork, "checkedDocs">;

export interface MatcherOptions {
  best?: boolean;
  scan?: boolean;
  explain?: boolean;
  signal?: AbortSignal;
}

/** Matches records against one version, a chunk at a time, and keeps count of the work. */
export class Matcher implements BatchContext {
  readonly rules: Rules;
  readonly schema: Snapshot["schema"];
  readonly notes = new Set<string>();
  /** The documents that the narrowing left to be scored against some record. */
  readonly candidates = new DocumentSet();
  records = 0;
  readonly #snapshot: Snapshot;
  readonly #options: MatcherOptions;
  readonly #scan: boolean;
  readonly #work = { touchedPairs: 0, checkedPairs: 0, allPairs: 0 };
  /** For each field, how many of all pairs it was probed for. */
  readonly #probedPairs: number[];
  readonly #stored = new Set<number>();
  #chunkRecords = Number.POSITIVE_INFINITY;

  constructor(snapshot: Snapshot, rules: Rules, options: MatcherOptions) {
    requireFields(rules, snapshot.schema, `the index at ${snapshot.reader.storage.location}`);
    this.rules = rules;
    this.schema = snapshot.schema;
    this.#snapshot = snapshot;
    this.#options = options;
    this.#scan = options.scan || needsScan(rules);
    this.#probedPairs = rules.fields.map(() => 0);
    if (needsScan(rules)) {
      this.notes.add(
        'These rules let a pair match with no value in common, so every pair was scored. Raise the threshold, or a "min" of 0.',
      );
    }
    if (snapshot.schema.id === undefined) {
      this.notes.add(
        "The index's ids are only running numbers, from 0 in input order. Build it with --id to get your own.",
      );
    }
  }

  /** The pairs in the order of the records, and for one record in the index's input order. */
  async *pairs(batch: AsyncIterable<BatchRecord[]> | Iterable<BatchRecord[]>): AsyncGenerator<Found[]> {
    let pending: BatchRecord[] = [];
    let bytes = 0;
    const rates = this.rules.fields.map(({ levels }) =>
      levels.reduce((sum, level) => sum + bytesPerCharacter(level), 0),
    );
    const most = CHUNK_VALUES / this.rules.fields.reduce((sum, { levels }) => sum + levels.length, 8);
    for await (const records of batch) {
      this.#options.signal?.throwIfAborted();
      for (const record of records) {
        for (let field = 0; field < rates.length; field++) {
          for (const text of record.values[field]) bytes += rates[field] * (text.length + 1);
        }
        if (pending.push(record) < most && bytes < CHUNK_BYTES) continue;
        yield* this.#inChunks(pending);
        pending = [];
        bytes = 0;
      }
    }
    yield* this.#inChunks(pending);
  }

  async *#inChunks(records: BatchRecord[]): AsyncGenerator<Found[]> {
    for (let next = 0; next < records.length; ) {
      const chunk = records.slice(next, next + this.#chunkRecords);
      const found = await this.#match(chunk).catch((error) =>
        error instanceof TooMany ? undefined : Promise.reject(error),
      );
      // A chunk that failed is cut down at once, and grows back slowly.
      this.#chunkRecords = Math.ceil(found ? this.#chunkRecords * 1.1 : chunk.length / 4);
      if (!found) continue;
      next += chunk.length;
      this.records += chunk.length;
      yield found;
    }
  }

  async #match(records: BatchRecord[]): Promise<Found[]> {
    const { best, explain, signal } = this.#options;
    const { fields, least } = this.rules;
    const chunk = new Chunk(records, this);
    const found: Found[] = [];
    const bestOf = new Map<number, Found>();
    const works: [Split, Counted][] = [];
    for (const split of this.#snapshot.splits) {
      const { base, first } = split.entry.sequence;
      if (split.live === 0 || base + first >= records[records.length - 1].before) continue;
      const onPair = (record: number, doc: number, sum: number, grades: Uint8Array, sequence: number): void => {
        const { id: batchId, before } = records[record];
        if (sequence >= before) return;
        const score = rounded(sum);
        const parts = explain ? fields.map(({ levels }, i) => levels[grades[i] - 1]?.weight ?? 0) : undefined;
        const pair = { referenceId: "", batchId, score, parts, record, sequence, before, split, doc };
        if (!best) {
          if (found.push(pair) > MOST_PAIRS && records.length > 1) throw new TooMany();
          return;
        }
        const rival = bestOf.get(record);
        if (!rival || score > rival.score || (score === rival.score && sequence < rival.sequence))
          bestOf.set(record, pair);
      };
      const { checkedDocs, ...work } = await new SplitMatch(chunk, split, {
        least,
        scan: this.#scan,
        signal,
        onPair,
      }).run();
      await setImmediate();
      signal?.throwIfAborted();
      for (const doc of checkedDocs) this.candidates.add({ split, doc });
      works.push([split, work]);
      split.reader.cache.trim();
    }
    for (const [split, work] of works) this.#count(work, split.documents * records.length);
    const pairs = best ? [...bestOf.values()] : found;
    for (const [split, own] of bySplit(pairs)) {
      const ids = await idsOf(
        split,
        own.map(({ doc }) => doc),
      );
      for (const [i, pair] of own.entries()) pair.referenceId = ids[i];
    }
    return pairs.sort((a, b) => a.record - b.record || a.sequence - b.sequence);
  }

  #count({ probed, stored, touchedPairs, checkedPairs }: Counted, pairs: number): void {
    this.#work.allPairs += pairs;
    this.#work.touchedPairs += touchedPairs;
    this.#work.checkedPairs += checkedPairs;
    for (const field of probed.keys()) {
      if (probed[field]) this.#probedPairs[field] += pairs;
      if (stored[field]) this.#stored.add(field);
    }
  }

  get plan(): MatchPlan {
    const { touchedPairs, checkedPairs, allPairs } = this.#work;
    return {
      scan: this.#scan,
      fields: this.rules.fields.map(({ name, weight }, index) => ({
        name,
        weight,
        probed: this.#probedPairs[index] / (allPairs || 1),
        stored: this.#stored.has(index),
      })),
      allPairs: this.records * this.#snapshot.documents,
      touchedPairs,
      checkedPairs,
      referenceShare: this.candidates.size / (this.#snapshot.documents || 1),
    };
  }
}

function bytesPerCharacter({ comparator, bound }: Level): number {
  return CHARACTER_BYTES[comparator === Comparator.LEVENSHTEIN && bound === 1 ? "oneEdit" : "other"];
}

export function bySplit<Item extends Place>(items: Item[]): Map<Split, Item[]> {
  const groups = new Map<Split, Item[]>();
  for (const item of items) {
    if (!groups.has(item.split)) groups.set(item.split, []);
    groups.get(item.split)?.push(item);
  }
  return groups;
}

/** Documents of one version, at a bit each. */
class DocumentSet {
  size = 0;
  readonly #bitmaps = new Map<Split, Uint8Array>();

  add({ split, doc }: Place): void {
    const bitmap = this.#bitmaps.get(split) ?? new Uint8Array(Math.ceil(split.documents / 8));
    this.#bitmaps.set(split, bitmap);
    this.size += 1 - ((bitmap[doc >> 3] >> (doc & 7)) & 1);
    bitmap[doc >> 3] |= 1 << (doc & 7);
  }

  has({ split, doc }: Place): boolean {
    return (((this.#bitmaps.get(split)?.[doc >> 3] ?? 0) >> (doc & 7)) & 1) === 1;
  }
}
