import { PigeonholeError } from "../errors.ts";
import { Kernel } from "../kernel/kernel.ts";
import { binary, type Exports } from "../kernel/read.generated.ts";
import { Cache, Cached } from "../storage/cache.ts";
import { Fetcher } from "../storage/fetcher.ts";
import type { Storage } from "../storage/types.ts";

const MB = 1024 * 1024;
/** One allocation holds less than a gigabyte. */
const LARGEST_ALLOCATION = 1000 * MB;
/** The rest of the memory for the cache is lost between entries of different sizes. */
const ENTRY_SHARE = 0.7;
/** What searches use beside the entries. A small cache gives up only part of its memory for that. */
const WORKING_BYTES = 20 * MB;
const LEAST_ENTRY_SHARE = 0.3;
/** What only speeds searches up is added while the cache is less full than this. */
const OPTIONAL_SHARE = 0.6;
/** A cache that has come to hold this much is likely to fill. */
const BUSY_BYTES = 16 * MB;

/** Where read bytes go: until the next read, until the kernel turns to another split, or until they are released. */
export type Place = "scratch" | "arena" | "heap";

/** What all the splits of one open index share: the storage, and the kernel whose memory is the cache. */
export class Reader {
  readonly storage: Storage;
  readonly kernel: Kernel<Exports>;
  readonly call: Exports;
  readonly cache: Cache;
  /** For look-ups and scans that end before anything else uses it. */
  readonly cursor: number;
  /** The part of the cache that `ResidentLists` hold. */
  residentBytes = 0;
  /** When the running search must stop, on the clock of `performance.now`. */
  #deadline = Number.POSITIVE_INFINITY;
  #isReserved = false;

  constructor(storage: Storage, cacheBytes: number = defaultCacheBytes()) {
    this.storage = storage;
    this.kernel = new Kernel<Exports>(binary, { clock: { checkTime: () => this.checkTime() } });
    this.call = this.kernel.call;
    this.cache = new Cache(Math.max(ENTRY_SHARE * cacheBytes - WORKING_BYTES, LEAST_ENTRY_SHARE * cacheBytes));
    this.cursor = this.call.createCursor();
  }

  /** Searches take turns, so each sets its own deadline whenever it goes on, and clears it before it waits or ends. */
  setDeadline(deadline: number): void {
    if (deadline === Number.POSITIVE_INFINITY) return;
    this.#deadline = deadline;
    this.call.setTimed(true);
  }

  clearDeadline(): void {
    if (this.#deadline === Number.POSITIVE_INFINITY) return;
    this.#deadline = Number.POSITIVE_INFINITY;
    this.call.setTimed(false);
  }

  checkTime(): void {
    if (this.#deadline === Number.POSITIVE_INFINITY || performance.now() <= this.#deadline) return;
    throw timedOut();
  }

  hasTimeFor(milliseconds: number): boolean {
    return performance.now() + milliseconds < this.#deadline;
  }

  fetcher(): Fetcher {
    return new Fetcher(this.storage);
  }

  /**
   * Puts a range of a file in the kernel's memory.
   * Returns its address, or 0 if the fetcher must bring it first.
   */
  load(name: string, start: number, length: number, fetcher: Fetcher, place: Place = "scratch"): number {
    const { storage, kernel } = this;
    if (!this.#isReserved && this.cache.bytes > BUSY_BYTES && storage.readInto) this.#reserve();
    const fetched = storage.readInto ? undefined : fetcher.take(name, start, start + length);
    if (!storage.readInto && !fetched) return 0;
    const address =
      (place === "scratch"
        ? kernel.scratch(length)
        : place === "arena"
          ? this.call.borrowBytes(length)
          : this.call.allocate(length)) >>> 0;
    if (fetched) kernel.bytes.set(fetched, address);
    else {
      try {
        this.readLocal(name, start, address, length, fetcher);
      } catch (error) {
        if (place === "heap") this.call.release(address);
        throw error;
      }
    }
    return address;
  }

  /** Whether the cache can take something that searches could do without. Resident postings make way for it. */
  hasRoomFor(bytes: number): boolean {
    const { cache } = this;
    return bytes < LARGEST_ALLOCATION && cache.bytes - this.residentBytes + bytes < OPTIONAL_SHARE * cache.budget;
  }

  /** Only for storage that has `readInto`. */
  readLocal(name: string, start: number, address: number, length: number, fetcher: Fetcher): void {
    this.storage.readInto?.(name, start, this.kernel.bytes, address, length);
    fetcher.requests++;
    fetcher.bytes += length;
  }

  /** Each growth of the kernel's memory sets off a full collection, so it grows once. Untouched pages cost nothing. */
  #reserve(): void {
    this.#isReserved = true;
    this.call.release(this.call.allocate(Math.min(this.cache.budget / ENTRY_SHARE, LARGEST_ALLOCATION)));
  }

  /** As `load`, for one frame, whose checksum it checks. */
  frame(name: string, start: number, length: number, fetcher: Fetcher, place: Place = "scratch"): number {
    const address = this.load(name, start, length, fetcher, place);
    if (address === 0 || this.call.isIntact(address, length)) return address;
    if (place === "heap") this.call.release(address);
    throw this.mismatch(name, start, length);
  }

  /** Checks a frame, at `address`, that lies at `start` in its file. */
  check(name: string, start: number, address: number, length: number): void {
    if (!this.call.isIntact(address, length)) throw this.mismatch(name, start, length);
  }

  mismatch(name: string, start: number, length: number): PigeonholeError {
    return this.damage(name, `bytes ${start} to ${start + length} do not match their checksum`);
  }

  damage(name: string, cause: string): PigeonholeError {
    // A copy that was damaged on its way, or in the disk cache, must not be served again.
    this.storage.forget?.([name]).catch(() => {});
    return new PigeonholeError(
      "damaged",
      `${this.storage.location}/${name} is damaged: ${cause}. Restore it from a copy, roll back, or build again.`,
    );
  }
}

/** A quarter of the memory that is free, up to 1.5 GB. A browser does not say, and gets 512 MB. */
function defaultCacheBytes(): number {
  const available = globalThis.process?.availableMemory?.() ?? 2048 * MB;
  return Math.max(64 * MB, Math.min(1536 * MB, available / 4));
}

export function timedOut(): PigeonholeError {
  return new PigeonholeError("timeout", 'The search ran out of time. Raise "timeoutMs", or narrow the query.');
}

/** One allocation in the kernel that the cache may take back. Its address is 0 while it is not loaded. */
export class Slot extends Cached {
  address = 0;
  readonly #reader: Reader;
  readonly #onDrop: (() => void) | undefined;

  constructor(owner: object, reader: Reader, onDrop?: () => void) {
    super(owner);
    this.#onDrop = onDrop;
    this.#reader = reader;
  }

  /** The address, noting the use. */
  use(): number {
    this.used = this.#reader.cache.clock;
    return this.address;
  }

  fill(address: number, bytes: number): number {
    this.address = address >>> 0;
    if (address !== 0) this.#reader.cache.charge(this, bytes);
    return this.address;
  }

  drop(): void {
    this.#reader.call.release(this.address);
    this.address = 0;
    this.#onDrop?.();
  }
}
