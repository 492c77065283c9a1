// From an opened input to new, unpublished splits whose ids are distinct.
import { availableParallelism, totalmem } from "node:os";
import { PigeonholeError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { values } from "../query/nodes.ts";
import { ID_FIELD, type Schema } from "../schema/types.ts";
import { matchingDocuments } from "../search/pass.ts";
import { type Snapshot, withSnapshot } from "../search/snapshot.ts";
import type { SchemaGuess, Source, SourceReport } from "../sources/types.ts";
import { uniteTerms } from "../split/inspect.ts";
import type { WritableStorage } from "../storage/types.ts";
import { unlessAborted } from "./abort.ts";
import { type Dealt, deal, type Progress } from "./deal.ts";
import type { Places } from "./places.ts";
import type { Workspace } from "./workspace.ts";

const MB = 1024 * 1024;
const DEFAULT_MEMORY_PER_THREAD = 1024 * MB;
/** Below this a thread writes many small splits; above the other, one field's tokens outgrow an allocation. */
const LEAST_MEMORY_PER_THREAD = 32 * MB;
const MOST_MEMORY_PER_THREAD = 1536 * MB;
const MOST_THREADS = 256;

export interface Resources {
  /** Default: one for each core. */
  threads?: number;
  /** Megabytes for indexing, over all threads. Less memory makes more, smaller splits. Default: 1024 a thread. */
  memory?: number;
}

export interface Ingestion extends Resources {
  shards?: number;
  firstRunningId: number;
  onProgress?(progress: Progress): void;
  signal?: AbortSignal;
}

export interface Ingested extends Dealt {
  schema: Schema;
  /** The fields whose types were inferred. */
  inferred: string[];
  report: SourceReport;
}

export function checkWhole(name: string, value: number | undefined, most: number): void {
  if (value === undefined || (Number.isInteger(value) && value >= 1 && value <= most)) return;
  throw new PigeonholeError("usage", `"${name}" must be a whole number from 1 to ${most}, not ${value}.`);
}

export function checkResources({ threads, memory, shards }: Resources & { shards?: number }): void {
  checkWhole("threads", threads, MOST_THREADS);
  checkWhole("memory", memory, 2 ** 30);
  checkWhole("shards", shards, LIMITS.shards);
}

export function budgetOf({ threads = availableParallelism(), memory }: Resources): {
  threads: number;
  memoryBytes: number;
} {
  const machine = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const bytes = memory === undefined ? Math.min(threads * DEFAULT_MEMORY_PER_THREAD, machine / 4) : memory * MB;
  const affordable = Math.max(1, Math.min(threads, Math.floor(bytes / LEAST_MEMORY_PER_THREAD)));
  return { threads: affordable, memoryBytes: Math.min(bytes, affordable * MOST_MEMORY_PER_THREAD) };
}

export async function ingest(workspace: Workspace, source: Source, ingestion: Ingestion): Promise<Ingested> {
  const ingested = await writeSplits(
    workspace.storage,
    source,
    workspace.isShareable ? ingestion : { ...ingestion, threads: 1 },
  );
  await adopt(workspace, ingested);
  return ingested;
}

/** Writes with the schema that a sample suggests, and if the rest does not fit it, again with that of the whole. */
export async function writeSplits(storage: WritableStorage, source: Source, ingestion: Ingestion): Promise<Ingested> {
  const { shards = 1, firstRunningId, onProgress, signal } = ingestion;
  const budget = budgetOf(ingestion);
  if (shards > (budget.memoryBytes / MB) * LIMITS.shardsPerMegabyte) {
    const least = Math.ceil(shards / LIMITS.shardsPerMegabyte);
    throw new PigeonholeError("usage", `${shards} shards need at least ${least} MB. Raise --memory.`);
  }
  const write = async ({ schema, inferred, final }: SchemaGuess): Promise<Ingested> => {
    const guessed = final ? [] : inferred;
    const dealt = await deal(storage, source, {
      ...budget,
      schema,
      guessed,
      shards,
      firstRunningId,
      onProgress,
      signal,
    });
    return { ...dealt, schema, inferred, report: source.report() };
  };
  const guess = await unlessAborted(source.infer("sample"), signal);
  return write(guess).catch(async (error) => {
    if (guess.final || !(error instanceof PigeonholeError) || error.code !== "input") throw error;
    const whole = await unlessAborted(source.infer("whole"), signal);
    if (JSON.stringify(whole.schema) === JSON.stringify(guess.schema)) throw error;
    return write(whole);
  });
}

/** Takes on the files that tasks have written, and checks what no task can: that no two of them share an id. */
export async function adopt(workspace: Workspace, { schema, splits: checked, places }: Ingested): Promise<void> {
  const splits = checked.map(({ entry }) => entry);
  workspace.own(splits.map(({ name }) => name));
  for (const shard of new Set(schema.id === undefined ? [] : splits.map((split) => split.shard))) {
    const own = splits.filter((split) => split.shard === shard);
    if (own.length > 1)
      await withSnapshot(workspace.reader, { schema, splits: own }, (snapshot) => requireDistinctIds(snapshot, places));
  }
}

async function requireDistinctIds(snapshot: Snapshot, places: Places): Promise<void> {
  const indexes = snapshot.splits.flatMap((split) => split.values.get(ID_FIELD) ?? []);
  const { repeated } = await uniteTerms(indexes, true);
  if (repeated === undefined) return;
  const holders = [...(await matchingDocuments(snapshot, values(ID_FIELD, [repeated])))];
  const fetcher = snapshot.reader.fetcher();
  const sequences = await fetcher.until(() =>
    holders.map(([split, docs]) => snapshot.splits[split].sequenceOf(docs[0], fetcher) as number),
  );
  const [first, second] = sequences.sort((a, b) => a - b);
  throw places.repeatedId(repeated as string, first, second);
}
