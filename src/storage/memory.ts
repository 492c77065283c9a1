import { joinChunks } from "./chunks.ts";
import { missingFile, shortFile } from "./failures.ts";
import { holds } from "./swap.ts";
import type { Condition, ListedFile, Upload, WritableStorage } from "./types.ts";

/** An index in memory that behaves like a bucket: every read is awaited, and a file appears whole or not at all. */
export class MemoryStorage implements WritableStorage {
  readonly location = "memory:";
  readonly files = new Map<string, { bytes: Uint8Array; tag: string; modifiedMs: number }>();
  private readonly clock: () => number;
  private writes = 0;

  constructor(clock: () => number = Date.now) {
    this.clock = clock;
  }

  async read(name: string, start: number, end: number): Promise<Uint8Array> {
    const file = this.files.get(name);
    if (!file) throw missingFile(this.location, name);
    if (end > file.bytes.length) throw shortFile(this.location, name, end);
    return file.bytes.slice(start, end);
  }

  async get(name: string): Promise<{ bytes: Uint8Array; tag: string } | undefined> {
    const file = this.files.get(name);
    return file && { bytes: file.bytes.slice(), tag: file.tag };
  }

  async create(name: string): Promise<Upload> {
    const chunks: Uint8Array[] = [];
    return {
      write: async (bytes) => void chunks.push(new Uint8Array(bytes)),
      finish: async () => this.store(name, joinChunks(chunks.splice(0))),
      abort: async () => void this.files.delete(name),
    };
  }

  async put(name: string, bytes: Uint8Array, condition?: Condition): Promise<boolean> {
    if (!holds(condition, this.files.get(name)?.tag)) return false;
    this.store(name, new Uint8Array(bytes));
    return true;
  }

  async *list(prefix: string): AsyncIterable<ListedFile> {
    for (const [name, { bytes, modifiedMs }] of [...this.files]) {
      if (name.startsWith(prefix)) yield { name, bytes: bytes.length, modifiedMs };
    }
  }

  async remove(names: string[]): Promise<void> {
    for (const name of names) this.files.delete(name);
  }

  async close(): Promise<void> {}

  private store(name: string, bytes: Uint8Array): void {
    this.files.set(name, { bytes, tag: String(++this.writes), modifiedMs: this.clock() });
  }
}
