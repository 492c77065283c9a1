import { unlessAborted } from "../build/abort.ts";
import { budgetOf, checkResources, checkWhole, type Resources } from "../build/ingest.ts";
import { PigeonholeError } from "../errors.ts";
import { SUCCESS } from "../sources/manifest.ts";
import type { SourceReport } from "../sources/types.ts";
import { openWritableStorage } from "../storage/open.ts";
import { openCollection, withLines } from "./collection.ts";
import { listFiles, MOST_PARTS, partName } from "./folder.ts";
import { allEnded, divide } from "./threads.ts";

export interface PartsOptions extends Resources {
  /** A text file with one document on each line. */
  input: string;
  /** A folder or an `s3://` prefix that is new or empty. */
  output: string;
  partitions: number;
  encoding?: string;
  signal?: AbortSignal;
}

export interface PartsReport extends Pick<SourceReport, "skipped" | "decoded"> {
  documents: number;
  partitions: number;
}

/** The first id of each part, and then the number of lines. Parts differ in size by one line at most. */
export function partEdges(lines: number, partitions: number): number[] {
  checkWhole("partitions", partitions, MOST_PARTS);
  const edge = (part: number): bigint => (BigInt(part) * BigInt(lines)) / BigInt(partitions);
  return Array.from({ length: partitions + 1 }, (_, part) => Number(edge(part)));
}

export function notEmpty(output: string): PigeonholeError {
  return new PigeonholeError("usage", `${output} is not empty. Remove it, or choose a new folder.`);
}

/** Writes a collection's postings as Hadoop part files. If it fails or is aborted, it leaves none. */
export async function buildParts(options: PartsOptions): Promise<PartsReport> {
  const { input, output, partitions, encoding, signal } = options;
  checkResources(options);
  checkWhole("partitions", partitions, MOST_PARTS);
  const source = await unlessAborted(openCollection(input, encoding), signal);
  const storage = await openWritableStorage(output);
  try {
    if ((await listFiles(storage)).length > 0) throw notEmpty(output);
    const counting = withLines(source, (lines) => lines.count());
    const documents = await unlessAborted(counting, signal);
    const { skipped, decoded } = source.report();
    const edges = partEdges(documents, partitions);
    const ranges = edges.slice(1).map((to, number) => ({ number, from: edges[number], to }));
    const budget = budgetOf(options);
    // A stream has no size, and so stays on the one thread that can read it again.
    const shares = divide(ranges, budget.threads, source.inputBytes ?? 0);
    const stopped = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const stop = (): void => void Atomics.store(stopped, 0, 1);
    const writing = { input, encoding, output, memoryBytes: budget.memoryBytes / budget.threads, stopped };
    signal?.addEventListener("abort", stop);
    try {
      await allEnded(shares.map(({ thread, parts }) => thread.write({ ...writing, parts }, source)));
      signal?.throwIfAborted();
      await (await storage.create(SUCCESS)).finish();
    } catch (error) {
      await storage.remove(ranges.map(({ number }) => partName(number))).catch(() => {});
      throw signal?.aborted ? signal.reason : error;
    } finally {
      signal?.removeEventListener("abort", stop);
      await Promise.all(shares.map(({ thread }) => thread.close()));
    }
    return { documents, partitions, skipped, decoded };
  } finally {
    await source.close();
    await storage.close();
  }
}
