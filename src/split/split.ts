import { FORMAT_VERSION, type SplitEntry } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import { fieldOf, type Schema } from "../schema/types.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import type { SplitFile } from "./blocks.ts";
import { Ids, Store } from "./documents.ts";
import { decodeFooter, type Extent, type Footer, footerSize, formatOf } from "./footer.ts";
import { isNumeric, valuesName } from "./keys.ts";
import { type Reader, Slot } from "./reader.ts";
import { TermIndex } from "./term-index.ts";

/** One split with one set of deletes, open for reading. Only its block tables and deletes stay in memory. */
export class Split implements SplitFile {
  readonly reader: Reader;
  readonly entry: SplitEntry;
  readonly name: string;
  readonly documents: number;
  readonly deleted: number;
  readonly footer: Footer;
  readonly store: Store;
  readonly ids: Ids;
  /** By field. A field that no document of the split has is absent. */
  readonly words = new Map<string, TermIndex>();
  readonly values = new Map<string, TermIndex>();
  /** The footer's block tables as they are stored, which is a fraction of their decoded size. */
  readonly #packedTables: Uint8Array;
  /** Valid only while the split is being opened. */
  readonly #footer: number;
  readonly #tables: number[] = [];
  readonly #sequence: Slot;
  /** Versions that share it, and its cache entries. */
  #users = 1;

  /** Nothing, if the fetcher must bring its footer or deletes first. */
  static open(reader: Reader, entry: SplitEntry, schema: Schema, fetcher: Fetcher): Split | undefined {
    const { name, bytes, footerBytes, deletes } = entry;
    const deleted = deletes ? reader.frame(deletes.name, 0, deletes.bytes, fetcher, "heap") : 0;
    try {
      const tail = reader.load(name, bytes - footerBytes, footerBytes, fetcher);
      if (tail !== 0 && (deleted !== 0 || !deletes)) return new Split(reader, entry, schema, tail, deleted);
    } catch (error) {
      reader.call.release(deleted);
      throw error;
    }
    reader.call.release(deleted);
    return undefined;
  }

  private constructor(reader: Reader, entry: SplitEntry, schema: Schema, tail: number, deleted: number) {
    const before = checkFooter(reader, entry, tail);
    this.reader = reader;
    this.entry = entry;
    this.name = entry.name;
    this.documents = entry.documents;
    this.#packedTables = reader.kernel.range(tail + before, entry.footerBytes - before).slice();
    this.#footer = tail + before;
    this.deleted = deleted;
    this.footer = decodeFooter(reader.kernel.range(tail, entry.footerBytes));
    this.store = new Store(this, this.footer.store);
    this.ids = new Ids(this, this.footer.ids);
    this.#sequence = new Slot(this, reader);
    if (before > 0) this.#sequence.fill(reader.call.openSequence(tail), 8 * before);
    for (const index of this.footer.indexes) {
      const field = fieldOf(schema, index.field);
      const numeric = field !== undefined && isNumeric(field);
      (index.isWords ? this.words : this.values).set(index.field, new TermIndex(this, index, numeric));
    }
    if (typeof schema.id === "string") {
      const ids = this.values.get(valuesName(schema, schema.id));
      if (ids) this.values.set(schema.id, ids);
    }
  }

  openTable([offset, length]: Extent): number {
    const table = this.reader.call.openBlockTable(this.#footer + offset, length);
    this.#tables.push(table);
    return table;
  }

  packedTable([offset, length]: Extent): Uint8Array {
    return this.#packedTables.subarray(offset, offset + length);
  }

  get live(): number {
    return this.documents - (this.entry.deletes?.documents ?? 0);
  }

  isDeleted(doc: number): boolean {
    return this.deleted !== 0 && (this.reader.kernel.bytes[this.deleted + (doc >> 3)] & (1 << (doc & 7))) !== 0;
  }

  /** The runs of its sequence numbers, for the kernel, or 0 if the fetcher must bring them first. */
  runs(fetcher: Fetcher): number {
    if (this.#sequence.use() !== 0) return this.#sequence.address;
    const [start, length] = this.footer.sequence;
    const frame = this.reader.frame(this.name, start, length, fetcher);
    return frame && this.#sequence.fill(this.reader.call.openSequence(frame), 8 * length);
  }

  /** A document's place in the index's input order. */
  sequenceOf(doc: number, fetcher: Fetcher): number | undefined {
    const runs = this.runs(fetcher);
    return runs === 0 ? undefined : this.entry.sequence.base + this.reader.call.sequenceOf(runs, doc);
  }

  share(): this {
    this.#users++;
    return this;
  }

  release(): void {
    if (--this.#users > 0) return;
    this.reader.cache.dropAllOf(this);
    for (const table of this.#tables) this.reader.call.release(table);
    this.reader.call.release(this.deleted);
  }
}

/** Checks the bytes that opening has read, and returns how many of them come before the footer. */
function checkFooter(reader: Reader, { name, bytes, footerBytes }: SplitEntry, address: number): number {
  const start = bytes - footerBytes;
  const before = footerBytes - footerSize(reader.kernel.range(address, footerBytes));
  if (before < 0) throw reader.mismatch(name, start, footerBytes);
  reader.check(name, start + before, address + before, footerBytes - before);
  if (before > 0) reader.check(name, start, address, before);
  const format = formatOf(reader.kernel.range(address, footerBytes));
  if (format === 0) throw reader.damage(name, "it does not end as a split does");
  if (format <= FORMAT_VERSION) return before;
  throw new PigeonholeError(
    "newer-format",
    `${reader.storage.location}/${name} has format ${format}, and this release reads format ${FORMAT_VERSION}. Upgrade Pigeonhole.`,
  );
}
