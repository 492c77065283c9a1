// The files by which a job says that it has finished, and what it wrote.
import { posix } from "node:path";
import { PigeonholeError } from "../errors.ts";
import { childPath, findPath, isHidden, readSmallFile } from "./access.ts";
import type { SourceReport } from "./types.ts";

export const MANIFEST = "_manifest.json";
export const SUCCESS = "_SUCCESS";
export const PASSAGES_FOLDER = "passages";
export const BOOKS_TABLE = "books.parquet";

export interface Manifest {
  /** The records in the folder. */
  passages?: number;
  /** In a reading list. */
  books?: number;
  /** The books that were not UTF-8, so that the encoding audit still hears of them. */
  decoded?: SourceReport["decoded"];
}

/** A folder of passages, beside a table of their books. */
export interface ReadingList {
  folder: string;
  tables: { path: string; data: number }[];
  decoded: SourceReport["decoded"];
}

export async function readManifest(path: string): Promise<Manifest> {
  const text = new TextDecoder().decode(await readSmallFile(path));
  try {
    const { passages, books, decoded } = JSON.parse(text);
    if (passages === undefined || (Number.isSafeInteger(passages) && passages >= 0)) {
      return { passages, books, decoded: Array.isArray(decoded) ? decoded : undefined };
    }
  } catch {}
  throw new PigeonholeError("input", `${path} is damaged: it should hold JSON such as {"passages": 1000}.`);
}

/** The marker of a job, when a folder is one part of its output: a partition, or a reading list's passages. */
export async function outerMarker(folder: string): Promise<string | undefined> {
  const parent = posix.dirname(folder);
  const name = posix.basename(folder);
  if (name !== PASSAGES_FOLDER && !name.includes("=")) return undefined;
  const marker = `${parent}/${name === PASSAGES_FOLDER ? MANIFEST : SUCCESS}`;
  return (await findPath(marker))?.kind === "file"
    ? marker
    : name === PASSAGES_FOLDER
      ? undefined
      : outerMarker(parent);
}

/** The books table is one file, or a folder of them as a job writes it. */
export async function findReadingList(folder: string, manifest: Manifest): Promise<ReadingList | undefined> {
  if (manifest.passages === undefined) return undefined;
  for (const path of [childPath(folder, BOOKS_TABLE), childPath(folder, "books")]) {
    const found = await findPath(path);
    const parts =
      found?.kind === "folder" ? found.entries.filter(({ name }) => !isHidden(name) && name.endsWith(".parquet")) : [];
    const tables =
      found?.kind === "file"
        ? [{ path, data: found.bytes }]
        : parts.map(({ name, bytes }) => ({ path: childPath(path, name), data: bytes }));
    if (tables.length > 0) return { folder, tables, decoded: manifest.decoded ?? [] };
  }
  if (manifest.books === undefined) return undefined;
  throw new PigeonholeError("input", `The reading list ${folder} has lost its ${BOOKS_TABLE}. Write the list again.`);
}
