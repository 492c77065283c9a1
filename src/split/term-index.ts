import { VALUE_BREAK } from "../../kernel/constants.ts";
import type { Key } from "../schema/types.ts";
import { Cached } from "../storage/cache.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import type { SplitFile } from "./blocks.ts";
import { Dictionary } from "./dictionary.ts";
import type { TermIndexFooter } from "./footer.ts";
import { compareKeys, encodeKey } from "./keys.ts";
import { NearTerms } from "./near.ts";
import { type Place, Slot } from "./reader.ts";
import { ResidentLists } from "./resident.ts";

/** Stands for the kernel's VALUE_BREAK. No word holds a space. */
export const BREAK_TERM = " ";

/** Reading this much more from a local disk costs less than another read. */
const WINDOW_BYTES = 12 * 1024;

/** What a dictionary says of a term, and its lists once they have been decoded. */
export class Term extends Cached {
  /** The documents that hold it, deleted ones too. 0 if the dictionary lacks it. */
  stored = 0;
  /** The live ones, or -1 until the list of a split with deletes has been decoded. */
  live = 0;
  /** Where its frames lie in the file. */
  start = 0;
  postingsBytes = 0;
  positionsBytes = 0;
  /** Addresses in the kernel, or 0. */
  list = 0;
  positions = 0;
  masks = 0;
  /** What decoding its list, and its positions, without keeping them has cost so far. */
  listRent = 0;
  positionsRent = 0;
  readonly #index: TermIndex;
  readonly key: Key;

  constructor(owner: object, index: TermIndex, key: Key) {
    super(owner);
    this.#index = index;
    this.key = key;
  }

  drop(): void {
    this.#index.forget(this);
  }
}

/**
 * The words, or the whole values, of one field in one split. Where the fetcher must bring something first, a method
 * returns nothing or the address 0.
 */
export class TermIndex {
  readonly footer: TermIndexFooter;
  readonly dictionary: Dictionary;
  readonly near: NearTerms;
  readonly min: Key | undefined;
  readonly max: Key | undefined;
  readonly file: SplitFile;
  readonly #terms = new Map<Key, Term>();
  readonly #frames = new Map<number, Slot>();
  readonly #resident: ResidentLists;
  readonly #perDocument: Slot;
  readonly #presence: Slot;
  #average = 0;

  constructor(file: SplitFile, footer: TermIndexFooter, numeric: boolean) {
    this.footer = footer;
    this.dictionary = new Dictionary(file, footer, numeric);
    this.near = new NearTerms(file, this.dictionary, footer.dictionary.section[1]);
    [this.min, this.max] = [footer.min, footer.max].map((key) => (numeric && key ? BigInt(key) : key));
    this.file = file;
    this.#resident = new ResidentLists(file, footer, this.dictionary.blocks);
    this.#perDocument = new Slot(file, file.reader);
    this.#presence = new Slot(file, file.reader);
  }

  /** False if the least and greatest value show that no term lies between these two, both included. */
  mayHold(from: Key | undefined, to: Key | undefined): boolean {
    if (from !== undefined && this.max !== undefined && compareKeys(from, this.max) > 0) return false;
    return to === undefined || this.min === undefined || compareKeys(to, this.min) >= 0;
  }

  find(key: Key, fetcher: Fetcher): Term | undefined {
    return this.#known(key) ?? this.#lookUp(key, fetcher);
  }

