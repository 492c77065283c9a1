import { ID_BLOCK_SHIFT } from "../../kernel/constants.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import { CachedBlocks, type SplitFile } from "./blocks.ts";
import type { Blocks } from "./footer.ts";
import type { Reader } from "./reader.ts";

const ID_MASK = (1 << ID_BLOCK_SHIFT) - 1;
/** An id that is cut from a longer string may keep all of it in memory. */
const LONGEST_GATHERED = 65536;
const FEW_DOCUMENTS = 8;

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

function stringBlocks(file: SplitFile, blocks: Blocks, readsAhead: boolean): CachedBlocks {
  const { call } = file.reader;
  const keep = (frame: number): [number, number] => {
    const strings = call.openStrings(frame);
    return [strings, call.stringsBytes(strings)];
  };
  return new CachedBlocks(file, blocks, keep, readsAhead);
}

/** The stored documents of a split. */
export class Store {
  readonly blocks: CachedBlocks;
  readonly #file: SplitFile;
  /** By block: whether it has been read before. */
  readonly #seen: Uint8Array;

  constructor(file: SplitFile, blocks: Blocks) {
    this.#file = file;
    this.blocks = stringBlocks(file, blocks, false);
    this.#seen = new Uint8Array(this.blocks.count);
  }

  /** Nothing, if the fetcher must bring it first. A local block is kept only from its second use on. */
  get(doc: number, fetcher: Fetcher): StoredDocument | undefined {
    const { reader } = this.#file;
    const block = this.blocks.holding(doc);
    const index = 2 * (doc - this.blocks.first(block));
    const isKept = this.#seen[block] === 1 || !reader.storage.readInto;
    this.#seen[block] = 1;
    const strings = isKept
      ? this.blocks.open(block, fetcher)
      : reader.call.peekStrings(this.blocks.frame(block, fetcher), index + 2) >>> 0;
    return strings === 0
      ? undefined
      : { id: stringAt(reader, strings, index), json: stringAt(reader, strings, index + 1) };
  }

  /** Passes documents, given in rising order, to `visit` without keeping their blocks in the cache, unless few. */
  scan(
    docs: Iterable<number> & { length?: number },
    fetcher: Fetcher,
    visit: (doc: number, json: string) => void,
  ): void {
    if (docs.length !== undefined && docs.length <= FEW_DOCUMENTS) {
      for (const doc of docs) {
        const stored = this.get(doc, fetcher);
        if (stored) visit(doc, stored.json);
      }
      return;
    }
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
}

/** The ids of a split's documents, for hits that need nothing else. */
export class Ids {
  readonly blocks: CachedBlocks;
  readonly #file: SplitFile;

  constructor(file: SplitFile, blocks: Blocks) {
    this.#file = file;
    this.blocks = stringBlocks(file, blocks, true);
  }

  /** Nothing, if the fetcher must bring it first. */
  get(doc: number, fetcher: Fetcher): string | undefined {
    const strings = this.blocks.open(doc >> ID_BLOCK_SHIFT, fetcher);
    return strings === 0 ? undefined : stringAt(this.#file.reader, strings, doc & ID_MASK);
  }
}

/** The ids of many documents. They are decoded together, since cutting a string is far cheaper than decoding one. */
export function idsOf(
  splits: { ids: Ids; reader: Reader }[],
  documents: { split: number; doc: number }[],
  fetcher: Fetcher,
): string[] {
  if (documents.length === 0) return [];
  const { call, kernel } = splits[0].reader;
  const count = documents.length;
  for (let i = 0; i < count; i++) {
    const { split, doc } = documents[i];
    call.queueString(splits[split].ids.blocks.open(doc >> ID_BLOCK_SHIFT, fetcher), doc & ID_MASK, i);
  }
  if (fetcher.waiting) return [];
  const strings = call.gatherStrings(count) >>> 0;
  const { view } = kernel;
  const first = view.getUint32(strings, true);
  const length = view.getUint32(strings + 4 * count, true) - first;
  const text = length <= LONGEST_GATHERED ? kernel.text(strings + first, length) : "";
  const ids = new Array<string>(count);
  for (let i = 0, from = 0; i < count; i++) {
    const to = view.getUint32(strings + 4 * i + 4, true) - first;
    ids[i] = text.length === length ? text.slice(from, to) : kernel.text(strings + first + from, to - from);
    from = to;
  }
  return ids;
}
