// Stored documents, read a stretch at a time so that memory stays bounded on any storage.
import type { Snapshot } from "../search/snapshot.ts";
import type { Split } from "../split/split.ts";

const BLOCKS_PER_WAVE = 256;
const BYTES_PER_WAVE = 4 * 1024 * 1024;
/** The span of sequence numbers whose documents are put in order together. */
const WINDOW = 4096;

export interface Place {
  split: Split;
  doc: number;
}

export interface StoredRecord extends Place {
  id: string;
  json: string;
  sequence: number;
}

/** The JSON of documents that are given in rising order. */
export async function* storedJson(
  split: Split,
  docs: ArrayLike<number>,
): AsyncGenerator<[doc: number, json: string][]> {
  const { blocks } = split.store;
  for (let next = 0; next < docs.length; ) {
    const first = blocks.holding(docs[next]);
    let last = Math.min(blocks.count, first + BLOCKS_PER_WAVE) - 1;
    while (blocks.extent(last)[0] - blocks.extent(first)[0] > BYTES_PER_WAVE) last = (first + last) >> 1;
    const end = blocks.first(last + 1);
    const stretch: number[] = [];
    while (next < docs.length && docs[next] < end) stretch.push(docs[next++]);
    const fetcher = split.reader.fetcher();
    yield fetcher.until(() => {
      const found: [number, string][] = [];
      split.store.scan(stretch, fetcher, (doc, json) => found.push([doc, json]));
      return found;
    });
  }
}

/** The ids of documents of one split. */
export async function idsOf(split: Split, docs: number[]): Promise<string[]> {
  const fetcher = split.reader.fetcher();
  const ids = await fetcher.until(() => docs.map((doc) => split.ids.get(doc, fetcher) as string));
  split.reader.cache.trim();
  return ids;
}

/** The live documents that `wants` accepts, in input order, some thousands at a time. */
export async function* recordsInOrder(
  { splits, reader }: Snapshot,
  wants: (place: Place) => boolean = () => true,
): AsyncGenerator<StoredRecord[]> {
  const cursors = splits.map((split) => ({
    split,
    doc: 0,
    sequence: split.entry.sequence.base + split.entry.sequence.first,
  }));
  for (let open = cursors; open.length > 0; open = open.filter(({ split, doc }) => doc < split.documents)) {
    const end = open.reduce((least, { sequence }) => Math.min(least, sequence), Number.POSITIVE_INFINITY) + WINDOW;
    const records: StoredRecord[] = [];
    for (const cursor of open.filter(({ sequence }) => sequence < end)) {
      const { split } = cursor;
      const fetcher = reader.fetcher();
      const sequences = new Map<number, number>();
      await fetcher.until(() => {
        if (split.runs(fetcher) === 0) return;
        for (; cursor.doc < split.documents; cursor.doc++) {
          cursor.sequence = split.sequenceOf(cursor.doc, fetcher) as number;
          if (cursor.sequence >= end) break;
          if (!split.isDeleted(cursor.doc) && wants(cursor)) sequences.set(cursor.doc, cursor.sequence);
        }
      });
      const docs = [...sequences.keys()];
      const ids = (await idsOf(split, docs)).values();
      for await (const stretch of storedJson(split, docs)) {
        for (const [doc, json] of stretch) {
          records.push({ split, doc, json, id: ids.next().value as string, sequence: sequences.get(doc) as number });
        }
      }
    }
    if (records.length > 0) yield records.sort((a, b) => a.sequence - b.sequence);
  }
}
