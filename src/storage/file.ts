import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { resolve } from "node:path";
import { PigeonholeError } from "../errors.ts";
import { missingFile, shortFile } from "./failures.ts";
import type { Storage } from "./types.ts";

/** A quarter of the 1,024 open files that a serverless function is allowed. */
const KEPT_DESCRIPTORS = 256;

const ADVICE: Record<string, string> = {
  ENOSPC: "the disk is full. Free some space and try again",
  EDQUOT: "the disk quota is used up. Free some space and try again",
  EFBIG: "the file would be larger than this disk or process allows",
  EACCES: "access is denied. Check the folder's permissions",
  EPERM: "access is denied. Check the folder's permissions",
  EROFS: "the disk is read-only",
  ENOTDIR: "a part of the path is a file, not a folder. Choose another location",
  EMFILE: "this process has too many open files. Raise its limit (ulimit -n)",
};

export function diskError(action: string, path: string, cause: unknown): PigeonholeError {
  if (cause instanceof PigeonholeError) return cause;
  const { code = "", message } = cause as NodeJS.ErrnoException;
  return new PigeonholeError("storage", `Cannot ${action} ${path}: ${ADVICE[code] ?? message}.`, { cause });
}

export function isAbsent(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === "ENOENT" || code === "ENOTDIR";
}

/** Reads an index in a folder. It never writes, so it works on a read-only disk. */
export class FileStorage implements Storage {
  readonly location: string;
  /** Oldest first. Every read is synchronous, so none is in use when it is closed. */
  private readonly descriptors = new Map<string, number>();

  constructor(folder: string) {
    this.location = resolve(folder);
  }

  readInto(name: string, start: number, target: Uint8Array, offset: number, length: number): void {
    try {
      const descriptor = this.descriptors.get(name) ?? this.open(name);
      for (let done = 0; done < length; ) {
        const count = readSync(descriptor, target, offset + done, Math.min(length - done, 2 ** 30), start + done);
        if (count === 0) throw shortFile(this.location, name, start + length);
        done += count;
      }
    } catch (error) {
      throw isAbsent(error) ? missingFile(this.location, name) : diskError("read", this.path(name), error);
    }
  }

  async read(name: string, start: number, end: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(end - start);
    this.readInto(name, start, bytes, 0, bytes.length);
    return bytes;
  }

  async get(name: string): Promise<{ bytes: Uint8Array; tag: string } | undefined> {
    try {
      const file = readFileSync(this.path(name));
      // The contents are their own tag: times and inode numbers can repeat, and a hash would slow every start.
      return { bytes: new Uint8Array(file), tag: file.toString("latin1") };
    } catch (error) {
      if (isAbsent(error)) return undefined;
      throw diskError("read", this.path(name), error);
    }
  }

  /** An open descriptor would keep a removed file on the disk. */
  async keepOnly(names: string[]): Promise<void> {
    for (const name of this.descriptors.keys()) if (!names.includes(name)) this.release(name);
  }

  async close(): Promise<void> {
    for (const name of this.descriptors.keys()) this.release(name);
  }

  protected path(name: string): string {
    return resolve(this.location, name);
  }

  protected release(name: string): void {
    const descriptor = this.descriptors.get(name);
    if (descriptor === undefined) return;
    this.descriptors.delete(name);
    closeSync(descriptor);
  }

  private open(name: string): number {
    if (this.descriptors.size >= KEPT_DESCRIPTORS) this.release(this.descriptors.keys().next().value as string);
    const descriptor = openSync(this.path(name), "r");
    this.descriptors.set(name, descriptor);
    return descriptor;
  }
}
