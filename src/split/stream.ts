import type { BlockSection, SplitFile } from "./blocks.ts";
import type { Extent } from "./footer.ts";

const LOCAL_WINDOW_BYTES = 256 * 1024;
const REMOTE_WINDOW_BYTES = 4 * 1024 * 1024;

/** Reads a section of a split from start to end through a window of its own, past the cache. */
export class SectionStream {
  readonly #split: SplitFile;
  readonly #end: number;
  #address = 0;
  #capacity = 0;
  #window: Extent = [0, 0];

  constructor(split: SplitFile, [start, length]: Extent) {
    this.#split = split;
    this.#end = start + length;
  }

  /** The address of a range of the file, which stays valid until the next call. */
  async at(start: number, length: number): Promise<number> {
    const { reader, name } = this.#split;
    const { storage, kernel, call } = reader;
    if (start < this.#window[0] || start + length > this.#window[0] + this.#window[1]) {
      const usual = storage.readInto ? LOCAL_WINDOW_BYTES : REMOTE_WINDOW_BYTES;
      const size = Math.max(length, Math.min(usual, this.#end - start));
      if (size > this.#capacity) {
        call.release(this.#address);
        this.#address = call.allocate(size) >>> 0;
        this.#capacity = size;
      }
      if (storage.readInto) storage.readInto(name, start, kernel.bytes, this.#address, size);
      else if (size > 0) {
        const bytes = await storage.read(name, start, start + size);
        kernel.bytes.set(bytes, this.#address);
      }
      this.#window = [start, size];
    }
    return this.#address + start - this.#window[0];
  }

  /** As `at`, for a frame, whose checksum it checks. */
  async frame([start, length]: Extent): Promise<number> {
    const address = await this.at(start, length);
    this.#split.reader.check(this.#split.name, start, address, length);
    return address;
  }

  block(blocks: BlockSection, block: number): Promise<number> {
    return this.frame(blocks.extent(block));
  }

  close(): void {
    this.#split.reader.call.release(this.#address);
    this.#address = this.#capacity = 0;
    this.#window = [0, 0];
  }
}
