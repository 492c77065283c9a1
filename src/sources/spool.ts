import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PigeonholeError } from "../errors.ts";

const MEMORY_BYTES = 8 * 1024 * 1024;

/** Makes a stream readable again: its start is kept in memory, and the rest in a file that has no name. */
export class Spool {
  readonly #open: () => AsyncIterable<Uint8Array>;
  #source: AsyncIterator<Uint8Array> | undefined;
  #head: Uint8Array[] = [];
  #headBytes = 0;
  #descriptor: number | undefined;
  #fileBytes = 0;
  #ended = false;
  #isPulling = false;
  /** Thrown again on every reading, lest a stream that failed look like one that ended. */
  #failure: { error: unknown } | undefined;

  /** The stream's chunks must stay as they are. */
  constructor(open: () => AsyncIterable<Uint8Array>) {
    this.#open = open;
  }

  /** From the start. A chunk is valid until the next is asked for. */
  async *chunks(chunkBytes: number): AsyncGenerator<Uint8Array> {
    const spare = Buffer.allocUnsafe(chunkBytes);
    for (let index = 0, position = 0; ; ) {
      if (index < this.#head.length) {
        yield this.#head[index++];
      } else if (position < this.#fileBytes) {
        const count = readSync(this.#descriptor as number, spare, 0, chunkBytes, position);
        position += count;
        yield spare.subarray(0, count);
      } else if (!(await this.#pull())) return;
    }
  }

  async close(): Promise<void> {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    this.#head = [];
    this.#ended = true;
    const closing = this.#source?.return?.();
    // It would queue behind a read of a stalled stream, which may never end.
    if (this.#isPulling) closing?.catch(() => {});
    else await closing;
  }

  async #pull(): Promise<boolean> {
    if (this.#failure) throw this.#failure.error;
    if (this.#ended) return false;
    try {
      this.#source ??= this.#open()[Symbol.asyncIterator]();
      this.#isPulling = true;
      const next = await this.#source.next();
      if (next.done) this.#ended = true;
      else if (!this.#ended) this.#keep(next.value);
      return !this.#ended;
    } catch (error) {
      this.#failure = { error };
      throw error;
    } finally {
      this.#isPulling = false;
    }
  }

  #keep(chunk: Uint8Array): void {
    if (this.#headBytes < MEMORY_BYTES) {
      this.#head.push(chunk);
      this.#headBytes += chunk.length;
      return;
    }
    try {
      if (this.#descriptor === undefined) {
        const path = join(tmpdir(), `pigeonhole-${crypto.randomUUID()}`);
        this.#descriptor = openSync(path, "wx+", 0o600);
        unlinkSync(path);
      }
      writeFileSync(this.#descriptor, chunk);
      this.#fileBytes += chunk.length;
    } catch (cause) {
      const message = `The streamed input cannot be kept in ${tmpdir()}: ${(cause as Error).message}.`;
      throw new PigeonholeError("storage", `${message} Set TMPDIR to a folder with room, or pass a file.`, { cause });
    }
  }
}
