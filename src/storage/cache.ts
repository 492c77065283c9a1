/** What an entry's own objects take, beside the bytes that it reports. */
const ENTRY_BYTES = 160;
/** Trimming sorts every entry, so it frees more than it must. */
const TRIM_TO = 0.875;

/** Something decoded from a split, which can be dropped and read again. */
export abstract class Cached {
  /** The cache's clock when it was last used. */
  used = 0;
  bytes = 0;
  /** The split that it came from. */
  readonly owner: object;

  constructor(owner: object) {
    this.owner = owner;
  }

  /** Frees its memory, and makes its owner forget it. */
  abstract drop(): void;
}

/**
 * Keeps the most recently used entries within a budget. Nothing is dropped except by `trim`, which callers run only
 * where they hold no address. So one query can use more than the budget, for as long as it is on one split.
 */
export class Cache {
  /** An entry is marked as used by setting its `used` to this. */
  clock = 1;
  bytes = 0;
  readonly budget: number;
  #entries: Cached[] = [];

  constructor(budget: number) {
    this.budget = budget;
  }

  /** Adds an entry, or more bytes to one. */
  charge(entry: Cached, bytes: number): void {
    if (entry.bytes === 0) {
      this.#entries.push(entry);
      bytes += ENTRY_BYTES;
    }
    entry.used = this.clock;
    entry.bytes += bytes;
    this.bytes += bytes;
  }

  trim(): void {
    // Kept a small integer, which the engine stores without allocating. A wrap only misleads one trim.
    this.clock = (this.clock + 1) & 0x3fffffff;
    if (this.bytes <= this.budget) return;
    this.#entries.sort((a, b) => a.used - b.used);
    this.#dropWhere(() => this.bytes > TRIM_TO * this.budget);
  }

  dropAllOf(owner: object): void {
    this.#dropWhere((entry) => entry.owner === owner);
  }

  #dropWhere(condition: (entry: Cached) => boolean): void {
    this.#entries = this.#entries.filter((entry) => {
      if (!condition(entry)) return true;
      this.bytes -= entry.bytes;
      entry.bytes = 0;
      entry.drop();
      return false;
    });
  }
}
