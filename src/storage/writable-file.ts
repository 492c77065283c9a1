import { mkdirSync, readdirSync, renameSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { dirname } from "node:path";
import { PutFailure, removedWhileWriting } from "./failures.ts";
import { diskError, FileStorage, isAbsent } from "./file.ts";
import { type Disk, swap } from "./swap.ts";
import type { Condition, ListedFile, Upload, WritableStorage } from "./types.ts";

/** Reads and writes an index in a folder. Nothing is created until something is written. */
export class WritableFileStorage extends FileStorage implements WritableStorage {
  readonly enforcesConditions = true;

  private readonly disk: Disk = {
    write: async (name, bytes) => {
      const file = await createFile(this.path(name));
      try {
        writeFileSync(file.fd, bytes);
        await file.sync();
      } finally {
        await file.close();
      }
    },
    rename: async (from, to) => {
      await makeFolder(dirname(this.path(to)));
      return ifPresent(() => renameSync(this.path(from), this.path(to)));
    },
    unlink: async (name) => void ifPresent(() => unlinkSync(this.path(name))),
    names: async (folder) => readdirSync(this.path(folder)).map((name) => `${folder}/${name}`),
    tag: async (name) => (await this.get(name))?.tag,
    sync: (name) => syncFolder(dirname(this.path(name))),
  };

  async create(name: string): Promise<Upload> {
    const path = this.path(name);
    const file = await createFile(path).catch((error) => {
      throw diskError("write", path, error);
    });
    const abort = async () => void (await Promise.allSettled([file.close(), this.remove([name])]));
    const orAbort = async (step: () => unknown) => {
      try {
        await step();
      } catch (error) {
        await abort();
        throw diskError("write", path, error);
      }
    };
    return {
      write: (bytes) => orAbort(() => writeFileSync(file.fd, bytes)),
      finish: () =>
        orAbort(async () => {
          await file.sync();
          await file.close();
          if (!ifPresent(() => statSync(path))) throw removedWhileWriting(path);
          await syncFolder(dirname(path));
        }),
      abort,
    };
  }

  async put(name: string, bytes: Uint8Array, condition?: Condition): Promise<boolean> {
    try {
      return await swap(this.disk, name, bytes, condition);
    } catch (error) {
      if (!(error instanceof PutFailure)) throw diskError("write", this.path(name), error);
      throw new PutFailure(error.effect, diskError("write", this.path(name), error.cause));
    } finally {
      this.release(name);
    }
  }

  async *list(prefix: string): AsyncIterable<ListedFile> {
    try {
      yield* this.walk(prefix.slice(0, prefix.lastIndexOf("/") + 1), prefix);
    } catch (error) {
      throw diskError("list", this.path(prefix), error);
    }
  }

  async remove(names: string[]): Promise<void> {
    const folders = new Set<string>();
    try {
      for (const name of names) {
        this.release(name);
        if (ifPresent(() => unlinkSync(this.path(name)))) folders.add(dirname(this.path(name)));
      }
      // A purged file must not come back after a power cut.
      for (const folder of folders) await syncFolder(folder);
    } catch (error) {
      throw diskError("remove files from", this.location, error);
    }
  }

  private *walk(folder: string, prefix: string): Iterable<ListedFile> {
    if (!statSync(this.path(folder), { throwIfNoEntry: false })) return;
    for (const entry of readdirSync(this.path(folder), { withFileTypes: true })) {
      const name = folder + entry.name;
      // The root of a mounted volume has this folder, which only the superuser may read.
      if (!name.startsWith(prefix) || name === "lost+found") continue;
      if (entry.isDirectory()) {
        yield* this.walk(`${name}/`, prefix);
      } else {
        const stats = statSync(this.path(name), { throwIfNoEntry: false });
        if (stats) yield { name, bytes: stats.size, modifiedMs: Math.floor(stats.mtimeMs) };
      }
    }
  }
}

function ifPresent(step: () => unknown): boolean {
  try {
    step();
    return true;
  } catch (error) {
    if (isAbsent(error)) return false;
    throw error;
  }
}

async function createFile(path: string): Promise<FileHandle> {
  await makeFolder(dirname(path));
  return open(path, "wx");
}

/** A new folder is durable only once the folder that holds it is synced. */
async function makeFolder(folder: string): Promise<void> {
  const first = mkdirSync(folder, { recursive: true });
  if (first === undefined) return;
  for (let made = folder; made.length >= first.length; made = dirname(made)) await syncFolder(dirname(made));
}

async function syncFolder(folder: string): Promise<void> {
  // Windows cannot sync a folder.
  if (process.platform === "win32") return;
  const handle = await open(folder, "r");
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}
