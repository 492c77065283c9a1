// Every hit of a request, streamed.
import { queryError } from "../query/context.ts";
import { ALL } from "../query/nodes.ts";
import { parseQuery } from "../query/parse.ts";
import { parseJson } from "../schema/json.ts";
import { project } from "../schema/paths.ts";
import { idsOf, type StoredDocument, stringStart } from "../split/documents.ts";
import type { Split } from "../split/split.ts";
import { SectionStream } from "../split/stream.ts";
import { inInputOrder, inSortOrder } from "./export-order.ts";
import { checkFields } from "./hits.ts";
import { Pass } from "./pass.ts";
import { checkRequest } from "./request.ts";
import type { Snapshot } from "./snapshot.ts";
import { parseSort } from "./sort-keys.ts";
import type { Ranked } from "./top.ts";
import type { Document, Hit, SearchRequest } from "./types.ts";

const NOT_FOR_EXPORT = ["top", "offset", "count", "aggs", "explain", "timeoutMs"] as const;
/** A batch ends at about so many characters of documents. */
const BATCH_LENGTH = 4 * 1024 * 1024;

export type ExportRequest = Omit<SearchRequest, (typeof NOT_FOR_EXPORT)[number]>;

/** A hit with its document as it is stored. Under `fields: []` that is empty. */
export interface StoredHit extends StoredDocument {
  ranked: Ranked;
}

export interface ExportOptions {
  /** The numbers of the only splits to export. Scores are still those of the whole index. */
  splits?: number[];
  /** The time, for date math. */
  now?: number;
}

/** Checks the request at once, and reads as the batches are asked for. The caller holds the snapshot until then. */
export function exportBatches(
  snapshot: Snapshot,
  request: ExportRequest,
  { splits, now }: ExportOptions = {},
): AsyncGenerator<StoredHit[]> {
  checkRequest(request);
  const refused = NOT_FOR_EXPORT.find((option) => (request as SearchRequest)[option] !== undefined);
  if (refused) throw queryError(`An export gives every hit and nothing else, so it takes no "${refused}". Use search.`);
  const { fields, localIdf } = request;
  const query = parseQuery(request, snapshot.schema, false, now);
  const sort = parseSort(request, snapshot.schema);
  if (fields) checkFields(snapshot.schema, fields);
  const options = { splits, localIdf };
  const batches = sort ? inSortOrder(snapshot, query, sort, options) : inInputOrder(snapshot, query, options);
  return (fields?.length === 0 ? readIds : sort ? readScattered : readInOrder)(snapshot, batches);
}

export function exportedHit({ id, json, ranked: { score, sort } }: StoredHit, fields: string[] | undefined): Hit {
  const hit: Hit = { id, score };
  if (fields?.length !== 0)
    hit.doc = fields ? project(parseJson(json) as Document, fields) : (parseJson(json) as Document);
  if (sort) hit.sort = sort;
  return hit;
}

async function* readIds(snapshot: Snapshot, batches: AsyncIterable<Ranked[]>): AsyncGenerator<StoredHit[]> {
  for await (const batch of batches) {
    const pass = new Pass(snapshot, ALL, {});
    const ids = await pass.until(() => idsOf(snapshot.splits, batch, pass.fetcher));
    snapshot.reader.cache.trim();
    yield batch.map((ranked, i) => ({ id: ids[i], json: "", ranked }));
  }
}

/** Sorted hits lie anywhere, so their blocks go through the cache. */
async function* readScattered(snapshot: Snapshot, batches: AsyncIterable<Ranked[]>): AsyncGenerator<StoredHit[]> {
  const { splits, reader } = snapshot;
  const averages = splits.map(({ footer, documents }) => footer.store.section[1] / documents);
  const atOnce = Math.ceil(BATCH_LENGTH / averages.reduce((a, b) => Math.max(a, b), 1));
  for await (const batch of batches) {
    for (let from = 0; from < batch.length; ) {
      const pass = new Pass(snapshot, ALL, {});
      const hits = await pass.until(() => {
        const read: StoredHit[] = [];
        for (let at = from, length = 0; at < Math.min(batch.length, from + atOnce) && length < BATCH_LENGTH; at++) {
          const stored = splits[batch[at].split].store.get(batch[at].doc, pass.fetcher);
          if (stored) read.push({ id: stored.id, json: stored.json, ranked: batch[at] });
          length += stored?.json.length ?? 0;
          reader.cache.trim();
        }
        return read;
      });
      from += hits.length;
      yield hits;
    }
  }
}

async function* readInOrder({ splits }: Snapshot, batches: AsyncIterable<Ranked[]>): AsyncGenerator<StoredHit[]> {
  const streams = new Map<number, StoreStream>();
  try {
    for await (const batch of batches) {
      let hits: StoredHit[] = [];
      let length = 0;
      for (const ranked of batch) {
        let stream = streams.get(ranked.split);
        if (!stream) {
          for (const [split, passed] of streams)
            if (passed.last < ranked.sequence && streams.delete(split)) passed.close();
          stream = new StoreStream(splits[ranked.split]);
          streams.set(ranked.split, stream);
        }
        if (ranked.doc >= stream.end) await stream.moveTo(ranked.doc);
        const hit = stream.hitOf(ranked);
        hits.push(hit);
        length += hit.json.length;
        if (length < BATCH_LENGTH) continue;
        yield hits;
        hits = [];
        length = 0;
      }
      yield hits;
    }
  } finally {
    for (const stream of streams.values()) stream.close();
  }
}

/** Reads a split's documents in rising order, each block once, past the cache. */
class StoreStream {
  /** The sequence number of the split's last document. */
  readonly last: number;
  /** The document after those of the block at hand. */
  end = 0;
  #first = 0;
  #strings = 0;
  readonly #split: Split;
  readonly #stream: SectionStream;

  constructor(split: Split) {
    this.last = split.entry.sequence.base + split.entry.sequence.last;
    this.#split = split;
    this.#stream = new SectionStream(split, split.footer.store.section);
  }

  async moveTo(doc: number): Promise<void> {
    const { reader, store } = this.#split;
    const block = store.blocks.holding(doc);
    const frame = await this.#stream.block(store.blocks, block);
    reader.call.release(this.#strings);
    this.#strings = reader.call.openStrings(frame) >>> 0;
    this.#first = store.blocks.first(block);
    this.end = store.blocks.first(block + 1);
  }

  hitOf(ranked: Ranked): StoredHit {
    const index = 2 * (ranked.doc - this.#first);
    return { id: this.#stringAt(index), json: this.#stringAt(index + 1), ranked };
  }

  #stringAt(index: number): string {
    const { kernel } = this.#split.reader;
    const start = stringStart(kernel, this.#strings, index);
    return kernel.text(this.#strings + start, stringStart(kernel, this.#strings, index + 1) - start);
  }

  close(): void {
    this.#stream.close();
    this.#split.reader.call.release(this.#strings);
  }
}
