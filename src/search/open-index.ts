import { readManifest } from "../catalog/manifest.ts";
import { filesOf } from "../catalog/names.ts";
import type { Manifest } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import type { Schema } from "../schema/types.ts";
import { Reader } from "../split/reader.ts";
import type { Storage } from "../storage/types.ts";
import { type About, aboutOf } from "./about.ts";
import type { ExportRequest } from "./export.ts";
import { type IndexInfo, infoOf, type Verification, verifyAll } from "./info.ts";
import { search } from "./search.ts";
import { Snapshot } from "./snapshot.ts";
import type { Suggestion } from "./suggest.ts";
import type { Document, Hit, Reads, SearchRequest, SearchResult } from "./types.ts";

const MB = 1024 * 1024;
/** WebAssembly has 4 GB, and a search needs room beside the cache. */
const MOST_CACHE_MB = 3000;

export interface IndexOptions {
  /** The version to open. Default: the current one. */
  at?: number;
  /** Megabytes of memory for what searches have read and decoded. Default: a quarter of what is free, up to 1,536. */
  cacheMb?: number;
  /** Looks for a newer version this often. Default: only when `refresh` is called. */
  refreshMs?: number;
  /** Told when a timed refresh fails. The index stays on its version, and tries again. */
  onRefreshError?(error: Error): void;
}

/** An open index. It stays on one version until it is refreshed, and each search sees one version whole. */
export class Index<Doc = Document> {
  readonly #reader: Reader;
  readonly #options: IndexOptions;
  #manifest: Manifest;
  #snapshot: Snapshot | undefined;
  /** What opening read, which the first explained search reports with its own. */
  #opening: Reads | undefined;
  #refreshing: Promise<unknown> = Promise.resolve();
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** Takes over the storage, and closes it when it is closed. Programs call `open` instead. */
  static async open<Doc>(storage: Storage, options: IndexOptions = {}): Promise<Index<Doc>> {
    try {
      checkOptions(options);
      const reader = new Reader(storage, options.cacheMb === undefined ? undefined : options.cacheMb * MB);
      const manifest = await readManifest(storage, options.at);
      const fetcher = reader.fetcher();
      const index = new Index<Doc>(options, manifest, await Snapshot.open(reader, manifest, undefined, fetcher));
      const reads = storage.readInto ? 0 : 1;
      index.#opening = { requests: fetcher.requests + 1, bytes: fetcher.bytes, roundTrips: fetcher.roundTrips + reads };
      if (options.at === undefined) await storage.keepOnly?.(filesOf(manifest));
      return index;
    } catch (error) {
      await storage.close();
      throw error;
    }
  }

  private constructor(options: IndexOptions, manifest: Manifest, snapshot: Snapshot) {
    this.#reader = snapshot.reader;
    this.#options = options;
    this.#manifest = manifest;
    this.#snapshot = snapshot;
    this.#scheduleRefresh();
  }

  get version(): number {
    return this.#manifest.version;
  }

