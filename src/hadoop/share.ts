// What one thread does with its share of the parts.

import type { Source } from "../sources/types.ts";
import { openWritableStorage } from "../storage/open.ts";
import type { ListedFile, Storage } from "../storage/types.ts";
import { openCollection, withLines } from "./collection.ts";
import { answerPart, type PartAnswer, parse, termsOf } from "./evaluate.ts";
import { partName } from "./folder.ts";
import { invert } from "./invert.ts";
import { Part, type PartSummary } from "./part.ts";
import { encodeSequenceFile, SequenceFile } from "./sequence-file.ts";

export interface Writing {
  input: string;
  encoding?: string;
  output: string;
  /** Rising. */
  parts: { number: number; from: number; to: number }[];
  memoryBytes: number;
  /** Shared among the threads. Once it holds 1, each clears up and fails. */
  stopped: Int32Array;
}

export class Share {
  readonly #parts: Part[] = [];
  #storage: Storage | undefined;

  /** `opened` is the input, if this thread has it open already. */
  async write({ input, encoding, output, parts, memoryBytes, stopped }: Writing, opened?: Source): Promise<void> {
    const storage = await openWritableStorage(output);
    this.#storage = storage;
    await withLines(opened ?? (await openCollection(input, encoding)), async (lines) => {
      for (const { number, from, to } of parts) {
        const upload = await storage.create(partName(number));
        try {
          const records = invert(until(stopped, lines.range(from, to)), from, memoryBytes);
          for await (const bytes of until(stopped, encodeSequenceFile(records))) await upload.write(bytes);
          await upload.finish();
        } catch (error) {
          await upload.abort();
          throw error;
        }
      }
    });
  }

  /** Checks each file whole, and keeps it open. */
  async open({ folder, files }: { folder: string; files: ListedFile[] }): Promise<PartSummary[]> {
    this.#storage = await openWritableStorage(folder);
    for (const { name, bytes } of files) {
      this.#parts.push(await Part.open(await SequenceFile.open(this.#storage, name, bytes)));
    }
    return this.#parts.map(({ summary }) => summary);
  }

  find(term: string): Promise<(Uint8Array | undefined)[]> {
    return Promise.all(this.#parts.map((part) => part.find(term)));
  }

  async answer(text: string): Promise<PartAnswer[]> {
    const query = parse(text);
    const answers: PartAnswer[] = [];
    for (const part of this.#parts) {
      const values = new Map<string, Uint8Array>();
      for (const term of new Set(termsOf(query))) {
        const value = await part.find(term);
        if (value) values.set(term, value);
      }
      answers.push(answerPart(query, values, part.summary));
    }
    return answers;
  }

  async close(): Promise<void> {
    await this.#storage?.close();
  }
}

async function* until<Item>(stopped: Int32Array, items: AsyncIterable<Item>): AsyncGenerator<Item> {
  for await (const item of items) {
    if (Atomics.load(stopped, 0)) throw new Error("The build was stopped.");
    yield item;
  }
}
