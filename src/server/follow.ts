// Reading `CURRENT` for all the workers, so that they move together. While that fails they stay where they are.
import { setTimeout as sleep } from "node:timers/promises";
import { readManifest } from "../catalog/manifest.ts";
import type { Storage } from "../storage/types.ts";
import type { ServeOptions } from "./options.ts";
import type { Pool } from "./pool.ts";

type Listeners = Pick<ServeOptions, "onVersion" | "onError">;

export class Follower {
  readonly #storage: Storage;
  readonly #pool: Pool;
  readonly #listeners: Listeners;
  readonly #stop = new AbortController();
  #last: Promise<void> = Promise.resolve();
  /** A look that has not begun, which all who ask meanwhile share. */
  #next: Promise<void> | undefined;
  #complaint: string | undefined;

  constructor(storage: Storage, pool: Pool, listeners: Listeners) {
    this.#storage = storage;
    this.#pool = pool;
    this.#listeners = listeners;
  }

  async keepLooking(refreshMs: number): Promise<void> {
    while (await sleep(refreshMs, true, { signal: this.#stop.signal }).catch(() => false)) await this.look();
  }

  /** Resolves after a look that began later than this call. */
  look(): Promise<void> {
    this.#next ??= this.#last.then(() => this.#look());
    this.#last = this.#next;
    return this.#next;
  }

  /** Ends `keepLooking`, and resolves once no look is under way. */
  stop(): Promise<void> {
    this.#stop.abort();
    return this.#last;
  }

  async #look(): Promise<void> {
    this.#next = undefined;
    const pool = this.#pool;
    const before = pool.manifest;
    try {
      await pool.move(await readManifest(this.#storage));
      this.#complaint = undefined;
    } catch (error) {
      const { message } = error as Error;
      if (message !== this.#complaint && !this.#stop.signal.aborted) this.#listeners.onError?.(error as Error);
      this.#complaint = message;
    }
    await pool.mark(this.#complaint !== undefined);
    if (pool.manifest.commit !== before.commit) this.#listeners.onVersion?.(pool.manifest.version);
  }
}
