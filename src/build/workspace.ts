import { commit, mayHaveLanded } from "../catalog/commit.ts";
import { findHead } from "../catalog/manifest.ts";
import { filesOf, namedAtMs } from "../catalog/names.ts";
import type { History } from "../catalog/record.ts";
import type { Contents, Manifest } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import { Reader } from "../split/reader.ts";
import { openWritableStorage } from "../storage/open.ts";
import type { WritableStorage } from "../storage/types.ts";
import { canStartThreads } from "./lanes.ts";

/** Writers look up ids and lengths, and stream the rest. */
const CACHE_BYTES = 48 * 1024 * 1024;

/** A path or an `s3://` address; or storage of the caller's own, which is then used from one thread and left open. */
export type WritableLocation = string | WritableStorage;

export interface WriteOptions {
  index: WritableLocation;
  /** Stops the write, unless it is already being published. It then throws the signal's reason, and leaves no file. */
  signal?: AbortSignal;
}

/** One write to an index. It knows the files that the write has made, and removes those that it did not publish. */
export class Workspace {
  readonly storage: WritableStorage;
  readonly signal: AbortSignal | undefined;
  readonly #isOwn: boolean;
  readonly #files = new Set<string>();
  #reader: Reader | undefined;

  static async use<Result>(
    { index: location, signal }: WriteOptions,
    work: (workspace: Workspace) => Promise<Result>,
  ): Promise<Result> {
    const isOwn = typeof location === "string";
    const workspace = new Workspace(isOwn ? await openWritableStorage(location) : location, isOwn, signal);
    const startedMs = Date.now();
    try {
      return await work(workspace);
    } catch (cause) {
      const swept = (await workspace.#historyAfter(cause))?.swept;
      if (!swept || namedAtMs(swept) < startedMs) throw cause;
      throw new PigeonholeError(
        "conflict",
        `A purge or vacuum of ${workspace.storage.location} removed files of this write. Nothing was changed. Try again.`,
        { cause },
      );
    } finally {
      await workspace.discard();
      if (isOwn) await workspace.storage.close();
    }
  }

  private constructor(storage: WritableStorage, isOwn: boolean, signal: AbortSignal | undefined) {
    this.storage = storage;
    this.#isOwn = isOwn;
    this.signal = signal;
  }

  /** Whether other threads can be started, and open the same storage. */
  get isShareable(): boolean {
    return this.#isOwn && canStartThreads();
  }

  get reader(): Reader {
    this.#reader ??= new Reader(this.storage, CACHE_BYTES);
    return this.#reader;
  }

  own(names: string[]): void {
    for (const name of names) this.#files.add(name);
  }

  /** As the catalog's `commit`. It starts again if a purge or vacuum removes the version that `change` is reading. */
  async commit(
    change: (current: Manifest | undefined) => Promise<Contents | undefined>,
  ): Promise<Manifest | undefined> {
    let base = Number.POSITIVE_INFINITY;
    try {
      const manifest = await commit(this.storage, async (current) => {
        base = current?.version ?? base;
        const contents = await change(current);
        this.signal?.throwIfAborted();
        return contents;
      });
      for (const name of manifest ? filesOf(manifest) : []) this.#files.delete(name);
      return manifest;
    } catch (error) {
      if (mayHaveLanded(error)) this.#files.clear();
      if (base < ((await this.#historyAfter(error))?.oldest ?? 0)) return this.commit(change);
      throw error;
    }
  }

  /** What has been removed on purpose, if the error may be that of a missing file. */
  async #historyAfter(error: unknown): Promise<History | undefined> {
    if (!(error instanceof PigeonholeError) || error.code !== "damaged") return undefined;
    return (await findHead(this.storage).catch(() => undefined))?.history;
  }

  /** Removes the files that are not published. What cannot be removed now is left to vacuum. */
  async discard(): Promise<void> {
    const names = [...this.#files];
    this.#files.clear();
    if (names.length > 0) await this.storage.remove(names).catch(() => {});
  }
}