  #known(key: Key): Term | undefined {
    const term = this.#terms.get(key);
    if (term) term.used = this.file.reader.cache.clock;
    return term;
  }

  #lookUp(key: Key, fetcher: Fetcher): Term | undefined {
    const bytes = this.footer.isWords && key === BREAK_TERM ? Uint8Array.of(VALUE_BREAK) : encodeKey(key);
    const found = this.mayHold(key, key) && this.dictionary.seek(bytes, fetcher);
    return found === undefined ? undefined : this.#remember(key, found);
  }

  /** If `found`, the reader's cursor is on the term. */
  #remember(key: Key, found: boolean): Term {
    const { call, cursor, cache } = this.file.reader;
    const term = new Term(this.file, this, key);
    cache.charge(term, typeof key === "string" ? 2 * key.length + 64 : 64);
    this.#terms.set(key, term);
    if (!found) return term;
    term.stored = call.entryDocuments(cursor);
    term.live = this.file.deleted === 0 ? term.stored : -1;
    term.start = this.footer.postings[0] + (call.entryOffset(cursor) >>> 0);
    term.postingsBytes = call.entryPostingsBytes(cursor);
    term.positionsBytes = call.entryPositionsBytes(cursor);
    const inline = call.entryInline(cursor) >>> 0;
    if (inline !== 0) this.#decode(term, inline, this.footer.isWords);
    return term;
  }

  /** Makes sure that a stored term has its list, and its positions if asked. False if they must be fetched first. */
  load(term: Term, withPositions: boolean, fetcher: Fetcher): boolean {
    if (withPositions ? term.positions !== 0 : term.list !== 0) return true;
    const address = this.read(term, withPositions, fetcher);
    if (address !== 0) this.#decode(term, address, withPositions);
    return address !== 0;
  }

  /** The address of a term's frames. */
  read(
    { start, postingsBytes, positionsBytes }: Term,
    withPositions: boolean,
    fetcher: Fetcher,
    place: Place = "scratch",
  ): number {
    const { reader, name } = this.file;
    const resident = this.#residentAt(start, postingsBytes + positionsBytes, fetcher);
    if (resident !== 0) return resident;
    const address = reader.load(name, start, postingsBytes + (withPositions ? positionsBytes : 0), fetcher, place);
    if (address === 0) return 0;
    reader.check(name, start, address, postingsBytes);
    if (withPositions) reader.check(name, start + postingsBytes, address + postingsBytes, positionsBytes);
    return address;
  }

  #residentAt(start: number, length: number, fetcher: Fetcher): number {
    const offset = start - this.footer.postings[0];
    const section = this.#resident.use(fetcher);
    return offset + length <= this.#resident.bytes ? section + offset : 0;
  }

  #decode(term: Term, address: number, withPositions: boolean): void {
    const { reader, documents, deleted } = this.file;
    const { call, cache } = reader;
    if (term.list === 0) {
      term.list = call.openList(address, term.stored, this.footer.isWords, documents, deleted, true);
      term.live = call.listCount(term.list);
      cache.charge(term, call.listBytes(term.list));
    }
    if (!withPositions) return;
    term.positions = call.openPositions(
      address,
      term.stored,
      address + term.postingsBytes,
      term.positionsBytes,
      deleted,
      true,
    );
    cache.charge(term, call.positionsBytes(term.positions));
  }

  /** Speeds up the phrases of a word whose positions are kept, if they have been slow and the cache has room to spare. */
  considerMasks(term: Term): void {
    const { reader } = this.file;
    const { call, cache } = reader;
    const bytes = 9 * term.live;
    if (term.masks !== 0 || !call.deservesMasks(term.positions, term.list) || !reader.hasRoomFor(bytes)) return;
    term.masks = call.addMasks(term.positions, term.list);
    cache.charge(term, bytes);
  }

  /** For the cache. */
  forget(term: Term): void {
    this.file.reader.call.release(term.list);
    this.file.reader.call.release(term.positions);
    this.file.reader.call.release(term.masks);
    this.#terms.delete(term.key);
  }

  /** Adds to a union the documents of the entry that the reader's cursor is on. Only a common term's list is kept. */
  addEntry(union: number, fetcher: Fetcher): void {
    const { call, cursor } = this.file.reader;
    if (call.isCommonEntry(cursor)) {
      const key = this.dictionary.currentKey();
      const term = this.#known(key) ?? this.#remember(key, true);
      if (this.load(term, false, fetcher)) call.addList(union, term.list);
      return;
    }
    const start = this.footer.postings[0] + (call.entryOffset(cursor) >>> 0);
    const postings = call.entryInline(cursor) || this.#postingsFrame(start, call.entryPostingsBytes(cursor), fetcher);
    if (postings !== 0) call.addPostings(union, postings, cursor);
  }

  /** Adds to a union the ordinals `from` up to `to` of the block that the reader's cursor is before. */
  addBlock(union: number, from: number, to: number, fetcher: Fetcher): void {
    const { reader, name } = this.file;
    const { call, cursor } = reader;
    const [section, sectionBytes] = this.footer.postings;
    const useResident = (): void => call.setWindow(this.#resident.use(fetcher), 0, this.#resident.bytes, true);
    for (useResident(); call.addTerms(union, cursor, from, to); ) {
      if (!reader.storage.readInto || call.isCommonEntry(cursor)) {
        this.addEntry(union, fetcher);
        useResident();
        continue;
      }
      // Neighbouring lists come with the same read.
      const length = call.entryPostingsBytes(cursor);
      const start = call.entryOffset(cursor) >>> 0;
      const end = Math.min(sectionBytes, start + length + WINDOW_BYTES);
      const window = reader.load(name, section + start, end - start, fetcher);
      reader.check(name, section + start, window, length);
      call.addPostings(union, window, cursor);
      call.setWindow(window, start, end, false);
    }
  }

  /** A frame that took a request is kept, since type-ahead asks for the same ones with each key. */
  #postingsFrame(start: number, length: number, fetcher: Fetcher): number {
    const { reader, name } = this.file;
    if (reader.storage.readInto)
      return this.#residentAt(start, length, fetcher) || reader.frame(name, start, length, fetcher);
    const slot = this.#frames.get(start) ?? new Slot(this.file, reader, () => this.#frames.delete(start));
    if (slot.use() === 0 && slot.fill(reader.frame(name, start, length, fetcher, "heap"), length) !== 0)
      this.#frames.set(start, slot);
    return slot.address;
  }

  /** The lengths of words, set up for scores at this average length. */
  lengths(average: number, fetcher: Fetcher): number {
    const { reader, name, documents } = this.file;
    let lengths = this.#perDocument.use();
    if (lengths === 0) {
      const [start, length] = this.footer.perDocument;
      const frame = reader.frame(name, start, length, fetcher);
      if (frame === 0) return 0;
      const opened = reader.call.openLengths(frame, length, documents);
      lengths = this.#perDocument.fill(opened, reader.call.lengthsBytes(opened));
      this.#average = 0;
    }
    if (average !== this.#average) reader.call.useAverage(lengths, average);
    this.#average = average;
    return lengths;
  }

  /** The column of whole values: see kernel/format/column.ts. */
  column(fetcher: Fetcher): number {
    const { reader, name, documents } = this.file;
    const { perDocument, tokens } = this.footer;
    if (this.#perDocument.use() !== 0) return this.#perDocument.address;
    const frame = reader.frame(name, perDocument[0], perDocument[1], fetcher);
    const isSingle = tokens === documents && this.footer.lists === 0;
    return (
      frame &&
      this.#perDocument.fill(reader.call.openColumn(frame, documents), 4 * (tokens + (isSingle ? 0 : documents)))
    );
  }

  /** Whether every document has a value. If so, there is no presence list. */
  get isEverywhere(): boolean {
    return this.footer.documents === this.file.documents;
  }

  /** The list of the live documents that have a value. */
  presence(fetcher: Fetcher): number {
    const { reader, name, documents, deleted } = this.file;
    if (this.#presence.use() !== 0) return this.#presence.address;
    const frame = reader.frame(name, this.footer.presence[0], this.footer.presence[1], fetcher);
    if (frame === 0) return 0;
    const list = reader.call.openList(frame, this.footer.documents, false, documents, deleted, true);
    return this.#presence.fill(list, reader.call.listBytes(list));
  }
}
