import { Figure, Section, Whole } from "../../kernel/constants.ts";
import { analyzerNamed } from "../analysis/analyzer.ts";
import { newFileName } from "../catalog/names.ts";
import type { SplitEntry } from "../catalog/types.ts";
import { Kernel } from "../kernel/kernel.ts";
import { binary, type Exports } from "../kernel/write.generated.ts";
import { LIMITS } from "../limits.ts";
import { keepsType } from "../schema/infer.ts";
import { type Field, ID_FIELD, type Schema, SHORT_STRING_BYTES } from "../schema/types.ts";
import { toKey } from "../schema/values.ts";
import type { Upload, WritableStorage } from "../storage/types.ts";
import { type Extent, encodeFooter, type TermIndexFooter } from "./footer.ts";
import type { WordCount } from "./inspect.ts";
import { decodeKey, hasValues, isNumeric, isPlain, valuesName } from "./keys.ts";
import { BadRecord, describeProblem, UNFORESEEN } from "./problems.ts";

/** Offsets within a section are 32 bits, and the reader holds a few numbers for each document of a list. */
const MOST_STORED_BYTES = 2 ** 30;
const MOST_DOCUMENTS = 2 ** 23;
/** A longer least or greatest value is left out of the footer. */
const LONGEST_BOUND = 256;
/** Sequence runs up to this size are read along with the footer, which they precede. */
const SHORT_SEQUENCE_BYTES = 4096;
const NO_WORDS = -1;
/** Larger blocks compress better, and each hit unpacks half of one. */
export const STORE_BLOCK_BYTES = 16384;

export interface WriterOptions {
  schema: Schema;
  /** Fields whose type was guessed from a sample: a value that would change it is an error, upon which the build guesses again. */
  guessed?: string[];
  /** How many shards there are, and which of them this writer has. */
  shards: number;
  own: number[];
  /** A block of stored documents ends with the document that takes it past this size. */
  blockBytes?: number;
  onGarbled?(id: string): void;
}

export interface WrittenSplit {
  /** Its sequence base is 0. */
  entry: SplitEntry;
  /** By text field, as analysis counted them on their way in. */
  analysed: Map<string, WordCount>;
}

/** A split that is being written. Its store goes out as it grows; the rest is in the kernel until the end. */
interface Draft {
  shard: number;
  address: number;
  file?: { name: string; upload: Upload; bytes: number };
}

/** Turns records into splits, one open split for each of its shards. The schema's analyzers must be loaded. */
export class SplitWriter {
  readonly kernel: Kernel<Exports>;
  readonly blockBytes: number;
  readonly written: WrittenSplit[] = [];
  readonly #storage: WritableStorage;
  /** By the kernel's number for them. The first is the id. */
  readonly #fields: [string, Field][];
  readonly #guessed: Set<string>;
  /** The numeric fields that have had a value which their key does not spell. */
  readonly #unplain = new Set<string>();
  readonly #drafts: Draft[];

