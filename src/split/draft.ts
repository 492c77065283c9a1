import { Figure, Section } from "../../kernel/constants.ts";
import { newFileName } from "../catalog/names.ts";
import type { SplitEntry } from "../catalog/types.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { Exports } from "../kernel/write.generated.ts";
import type { Field } from "../schema/types.ts";
import type { Upload, WritableStorage } from "../storage/types.ts";
import { type Extent, encodeFooter, type Footer, type TermIndexFooter } from "./footer.ts";
import type { WordCount } from "./inspect.ts";
import { decodeKey, isNumeric } from "./keys.ts";

/** Larger blocks compress better, and each hit unpacks half of one. */
export const STORE_BLOCK_BYTES = 16384;
/** A longer least or greatest value is left out of the footer. */
const LONGEST_BOUND = 256;
/** Sequence runs up to this size are read along with the footer, which they precede. */
const SHORT_SEQUENCE_BYTES = 4096;

export interface WrittenSplit {
  /** Its sequence base is 0. */
  entry: SplitEntry;
  /** By text field, as they were counted on their way in. */
  analysed: Map<string, WordCount>;
}

/** Empties one of the kernel's buffers. The view lasts until the kernel is next called. */
export function takeBytes(kernel: Kernel<Exports>, buffer: number): Uint8Array {
  return kernel.range(kernel.call.startOf(buffer), kernel.call.take(buffer));
}

/**
 * A split that is being written, by a build or a merge. Its store goes out as it grows; then come `endDocuments`,
 * `addIndex` for each term index, and `finish`, after which it is ready for the next split.
 */
export class Draft {
  /** Of its half in the kernel. */
  readonly address: number;
  readonly #kernel: Kernel<Exports>;
  readonly #storage: WritableStorage;
  readonly #shard: number;
  #file: { name: string; upload: Upload; bytes: number } | undefined;
  #tables: Uint8Array[] = [];
  #indexes: TermIndexFooter[] = [];

  constructor(kernel: Kernel<Exports>, address: number, storage: WritableStorage, shard: number) {
    this.address = address;
    this.#kernel = kernel;
    this.#storage = storage;
    this.#shard = shard;
  }

  get documents(): number {
    return this.#kernel.call.draftDocuments(this.address);
  }

  /** Writes the store's finished blocks, and returns the store's size so far. */
  async drain(): Promise<number> {
    const [start, length] = await this.#write(this.#kernel.call.storeFrames(this.address));
    return start + length;
  }

  async endDocuments(): Promise<Pick<Footer, "store" | "ids">> {
    const { call } = this.#kernel;
    const table = this.#addTable(call.finishStore(this.address));
    return {
      store: { table, section: [0, await this.drain()] },
      ids: {
        table: this.#addTable(call.finishIds(this.address)),
        section: await this.#write(call.idFrames(this.address)),
      },
    };
  }

  /** Writes the sections that the kernel has just filled, unless no document has a value. */
  async addIndex(name: string, field: Field, isWords: boolean, plain: boolean): Promise<void> {
    const { call } = this.#kernel;
    if (call.figure(Figure.DOCUMENTS) === 0) return;
    const [min, max] = [Section.FIRST_TERM, Section.LAST_TERM].map((section) => {
      const term = takeBytes(this.#kernel, call.section(section));
      return isWords || term.length > LONGEST_BOUND ? undefined : String(decodeKey(term, isNumeric(field)));
    });
    const write = (section: Section): Promise<Extent> => this.#write(call.section(section));
    this.#indexes.push({
      field: name,
      isWords,
      dictionary: { table: this.#addTable(call.section(Section.BLOCKS)), section: await write(Section.DICTIONARY) },
      postings: await write(Section.POSTINGS),
      perDocument: await write(Section.PER_DOCUMENT),
      presence: await write(Section.PRESENCE),
      documents: call.figure(Figure.DOCUMENTS),
      lists: call.figure(Figure.LISTS),
      terms: call.figure(Figure.TERMS),
      postingCount: call.figure(Figure.POSTINGS),
      tokens: call.figure(Figure.TOKENS),
      min,
      max,
      plain: isNumeric(field) ? plain : undefined,
    });
  }

  async finish({ store, ids }: Pick<Footer, "store" | "ids">): Promise<SplitEntry> {
    const kernel = this.#kernel;
    const { documents, address } = this;
    const indexes = this.#indexes.splice(0);
    const [first, last] = [0, documents - 1].map((doc) => kernel.call.draftSequence(address, doc));
    const sequence = await this.#write(kernel.call.finishDraft(address));
    const length = kernel.stage(encodeFooter({ documents, store, ids, sequence, indexes }, this.#tables.splice(0)));
    const [footerStart, frameBytes] = await this.#write(kernel.call.frameOf(kernel.staged, length));
    const { name, upload } = await this.#open();
    await upload.finish();
    this.#file = undefined;
    const words = indexes.filter(({ isWords }) => isWords);
    return {
      name,
      bytes: footerStart + frameBytes,
      footerBytes: frameBytes + (sequence[1] <= SHORT_SEQUENCE_BYTES ? sequence[1] : 0),
      documents,
      shard: this.#shard,
      sequence: { base: 0, first, last },
      totals: Object.fromEntries(words.map(({ field, documents, tokens }) => [field, { documents, tokens }])),
    };
  }

  /** Removes the unfinished file. */
  async abort(): Promise<void> {
    await this.#file?.upload.abort();
  }

  #addTable(buffer: number): Extent {
    const offset = this.#tables.reduce((sum, table) => sum + table.length, 0);
    const table = takeBytes(this.#kernel, buffer).slice();
    this.#tables.push(table);
    return [offset, table.length];
  }

  /** Empties one of the kernel's buffers into the file, and says where it went. */
  async #write(buffer: number): Promise<Extent> {
    const bytes = takeBytes(this.#kernel, buffer);
    const extent: Extent = [this.#file?.bytes ?? 0, bytes.length];
    if (bytes.length === 0) return extent;
    const file = await this.#open();
    file.bytes += bytes.length;
    await file.upload.write(bytes);
    return extent;
  }

  async #open(): Promise<{ name: string; upload: Upload; bytes: number }> {
    if (!this.#file) {
      const name = newFileName("split");
      this.#file = { name, upload: await this.#storage.create(name), bytes: 0 };
    }
    return this.#file;
  }
}
