// Matches one chunk of a batch against one split.
import { setImmediate } from "node:timers/promises";
import type { Split } from "../split/split.ts";
import type { Chunk, ChunkField } from "./chunk.ts";
import { checkOrder, choosePlan, type FieldEstimate } from "./plan.ts";
import { loadIndexed, loadStored, needsStore } from "./reference.ts";

/** Agreeing pairs of distinct values that one split may have in memory, at 12 bytes each. */
const MOST_EDGES = 8_000_000;
/** Nanoseconds, as the planner counts: to read a stored document, to step to a term, and to fetch a pair's values. */
const DOCUMENT_COST = 3000;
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
  /** For each field. */
  probed: boolean[];
  stored: boolean[];
  touchedPairs: number;
  checkedPairs: number;
  /** The documents of the checked pairs. */
  checkedDocs: number[];
}

type Estimated = ChunkField & FieldEstimate;

export async function matchSplit(chunk: Chunk, split: Split, search: SplitSearch): Promise<SplitWork> {
  const { kernel, records, fields } = chunk;
  const { call } = kernel;
  const { documents, deleted, reader } = split;
  const deletes = deleted && kernel.store(reader.kernel.range(deleted, Math.ceil(documents / 8)));
  call.enterSplit(search.least, documents, deletes);
  const stored = fields.filter((field) => needsStore(split, field));
  const estimates = await Promise.all(
    fields.map(async (field) =>
      stored.includes(field) ? unread(field) : estimate(chunk, split, field, await loadIndexed(chunk, split, field)),
    ),
  );
  const plan = (): ReturnType<typeof choosePlan> => choosePlan(estimates, search.least, records.length, documents);
  let chosen = search.scan ? undefined : plan();
  // Stored documents are read either all, so that their fields can be probed too, or only for the candidates.
  const readsAll = stored.length > 0 && (!chosen || chosen.cost > documents * DOCUMENT_COST);
  if (readsAll) {
    const live = Array.from({ length: documents }, (_, doc) => doc).filter((doc) => !split.isDeleted(doc));
    const terms = await loadStored(chunk, split, stored, live);
    for (const [i, field] of stored.entries())
      estimates[fields.indexOf(field)] = estimate(chunk, split, field, terms[i]);
    chosen &&= plan();
  }
  const probed = estimates.filter((field) => chosen?.probed.includes(field));
  let room = records.length === 1 ? Number.POSITIVE_INFINITY : MOST_EDGES;
  for (const { address } of probed) {
    room -= call.join(address, documents, room);
    if (room < 0) throw new TooMany();
  }
  for (const { address } of checkOrder(estimates, probed)) call.checkNext(address);
  if (stored.length > 0 && !readsAll) {
    for (const { address } of stored) call.assume(address);
    await sweep(chunk, split, search);
    await loadStored(chunk, split, stored, reachedDocs(chunk, split));
  }
  await sweep(chunk, split, search);
  return {
    probed: estimates.map((field) => probed.includes(field)),
    stored: fields.map((field) => stored.includes(field)),
    touchedPairs: call.touchedPairs(),
    checkedPairs: call.checkedPairs(),
    checkedDocs: reachedDocs(chunk, split),
  };
}

function unread(field: ChunkField): Estimated {
  return {
    ...field,
    weight: field.rule.weight,
    share: 0,
    joinCost: Number.POSITIVE_INFINITY,
    checkCost: STORED_CHECK_COST,
  };
}

function estimate(
  { kernel: { call }, records }: Chunk,
  { documents }: Split,
  field: ChunkField,
  terms: number,
): Estimated {
  const size = Math.min(documents, Math.max(8, Math.min(64, documents >> 7)));
  const sample = call.sample(field.address, documents, records.length, size);
  return {
    ...field,
    weight: field.rule.weight,
    share: Math.min(1, call.estimatedAgreeing(sample) / (size * records.length)),
    joinCost: terms * (TERM_COST * field.rule.levels.length + call.estimatedJoinWork(sample) / size),
    checkCost: FETCH_COST + call.estimatedCheckWork(sample) / size,
  };
}

function reachedDocs({ kernel }: Chunk, { documents }: Split): number[] {
  const reached = kernel.range(kernel.call.reachedDocuments(), documents);
  const docs: number[] = [];
  for (let doc = reached.indexOf(1); doc >= 0; doc = reached.indexOf(1, doc + 1)) docs.push(doc);
  return docs;
}

async function sweep(
  { kernel, records, fields }: Chunk,
  split: Split,
  { scan, signal, onPair }: SplitSearch,
): Promise<void> {
  const { call } = kernel;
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