  get schema(): Schema {
    return structuredClone(this.#manifest.schema);
  }

  /** The number of documents. */
  get documents(): number {
    return this.#current().documents;
  }

  /**
   * Finds, counts, ranks, sorts and aggregates documents.
   *
   *     const { total, hits } = await index.search({ query: '"white whale" +ahab', top: 10 });
   */
  search(request: SearchRequest = {}): Promise<SearchResult<Doc>> {
    try {
      const opening = this.#opening;
      this.#opening = undefined;
      return Promise.resolve(search(this.#current(), request, opening)) as Promise<SearchResult<Doc>>;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** The version, its schema and audits, and the spread of each field's values. It reads nothing. */
  about(): About {
    return aboutOf(this.#current(), this.#manifest);
  }

  /**
   * Every hit, in input order or by `sort`, in bounded memory. All come from the version that is current when the
   * first is asked for.
   *
   *     for await (const { id, doc } of index.export({ query: "whale" })) console.log(id, doc);
   */
  async *export(request: ExportRequest = {}): AsyncIterable<Hit<Doc>> {
    const snapshot = this.#current().hold();
    try {
      const { exportBatches, exportedHit } = await import("./export.ts");
      for await (const batch of exportBatches(snapshot, request)) {
        for (const hit of batch) yield exportedHit(hit, request.fields) as Hit<Doc>;
        this.#current();
      }
    } finally {
      snapshot.release();
    }
  }

  /** For each word of the query that no document holds, the nearest words that some do. It keeps within `filter`. */
  suggest(request: SearchRequest): Promise<Suggestion[]> {
    return this.withSnapshot(async (snapshot) => (await import("./suggest.ts")).suggest(snapshot, request));
  }

  /** The version's size, schema, splits and audits. It reads every dictionary, to count distinct terms. */
  async info(): Promise<IndexInfo> {
    const manifest = this.#manifest;
    return this.withSnapshot((snapshot) => infoOf(snapshot, manifest));
  }

  /** Reads every byte of the version. Throws a `damaged` error that names each file which is not as it was written. */
  verify(): Promise<Verification> {
    return this.withSnapshot(verifyAll);
  }

  /** Moves to the current version, and says whether that was another. Searches under way end on the old one. */
  refresh(): Promise<boolean> {
    const refreshed = this.#refreshing.then(() => this.#moveToCurrent());
    this.#refreshing = refreshed.catch(() => {});
    return refreshed;
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    // The kernel's memory goes with the last reference to it, so nothing is freed piece by piece.
    this.#snapshot = undefined;
    await this.#refreshing;
    await this.#reader.storage.close();
  }

  /** @internal Keeps the present version open for the length of some work. */
  async withSnapshot<Result>(work: (snapshot: Snapshot) => Promise<Result>): Promise<Result> {
    const snapshot = this.#current().hold();
    try {
      return await work(snapshot);
    } finally {
      snapshot.release();
    }
  }

  #current(): Snapshot {
    if (this.#snapshot) return this.#snapshot;
    throw new PigeonholeError("usage", `The index at ${this.#reader.storage.location} is closed. Open it again.`);
  }

  async #moveToCurrent(): Promise<boolean> {
    const previous = this.#current();
    const { storage } = this.#reader;
    const manifest = await readManifest(storage);
    if (manifest.commit === this.#manifest.commit) return false;
    const snapshot = await Snapshot.open(this.#reader, manifest, previous);
    if (!this.#snapshot) return false;
    this.#manifest = manifest;
    this.#snapshot = snapshot;
    previous.release();
    await storage.keepOnly?.(filesOf(manifest));
    return true;
  }

  #scheduleRefresh(): void {
    const { refreshMs, onRefreshError } = this.#options;
    if (refreshMs === undefined || !this.#snapshot) return;
    const tick = (): Promise<unknown> =>
      this.refresh()
        .catch((error) => this.#snapshot && onRefreshError?.(error))
        .finally(() => this.#scheduleRefresh());
    this.#timer = setTimeout(tick, refreshMs);
    // An open index does not keep a program running. A browser's timer is a plain number.
    this.#timer.unref?.();
  }
}

function checkOptions({ at, cacheMb, refreshMs, onRefreshError: _, ...others }: IndexOptions): void {
  const refuse = (message: string): never => {
    throw new PigeonholeError("usage", message);
  };
  const [unknown] = Object.keys(others);
  if (unknown)
    refuse(`open has no option "${unknown}". It takes at, cacheMb, diskCache, refreshMs and onRefreshError.`);
  if (at !== undefined && !(Number.isInteger(at) && at >= 1)) refuse(`"at" must be a version number, not ${at}.`);
  if (cacheMb !== undefined && !(cacheMb >= 0 && cacheMb <= MOST_CACHE_MB)) {
    refuse(`"cacheMb" must be from 0 to ${MOST_CACHE_MB}, not ${cacheMb}.`);
  }
  if (refreshMs === undefined) return;
  if (!(refreshMs > 0 && refreshMs < 2 ** 31)) refuse(`"refreshMs" must be a positive number, not ${refreshMs}.`);
  if (at !== undefined) refuse('An index opened "at" a version stays on it, so it takes no "refreshMs".');
}
