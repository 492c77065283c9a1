// Merges splits by indexing their live documents again, in input order. Blocks of the store that stay whole are copied.
import { setImmediate } from "node:timers/promises";
import type { Snapshot } from "../search/snapshot.ts";
import { stringStart } from "../split/documents.ts";
import type { Split } from "../split/split.ts";
import { SectionStream } from "../split/stream.ts";
import { SplitWriter } from "../split/writer.ts";
import type { WritableStorage } from "../storage/types.ts";
import { type CheckedSplit, readBack } from "./task.ts";

/** The writer's output is written, and its size looked at, after so much text. */
const DRAIN_BYTES = 1024 * 1024;

/** Writes a snapshot's live documents to any storage, as few splits of one shard as the memory allows. */
export async function mergeSplits(
  snapshot: Snapshot,
  storage: WritableStorage,
  memoryBytes: number,
  { shard = 0, blockBytes, signal }: { shard?: number; blockBytes?: number; signal?: AbortSignal } = {},
): Promise<CheckedSplit[]> {
  const { schema } = snapshot;
  const writer = new SplitWriter(storage, { schema, shards: shard + 1, own: [shard], blockBytes });
  const all = snapshot.splits.map((split) => new Feed(split, writer));
  try {
    await Promise.all(all.map((feed) => feed.start()));
    let undrained = 0;
    for (let feeds = all; feeds.length > 0; ) {
      feeds.sort((a, b) => a.sequence - b.sequence);
      const [first, second] = feeds;
      if (!first.hasBlock) undrained += await first.openBlock();
      first.addBefore(second?.sequence ?? Number.POSITIVE_INFINITY);
      if (first.isDone) feeds = feeds.slice(1);
      if (undrained < DRAIN_BYTES) continue;
      await writer.drain(memoryBytes);
      undrained = 0;
      // Lets in the caller's other work, such as the handler that aborts.
      await setImmediate();
      signal?.throwIfAborted();
    }
    return await readBack(storage, schema, await writer.finish());
  } catch (error) {
    await writer.abort();
    throw error;
  } finally {
    for (const feed of all) feed.close();
  }
}

/** Hands one split's documents to the writer. */
class Feed {
  readonly #split: Split;
  readonly #writer: SplitWriter;
  readonly #stream: SectionStream;
  #runs = 0;
  #doc = 0;
  /** The open block: its documents, its frame in the reader's memory, and its strings in the writer's. */
  #block: { number: number; first: number; end: number; frame: number; strings: number; bytes: number } | undefined;

  constructor(split: Split, writer: SplitWriter) {
    this.#split = split;
    this.#writer = writer;
    this.#stream = new SectionStream(split, split.footer.store.section);
  }

  /** Nothing trims the reader's cache during a merge, so the runs stay where they are. */
  async start(): Promise<void> {
    const fetcher = this.#split.reader.fetcher();
    this.#runs = await fetcher.until(() => this.#split.runs(fetcher));
  }

  get sequence(): number {
    return this.#sequenceOf(this.#doc);
  }

  get hasBlock(): boolean {
    return this.#block !== undefined;
  }

  get isDone(): boolean {
    return this.#doc === this.#split.documents;
  }

  #sequenceOf(doc: number): number {
    return this.#split.entry.sequence.base + this.#split.reader.call.sequenceOf(this.#runs, doc);
  }

  /** Returns the size of its text. */
  async openBlock(): Promise<number> {
    const { reader, store } = this.#split;
    const number = store.blocks.holding(this.#doc);
    const [first, end] = [store.blocks.first(number), store.blocks.first(number + 1)];
    const frame = await this.#stream.block(store.blocks, number);
    const opened = reader.call.openStrings(frame) >>> 0;
    const bytes = stringStart(reader.kernel, opened, 2 * (end - first));
    const strings = this.#writer.kernel.store(reader.kernel.range(opened, bytes));
    reader.call.release(opened);
    this.#block = { number, first, end, frame, strings, bytes };
    return bytes;
  }

  /** Adds the open block's documents, up to a sequence number. */
  addBefore(limit: number): void {
    if (!this.#block) return;
    const { number, first, end, frame, strings, bytes } = this.#block;
    const split = this.#split;
    const { kernel, draft, blockBytes } = this.#writer;
    const isUsualSize = bytes >= blockBytes && (bytes < 2 * blockBytes || end - first === 1);
    let isWhole = this.#doc === first && isUsualSize && this.#sequenceOf(end - 1) < limit;
    for (let doc = first; isWhole && doc < end; doc++) isWhole = !split.isDeleted(doc);
    if (isWhole) kernel.call.endStoreBlock(draft);
    const startOf = (string: number): number =>
      strings + stringStart(kernel, strings, 2 * (this.#doc - first) + string);
    for (; this.#doc < end; this.#doc++) {
      const { sequence } = this;
      if (sequence > limit) return;
      if (!split.isDeleted(this.#doc))
        kernel.call.addStored(draft, startOf(0), startOf(1), startOf(2), sequence, !isWhole);
    }
    if (isWhole) {
      const length = kernel.stage(split.reader.kernel.range(frame, split.store.blocks.extent(number)[1]));
      kernel.call.adoptStoreBlock(draft, kernel.staged, length);
    }
    kernel.call.release(strings);
    this.#block = undefined;
  }

  close(): void {
    this.#stream.close();
  }
}
