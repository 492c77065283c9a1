// Matches one chunk of a batch against one split.
import { setImmediate } from "node:timers/promises";
import type { Split } from "../split/split.ts";
import type { Chunk, ChunkField } from "./chunk.ts";
import { checkOrder, choosePlan, type FieldEstimate } from "./plan.ts";
import { loadColumn, loadDictionary, loadStored, needsStore, termsOf } from "./reference.ts";

/** Agreeing pairs of distinct values that one split may have in memory, at 12 bytes each. */
const MOST_EDGES = 8_000_000;
/** Nanoseconds, as the planner counts: for a stored document, an entry of a column, a term, and a pair's values. */
const DOCUMENT_COST = 3000;
const COLUMN_COST = 6;
const TERM_COST = 20;
const FETCH_COST = 80;
const STORED_CHECK_COST = 500;
/** Pairs that one call of the kernel covers, and the time after which other work gets a turn. */
const PAIRS_PER_CALL = { scan: 1e6, probe: 1e8 };
const TURN_MS = 100;

/** The chunk has more agreeing values or more pairs than should be in memory at once. */
export class TooMany extends Error {}

export interface SplitSearch {
  /** The least score of a pair. */
  least: number;
  scan: boolean;
  signal?: AbortSignal;
  /** `grades` is valid for the call. For each field, it is 0 or the number of the level that agrees, from 1. */
  onPair(record: number, doc: number, score: number, grades: Uint8Array, sequence: number): void;
}

export interface SplitWork {
  /** For each field: whether some level was probed, and whether stored documents were read for it. */
  probed: boolean[];
  stored: boolean[];
  touchedPairs: number;
  checkedPairs: number;
  /** The documents of the checked pairs. */
  checkedDocs: Uint32Array;
}

export class SplitMatch {
  readonly #chunk: Chunk;
  readonly #split: Split;
  readonly #search: SplitSearch;
  /** The fields that only the stored documents have, and the others. */
  readonly #stored: ChunkField[];
  readonly #indexed: ChunkField[];
  readonly #loaded = new Set<ChunkField>();
  /** For each field that has been joined, how many pairs of its values agree. */
  readonly #edges = new Map<ChunkField, number>();

  constructor(chunk: Chunk, split: Split, search: SplitSearch) {
    this.#chunk = chunk;
    this.#split = split;
    this.#search = search;
    this.#stored = chunk.fields.filter((field) => needsStore(split, field));
    this.#indexed = chunk.fields.filter((field) => !this.#stored.includes(field));
  }

