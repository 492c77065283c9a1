import { readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, type MockInstance, test, vi } from "vitest";
import { withDiskCache } from "../../src/storage/disk-cache.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { seeded } from "../support/scheduler.ts";
import { bytesOf, overriding, scratch, textOf } from "../support/stand-ins.ts";

const [A, B] = ["splits/a.split", "splits/b.split"];
let place: ReturnType<typeof scratch>;
let inner: MemoryStorage;
let reads: MockInstance;
beforeEach(async () => {
  place = scratch();
  inner = new MemoryStorage();
  await inner.put(A, bytesOf("a secret record"));
  await inner.put(B, bytesOf("another record"));
  reads = vi.spyOn(inner, "read");
});
afterEach(() => place.remove());

const open = (storage = inner, bytes = 1 << 20) => withDiskCache(storage, { folder: place.folder, bytes });
const cachedFiles = () =>
  readdirSync(place.folder, { recursive: true })
    .map((name) => join(place.folder, name))
    .filter((path) => statSync(path).isFile());
const cachedText = () =>
  cachedFiles()
    .map((path) => readFileSync(path, "latin1"))
    .join();

test("a range that one cache fetched, or any part of it, serves another on the same folder", async () => {
  await open().read(A, 2, 15);
  expect(textOf(await open().read(A, 2, 15))).toBe("secret record");
  expect(textOf(await open().read(A, 9, 12))).toBe("rec");
  expect(reads).toHaveBeenCalledTimes(1);
});

test("files that can change, and another location's, are not served from it", async () => {
  const cache = open();
  for (const text of ["1", "2"]) {
    await inner.put("CURRENT", bytesOf(text));
    expect([textOf((await cache.get("CURRENT")).bytes), textOf(await cache.read("CURRENT", 0, 1))]).toEqual([
      text,
      text,
    ]);
  }
  await cache.read(A, 0, 1);
  const other = overriding(inner, { location: "elsewhere", read: async () => bytesOf("z") });
  expect(textOf(await open(other).read(A, 0, 1))).toBe("z");
});

test("caches that share a folder give the store's bytes, and together keep to the bound", async () => {
  const random = seeded(5);
  const file = Buffer.from(Uint8Array.from({ length: 1 << 20 }, () => random() * 256));
  await inner.put(A, file);
  writeFileSync(join(place.folder, "mine.txt"), "not the cache's");
  const limit = 128 * 1024;
  for (let round = 0; round < 30; round++) {
    await Promise.all(
      [0, 1, 2].map(async () => {
        const start = Math.floor(random() * 1_000_000);
        const end = start + Math.floor(random() * 20_000);
        expect(file.subarray(start, end).equals(await open(inner, limit).read(A, start, end))).toBe(true);
      }),
    );
    expect(cachedFiles().reduce((sum, path) => sum + statSync(path).size, 0)).toBeLessThanOrEqual(limit);
  }
  expect(cachedFiles().length).toBeGreaterThan(5);
  expect(cachedText()).toContain("not the cache's");
});

test("a cached range that was cut short, or a cache that was deleted, costs only a fetch", async () => {
  const cache = open();
  await cache.read(A, 2, 8);
  for (const path of cachedFiles()) truncateSync(path, 2);
  expect(textOf(await cache.read(A, 2, 8))).toBe("secret");
  rmSync(place.folder, { recursive: true });
  expect(textOf(await cache.read(A, 2, 8))).toBe("secret");
});

test.each([
  ["forgetting a file, from any location,", () => open(overriding(inner, { location: "alias" })).forget([A])],
  ["keeping only the others", () => open().keepOnly([B])],
])("%s leaves nothing of it, not even from a fetch under way", async (_, drop) => {
  await open().read(A, 0, 8);
  await open().read(B, 0, 7);
  const slow = overriding(inner, {
    async read(...range) {
      const bytes = await inner.read(...range);
      await drop();
      return bytes;
    },
  });
  expect(textOf(await open(slow).read(A, 2, 15))).toBe("secret record");
  expect(cachedText()).not.toContain("secret");
  expect(cachedText()).toContain("another");
});

test("a folder or a size that cannot work is refused at once", () => {
  expect(() => open(inner, Number.NaN)).toThrow(/positive number/);
  writeFileSync(join(place.folder, "file"), "");
  expect(() => withDiskCache(inner, { folder: join(place.folder, "file"), bytes: 1 })).toThrow(/Cannot keep a cache/);
});
