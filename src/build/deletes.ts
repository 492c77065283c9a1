// A deletes file is one frame: a bit for each document of its split, padded to 32 bytes.
import { CHECKSUM_BYTES } from "../../kernel/constants.ts";
import { newFileName } from "../catalog/names.ts";
import type { FieldTotals, SplitEntry } from "../catalog/types.ts";
import type { Query } from "../query/tree.ts";
import { matchingDocuments } from "../search/pass.ts";
import type { Snapshot } from "../search/snapshot.ts";
import type { Split } from "../split/split.ts";
import { mapInParallel } from "../storage/parallel.ts";
import type { Workspace } from "./workspace.ts";

/** Documents of a snapshot that are to be deleted. */
export class Deletion {
  /** How many. */
  documents = 0;
  readonly #snapshot: Snapshot;
  readonly #marks = new Map<Split, Uint8Array>();

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  async mark(query: Query): Promise<void> {
    for (const [number, docs] of await matchingDocuments(this.#snapshot, query)) {
      if (docs.length === 0) continue;
      const split = this.#snapshot.splits[number];
      const bits = this.#marks.get(split) ?? new Uint8Array(32 * Math.ceil(split.documents / 256));
      this.#marks.set(split, bits);
      for (const doc of docs) {
        this.documents += 1 - ((bits[doc >> 3] >> (doc & 7)) & 1);
        bits[doc >> 3] |= 1 << (doc & 7);
      }
    }
  }

  /** Writes the deletes files, and returns the snapshot's splits as they then are. Emptied ones are left out. */
  async write(workspace: Workspace): Promise<SplitEntry[]> {
    const entries = await mapInParallel(this.#snapshot.splits, async (split) => {
      const bits = this.#marks.get(split);
      return bits ? withDeletes(workspace, split, bits) : [split.entry];
    });
    return entries.flat();
  }
}

async function withDeletes(workspace: Workspace, split: Split, added: Uint8Array): Promise<SplitEntry[]> {
  const docs: number[] = [];
  for (let byte = 0; byte < added.length; byte++) {
    for (let bits = added[byte]; bits !== 0; bits &= bits - 1) docs.push(8 * byte + 31 - Math.clz32(bits & -bits));
  }
  if (docs.length === split.live) return [];
  const totals = await totalsWithout(split, docs);
  const { kernel, call } = split.reader;
  const frame = new Uint8Array(added.length + CHECKSUM_BYTES);
  if (split.deleted !== 0) frame.set(kernel.range(split.deleted, added.length));
  for (let byte = 0; byte < added.length; byte++) frame[byte] |= added[byte];
  kernel.stage(frame);
  new DataView(frame.buffer).setUint32(added.length, call.checksum(kernel.staged, added.length), true);
  const name = newFileName("deletes");
  workspace.own([name]);
  const upload = await workspace.storage.create(name);
  try {
    await upload.write(frame);
    await upload.finish();
  } catch (error) {
    await upload.abort();
    throw error;
  }
  const documents = split.documents - split.live + docs.length;
  return [{ ...split.entry, totals, deletes: { name, bytes: frame.length, documents } }];
}

/** The split's totals once these live documents are gone. */
function totalsWithout(split: Split, docs: number[]): Promise<Record<string, FieldTotals>> {
  const { call } = split.reader;
  const fetcher = split.reader.fetcher();
  return fetcher.until(() => {
    const totals = [...split.words].map(([field, index]): [string, FieldTotals] => {
      let { documents, tokens } = split.entry.totals[field];
      const lengths = index.lengths(1, fetcher);
      const presence = index.isEverywhere ? 0 : index.presence(fetcher);
      for (const doc of fetcher.waiting ? [] : docs) {
        documents -= Number(index.isEverywhere || call.listHolds(presence, doc));
        tokens -= call.lengthOf(lengths, doc);
      }
      return [field, { documents, tokens }];
    });
    return Object.fromEntries(totals);
  });
}
