import { parquetHeader } from "hyparquet/src/column.js";
import type { ColumnMetaData, PageHeader } from "hyparquet/src/types.js";
import type { OpenFile } from "../access.ts";
import { kernelOutput, ownCopy, sourcesKernel } from "../kernel.ts";
import {
  countValues,
  dataHeader,
  decompress,
  loadCodec,
  type Page,
  Refusal,
  type Run,
  readValues,
  skipValues,
  unpackPage,
  usesDictionary,
  viewOf,
} from "./page.ts";
import type { Leaf } from "./shape.ts";

/** Part of a column: a whole page that the indexing thread unpacks, or a run of PLAIN values. */
export type Piece = Page | Run;

const HEADER_BYTES = 1024;
const MOST_PAGE_BYTES = 2 ** 29;
const MOST_PAGE_VALUES = 2 ** 26;

/** A dictionary in the kernel's memory: its offsets, then its values. */
interface Dictionary {
  address: number;
  size: number;
  /** A guess that is never far below the bytes of an entry that uses it. */
  entryBytes: number;
}

/** Reads one column of one row group from front to back, holding a page at a time. */
export class ColumnReader {
  readonly #file: OpenFile;
  readonly #leaf: Leaf;
  readonly #meta: ColumnMetaData;
  readonly #blockBytes: number;
  readonly #end: number;
  /** Bytes that were read ahead, and where in the file they end. */
  #ahead: Uint8Array = new Uint8Array(0);
  #position: number;
  #unreadEntries: number;
  #dictionary: Dictionary | undefined;
  #page: Page | undefined;
  /** What is left of the page, once it is unpacked. */
  #rest: Run | undefined;

  constructor(file: OpenFile, leaf: Leaf, meta: ColumnMetaData, blockBytes: number) {
    this.#file = file;
    this.#leaf = leaf;
    this.#meta = meta;
    this.#blockBytes = blockBytes;
    const starts = [meta.dictionary_page_offset, meta.data_page_offset].map(Number).filter((start) => start > 0);
    this.#position = Math.min(...starts);
    this.#end = this.#position + Number(meta.total_compressed_size);
    this.#unreadEntries = Number(meta.num_values);
  }

