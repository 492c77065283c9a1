import { setImmediate } from "node:timers/promises";
import { filesOf } from "../catalog/names.ts";
import type { Manifest } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import type { readHits } from "../search/hits.ts";
import { search } from "../search/search.ts";
import { Snapshot } from "../search/snapshot.ts";
import type { SearchRequest, SearchResult } from "../search/types.ts";
import { Reader } from "../split/reader.ts";
import type { Storage } from "../storage/types.ts";
import { outOfTime } from "./failures.ts";
import { now } from "./types.ts";

/** Thrown by a search that would hold its thread for longer than a turn. It has time left to run on another. */
export class Outgrown extends Error {}

/** Ends a search that computes for too long at one stretch. Waiting for storage holds up nobody, and does not count. */
class TurnReader extends Reader {
  turnMs = Number.POSITIVE_INFINITY;

  override setDeadline(deadline: number): void {
    super.setDeadline(Math.min(deadline, performance.now() + this.turnMs));
  }
}

/** One thread's view of the index. It is told which version to be on, so that all threads agree. */
export class Searcher {
  readonly #reader: TurnReader;
  #open: { manifest: Manifest; snapshot: Snapshot } | undefined;

  constructor(storage: Storage, cacheBytes: number, turnMs: number) {
    this.#reader = new TurnReader(storage, cacheBytes);
    this.#reader.turnMs = turnMs;
  }

  get manifest(): Manifest | undefined {
    return this.#open?.manifest;
  }

  /** Visits under way end on the old version. Await it before the next call. */
  async move(manifest: Manifest): Promise<void> {
    const previous = this.#open;
    if (manifest.commit === previous?.manifest.commit) return;
    this.#open = { manifest, snapshot: await Snapshot.open(this.#reader, manifest, previous?.snapshot) };
    previous?.snapshot.release();
    await this.#reader.storage.keepOnly?.(filesOf(manifest));
  }

  /** The caller must `end` it. */
  visit(arrived: number, timeoutMs: number): Visit {
    const { manifest, snapshot } = this.#open as { manifest: Manifest; snapshot: Snapshot };
    return new Visit(manifest, snapshot.hold(), arrived, timeoutMs, this.#reader.turnMs);
  }
}

/** One request's hold on one version, through however many searches it makes. */
export class Visit {
  readonly manifest: Manifest;
  readonly snapshot: Snapshot;
  readonly #arrived: number;
  readonly #timeoutMs: number;
  readonly #turnMs: number;
  #turnStart = now();

  constructor(manifest: Manifest, snapshot: Snapshot, arrived: number, timeoutMs: number, turnMs: number) {
    this.manifest = manifest;
    this.snapshot = snapshot;
    this.#arrived = arrived;
    this.#timeoutMs = timeoutMs;
    this.#turnMs = turnMs;
  }

  /** Whole milliseconds since the request came. */
  get took(): number {
    return Math.max(0, Math.round(now() - this.#arrived));
  }

  /** The request's own `timeoutMs` can shorten the server's limit, and both count from its arrival. */
  async search(request: SearchRequest, read?: typeof readHits): Promise<SearchResult> {
    const limit = Math.min(request.timeoutMs ?? Number.POSITIVE_INFINITY, this.#timeoutMs);
    const deadline = this.#arrived + limit;
    const timeoutMs = deadline - now();
    if (timeoutMs <= 0) throw outOfTime(limit);
    try {
      return await search(this.snapshot, { ...request, timeoutMs }, undefined, read);
    } catch (error) {
      if (!(error instanceof PigeonholeError && error.code === "timeout")) throw error;
      // A timer may fire up to a millisecond early.
      throw now() < deadline - 2 ? new Outgrown() : outOfTime(limit);
    }
  }

  /** Between the steps of a long request: lets other requests in, if this one has had its share. */
  async pause(): Promise<void> {
    if (now() - this.#turnStart < this.#turnMs / 10) return;
    await setImmediate();
    this.#turnStart = now();
  }

  end(): void {
    this.snapshot.release();
  }
}
