// Reads an input once and deals its batches to threads.
import { setImmediate } from "node:timers/promises";
import type { Source } from "../sources/types.ts";
import { BadRecord } from "../split/problems.ts";
import type { WritableStorage } from "../storage/types.ts";
import { abortable } from "./abort.ts";
import { type Lane, ThreadLane } from "./lanes.ts";
import { Places } from "./places.ts";
import { type CheckedSplit, type Garbled, type NumberedBatch, Task, type TaskOptions } from "./task.ts";

/** Batches that a thread may have waiting, so that it works on while this one is busy. */
const QUEUE = 3;
/** Another thread costs its start and another split, which take this much input to repay. */
const BYTES_PER_THREAD = 8 * 1024 * 1024;
/** With more threads than this, reading and dealing keep the calling thread busy. */
const MOST_THREADS_WITH_CALLER = 4;

export interface Progress {
  documents: number;
  bytes: number;
  /** If known. */
  totalBytes?: number;
}

export interface Dealing extends Omit<TaskOptions, "own"> {
  /** Threads beside the calling one open the storage by its location. */
  threads: number;
  firstRunningId: number;
  onProgress?(progress: Progress): void;
  signal?: AbortSignal;
}

export interface Dealt {
  splits: CheckedSplit[];
  garbled: Garbled;
  records: number;
  /** How many sequence numbers the input took. */
  lines: number;
  places: Places;
}

/** Writes all of a source as splits. If it fails, it leaves no file. */
export async function deal(storage: WritableStorage, source: Source, dealing: Dealing): Promise<Dealt> {
  const { threads, firstRunningId, onProgress, signal, ...options } = dealing;
  const places = new Places();
  const crew = new Crew(storage, options, threads);
  let lines = 0;
  let records = 0;
  let bytes = 0;
  try {
    await crew.hire(source.inputBytes ?? 0);
    for await (const batch of abortable(source.batches(options.schema), signal)) {
      places.note(lines, batch.origin);
      const numbered = { batch, sequence: lines, runningId: firstRunningId + records };
      lines += batch.lines;
      records += batch.records;
      bytes += batch.inputBytes;
      await crew.hire(bytes);
      await crew.hand(numbered);
      if (crew.hasFailed) break;
      onProgress?.({ documents: records, bytes, totalBytes: source.inputBytes });
    }
    return { ...(await crew.finish()), records, lines, places };
  } catch (error) {
    await crew.abort();
    throw crew.firstFailure(places) ?? error;
  } finally {
    crew.close();
  }
}

/** The lanes of one build. Without shards each batch goes to one lane; with shards, each lane picks its own from all. */
class Crew {
  readonly #storage: WritableStorage;
  readonly #options: Omit<TaskOptions, "own">;
  readonly #threads: number;
  #local: Lane | undefined;
  readonly #remote: { lane: Lane; pending: Promise<void>[] }[] = [];
  #failure: { sequence: number; error: unknown } | undefined;

  constructor(storage: WritableStorage, options: Omit<TaskOptions, "own">, threads: number) {
    this.#storage = storage;
    this.#options = options;
    this.#threads = options.shards > 1 ? Math.min(threads, options.shards) : threads;
  }

  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  get #lanes(): Lane[] {
    return [...this.#remote.map(({ lane }) => lane), ...(this.#local ? [this.#local] : [])];
  }

  /** Starts as many lanes as so much input repays. Shards are shared out once, at the start. */
  async hire(inputBytes: number): Promise<void> {
    const { shards, memoryBytes } = this.#options;
    const hired = this.#lanes.length;
    if (shards > 1 && hired > 0) return;
    const repaid = shards > 1 && inputBytes === 0 ? this.#threads : Math.ceil(inputBytes / BYTES_PER_THREAD);
    const wanted = Math.max(1, Math.min(this.#threads, repaid));
    for (let number = wanted - 1; number >= hired; number--) {
      const own = Array.from({ length: shards }, (_, shard) => shard).filter(
        (shard) => shards === 1 || shard % wanted === number,
      );
      const options = { ...this.#options, own, memoryBytes: memoryBytes / (shards > 1 ? wanted : this.#threads) };
      if (number === 0 && wanted <= MOST_THREADS_WITH_CALLER) this.#local = await Task.start(this.#storage, options);
      else this.#remote.push({ lane: new ThreadLane({ location: this.#storage.location, options }), pending: [] });
    }
  }

  async hand(numbered: NumberedBatch): Promise<void> {
    const isShared = this.#options.shards > 1;
    // Lets the threads' replies in, and the caller's other work.
    await setImmediate();
    const byLoad = this.#remote.toSorted((a, b) => a.pending.length - b.pending.length);
    const isLocal = this.#local && (isShared || !byLoad[0] || byLoad[0].pending.length >= QUEUE);
    if (!isShared && isLocal) byLoad.length = 0;
    for (const { lane, pending } of isShared ? byLoad : byLoad.slice(0, 1)) {
      if (pending.length >= (isShared ? 4 * QUEUE : QUEUE)) await pending[0];
      pending.push(this.#add(lane, numbered, !isShared).then(() => void pending.shift()));
    }
    if (this.#local && isLocal) await this.#add(this.#local, numbered, false);
  }

  async #add(lane: Lane, numbered: NumberedBatch, isLastUse: boolean): Promise<void> {
    try {
      await lane.add(numbered, isLastUse);
    } catch (error) {
      const sequence = numbered.sequence + (error instanceof BadRecord ? error.line : 0);
      if (!this.#failure || sequence < this.#failure.sequence) this.#failure = { sequence, error };
    }
  }

  /** The failure that comes first in the input, so that the message does not depend on timing. */
  firstFailure(places: Places): unknown {
    if (!this.#failure) return undefined;
    const { sequence, error } = this.#failure;
    return error instanceof BadRecord ? places.errorAt(sequence, error) : error;
  }

  async finish(): Promise<Pick<Dealt, "splits" | "garbled">> {
    const outcomes = this.#failure ? [] : await Promise.allSettled(this.#lanes.map((lane) => lane.finish()));
    if (this.#failure) throw this.#failure.error;
    const results = outcomes.map((outcome) => {
      if (outcome.status === "rejected") throw outcome.reason;
      return outcome.value;
    });
    return {
      splits: results.flatMap(({ splits }) => splits),
      garbled: {
        documents: results.reduce((sum, { garbled }) => sum + garbled.documents, 0),
        examples: results.flatMap(({ garbled }) => garbled.examples),
      },
    };
  }

  async abort(): Promise<void> {
    await Promise.all(this.#lanes.map((lane) => lane.abort()));
  }

  close(): void {
    for (const lane of this.#lanes) lane.close?.();
  }
}
