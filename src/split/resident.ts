import type { Fetcher } from "../storage/fetcher.ts";
import type { CachedBlocks, SplitFile } from "./blocks.ts";
import type { TermIndexFooter } from "./footer.ts";
import { Slot } from "./reader.ts";

/** So many searches must have read from a section before any of it is read ahead. */
const BUSY_SEARCHES = 24;
/** Each further search brings in one of so many parts. */
const STEPS = 32;

/**
 * The postings section of a busy index on a local disk, in the cache as it is stored. Node cannot map a file, and a
 * read and a checksum for each new word would cost more than the rest of its search. It is brought in from the start,
 * a step at a time, so that no one search waits for all of it. It never counts as used, so a full cache drops it first.
 */
export class ResidentLists {
  /** How much of the section is here, and intact. */
  bytes = 0;
  readonly #file: SplitFile;
  readonly #footer: TermIndexFooter;
  readonly #dictionary: CachedBlocks;
  readonly #slot: Slot;
  #searches = 0;
  /** The cache's clock at the last search that was counted. */
  #counted = 0;
  #readBytes = 0;
  /** The dictionary blocks whose lists have been checked. */
  #checkedBlocks = 0;

  constructor(file: SplitFile, footer: TermIndexFooter, dictionary: CachedBlocks) {
    this.#file = file;
    this.#footer = footer;
    this.#dictionary = dictionary;
    this.#slot = new Slot(file, file.reader, () => {
      file.reader.residentBytes -= footer.postings[1];
      this.#searches = this.#readBytes = this.#checkedBlocks = this.bytes = 0;
    });
  }

  /** The section's address. It may bring in more, so call it before reading `bytes`. */
  use(fetcher: Fetcher): number {
    if (this.#readBytes < this.#footer.postings[1]) this.#noteSearch(fetcher);
    return this.#slot.address;
  }

  #noteSearch(fetcher: Fetcher): void {
    const { reader } = this.#file;
    const { call, cache, storage } = reader;
    if (this.#counted === cache.clock || !storage.readInto) return;
    this.#counted = cache.clock;
    if (++this.#searches <= BUSY_SEARCHES) return;
    const bytes = this.#footer.postings[1];
    if (this.#slot.address === 0) {
      // Checking the lists brings in their whole dictionary, which may be far larger than they are.
      if (!reader.hasRoomFor(reader.residentBytes + bytes + this.#footer.dictionary.section[1])) return;
      this.#slot.fill(call.allocate(bytes), bytes);
      this.#slot.used = 0;
      reader.residentBytes += bytes;
    }
    this.#step(fetcher);
  }

  /** It never gets past damage, which is left for the search that needs those bytes. */
  #step(fetcher: Fetcher): void {
    const { reader, name } = this.#file;
    const { call } = reader;
    const { postings, isWords } = this.#footer;
    const { address } = this.#slot;
    const length = Math.min(postings[1] - this.#readBytes, Math.ceil(postings[1] / STEPS));
    reader.readLocal(name, postings[0] + this.#readBytes, address + this.#readBytes, length, fetcher);
    this.#readBytes += length;
    const blocks = this.#dictionary;
    // The reader's own cursor may be in the middle of a scan.
    const cursor = call.createCursor();
    try {
      for (; this.#checkedBlocks < blocks.count; this.#checkedBlocks++) {
        const frame = blocks.openIfIntact(this.#checkedBlocks, fetcher);
        if (frame === 0) break;
        call.openCursor(cursor, blocks.table, this.#checkedBlocks, frame, isWords);
        if (!call.areListsIntact(cursor, address, this.#readBytes)) break;
        this.bytes = call.nextOffset(cursor) >>> 0;
      }
    } finally {
      call.destroyCursor(cursor);
    }
  }
}