  /** The entries left in the current page, and about how many bytes each takes. */
  async peek(): Promise<{ entries: number; entryBytes: number }> {
    const page = this.#page ?? (await this.#nextPage());
    if (!page) throw new RangeError("A column has fewer rows than its group.");
    const entries = dataHeader(page).num_values;
    const stored = usesDictionary(page) ? this.#dictionary?.entryBytes : page.header.uncompressed_page_size / entries;
    return { entries: this.#rest?.entries ?? entries, entryBytes: stored ?? 0 };
  }

  /** The next rows. With `packed`, a page that is wholly among them may be left as it is. */
  async take(rows: number, packed: boolean): Promise<Piece[]> {
    const leaf = this.#leaf;
    const pieces: Piece[] = [];
    // A row of a repeated column may go on in the next page.
    for (let left = rows; left > 0 || leaf.repetition > 0; ) {
      const page = this.#page ?? (await this.#nextPage());
      if (!page) break;
      const { num_values } = dataHeader(page);
      if (packed && !this.#rest && leaf.repetition === 0 && num_values <= left && !usesDictionary(page)) {
        pieces.push({ ...page, packed: ownCopy(page.packed) });
        left -= num_values;
        this.#page = undefined;
        continue;
      }
      const run = this.#rest ?? unpackPage(page, leaf);
      let entries = 0;
      if (leaf.repetition === 0) {
        entries = Math.min(left, run.entries);
        left -= entries;
      } else {
        for (; entries < run.entries && (left > 0 || run.repetitions[entries] > 0); entries++) {
          if (run.repetitions[entries] === 0) left--;
        }
      }
      pieces.push(this.#split(run, entries));
      if (this.#page) break;
    }
    return pieces;
  }

  release(): void {
    sourcesKernel().call.release(this.#dictionary?.address ?? 0);
    this.#dictionary = undefined;
  }

  /** Returns the first entries of a run, and keeps the others. */
  #split(run: Run, entries: number): Run {
    const definitions = run.definitions.slice(0, entries);
    const count = countValues(definitions, entries, this.#leaf);
    const { values } = run;
    const end = values instanceof Uint32Array ? count : skipValues(values, 0, count, this.#leaf.width);
    this.#rest = {
      entries: run.entries - entries,
      definitions: run.definitions.subarray(entries),
      repetitions: run.repetitions.subarray(entries),
      values: values.subarray(end),
    };
    if (entries === run.entries) this.#page = this.#rest = undefined;
    const plain = values instanceof Uint32Array ? this.#pick(values.subarray(0, end)) : values.subarray(0, end);
    return { entries, definitions, repetitions: run.repetitions.slice(0, entries), values: ownCopy(plain) };
  }

  #pick(indexes: Uint32Array): Uint8Array {
    const kernel = sourcesKernel();
    const { address, size } = this.#dictionary ?? { address: 0, size: 0 };
    kernel.stage(new Uint8Array(indexes.buffer, indexes.byteOffset, indexes.byteLength));
    if (kernel.call.pickValues(address + 4 * (size + 1), address, size, kernel.staged, indexes.length))
      return kernelOutput();
    throw new RangeError("An index is past its dictionary.");
  }

  async #nextPage(): Promise<Page | undefined> {
    const { codec } = this.#meta;
    await loadCodec(codec);
    while (this.#unreadEntries > 0 && !this.#page) {
      const header = await this.#readHeader();
      const values = (header.data_page_header ?? header.data_page_header_v2 ?? header.dictionary_page_header)
        ?.num_values;
      if (header.uncompressed_page_size > MOST_PAGE_BYTES || (values ?? 0) > MOST_PAGE_VALUES) {
        throw new Refusal("a page is over the limit of 512 MB or 64 million values; write it with smaller pages");
      }
      await this.#fill(header.compressed_page_size);
      const page = { header, codec, packed: this.#ahead.subarray(0, header.compressed_page_size) };
      if (page.packed.length !== header.compressed_page_size) throw new RangeError("A page runs past its column.");
      this.#ahead = this.#ahead.subarray(page.packed.length);
      if (header.dictionary_page_header) this.#keepDictionary(page, header.dictionary_page_header.num_values);
      else if (header.type !== "INDEX_PAGE" && dataHeader(page).num_values > 0) {
        this.#page = page;
        this.#unreadEntries -= dataHeader(page).num_values;
        if (this.#unreadEntries < 0) throw new RangeError("A page has more values than its column.");
      }
    }
    return this.#page;
  }

  /** A header does not state its own length, and its statistics can make it long. */
  async #readHeader(): Promise<PageHeader> {
    for (let bytes = HEADER_BYTES; ; bytes *= 16) {
      await this.#fill(bytes);
      const last = this.#position >= this.#end;
      // The library takes the end of the view for the end of the header.
      const reader = { view: viewOf(this.#ahead), offset: 0 };
      try {
        const header = parquetHeader(reader);
        if (reader.offset >= this.#ahead.length && !last) continue;
        if (reader.offset === 0) throw new RangeError("A column ends early.");
        this.#ahead = this.#ahead.subarray(reader.offset);
        return header;
      } catch (error) {
        if (last) throw error;
      }
    }
  }

  async #fill(bytes: number): Promise<void> {
    if (this.#ahead.length >= bytes || this.#position >= this.#end) return;
    const wanted = Math.max(bytes - this.#ahead.length + HEADER_BYTES, this.#blockBytes);
    const end = Math.min(this.#end, this.#position + wanted);
    const block = await this.#file.read(this.#position, end);
    this.#ahead = this.#ahead.length > 0 ? Buffer.concat([this.#ahead, block]) : block;
    this.#position = end;
  }

  #keepDictionary(page: Page, size: number): void {
    const values = readValues(decompress(page), size, "PLAIN", this.#leaf) as Uint8Array;
    const offsets = new Uint32Array(size + 1);
    skipValues(values, 0, size, this.#leaf.width, offsets.subarray(1));
    let longest = 0;
    for (let index = 0; index < size; index++) longest = Math.max(longest, offsets[index + 1] - offsets[index]);
    this.release();
    const address = sourcesKernel().store(Buffer.concat([new Uint8Array(offsets.buffer), values]));
    this.#dictionary = { address, size, entryBytes: Math.max(values.length / (size || 1), longest / 16) };
  }
}
