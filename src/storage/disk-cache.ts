import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { appendFile, mkdir, open, readdir, rename, rm, rmdir, stat, truncate, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { PigeonholeError } from "../errors.ts";
import { diskError, isAbsent } from "./file.ts";
import { randomHex } from "./names.ts";
import type { Storage } from "./types.ts";

// <folder>/pigeonhole-ranges/
//   written                                   one byte for each block cached since the last trim, by any process
//   <hash of location>/<file>/<start>-<end>   one range; its modification time is its last use

export interface CachedStorage extends Storage {
  /** Drops all that is cached of these files, under whatever location they were read. */
  forget(names: string[]): Promise<void>;
  /** Drops all that is cached of this location's other files. */
  keepOnly(names: string[]): Promise<void>;
}

/** A disk gives out space in blocks. */
const BLOCK_BYTES = 4096;
/** The part of the cache that a trim frees, and that may be written before the next. */
const SLACK = 1 / 8;
/** Only these files never change, and their names are never used twice. */
const IMMUTABLE = /^(splits|deletes)\/[\w-]+\.\w+$/;

/** Keeps the ranges read from `storage` in a folder, which any number of processes and indexes may share. */
export function withDiskCache(storage: Storage, { folder, bytes }: { folder: string; bytes: number }): CachedStorage {
  if (!(bytes > 0))
    throw new PigeonholeError("usage", `The disk cache's size must be a positive number, not ${bytes}.`);
  const root = resolve(folder, "pigeonhole-ranges");
  const home = join(root, createHash("sha256").update(storage.location).digest("hex").slice(0, 32));
  try {
    mkdirSync(root, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw diskError("keep a cache in", resolve(folder), error);
  }

  async function fetchAndKeep(name: string, start: number, end: number, ranges: string): Promise<Uint8Array> {
    // The draft exists before the fetch, so a purge in any process deletes it, and the range cannot land afterwards.
    const draft = join(ranges, `${randomHex(16)}.draft`);
    try {
      await quietly(async () => {
        await mkdir(ranges, { recursive: true });
        await writeFile(draft, "");
      });
      const fetched = await storage.read(name, start, end);
      await quietly(async () => {
        await writeFile(draft, fetched, { flag: "r+" });
        await rename(draft, join(ranges, `${start}-${end}`));
        await account(root, fetched.length, bytes);
      });
      return fetched;
    } finally {
      await quietly(() => rm(draft, { force: true }));
    }
  }

  return {
    location: storage.location,
    async read(name, start, end) {
      if (!IMMUTABLE.test(name) || end - start > bytes * SLACK) return storage.read(name, start, end);
      const ranges = join(home, folderName(name));
      return (await quietly(() => lookUp(ranges, start, end))) ?? fetchAndKeep(name, start, end, ranges);
    },
    get: (name) => storage.get(name),
    close: () => storage.close(),
    async forget(names) {
      const doomed = new Set(names.map(folderName));
      for (const location of await namesIn(root)) await drop(join(root, location), (file) => doomed.has(file));
    },
    async keepOnly(names) {
      const kept = new Set(names.map(folderName));
      await drop(home, (file) => !kept.has(file));
    },
  };
}

function folderName(name: string): string {
  return name.replace("/", "-");
}

/** A cache that is full, or that another process is trimming, must not fail a read. */
function quietly<T>(step: () => Promise<T>): Promise<T | undefined> {
  return step().catch(() => undefined);
}

async function namesIn(folder: string): Promise<string[]> {
  try {
    return await readdir(folder);
  } catch (error) {
    if (isAbsent(error)) return [];
    throw diskError("list", folder, error);
  }
}

/** Not quiet: a purge must not report success while a copy remains. */
async function drop(location: string, isDoomed: (file: string) => boolean): Promise<void> {
  for (const file of (await namesIn(location)).filter(isDoomed)) {
    await rm(join(location, file), { recursive: true, force: true, maxRetries: 5 }).catch((error) => {
      throw diskError("remove", join(location, file), error);
    });
  }
}

/** The bytes, from the very range if it is cached, and else from any that contains it. */
async function lookUp(ranges: string, start: number, end: number): Promise<Uint8Array | undefined> {
  const exact = await quietly(() => readCached(join(ranges, `${start}-${end}`), 0, end - start));
  if (exact) return exact;
  for (const entry of await readdir(ranges)) {
    const [from, to] = entry.split("-").map(Number);
    if (from <= start && end <= to) return readCached(join(ranges, entry), start - from, end - start);
  }
  return undefined;
}

async function readCached(path: string, offset: number, length: number): Promise<Uint8Array | undefined> {
  const file = await open(path, "r");
  try {
    const { bytesRead, buffer } = await file.read(new Uint8Array(length), 0, length, offset);
    await quietly(() => file.utimes(new Date(), new Date()));
    return bytesRead === length ? buffer : undefined;
  } finally {
    await file.close();
  }
}

function blocksOf(bytes: number): number {
  return Math.max(1, Math.ceil(bytes / BLOCK_BYTES));
}

/** Appends are atomic, so processes share one count without a lock, and none has to measure the cache at its start. */
async function account(root: string, added: number, limit: number): Promise<void> {
  const ledger = join(root, "written");
  await appendFile(ledger, new Uint8Array(blocksOf(added)));
  if ((await stat(ledger)).size * BLOCK_BYTES < limit * SLACK) return;
  await truncate(ledger);
  await trim(root, limit * (1 - SLACK));
}

/** Removes the ranges used longest ago. */
async function trim(root: string, limit: number): Promise<void> {
  const entries: { path: string; bytes: number; usedMs: number }[] = [];
  for (const location of await namesIn(root)) {
    for (const file of await namesIn(join(root, location))) {
      const ranges = join(root, location, file);
      const names = await namesIn(ranges);
      if (names.length === 0) await quietly(() => rmdir(ranges));
      for (const path of names.map((name) => join(ranges, name))) {
        const stats = await quietly(() => stat(path));
        if (stats) entries.push({ path, bytes: blocksOf(stats.size) * BLOCK_BYTES, usedMs: stats.mtimeMs });
      }
    }
  }
  let total = 0;
  for (const { path, bytes } of entries.sort((a, b) => b.usedMs - a.usedMs)) {
    total += bytes;
    if (total > limit) await rm(path, { force: true });
  }
}
