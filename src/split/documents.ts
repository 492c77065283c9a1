import { ID_BLOCK_SHIFT } from "../../kernel/constants.ts";
import { Cached } from "../storage/cache.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import { BlockSection, type SplitFile } from "./blocks.ts";
import type { Blocks } from "./footer.ts";
import { type Reader, Slot } from "./reader.ts";

const ID_MASK = (1 << ID_BLOCK_SHIFT) - 1;

/** Where string `index` starts, in a block that the kernel's `openStrings` decoded. The next starts where it ends. */
export function stringStart(kernel: { view: DataView }, strings: number, index: number): number {
  return kernel.view.getUint32(strings + 4 * index, true);
}

function stringAt(reader: Reader, strings: number, index: number): string {
  const start = stringStart(reader.kernel, strings, index);
  return reader.kernel.text(strings + start, stringStart(reader.kernel, strings, index + 1) - start);
}

export interface StoredDocument {
  id: string;
  json: string;
}

/** The stored documents of a split. */
export class Store {
  readonly blocks: BlockSection;
  readonly #file: SplitFile;
  readonly #slots = new Map<number, Slot>();

  constructor(file: SplitFile, blocks: Blocks) {
    this.#file = file;
    this.blocks = new BlockSection(file, blocks);
  }

  /** Nothing, if the fetcher must bring it first. */
  get(doc: number, fetcher: Fetcher): StoredDocument | undefined {
    const { reader } = this.#file;
    const block = this.blocks.holding(doc);
    const strings = this.#slots.get(block)?.use() || this.#open(block, fetcher);
    if (strings === 0) return undefined;
    const index = 2 * (doc - this.blocks.first(block));
    return { id: stringAt(reader, strings, index), json: stringAt(reader, strings, index + 1) };
  }

  /** Passes documents, given in rising order, to `visit` without keeping their blocks in the cache. */
  scan(docs: Iterable<number>, fetcher: Fetcher, visit: (doc: number, json: string) => void): void {
    const { reader } = this.#file;
    let block = -1;
    let strings = 0;
    try {
      for (const doc of docs) {
        if (block < 0 || doc >= this.blocks.first(block + 1)) {
          reader.checkTime();
          block = this.blocks.holding(doc);
          const frame = this.blocks.frame(block, fetcher);
          reader.call.release(strings);
          strings = fetcher.waiting ? 0 : reader.call.openStrings(frame) >>> 0;
        }
        if (strings !== 0) visit(doc, stringAt(reader, strings, 2 * (doc - this.blocks.first(block)) + 1));
      }
    } finally {
      reader.call.release(strings);
    }
  }

  #open(block: number, fetcher: Fetcher): number {
    const { reader } = this.#file;
    const frame = this.blocks.frame(block, fetcher);
    if (frame === 0) return 0;
    const count = reader.call.stringCount(frame);
    const strings = reader.call.openStrings(frame) >>> 0;
    const slot = this.#slots.get(block) ?? new Slot(this.#file, reader);
    this.#slots.set(block, slot);
    return slot.fill(strings, stringStart(reader.kernel, strings, count));
  }
}

/** A block of ids as one string, since cutting a string is many times faster than decoding one. */
class IdBlock extends Cached {
  readonly text: string;
  readonly starts: number[];
  readonly drop: () => void;

  constructor(owner: object, text: string, starts: number[], drop: () => void) {
    super(owner);
    this.text = text;
    this.starts = starts;
    this.drop = drop;
  }
}

/** The ids of a split's documents, for hits that need nothing else. */
export class Ids {
  readonly blocks: BlockSection;
  readonly #file: SplitFile;
  readonly #loaded: (IdBlock | undefined)[];

  constructor(file: SplitFile, blocks: Blocks) {
    this.#file = file;
    this.blocks = new BlockSection(file, blocks);
    this.#loaded = new Array(this.blocks.count).fill(undefined);
  }

  /** Nothing, if the fetcher must bring it first. */
  get(doc: number, fetcher: Fetcher): string | undefined {
    const block = this.#loaded[doc >> ID_BLOCK_SHIFT] ?? this.#open(doc >> ID_BLOCK_SHIFT, fetcher);
    if (!block) return undefined;
    block.used = this.#file.reader.cache.clock;
    return block.text.slice(block.starts[doc & ID_MASK], block.starts[(doc & ID_MASK) + 1]);
  }

  #open(number: number, fetcher: Fetcher): IdBlock | undefined {
    const { reader } = this.#file;
    const frame = this.blocks.frame(number, fetcher);
    if (frame === 0) return undefined;
    const count = reader.call.stringCount(frame);
    const strings = reader.call.openStrings(frame) >>> 0;
    const offsets = reader.kernel.u32s(strings, count + 1);
    const text = reader.kernel.text(strings + offsets[0], offsets[count] - offsets[0]);
    const isAscii = text.length === offsets[count] - offsets[0];
    const starts = new Array<number>(count + 1).fill(0);
    for (let i = 0; i < count; i++) {
      starts[i + 1] = isAscii ? offsets[i + 1] - offsets[0] : starts[i] + stringAt(reader, strings, i).length;
    }
    reader.call.release(strings);
    const block = new IdBlock(this.#file, text, starts, () => {
      this.#loaded[number] = undefined;
    });
    reader.cache.charge(block, 2 * text.length + 8 * count);
    this.#loaded[number] = block;
    return block;
  }
}
