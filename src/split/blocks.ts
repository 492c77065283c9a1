import type { Fetcher } from "../storage/fetcher.ts";
import type { Blocks, Extent } from "./footer.ts";
import type { Reader } from "./reader.ts";

/** What the parts of a split know of it. It owns their cache entries. */
export interface SplitFile {
  readonly reader: Reader;
  readonly name: string;
  readonly documents: number;
  /** The address of the footer, which starts with the block tables. */
  readonly tables: number;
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
    this.table = file.tables + table[0];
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
  frame(block: number, fetcher: Fetcher, lasting = false): number {
    const [start, length] = this.extent(block);
    return this.#file.reader.frame(this.#file.name, start, length, fetcher, lasting);
  }
}