  constructor(
    storage: WritableStorage,
    { schema, guessed = [], shards, own, blockBytes = STORE_BLOCK_BYTES, onGarbled }: WriterOptions,
  ) {
    this.blockBytes = blockBytes;
    this.#storage = storage;
    this.#guessed = new Set(guessed);
    this.#fields = [[ID_FIELD, { type: "keyword" }], ...Object.entries(schema.fields)];
    const kernel = new Kernel<Exports>(binary, {
      json: {
        refuse: (problem: number, start: number, length: number) => {
          throw describeProblem(kernel, problem, start >>> 0, length);
        },
      },
      records: {
        keyOf: (field: number, start: number, length: number, isString: number) =>
          this.#keyOf(field, kernel.text(start, length), isString !== 0),
        noteGarbled: (start: number, length: number) => onGarbled?.(kernel.text(start, length)),
      },
    });
    this.kernel = kernel;
    const { call } = kernel;
    call.configure(shards, blockBytes, LIMITS.documentBytes, LIMITS.documentDepth, SHORT_STRING_BYTES);
    for (const [number, [name, field]] of this.#fields.entries()) {
      // The id's path is one that no record can have.
      const length = kernel.stage(number === 0 ? Uint8Array.of(0xff) : name);
      const whole = valuesName(schema, name) === ID_FIELD ? Whole.NONE : wholeOf(field, this.#guessed.has(name));
      call.defineField(
        kernel.staged,
        length,
        field.analyzer ? analyzerNamed(field.analyzer).tokenizer : NO_WORDS,
        whole,
      );
    }
    for (const name of [schema.id ?? []].flat())
      call.addIdField(this.#fields.findLastIndex(([other]) => other === name));
    this.#drafts = own.map((shard) => ({ shard, address: call.openShard(shard) }));
  }

  #keyOf(number: number, text: string, isString: boolean): bigint {
    const [name, field] = this.#fields[number];
    try {
      if (this.#guessed.has(name) && !keepsType(field, text, isString)) throw new Error(UNFORESEEN);
      const key = toKey(field, text) as bigint;
      if (!this.#unplain.has(name) && !isPlain(field, text, key)) this.#unplain.add(name);
      return key;
    } catch (error) {
      throw new BadRecord(this.kernel.call.line.value, (error as Error).message, { field: name });
    }
  }

  /** Adds JSON Lines, whose first line has this sequence number and whose first record this running id. */
  addLines(json: Uint8Array, sequence: number, runningId: number): void {
    const length = this.kernel.stage(json);
    this.kernel.call.addLines(this.kernel.staged, length, sequence, runningId);
  }

  /** The address of the first shard's draft, for a merge to add to. */
  get draft(): number {
    return this.#drafts[0].address;
  }

  /** Writes out finished blocks, and ends the largest splits until the rest fit in so much memory. */
  async drain(memoryBytes: number): Promise<void> {
    const { call } = this.kernel;
    for (const draft of this.#drafts) {
      const [, written] = await this.#write(draft, call.storeFrames(draft.address));
      const isFull =
        (draft.file?.bytes ?? 0) > MOST_STORED_BYTES || call.draftDocuments(draft.address) > MOST_DOCUMENTS;
      if (written > 0 && isFull) await this.#finishSplit(draft);
    }
    const open = this.#drafts.map((draft) => ({ draft, bytes: call.draftBytes(draft.address) }));
    let total = open.reduce((sum, { bytes }) => sum + bytes, 0);
    for (const { draft, bytes } of open.sort((a, b) => b.bytes - a.bytes)) {
      if (total <= memoryBytes) break;
      await this.#finishSplit(draft);
      total -= bytes;
    }
  }

  async finish(): Promise<WrittenSplit[]> {
    for (const draft of this.#drafts) await this.#finishSplit(draft);
    return this.written;
  }

  /** Removes every file that it has written or begun. */
  async abort(): Promise<void> {
    await Promise.all(this.#drafts.map(({ file }) => file?.upload.abort()));
    await this.#storage.remove(this.written.splice(0).map(({ entry }) => entry.name)).catch(() => {});
  }

  async #finishSplit(draft: Draft): Promise<void> {
    const { kernel } = this;
    const { call } = kernel;
    const { address } = draft;
    const documents = call.draftDocuments(address);
    if (documents === 0) return;
    const tables: Uint8Array[] = [];
    const addTable = (bytes: number): Extent => {
      const offset = tables.reduce((sum, table) => sum + table.length, 0);
      return [offset, tables[tables.push(this.#take(bytes).slice()) - 1].length];
    };
    const storeTable = addTable(call.finishStore(address));
    const [lastBlocks, lastBytes] = await this.#write(draft, call.storeFrames(address));
    const store = { table: storeTable, section: [0, lastBlocks + lastBytes] as Extent };
    const ids = { table: addTable(call.finishIds(address)), section: await this.#write(draft, call.idFrames(address)) };
    const indexes: TermIndexFooter[] = [];
    const analysed = new Map<string, WordCount>();
    for (const [number, [name, field]] of this.#fields.entries()) {
      for (const isWords of [true, false]) {
        const tokens = call.tokensOf(address, number, isWords);
        if (tokens === 0) continue;
        if (isWords) analysed.set(name, this.#finishAnalysis(tokens, field));
        call.invert(tokens, documents, isWords);
        indexes.push(await this.#writeIndex(draft, name, field, isWords, addTable(call.section(Section.BLOCKS))));
      }
    }
    const [first, last] = [0, documents - 1].map((doc) => call.draftSequence(address, doc));
    const sequence = await this.#write(draft, call.finishDraft(address));
    const length = kernel.stage(encodeFooter({ documents, store, ids, sequence, indexes }, tables));
    const [footerStart, frameBytes] = await this.#write(draft, call.frameOf(kernel.staged, length));
    const { name, upload } = await this.#fileOf(draft);
    await upload.finish();
    draft.file = undefined;
    const words = indexes.filter(({ isWords }) => isWords);
    const totals = Object.fromEntries(words.map(({ field, documents, tokens }) => [field, { documents, tokens }]));
    const bytes = footerStart + frameBytes;
    const footerBytes = frameBytes + (sequence[1] <= SHORT_SEQUENCE_BYTES ? sequence[1] : 0);
    const entry = {
      name,
      bytes,
      footerBytes,
      documents,
      shard: draft.shard,
      sequence: { base: 0, first, last },
      totals,
    };
    this.written.push({ entry, analysed });
  }

  /** Stems each distinct word once, and returns what analysis counted. */
  #finishAnalysis(tokens: number, field: Field): WordCount {
    const { kernel } = this;
    const { stem } = analyzerNamed(field.analyzer as string);
    if (stem) {
      const words = decodeKey(this.#take(kernel.call.listTerms(tokens)), false) as string;
      kernel.stage(words.replace(/[^ ]+/g, (word) => stem(word)));
      kernel.call.stemTerms(tokens, kernel.staged);
    }
    return { words: kernel.call.analysedWords(tokens), fingerprint: kernel.call.analysedFingerprint(tokens) >>> 0 };
  }

  /** Writes the sections that the kernel has just inverted. */
  async #writeIndex(
    draft: Draft,
    name: string,
    field: Field,
    isWords: boolean,
    table: Extent,
  ): Promise<TermIndexFooter> {
    const { call } = this.kernel;
    const [min, max] = [Section.FIRST_TERM, Section.LAST_TERM].map((section) => {
      const term = this.#take(call.section(section));
      return isWords || term.length > LONGEST_BOUND ? undefined : String(decodeKey(term, isNumeric(field)));
    });
    return {
      field: name,
      isWords,
      dictionary: { table, section: await this.#write(draft, call.section(Section.DICTIONARY)) },
      postings: await this.#write(draft, call.section(Section.POSTINGS)),
      perDocument: await this.#write(draft, call.section(Section.PER_DOCUMENT)),
      presence: await this.#write(draft, call.section(Section.PRESENCE)),
      documents: call.figure(Figure.DOCUMENTS),
      lists: call.figure(Figure.LISTS),
      terms: call.figure(Figure.TERMS),
      postingCount: call.figure(Figure.POSTINGS),
      tokens: call.figure(Figure.TOKENS),
      min,
      max,
      plain: isNumeric(field) ? !this.#unplain.has(name) : undefined,
    };
  }

  /** Empties one of the kernel's buffers. The view lasts until the kernel is next called. */
  #take(bytes: number): Uint8Array {
    return this.kernel.range(this.kernel.call.startOf(bytes), this.kernel.call.take(bytes));
  }

  /** Empties one of the kernel's buffers into the draft's file, and says where it went. */
  async #write(draft: Draft, buffer: number): Promise<Extent> {
    const bytes = this.#take(buffer);
    const extent: Extent = [draft.file?.bytes ?? 0, bytes.length];
    if (bytes.length === 0) return extent;
    const file = await this.#fileOf(draft);
    file.bytes += bytes.length;
    await file.upload.write(bytes);
    return extent;
  }

  async #fileOf(draft: Draft): Promise<NonNullable<Draft["file"]>> {
    if (!draft.file) {
      const name = newFileName("split");
      draft.file = { name, upload: await this.#storage.create(name), bytes: 0 };
    }
    return draft.file;
  }
}

function wholeOf(field: Field, isGuessed: boolean): Whole {
  if (!hasValues(field)) return Whole.NONE;
  if (isNumeric(field)) return field.type === "long" ? Whole.LONG : Whole.OTHER;
  return field.type === "text" && isGuessed ? Whole.SHORT_STRING : Whole.STRING;
}
