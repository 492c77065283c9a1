import { availableParallelism } from "node:os";
import { checkResources } from "../build/ingest.ts";
import type { Source } from "../sources/types.ts";
import { openWritableStorage } from "../storage/open.ts";
import { openCollection, withLines } from "./collection.ts";
import { checkFit, parse, unite } from "./evaluate.ts";
import { findOverlap, findParts, listFiles } from "./folder.ts";
import type { PartSummary } from "./part.ts";
import { decodePostings } from "./postings.ts";
import { allEnded, divide, type Thread } from "./threads.ts";

/** Shaped as a `SearchResult` is. */
export interface LineHits {
  total: number;
  hits: { id: string; score: number; doc: { text: string } }[];
}

export interface PartsCheck {
  parts: PartSummary[];
  warnings: string[];
  /** For the chosen term, in each part that has it: its `[id, tf]` postings, and its value's bytes. */
  term?: { path: string; postings: [id: number, tf: number][]; hex: string }[];
}

export function lineHit(id: number, text: string): LineHits["hits"][0] {
  return { id: String(id), score: 0, doc: { text } };
}

/** A folder of part files, checked whole and shared among threads. */
export class Parts {
  readonly summaries: PartSummary[] = [];
  readonly warnings: string[];
  readonly #threads: Thread[];

  static async open(folder: string, threads: number = availableParallelism()): Promise<Parts> {
    checkResources({ threads });
    const storage = await openWritableStorage(folder);
    const found = findParts(folder, await listFiles(storage).finally(() => storage.close()));
    const bytes = found.parts.reduce((sum, part) => sum + part.bytes, 0);
    const shares = divide(found.parts, threads, bytes);
    const opened = new Parts(
      shares.map(({ thread }) => thread),
      found.warnings,
    );
    try {
      const summaries = await allEnded(shares.map(({ thread, parts }) => thread.open({ folder, files: parts })));
      for (const summary of summaries.flat()) opened.summaries.push(summary);
      return opened;
    } catch (error) {
      await opened.close();
      throw error;
    }
  }

  private constructor(threads: Thread[], warnings: string[]) {
    this.#threads = threads;
    this.warnings = warnings;
  }

  /** One result for each part, in order. */
  async ask<Result>(call: (thread: Thread) => Promise<Result[]>): Promise<Result[]> {
    return (await allEnded(this.#threads.map(call))).flat() as Result[];
  }

  async close(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.close()));
  }
}

export interface SearchPartsOptions {
  index: string;
  collection: string;
  encoding?: string;
  threads?: number;
}

/** Calls `work` with a function that answers postfix queries, one at a time. */
export async function searchParts<Result>(
  { index, collection, encoding, threads }: SearchPartsOptions,
  work: (search: (query: string) => Promise<LineHits>, warnings: string[]) => Promise<Result>,
): Promise<Result> {
  const source = await openCollection(collection, encoding);
  let parts: Parts | undefined;
  try {
    const lines = await withLines(source, (lines) => lines.count());
    const opened = await Parts.open(index, threads);
    parts = opened;
    checkFit(opened.summaries, collection, lines);
    return await work((query) => search(opened, source, lines, query), opened.warnings);
  } finally {
    await parts?.close();
    await source.close();
  }
}

async function search(parts: Parts, source: Source, count: number, text: string): Promise<LineHits> {
  const query = parse(text);
  const { total, first } = unite(query, parts.summaries, await parts.ask((thread) => thread.answer(text)), count);
  return withLines(source, async (lines) => {
    const hits: LineHits["hits"] = [];
    for (const id of first) hits.push(lineHit(id, (await lines.text(id)) as string));
    return { total, hits };
  });
}

/** Validates every record of a folder's part files. Throws a `damaged` error that names the first fault. */
export async function checkParts(folder: string, term?: string, threads?: number): Promise<PartsCheck> {
  const parts = await Parts.open(folder, threads);
  try {
    const { summaries } = parts;
    const check = { parts: summaries, warnings: parts.warnings.concat(findOverlap(summaries) ?? []) };
    if (term === undefined) return check;
    const values = await parts.ask((thread) => thread.find(term));
    const found = values.flatMap((value, number) => {
      if (!value) return [];
      const postings: [number, number][] = [];
      decodePostings(value, (id, tf) => postings.push([id, tf]));
      return { path: summaries[number].path, postings, hex: Buffer.from(value).toString("hex") };
    });
    return { ...check, term: found };
  } finally {
    await parts.close();
  }
}
