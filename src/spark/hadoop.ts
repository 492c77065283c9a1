// The steps of `hadoop build` and `hadoop search` on Spark, where Hadoop's own classes read and write the files.
// Records travel in data frames, each as   | int length | term | int length | value |
import { budgetOf, checkResources } from "../build/ingest.ts";
import { PigeonholeError } from "../errors.ts";
import { partEdges } from "../hadoop/build.ts";
import { answerPart, checkFit, type PartAnswer, parse, termsOf, unite } from "../hadoop/evaluate.ts";
import { findParts } from "../hadoop/folder.ts";
import { invert } from "../hadoop/invert.ts";
import { checked, emptySummary, type PartSummary } from "../hadoop/part.ts";
import type { TermRecord } from "../hadoop/postings.ts";
import { Input } from "../hadoop/writable.ts";
import { lineBatches } from "../sources/lines.ts";
import type { Batch } from "../sources/types.ts";
import type { Channel } from "./frames.ts";

const BATCH_BYTES = 1024 * 1024;

interface Searched {
  summary: PartSummary;
  /** Null for a query that is malformed. */
  answers: (PartAnswer | null)[];
}

export function edges(request: { input: string; lines: number; partitions: number }): number[] {
  if (request.lines === 0) throw new PigeonholeError("input", `${request.input} is empty: it holds no records.`);
  return partEdges(request.lines, request.partitions);
}

/** Takes whole lines, and sends their records. */
export async function build(
  { input, firstId, memory }: { input: string; firstId: number; memory: number | null },
  channel: Channel,
): Promise<void> {
  const resources = { threads: 1, memory: memory ?? undefined };
  checkResources(resources);
  async function* batches(): AsyncGenerator<Batch> {
    const file = { path: input, name: input, format: "lines" as const, data: 0, folders: [] };
    for await (const batch of lineBatches(file, channel.input, BATCH_BYTES)) {
      batch.origin.first += firstId;
      refuseGarbled(batch);
      yield batch;
    }
  }
  for await (const records of invert(batches(), firstId, budgetOf(resources).memoryBytes)) {
    const pieces = records.flatMap(({ term, value }) => [lengthOf(term), term, lengthOf(value), value]);
    await channel.send(Buffer.concat(pieces));
  }
}

/** Hadoop reads text as UTF-8, and puts U+FFFD for what is not. */
function refuseGarbled({ content, origin }: Batch): void {
  const text =
    "bytes" in content ? Buffer.from(content.bytes.buffer, content.bytes.byteOffset, content.bytes.length) : undefined;
  const at = text?.indexOf("\ufffd") ?? -1;
  if (!text || at < 0) return;
  const line = origin.first + text.subarray(0, at).filter((byte) => byte === 0x0a).length;
  throw new PigeonholeError("input", `${origin.file} line ${line} is not UTF-8, or holds U+FFFD. Save it as UTF-8.`);
}

function lengthOf(bytes: Uint8Array): Buffer {
  const int = Buffer.allocUnsafe(4);
  int.writeInt32BE(bytes.length);
  return int;
}

export function parts({ folder, names }: { folder: string; names: string[] }): { parts: string[]; warnings: string[] } {
  const files = names.map((name) => ({ name }));
  const { parts, warnings } = findParts(folder, files);
  return { parts: parts.map(({ name }) => name), warnings };
}

/** Takes all the records of one part, and answers every query from it. */
export async function search(request: { path: string; queries: string[] }, channel: Channel): Promise<Searched> {
  const queries = request.queries.map(parseOrRefuse);
  const wanted = new Set(queries.flatMap((query) => ("error" in query ? [] : termsOf(query))));
  const values = new Map<string, Uint8Array>();
  const summary = emptySummary(request.path);
  for await (const records of checked(recordsOf(channel.input), summary)) {
    for (const { term, value } of records) {
      const spelled = Buffer.from(term).toString();
      if (wanted.has(spelled)) values.set(spelled, new Uint8Array(value));
    }
  }
  return { summary, answers: queries.map((query) => ("error" in query ? null : answerPart(query, values, summary))) };
}

export function answer(request: {
  queries: string[];
  searched: Searched[];
  collection: string;
  lines: number;
}): (PartAnswer | { error: string })[] {
  const { searched, collection, lines } = request;
  const summaries = searched.map(({ summary }) => summary);
  checkFit(summaries, collection, lines);
  return request.queries.map(parseOrRefuse).map((query, i) => {
    const answers = searched.map((part) => part.answers[i] as PartAnswer);
    return "error" in query ? query : unite(query, summaries, answers, lines);
  });
}

function parseOrRefuse(text: string): ReturnType<typeof parse> | { error: string } {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof PigeonholeError) return { error: error.message };
    throw error;
  }
}

async function* recordsOf(frames: AsyncIterable<Buffer>): AsyncGenerator<TermRecord[]> {
  for await (const frame of frames) {
    const input = new Input(frame);
    const records: TermRecord[] = [];
    while (input.left > 0) records.push({ term: input.take(input.int()), value: input.take(input.int()) });
    yield records;
  }
}
