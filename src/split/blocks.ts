import type { Fetcher } from "../storage/fetcher.ts";
import type { Blocks, Extent } from "./footer.ts";
import { type Reader, Slot } from "./reader.ts";

/** The most blocks that one miss brings in. */
const FURTHEST_READ_AHEAD = 256;
/** Blocks are read ahead only if their section is at most this share of the cache. */
const READ_AHEAD_SHARE = 1 / 16;

/** What the parts of a split know of it. It owns their cache entries. */
export interface SplitFile {
  readonly reader: Reader;
  readonly name: string;
  readonly documents: number;
  /** Decodes one of the footer's block tables, while the split is being opened. */
  openTable(table: Extent): number;
  /** The address of the bitmap of deleted documents, or 0. */
  readonly deleted: number;
}

/** A section that is cut into frames. */
export class BlockSection {
  readonly count: number;
  /** The address of its table. */
  readonly table: number;
  readonly #file: SplitFile;
  readonly #start: number;

  constructor(file: SplitFile, { section, table }: Blocks) {
    this.#file = file;
    this.#start = section[0];
    this.table = file.openTable(table);
    this.count = file.reader.call.blockCount(this.table);
  }

  /** The number of a block's first term or document. For the block after the last, how many there are. */
  first(block: number): number {
    return this.#file.reader.call.blockFirst(this.table, block);
  }

  holding(item: number): number {
    return this.#file.reader.call.blockHolding(this.table, item);
  }

  extent(block: number): Extent {
    const { call } = this.#file.reader;
    const offset = call.blockOffset(this.table, block) >>> 0;
    return [this.#start + offset, (call.blockOffset(this.table, block + 1) >>> 0) - offset];
  }

  /** As `Reader.frame`. */
  frame(block: number, fetcher: Fetcher): number {
    const [start, length] = this.extent(block);
    return this.#file.reader.frame(this.#file.name, start, length, fetcher);
  }
}

/** Makes what the cache keeps of a frame: a new allocation, and its size. */
export type Keep = (frame: number, length: number) => [address: number, bytes: number];

/**
 * The cached blocks of a section. On a local disk it reads ahead, as an operating system does: every second miss doubles
 * the blocks that a miss brings in, so a single search reads what it needs, and a busy index soon stops missing.
 */
export class CachedBlocks extends BlockSection {
  readonly #file: SplitFile;
  readonly #keep: Keep;
  readonly #slots: (Slot | undefined)[];
  readonly #furthest: number;
  #misses = 0;

  constructor(file: SplitFile, blocks: Blocks, keep: Keep, readsAhead: boolean) {
    super(file, blocks);
    const { storage, cache } = file.reader;
    const fits = blocks.section[1] <= READ_AHEAD_SHARE * (cache.budget - cache.bytes);
    this.#file = file;
    this.#keep = keep;
    this.#slots = new Array(this.count).fill(undefined);
    this.#furthest = readsAhead && fits && storage.readInto ? FURTHEST_READ_AHEAD : 1;
  }

  /** The address of what is kept of a block, or 0 if it is not in the cache. */
  peek(block: number): number {
    return this.#slots[block]?.use() ?? 0;
  }

  /** The same, reading it if need be: 0 if the fetcher must bring it first. */
  open(block: number, fetcher: Fetcher): number {
    return this.peek(block) || this.#load(block, true, fetcher);
  }

  /** The same for a block that no search has asked for: 0 if it is damaged. */
  openIfIntact(block: number, fetcher: Fetcher): number {
    return this.peek(block) || this.#load(block, false, fetcher);
  }

  #load(block: number, isNeeded: boolean, fetcher: Fetcher): number {
    const { reader, name } = this.#file;
    const reach = reader.hasRoomFor(0) ? Math.min(this.#furthest, 2 ** (this.#misses++ >> 1)) : 1;
    let [from, to] = [block, block + 1];
    while (to - from < reach && to < this.count && !this.#slots[to]?.address) to++;
    while (to - from < reach && from > 0 && !this.#slots[from - 1]?.address) from--;
    const [start] = this.extent(from);
    const range = reader.load(name, start, this.extent(to - 1)[0] + this.extent(to - 1)[1] - start, fetcher);
    for (let number = from; range !== 0 && number < to; number++) {
      const [offset, length] = this.extent(number);
      const frame = range + offset - start;
      // Damage to a block that was only read ahead is left for the search that needs it.
      if (number === block && isNeeded) reader.check(name, offset, frame, length);
      else if (!reader.call.isIntact(frame, length)) continue;
      const slot = this.#slots[number] ?? new Slot(this.#file, reader);
      this.#slots[number] = slot;
      slot.fill(...this.#keep(frame, length));
    }
    return this.peek(block);
  }
}
