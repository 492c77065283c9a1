import { Whole } from "../../kernel/constants.ts";
import { analyzerNamed } from "../analysis/analyzer.ts";
import { LARGEST_SPLIT } from "../catalog/types.ts";
import { Kernel } from "../kernel/kernel.ts";
import { binary, type Exports } from "../kernel/write.generated.ts";
import { LIMITS } from "../limits.ts";
import { keepsType } from "../schema/infer.ts";
import { type Field, ID_FIELD, type Schema, SHORT_STRING_BYTES } from "../schema/types.ts";
import { toKey } from "../schema/values.ts";
import type { WritableStorage } from "../storage/types.ts";
import { Draft, STORE_BLOCK_BYTES, takeBytes, type WrittenSplit } from "./draft.ts";
import type { WordCount } from "./inspect.ts";
import { decodeKey, hasValues, isNumeric, isPlain, valuesName } from "./keys.ts";
import { BadRecord, describeProblem, UNFORESEEN } from "./problems.ts";

const NO_WORDS = -1;

export interface WriterOptions {
  schema: Schema;
  /** Fields whose type was guessed from a sample: a value that would change it is an error, upon which the build guesses again. */
  guessed?: string[];
  /** How many shards there are, and which of them this writer has. */
  shards: number;
  own: number[];
  onGarbled?(id: string): void;
}

/** Turns records into splits, one open split for each of its shards. The schema's analyzers must be loaded. */
export class SplitWriter {
  readonly kernel: Kernel<Exports>;
  readonly written: WrittenSplit[] = [];
  readonly #storage: WritableStorage;
  /** By the kernel's number for them. The first is the id. */
  readonly #fields: [string, Field][];
  readonly #guessed: Set<string>;
  /** The numeric fields that have had a value which their key does not spell. */
  readonly #unplain = new Set<string>();
  readonly #drafts: Draft[];
  /** Whether the lines being added are the user's own JSON. */
  #isAsWritten = true;

  constructor(storage: WritableStorage, { schema, guessed = [], shards, own, onGarbled }: WriterOptions) {
    this.#storage = storage;
    this.#guessed = new Set(guessed);
    this.#fields = [[ID_FIELD, { type: "keyword" }], ...Object.entries(schema.fields)];
    const kernel = new Kernel<Exports>(binary, {
      json: {
        refuse: (problem: number, start: number, length: number) => {
          throw describeProblem(kernel, problem, start >>> 0, length, this.#isAsWritten);
        },
      },
      merge: { damaged: () => {} },
      records: {
        keyOf: (field: number, start: number, length: number, isString: number) =>
          this.#keyOf(field, kernel.text(start, length), isString !== 0),
        noteGarbled: (start: number, length: number) => onGarbled?.(kernel.text(start, length)),
      },
    });
    this.kernel = kernel;
    const { call } = kernel;
    call.configure(shards, LIMITS.documentBytes, LIMITS.documentDepth, SHORT_STRING_BYTES);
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
    this.#drafts = own.map((shard) => new Draft(kernel, call.openShard(shard, STORE_BLOCK_BYTES), storage, shard));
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
  addLines(json: Uint8Array, sequence: number, runningId: number, isAsWritten: boolean): void {
    this.#isAsWritten = isAsWritten;
    const length = this.kernel.stage(json);
    this.kernel.call.addLines(this.kernel.staged, length, sequence, runningId);
  }

  /** Writes out finished blocks, and ends the largest splits until the rest fit in so much memory. */
  async drain(memoryBytes: number): Promise<void> {
    const { call } = this.kernel;
    for (const draft of this.#drafts) {
      if ((await draft.drain()) > LARGEST_SPLIT.bytes || draft.documents > LARGEST_SPLIT.documents)
        await this.#finishSplit(draft);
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
    await Promise.all(this.#drafts.map((draft) => draft.abort()));
    await this.#storage.remove(this.written.splice(0).map(({ entry }) => entry.name)).catch(() => {});
  }

  async #finishSplit(draft: Draft): Promise<void> {
    const { call } = this.kernel;
    if (draft.documents === 0) return;
    const documents = await draft.endDocuments();
    const analysed = new Map<string, WordCount>();
    for (const [number, [name, field]] of this.#fields.entries()) {
      for (const isWords of [true, false]) {
        const tokens = call.tokensOf(draft.address, number, isWords);
        if (tokens === 0) continue;
        if (isWords) analysed.set(name, this.#finishAnalysis(tokens, field));
        call.invert(tokens, draft.documents, isWords);
        await draft.addIndex(name, field, isWords, !this.#unplain.has(name));
      }
    }
    this.written.push({ entry: await draft.finish(documents), analysed });
  }

  /** Stems each distinct word once, and returns what analysis counted. */
  #finishAnalysis(tokens: number, field: Field): WordCount {
    const { kernel } = this;
    const { stem } = analyzerNamed(field.analyzer as string);
    if (stem) {
      const words = decodeKey(takeBytes(kernel, kernel.call.listTerms(tokens)), false) as string;
      kernel.stage(words.replace(/[^ ]+/g, (word) => stem(word)));
      kernel.call.stemTerms(tokens, kernel.staged);
    }
    return { words: kernel.call.analysedWords(tokens), fingerprint: kernel.call.analysedFingerprint(tokens) >>> 0 };
  }
}

function wholeOf(field: Field, isGuessed: boolean): Whole {
  if (!hasValues(field)) return Whole.NONE;
  if (isNumeric(field)) return field.type === "long" ? Whole.LONG : Whole.OTHER;
  return field.type === "text" && isGuessed ? Whole.SHORT_STRING : Whole.STRING;
}