  async run(): Promise<SplitWork> {
    const { kernel, fields } = this.#chunk;
    const { documents, deleted, reader } = this.#split;
    const deletes = deleted && kernel.store(reader.kernel.range(deleted, Math.ceil(documents / 8)));
    kernel.call.enterSplit(this.#search.least, documents, deletes);
    const mayMatch = this.#search.scan || (await this.#screen());
    if (mayMatch) await this.#match();
    return {
      probed: fields.map((field) => this.#edges.has(field)),
      stored: fields.map((field) => mayMatch && this.#stored.includes(field)),
      touchedPairs: kernel.call.touchedPairs(),
      checkedPairs: kernel.call.checkedPairs(),
      checkedDocs: this.#reachedDocs(),
    };
  }

  /**
   * Joins the smallest dictionaries, for no more than the columns would cost, and returns false as soon as they show
   * that the split holds no pair. Otherwise the plan gets these joins for nothing.
   */
  async #screen(): Promise<boolean> {
    const [chunk, split] = [this.#chunk, this.#split];
    const sizeOf = (field: ChunkField): number => termsOf(split, field) / field.rule.weight;
    let budget = split.documents * this.#indexed.length * COLUMN_COST;
    const cheapest = this.#indexed
      .filter((field) => field.rule.weight > 0 && termsOf(split, field) * TERM_COST <= budget)
      .sort((a, b) => sizeOf(a) - sizeOf(b));
    // Over a network, a round trip for each costs more than the bytes of them all.
    if (!split.reader.storage.readInto) await Promise.all(cheapest.map((field) => this.#loadDictionary(field)));
    for (const field of cheapest) {
      await this.#loadDictionary(field);
      const cost = this.#estimate(field, termsOf(split, field)).reduce((sum, { joinCost }) => sum + joinCost, 0);
      if (cost > budget) continue;
      budget -= cost;
      this.#join(field, 0);
      if (!chunk.kernel.call.mayMatch(chunk.records.length)) return false;
    }
    return true;
  }

  async #match(): Promise<void> {
    const [chunk, split, stored] = [this.#chunk, this.#split, this.#stored];
    const { fields, records } = chunk;
    const { least, scan } = this.#search;
    await Promise.all(
      this.#indexed.map(async (field) => {
        await this.#loadDictionary(field);
        // A field in which nothing agrees adds nothing to any document.
        if (this.#edges.get(field) !== 0) await loadColumn(chunk, split, field);
      }),
    );
    const estimates = fields.map((field) =>
      stored.includes(field) ? unread(field) : this.#estimate(field, termsOf(split, field)),
    );
    let plan = scan ? undefined : choosePlan(estimates, least, records.length, split.documents);
    // Stored documents are read either all, so that their fields can be probed too, or only for the candidates.
    let all: { docs: Uint32Array; count: number } | undefined;
    if (stored.length > 0 && (!plan || plan.cost > split.documents * DOCUMENT_COST)) {
      const docs = new Uint32Array(split.documents).map((_, doc) => doc).filter((doc) => !split.isDeleted(doc));
      const { count, terms } = await loadStored(chunk, split, stored, docs);
      for (const [i, field] of stored.entries()) {
        estimates[fields.indexOf(field)] = this.#estimate(field, (terms[i] * docs.length) / count, docs[count - 1] + 1);
      }
      plan &&= choosePlan(estimates, least, records.length, split.documents);
      all = { docs, count };
    }
    const checkedLevels = plan?.checkedLevels ?? estimates.map((levels) => levels.length);
    for (const field of this.#indexed) this.#join(field, checkedLevels[fields.indexOf(field)]);
    for (const { field } of checkOrder(estimates, checkedLevels)) chunk.kernel.call.checkNext(fields[field].address);
    // While the stored fields are not loaded, a sweep finds no pairs, but the documents that could be in one.
    if (!all) await this.#sweep();
    if (stored.length > 0) await this.#matchStored(all?.docs ?? this.#reachedDocs(), all?.count, checkedLevels);
  }

  /** Matches these documents, as many at a time as memory holds the stored values of. The first `loaded` are at hand. */
  async #matchStored(docs: Uint32Array, loaded: number | undefined, checkedLevels: number[]): Promise<void> {
    const chunk = this.#chunk;
    for (let next = 0; next < docs.length; ) {
      const count =
        (next === 0 && loaded) || (await loadStored(chunk, this.#split, this.#stored, docs.subarray(next))).count;
      for (const field of this.#stored) {
        this.#edges.delete(field);
        this.#join(field, checkedLevels[chunk.fields.indexOf(field)]);
      }
      chunk.kernel.call.setRange(docs[next], docs[next + count - 1] + 1);
      await this.#sweep();
      next += count;
    }
  }

  async #loadDictionary(field: ChunkField): Promise<void> {
    if (this.#loaded.has(field)) return;
    this.#loaded.add(field);
    await loadDictionary(this.#chunk, this.#split, field);
  }

  #join(field: ChunkField, checkedLevels: number): void {
    if (this.#edges.has(field) || checkedLevels === field.rule.levels.length) return;
    const most = this.#chunk.records.length === 1 ? Number.POSITIVE_INFINITY : MOST_EDGES;
    const room = [...this.#edges.values()].reduce((left, edges) => left - edges, most);
    const edges = this.#chunk.kernel.call.join(field.address, checkedLevels, this.#split.documents, room);
    if (edges > room) throw new TooMany();
    this.#edges.set(field, edges);
  }

  /** From a sample of the first so many documents. */
  #estimate(field: ChunkField, terms: number, documents = this.#split.documents): FieldEstimate {
    const { call } = this.#chunk.kernel;
    const records = this.#chunk.records.length;
    const size = Math.min(documents, Math.max(8, Math.min(64, documents >> 7)));
    return field.rule.levels.map(({ weight }, level) => {
      const sample = call.sample(field.address, level, documents, records, size);
      return {
        weight,
        share: Math.min(1, call.estimatedAgreeing(sample) / records),
        joinCost: this.#edges.has(field) ? 0 : terms * (TERM_COST + call.estimatedJoinWork(sample)),
        checkCost: FETCH_COST + call.estimatedCheckWork(sample),
      };
    });
  }

  #reachedDocs(): Uint32Array {
    const { kernel } = this.#chunk;
    const reached = kernel.range(kernel.call.reachedDocuments(), this.#split.documents);
    const docs: number[] = [];
    for (let doc = reached.indexOf(1); doc >= 0; doc = reached.indexOf(1, doc + 1)) docs.push(doc);
    return Uint32Array.from(docs);
  }

  async #sweep(): Promise<void> {
    const { kernel, records, fields } = this.#chunk;
    const { scan, signal, onPair } = this.#search;
    const { call } = kernel;
    const split = this.#split;
    const step = Math.ceil(PAIRS_PER_CALL[scan ? "scan" : "probe"] / split.documents);
    const fetcher = split.reader.fetcher();
    let turnStart = performance.now();
    for (let next = 0; next < records.length; ) {
      next = call.sweep(next, Math.min(records.length, next + step));
      const count = call.pairCount();
      await fetcher.until(() => {
        if (count === 0 || split.runs(fetcher) === 0) return;
        for (let index = 0; index < count; index++) {
          const pair = call.pairAt(index);
          const doc = call.pairDoc(pair);
          const grades = kernel.range(call.pairGrades(pair), fields.length);
          onPair(call.pairRecord(pair), doc, call.pairScore(pair), grades, split.sequenceOf(doc, fetcher) as number);
        }
      });
      if (performance.now() - turnStart > TURN_MS) {
        await setImmediate();
        turnStart = performance.now();
      }
      signal?.throwIfAborted();
    }
  }
}

function unread({ rule }: ChunkField): FieldEstimate {
  return rule.levels.map(({ weight }) => ({
    weight,
    share: 0,
    joinCost: Number.POSITIVE_INFINITY,
    checkCost: STORED_CHECK_COST,
  }));
}
