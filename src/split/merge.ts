// Merges splits into one: first their live documents, in input order, and then each term index.
import { setImmediate } from "node:timers/promises";
import { Kernel } from "../kernel/kernel.ts";
import { binary, type Exports } from "../kernel/write.generated.ts";
import { type Field, fieldOf, type Schema } from "../schema/types.ts";
import type { WritableStorage } from "../storage/types.ts";
import { Draft, STORE_BLOCK_BYTES, type WrittenSplit } from "./draft.ts";
import { Feed } from "./feed.ts";
import type { Extent } from "./footer.ts";
import type { WordCount } from "./inspect.ts";
import type { Split } from "./split.ts";
import type { TermIndex } from "./term-index.ts";

/** The merged store is written out after so many blocks. */
const DRAIN_BLOCKS = 64;

export interface MergeSettings {
  shard?: number;
  /** The size at which a block of stored documents ends. */
  blockBytes?: number;
  signal?: AbortSignal;
}

/** Takes memory for one field's sections, twice over. If it fails it leaves no file. */
export async function mergeIntoOne(
  splits: Split[],
  schema: Schema,
  storage: WritableStorage,
  settings: MergeSettings,
): Promise<WrittenSplit> {
  const { shard = 0, blockBytes = STORE_BLOCK_BYTES, signal } = settings;
  let parts: { feed: Feed; index: TermIndex }[] = [];
  const unused = (): void => {};
  const kernel = new Kernel<Exports>(binary, {
    json: { refuse: unused },
    records: { keyOf: unused, noteGarbled: unused },
    merge: {
      damaged: (part: number) => {
        const { file, footer } = parts[part].index;
        throw file.reader.damage(file.name, `the terms of "${footer.field}" do not match their checksums`);
      },
    },
  });
  const draft = new Draft(kernel, kernel.call.createDraft(0, blockBytes), storage, shard);
  const feeds = splits.map((split) => new Feed(split, kernel, draft.address, blockBytes));
  // Lets in the caller's other work, such as the handler that aborts.
  const pause = (): Promise<void> => setImmediate().then(() => signal?.throwIfAborted());
  try {
    await copyDocuments(feeds, () => draft.drain().then(pause));
    const documents = await draft.endDocuments();
    const analysed = new Map<string, WordCount>();
    for (const terms of ["words", "values"] as const) {
      for (const name of new Set(
        splits.flatMap((split) => [...split[terms].values()].map(({ footer }) => footer.field)),
      )) {
        parts = feeds.flatMap((feed) => {
          const index = feed.split[terms].get(name);
          return index ? [{ feed, index }] : [];
        });
        const sections = [];
        for (const { feed, index } of parts) sections.push(...(await addPart(kernel, feed, index)));
        kernel.call.mergeParts(draft.documents, terms === "words");
        for (const address of sections) kernel.call.release(address);
        if (terms === "words") {
          const words = parts.reduce((sum, { feed }) => sum + feed.split.entry.totals[name].tokens, 0);
          analysed.set(name, { words, fingerprint: kernel.call.mergedFingerprint.value >>> 0 });
        }
        const plain = parts.every(({ index }) => index.footer.plain);
        await draft.addIndex(name, fieldOf(schema, name) as Field, terms === "words", plain);
        await pause();
      }
    }
    return { entry: await draft.finish(documents), analysed };
  } catch (error) {
    await draft.abort();
    throw error;
  } finally {
    for (const feed of feeds) feed.close();
  }
}

async function copyDocuments(all: Feed[], drain: () => Promise<void>): Promise<void> {
  for (const feed of all) await feed.start();
  for (let feeds = [...all], blocks = 0; feeds.length > 0; ) {
    feeds.sort((a, b) => a.sequence - b.sequence);
    const [first, second] = feeds;
    if (!first.isReady) {
      await first.load();
      if (++blocks % DRAIN_BLOCKS === 0) await drain();
    }
    first.copyBefore(second?.sequence ?? Number.POSITIVE_INFINITY);
    if (first.isDone) feeds = feeds.slice(1);
  }
}

/** Brings a term index's sections into the kernel, and returns their addresses. */
async function addPart(kernel: Kernel<Exports>, { split, numbering }: Feed, { footer }: TermIndex): Promise<number[]> {
  const { reader, name, entry } = split;
  const load = async ([start, length]: Extent, isFrame = false): Promise<number> => {
    const address = kernel.call.allocate(length) >>> 0;
    if (reader.storage.readInto) reader.storage.readInto(name, start, kernel.bytes, address, length);
    else if (length > 0) {
      const bytes = await reader.storage.read(name, start, start + length);
      kernel.bytes.set(bytes, address);
    }
    if (isFrame && length > 0 && !kernel.call.isIntact(address, length)) throw reader.mismatch(name, start, length);
    return address;
  };
  const sections = [
    await load(footer.dictionary.section),
    await load(footer.postings),
    await load(footer.perDocument, true),
    await load(footer.presence, true),
  ] as const;
  const table = kernel.stage(split.packedTable(footer.dictionary.table));
  kernel.call.setPartSections(
    kernel.call.addPart(entry.documents, numbering, kernel.staged, table, footer.documents),
    ...sections,
  );
  return [...sections];
}
