import type { Key } from "../schema/types.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import { CachedBlocks, type Keep, type SplitFile } from "./blocks.ts";
import type { TermIndexFooter } from "./footer.ts";
import { decodeKey } from "./keys.ts";

/**
 * The sorted terms of one term index. A term's ordinal is its place among them. The methods leave the reader's cursor
 * on what they find, and give up quietly on a block that the fetcher must bring first.
 */
export class Dictionary {
  readonly blocks: CachedBlocks;
  /** How many terms it has, not counting the value break, which comes last. */
  readonly size: number;
  readonly #file: SplitFile;
  readonly #isWords: boolean;
  readonly #numeric: boolean;

  constructor(file: SplitFile, footer: TermIndexFooter, numeric: boolean) {
    const keep: Keep = (frame, length) => [file.reader.call.duplicate(frame, length), length];
    this.blocks = new CachedBlocks(file, footer.dictionary, keep, true);
    this.size = footer.terms;
    this.#file = file;
    this.#isWords = footer.isWords;
    this.#numeric = numeric;
  }

  /** Puts the cursor before a block's first entry. */
  openBlock(block: number, fetcher: Fetcher): boolean {
    const { reader } = this.#file;
    const frame = this.blocks.open(block, fetcher);
    if (frame !== 0) reader.call.openCursor(reader.cursor, this.blocks.table, block, frame, this.#isWords);
    return frame !== 0;
  }

  /** Moves to the first term that is not before this one, and says whether they are equal. */
  seek(term: string | Uint8Array, fetcher: Fetcher): boolean | undefined {
    const { kernel, call, cursor } = this.#file.reader;
    if (this.blocks.count === 0) return false;
    const length = kernel.stage(term);
    if (!this.openBlock(call.aimAt(this.blocks.table, kernel.staged, length), fetcher)) return undefined;
    return Boolean(call.seekEntry(cursor));
  }

  /** The number of terms before this one, or also `including` it. */
  countBefore(term: string | Uint8Array, including: boolean, fetcher: Fetcher): number {
    const found = this.seek(term, fetcher);
    if (found === undefined || this.size === 0) return 0;
    const { call, cursor } = this.#file.reader;
    return Math.min(this.size, call.entryOrdinal(cursor) + Number(found && including));
  }

  /** The ordinals, from and up to, of the terms that start so. */
  withPrefix(prefix: string, fetcher: Fetcher): [from: number, to: number] {
    if (prefix === "") return [0, this.size];
    const { kernel } = this.#file.reader;
    const from = this.countBefore(prefix, false, fetcher);
    const length = kernel.stage(prefix);
    // UTF-8 has no byte so high that this could carry.
    kernel.bytes[kernel.staged + length - 1]++;
    return [from, this.countBefore(kernel.range(kernel.staged, length), false, fetcher)];
  }

  /** Calls `visit` with the cursor before each block that holds one of these ordinals. */
  scanBlocks(from: number, to: number, fetcher: Fetcher, visit: () => void): void {
    if (from >= to) return;
    for (let block = this.blocks.holding(from), last = this.blocks.holding(to - 1); block <= last; block++) {
      this.#file.reader.checkTime();
      if (this.openBlock(block, fetcher)) visit();
    }
  }

  /** Calls `visit` with the cursor on each of these ordinals. */
  scan(from: number, to: number, fetcher: Fetcher, visit: (ordinal: number) => void): void {
    const { call, cursor } = this.#file.reader;
    this.scanBlocks(from, to, fetcher, () => {
      while (call.nextEntry(cursor) && call.entryOrdinal(cursor) < to) {
        if (call.entryOrdinal(cursor) >= from) visit(call.entryOrdinal(cursor));
      }
    });
  }

  keys(from: number, to: number, fetcher: Fetcher): Key[] {
    const keys: Key[] = [];
    this.scan(from, to, fetcher, () => keys.push(this.currentKey()));
    return keys;
  }

  keyAt(ordinal: number, fetcher: Fetcher): Key | undefined {
    const { call, cursor } = this.#file.reader;
    if (!this.openBlock(this.blocks.holding(ordinal), fetcher)) return undefined;
    call.skipToEntry(cursor, ordinal);
    return this.currentKey();
  }

  currentKey(cursor: number = this.#file.reader.cursor): Key {
    const { kernel, call } = this.#file.reader;
    return decodeKey(kernel.range(call.entryTerm(cursor), call.entryTermLength(cursor)), this.#numeric);
  }
}
