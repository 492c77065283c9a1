// Turns lines into the records of a part file: the engine builds splits of them, and their postings are read back out.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Places } from "../build/places.ts";
import { Task } from "../build/task.ts";
import type { Schema } from "../schema/types.ts";
import { Snapshot } from "../search/snapshot.ts";
import type { Batch } from "../sources/types.ts";
import { BadRecord } from "../split/problems.ts";
import { Reader } from "../split/reader.ts";
import type { Split } from "../split/split.ts";
import { SectionStream } from "../split/stream.ts";
import { WritableFileStorage } from "../storage/writable-file.ts";
import { encodePostings, type Run, type TermRecord } from "./postings.ts";

export const SCHEMA: Schema = { fields: { text: { type: "text", analyzer: "bespin" } } };

const GROUP_BYTES = 256 * 1024;

interface TermRun extends Run {
  term: Uint8Array;
}

/** The records of consecutive lines, in groups and in term order. Past `memoryBytes`, it spills splits and merges them. */
export async function* invert(
  batches: AsyncIterable<Batch>,
  firstId: number,
  memoryBytes: number,
): AsyncGenerator<TermRecord[]> {
  const folder = await mkdtemp(join(tmpdir(), "pigeonhole-"));
  const storage = new WritableFileStorage(folder);
  try {
    const task = await Task.start(storage, { schema: SCHEMA, shards: 1, own: [0], memoryBytes });
    const places = new Places();
    let sequence = 0;
    try {
      for await (const batch of batches) {
        places.note(sequence, batch.origin);
        await task.add({ batch, sequence, runningId: sequence });
        sequence += batch.lines;
      }
    } catch (error) {
      await task.abort();
      throw error instanceof BadRecord ? places.errorAt(sequence + error.line, error) : error;
    }
    const splits = (await task.finish()).splits.map(({ entry }) => entry);
    const snapshot = await Snapshot.open(new Reader(storage), { schema: SCHEMA, splits });
    yield* merge(snapshot.splits.map((split) => runsOf(split, firstId + split.entry.sequence.first)));
  } finally {
    await storage.close();
    await rm(folder, { recursive: true, force: true });
  }
}

/** A split's posting lists, a block of its dictionary at a time. */
async function* runsOf(split: Split, firstId: number): AsyncGenerator<TermRun[]> {
  const index = split.words.get("text");
  if (!index) return;
  const { footer, dictionary } = index;
  const { blocks } = dictionary;
  const { call, kernel } = split.reader;
  const cursor = call.createCursor();
  const entries = new SectionStream(split, footer.dictionary.section);
  const lists = new SectionStream(split, footer.postings);
  for (let block = 0; block < blocks.count; block++) {
    const runs: TermRun[] = [];
    call.openCursor(cursor, blocks.table, block, await entries.block(blocks, block), true);
    while (call.nextEntry(cursor) && call.entryOrdinal(cursor) < dictionary.size) {
      const start = footer.postings[0] + (call.entryOffset(cursor) >>> 0);
      const count = call.entryDocuments(cursor);
      const postings = call.entryInline(cursor) || (await lists.frame([start, call.entryPostingsBytes(cursor)]));
      call.decodePostings(postings, count, true);
      runs.push({
        term: kernel.range(call.entryTerm(cursor), call.entryTermLength(cursor)).slice(),
        firstId,
        docs: kernel.u32s(call.decodedDocs(), count).slice(),
        repeats: kernel.u32s(call.decodedRepeats(), count).slice(),
      });
    }
    if (runs.length > 0) yield runs.reverse();
  }
}

/** The splits are in id order, and few, so the least term is found by looking at each. Their blocks are reversed. */
async function* merge(splits: AsyncGenerator<TermRun[]>[]): AsyncGenerator<TermRecord[]> {
  const blocks: (TermRun[] | undefined)[] = splits.map(() => []);
  let records: TermRecord[] = [];
  let bytes = 0;
  for (;;) {
    let holders: TermRun[][] = [];
    for (let i = 0; i < splits.length; i++) {
      if (blocks[i]?.length === 0) blocks[i] = (await splits[i].next()).value;
      const block = blocks[i];
      if (!block) continue;
      const order = holders[0] ? Buffer.compare(nextOf(block).term, nextOf(holders[0]).term) : -1;
      if (order < 0) holders = [block];
      else if (order === 0) holders.push(block);
    }
    if (holders.length === 0) break;
    const { term } = nextOf(holders[0]);
    const value = encodePostings(holders.map((block) => block.pop() as TermRun));
    records.push({ term, value });
    bytes += term.length + value.length;
    if (bytes < GROUP_BYTES) continue;
    yield records;
    records = [];
    bytes = 0;
  }
  yield records;
}

function nextOf(block: TermRun[]): TermRun {
  return block[block.length - 1];
}
