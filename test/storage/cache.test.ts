import { expect, test } from "vitest";
import { Cache, Cached } from "../../src/storage/cache.ts";
import { dice } from "../support/generators.ts";

class Entry extends Cached {
  drops = 0;

  drop() {
    this.drops++;
  }
}

/** Adds entries of 10,000 bytes, one for each tick of the clock. */
function fill(cache, count, owner = {}) {
  return Array.from({ length: count }, () => {
    const entry = new Entry(owner);
    cache.charge(entry, 10_000);
    cache.trim();
    return entry;
  });
}

const dropsOf = (entries) => entries.map(({ drops }) => drops);

test("nothing is dropped before a trim, however far past the budget", () => {
  const [cache, entry] = [new Cache(0), new Entry({})];
  cache.charge(entry, 10_000);
  expect(entry.drops).toBe(0);
  cache.trim();
  expect([entry.drops, cache.bytes]).toEqual([1, 0]);
});

test("the entries that were used longest ago go first", () => {
  const cache = new Cache(38_000);
  const entries = fill(cache, 3);
  entries[0].used = cache.clock;
  entries.push(...fill(cache, 1));
  expect(dropsOf(entries)).toEqual([0, 1, 0, 0]);
});

test("an owner's entries can be dropped alone", () => {
  const [cache, owner] = [new Cache(1e6), {}];
  const entries = [...fill(cache, 2, owner), ...fill(cache, 1)];
  cache.dropAllOf(owner);
  expect([dropsOf(entries), cache.bytes]).toEqual([[1, 1, 0], entries[2].bytes]);
});

test("the size is always that of the entries held, and within the budget after a trim", () => {
  const { times, pick, zipf, chance } = dice(1);
  const cache = new Cache(50_000);
  const entries = times(40, () => new Entry({}));
  for (let step = 0; step < 2000; step++) {
    cache.charge(pick(entries), zipf(20_000));
    if (chance(0.3)) {
      cache.trim();
      expect(cache.bytes).toBeLessThanOrEqual(cache.budget);
    }
    expect(cache.bytes).toBe(entries.reduce((sum, { bytes }) => sum + bytes, 0));
  }
});
