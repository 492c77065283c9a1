import { loadAnalyzers } from "../analysis/analyzer.ts";
import type { SplitEntry } from "../catalog/types.ts";
import type { Schema } from "../schema/types.ts";
import { withSnapshot } from "../search/snapshot.ts";
import { renderBatch } from "../sources/render.ts";
import type { Batch } from "../sources/types.ts";
import type { WrittenSplit } from "../split/draft.ts";
import { type Inspection, inspect, type WordCount } from "../split/inspect.ts";
import { Reader } from "../split/reader.ts";
import { SplitWriter, type WriterOptions } from "../split/writer.ts";
import type { WritableStorage } from "../storage/types.ts";

const GARBLED_EXAMPLES = 5;
/** What a thread takes beside its open splits: its engine, and batches that wait to be collected. */
const THREAD_BYTES = 96 * 1024 * 1024;

/** One thread's share of a build, as plain data. */
export interface TaskOptions extends Omit<WriterOptions, "onGarbled"> {
  memoryBytes: number;
}

/** A batch, with the sequence number of its first line and the running id of its first record. */
export interface NumberedBatch {
  batch: Batch;
  sequence: number;
  runningId: number;
}

/** A new split, with what analysis counted on the way in and what reading it back found. */
export interface CheckedSplit {
  entry: SplitEntry;
  analysed: Map<string, WordCount>;
  found: Inspection;
}

export interface Garbled {
  documents: number;
  /** The ids of the first few. */
  examples: string[];
}

export interface TaskResult {
  splits: CheckedSplit[];
  garbled: Garbled;
}

/** Takes batches in input order and makes splits of them. Await each call before the next. */
export class Task {
  readonly #storage: WritableStorage;
  readonly #options: TaskOptions;
  readonly #writer: SplitWriter;
  readonly #garbled: Garbled = { documents: 0, examples: [] };

  static async start(storage: WritableStorage, options: TaskOptions): Promise<Task> {
    await loadAnalyzers(Object.values(options.schema.fields).flatMap(({ analyzer }) => analyzer ?? []));
    return new Task(storage, options);
  }

  private constructor(storage: WritableStorage, options: TaskOptions) {
    this.#storage = storage;
    this.#options = options;
    const onGarbled = (id: string): void => {
      if (this.#garbled.documents++ < GARBLED_EXAMPLES) this.#garbled.examples.push(id);
    };
    this.#writer = new SplitWriter(storage, { ...options, onGarbled });
  }

  async add({ batch, sequence, runningId }: NumberedBatch): Promise<void> {
    const json = await renderBatch(batch, this.#options.schema);
    this.#writer.addLines(json, sequence, runningId, batch.content.kind === "json");
    const { memoryBytes } = this.#options;
    await this.#writer.drain(Math.max(memoryBytes / 2, memoryBytes - THREAD_BYTES));
  }

  async finish(): Promise<TaskResult> {
    const written = await this.#writer.finish();
    return { splits: await readBack(this.#storage, this.#options.schema, written), garbled: this.#garbled };
  }

  /** Removes its files, also after `finish`. */
  abort(): Promise<void> {
    return this.#writer.abort();
  }
}

/** Reads new splits from storage as any reader would, for the audits. */
export async function readBack(
  storage: WritableStorage,
  schema: Schema,
  written: WrittenSplit[],
): Promise<CheckedSplit[]> {
  const reader = new Reader(storage);
  const checked: CheckedSplit[] = [];
  for (const { entry, analysed } of written) {
    const found = await withSnapshot(reader, { schema, splits: [entry] }, ({ splits }) => inspect(splits[0]));
    checked.push({ entry, analysed, found });
  }
  return checked;
}
