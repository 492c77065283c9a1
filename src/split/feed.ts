import { ID_BLOCK_SHIFT } from "../../kernel/constants.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { Exports } from "../kernel/write.generated.ts";
import type { Split } from "./split.ts";
import { SectionStream } from "./stream.ts";

/** The kernel's mark for a document that a merge leaves out. */
const GONE = 0xffffffff;

/** Hands one split's documents to a merge. A block of the store that stays whole is copied without unpacking it. */
export class Feed {
  readonly split: Split;
  /** The address, in the writer's kernel, of each document's number in the merged split. */
  readonly numbering: number;
  readonly #kernel: Kernel<Exports>;
  readonly #draft: number;
  readonly #blockBytes: number;
  readonly #store: SectionStream;
  readonly #ids: SectionStream;
  #runs = 0;
  #doc = 0;
  /** The store's open block. Its frame is in the reader's memory; its strings, once needed, in the writer's. */
  #block = { first: 0, end: 0, frame: 0, length: 0, strings: 0 };
  /** The open blocks of ids, which span the store's, in the writer's memory. */
  readonly #idBlocks = new Map<number, number>();

  constructor(split: Split, kernel: Kernel<Exports>, draft: number, blockBytes: number) {
    this.split = split;
    this.numbering = kernel.call.allocate(4 * split.documents) >>> 0;
    this.#kernel = kernel;
    this.#draft = draft;
    this.#blockBytes = blockBytes;
    this.#store = new SectionStream(split, split.footer.store.section);
    this.#ids = new SectionStream(split, split.footer.ids.section);
  }

  /** Nothing trims the reader's cache during a merge, so the runs stay where they are. */
  async start(): Promise<void> {
    const fetcher = this.split.reader.fetcher();
    this.#runs = await fetcher.until(() => this.split.runs(fetcher));
  }

  /** That of its next document. */
  get sequence(): number {
    return this.#sequenceOf(this.#doc);
  }

  get isReady(): boolean {
    return this.#doc < this.#block.end;
  }

  get isDone(): boolean {
    return this.#doc === this.split.documents;
  }

  /** Reads the next block of the store, and the ids of its documents. */
  async load(): Promise<void> {
    const { store, ids } = this.split;
    const { call } = this.#kernel;
    const number = store.blocks.holding(this.#doc);
    const [first, end] = [store.blocks.first(number), store.blocks.first(number + 1)];
    call.release(this.#block.strings);
    this.#block = {
      first,
      end,
      frame: await this.#store.block(store.blocks, number),
      length: store.blocks.extent(number)[1],
      strings: 0,
    };
    for (const [block, strings] of this.#idBlocks) {
      if (block < first >> ID_BLOCK_SHIFT && this.#idBlocks.delete(block)) call.release(strings);
    }
    for (let block = first >> ID_BLOCK_SHIFT; block <= (end - 1) >> ID_BLOCK_SHIFT; block++) {
      if (this.#idBlocks.has(block)) continue;
      const frame = await this.#ids.block(ids.blocks, block);
      this.#idBlocks.set(block, call.openStrings(this.#stage(frame, ids.blocks.extent(block)[1])));
    }
  }

  /** Copies the open block's documents, up to a sequence number. */
  copyBefore(limit: number): void {
    const { split, numbering } = this;
    const kernel = this.#kernel;
    const { call } = kernel;
    const block = this.#block;
    const isWhole = this.#staysWhole(limit);
    if (isWhole) call.endStoreBlock(this.#draft);
    else block.strings ||= call.openStrings(this.#stage(block.frame, block.length));
    for (; this.#doc < block.end; this.#doc++) {
      const doc = this.#doc;
      const sequence = this.#sequenceOf(doc);
      if (sequence > limit) return;
      let number = GONE;
      if (!split.isDeleted(doc)) {
        number = call.copyId(
          this.#draft,
          this.#idBlocks.get(doc >> ID_BLOCK_SHIFT) as number,
          doc % (1 << ID_BLOCK_SHIFT),
          sequence,
        );
        if (!isWhole) call.copyStored(this.#draft, block.strings, doc - block.first);
      }
      kernel.view.setUint32(numbering + 4 * doc, number, true);
    }
    if (isWhole) call.adoptStoreBlock(this.#draft, this.#stage(block.frame, block.length), block.length);
  }

  #staysWhole(limit: number): boolean {
    const { first, end, frame } = this.#block;
    if (this.#doc > first || this.#sequenceOf(end - 1) > limit) return false;
    for (let doc = first; doc < end; doc++) if (this.split.isDeleted(doc)) return false;
    const { call } = this.split.reader;
    const bytes = call.stringsBytes(call.peekStrings(frame, 0));
    return bytes >= this.#blockBytes && (bytes < 2 * this.#blockBytes || end - first === 1);
  }

  #sequenceOf(doc: number): number {
    return this.split.entry.sequence.base + this.split.reader.call.sequenceOf(this.#runs, doc);
  }

  /** Brings a frame from the reader's kernel to the writer's. */
  #stage(frame: number, length: number): number {
    this.#kernel.stage(this.split.reader.kernel.range(frame, length));
    return this.#kernel.staged;
  }

  close(): void {
    this.#store.close();
    this.#ids.close();
  }
}
