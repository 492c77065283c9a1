import { mapInParallel } from "./parallel.ts";
import type { Storage } from "./types.ts";

/** Reading a gap up to this size costs less than another request. */
const NEARBY_BYTES = 16 * 1024;
/** Past this size, requests side by side are faster than one. */
const LARGEST_JOINED_BYTES = 8 * 1024 * 1024;

interface Range {
  name: string;
  start: number;
  end: number;
}

/**
 * The reads of one operation. Its code is synchronous, and can be run again: where it needs bytes that are not at hand
 * it asks for them and goes on, so that one wave of requests fetches all that it found missing.
 */
export class Fetcher {
  requests = 0;
  bytes = 0;
  roundTrips = 0;
  /** The size of what has been asked for since the last wave. If it is not 0, what was worked out is incomplete. */
  wantedBytes = 0;
  readonly #storage: Storage;
  #wanted: Map<string, Range> | undefined;
  #arrived: Map<string, Uint8Array> | undefined;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  get waiting(): boolean {
    return this.wantedBytes > 0;
  }

  /** The bytes, if an earlier wave brought them. Otherwise the next will. */
  take(name: string, start: number, end: number): Uint8Array | undefined {
    const key = keyOf({ name, start, end });
    const bytes = this.#arrived?.get(key);
    if (bytes) return bytes;
    this.#wanted ??= new Map();
    if (!this.#wanted.has(key)) this.wantedBytes += end - start;
    this.#wanted.set(key, { name, start, end });
    return undefined;
  }

  async wave(): Promise<void> {
    const groups = joinNearby([...(this.#wanted?.values() ?? [])]);
    const arrived = this.#arrived ?? new Map();
    this.#arrived = arrived;
    this.#wanted = undefined;
    this.wantedBytes = 0;
    this.roundTrips++;
    await mapInParallel(groups, async ({ name, start, end, parts }) => {
      const bytes = await this.#storage.read(name, start, end);
      this.requests++;
      this.bytes += bytes.length;
      for (const part of parts) arrived.set(keyOf(part), bytes.subarray(part.start - start, part.end - start));
    });
  }

  /** Runs `attempt` until it finds nothing missing. What has arrived is kept, so each wave brings it closer. */
  async until<Result>(attempt: () => Result): Promise<Result> {
    for (;;) {
      const result = attempt();
      if (!this.waiting) return result;
      await this.wave();
    }
  }

  /** Lets go of the bytes of a file that the operation is done with. */
  forget(name: string): void {
    if (!this.#arrived) return;
    for (const key of this.#arrived.keys()) if (key.startsWith(name)) this.#arrived.delete(key);
  }
}

function keyOf({ name, start, end }: Range): string {
  return `${name} ${start} ${end}`;
}

function joinNearby(ranges: Range[]): (Range & { parts: Range[] })[] {
  ranges.sort((a, b) => (a.name === b.name ? a.start - b.start : a.name < b.name ? -1 : 1));
  const groups: (Range & { parts: Range[] })[] = [];
  for (const range of ranges) {
    const last = groups.at(-1);
    const isNearby = last?.name === range.name && range.start - last.end <= NEARBY_BYTES;
    if (isNearby && (range.start < last.end || range.end - last.start <= LARGEST_JOINED_BYTES)) {
      last.end = Math.max(last.end, range.end);
      last.parts.push(range);
    } else groups.push({ ...range, parts: [range] });
  }
  return groups;
}
