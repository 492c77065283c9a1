// The only place where inputs touch a disk or a bucket.
import { closeSync, openSync, readdirSync, readSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { PigeonholeError } from "../errors.ts";
import type { WritableStorage } from "../storage/types.ts";

export interface Entry {
  /** Under the listed folder, with `/` between folders. */
  name: string;
  bytes: number;
}

/** What a path names. A stream, such as a pipe, can be read only once. */
export type Found =
  { kind: "file"; bytes: number } | { kind: "folder"; entries: Entry[]; unreadable: string[] } | { kind: "stream" };

export interface OpenFile {
  /** Exactly the bytes from `start` up to `end`. They may be put in `spare`, which must have room. */
  read(start: number, end: number, spare?: Uint8Array): Promise<Uint8Array>;
  close(): Promise<void>;
}

const IN_BUCKET = /^s3a?:\/\/([^/]+)\/*(.*)$/s;

export function isInBucket(path: string): boolean {
  return IN_BUCKET.test(path);
}

export function childPath(folder: string, name: string): string {
  return isInBucket(folder) ? `${folder.replace(/\/+$/, "")}/${name}` : join(folder, name);
}

/** One spelling for each place, with `/` between folders and none at the end. */
export function absolutePath(path: string): string {
  const spelled = isInBucket(path) ? path.replace(/^s3a/, "s3") : resolve(path).split(join("/")).join("/");
  return spelled.replace(/\/+$/, "");
}

/** Lists a folder to any depth, but does not enter hidden or `_` folders on a disk. */
export async function findPath(path: string): Promise<Found | undefined> {
  if (isInBucket(path)) return findInBucket(path);
  if (/^[a-z][a-z0-9+.-]+:\/\//i.test(path)) {
    throw new PigeonholeError("usage", `Inputs are paths or s3:// locations, not ${path.split("/")[0]}// addresses.`);
  }
  const stats = stat(path);
  if (!stats) return undefined;
  if (stats.isFile()) return { kind: "file", bytes: stats.size };
  if (!stats.isDirectory()) return { kind: "stream" };
  const folder: Found = { kind: "folder", entries: [], unreadable: [] };
  const walk = (prefix: string, ancestors: string[]): void => {
    const real = onDisk(path, () => realpathSync.native(join(path, prefix)));
    if (ancestors.includes(real)) return;
    for (const name of onDisk(join(path, prefix), () => readdirSync(real))) {
      const child = stat(join(path, prefix, name));
      if (child?.isFile()) folder.entries.push({ name: prefix + name, bytes: child.size });
      else if (isHidden(name)) continue;
      else if (child?.isDirectory()) walk(`${prefix}${name}/`, [...ancestors, real]);
      else folder.unreadable.push(prefix + name);
    }
  };
  walk("", []);
  return folder;
}

/** Hadoop's rule: such files and folders are bookkeeping, unless they are `key=value` folders. */
export function isHidden(name: string): boolean {
  return name.startsWith(".") || (name.startsWith("_") && !name.includes("="));
}

export async function openFile(path: string): Promise<OpenFile> {
  if (isInBucket(path)) {
    const { storage, key } = await openBucket(path);
    return { read: (start, end) => storage.read(key, start, end), close: () => storage.close() };
  }
  // Waiting for the thread pool would take longer than reading from the page cache does.
  const descriptor = onDisk(path, () => openSync(path, "r"));
  return {
    async read(start, end, spare = Buffer.allocUnsafeSlow(end - start)) {
      for (let at = start; at < end; ) {
        const length = Math.min(end - at, 2 ** 30);
        const count = onDisk(path, () => readSync(descriptor, spare, at - start, length, at));
        if (count === 0) throw new PigeonholeError("input", `${path} became shorter while it was being read.`);
        at += count;
      }
      return spare.subarray(0, end - start);
    },
    close: async () => closeSync(descriptor),
  };
}

/** The whole of a small file, or nothing if there is no such file. */
export async function readSmallFile(path: string): Promise<Uint8Array | undefined> {
  const found = await findPath(path);
  if (found?.kind === "stream") return (await import("node:fs/promises")).readFile(path);
  if (found?.kind !== "file") return undefined;
  const file = await openFile(path);
  try {
    return found.bytes === 0 ? new Uint8Array(0) : await file.read(0, found.bytes);
  } finally {
    await file.close();
  }
}

async function openBucket(path: string): Promise<{ storage: WritableStorage; key: string }> {
  const [, bucket, key] = IN_BUCKET.exec(path) as string[];
  const { openWritableStorage } = await import("../storage/open.ts");
  return { storage: await openWritableStorage(`s3://${bucket}`), key };
}

async function findInBucket(path: string): Promise<Found | undefined> {
  const { storage, key } = await openBucket(path);
  try {
    const prefix = key === "" || key.endsWith("/") ? key : `${key}/`;
    const entries: Entry[] = [];
    for await (const { name, bytes } of storage.list(key)) {
      if (name.endsWith("/")) continue;
      if (name === key) return { kind: "file", bytes };
      if (name.startsWith(prefix)) entries.push({ name: name.slice(prefix.length), bytes });
    }
    return entries.length > 0 ? { kind: "folder", entries, unreadable: [] } : undefined;
  } finally {
    await storage.close();
  }
}

function stat(path: string): Stats | undefined {
  return onDisk(path, () => statSync(path, { throwIfNoEntry: false }));
}

function onDisk<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    const reason = (cause as Error).message.replace(/^\w+: ([^,]+),.*/s, "$1");
    throw new PigeonholeError("input", `${path} cannot be read: ${reason}.`, { cause });
  }
}
