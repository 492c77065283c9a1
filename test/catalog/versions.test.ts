import { expect, test } from "vitest";
import { readManifest } from "../../src/catalog/manifest.ts";
import { vacuum } from "../../src/catalog/vacuum.ts";
import { listVersions, rollback } from "../../src/catalog/versions.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { atFirstCommit, overriding, replace } from "../support/stand-ins.ts";

async function twoVersions() {
  const storage = new MemoryStorage();
  const first = await replace(storage, {}, { next: { sequence: 5, id: 9 }, shards: 2 });
  const second = await replace(storage, {}, { next: { sequence: 8, id: 3 }, books: { a: "a.txt" } });
  return { storage, first, second };
}

test("versions are listed oldest first, until vacuum takes them", async () => {
  const { storage, first, second } = await twoVersions();
  expect(await listVersions(storage)).toEqual([first, second]);
  await vacuum(storage, { retainMs: 0 });
  expect(await listVersions(storage)).toEqual([second]);
});

test("a rollback is a new version with the old contents, and its counters never go back", async () => {
  const { storage, first } = await twoVersions();
  const { commit, created, ...third } = await rollback(storage, 1);
  expect({ ...third, commit: first.commit, created: first.created }).toEqual({
    ...first,
    version: 3,
    operation: "rollback",
    next: { sequence: 8, id: 9 },
  });
  await vacuum(storage, { retainMs: 0 });
  expect(storage.files.has(first.splits[0].name)).toBe(true);
});

test("there is no rollback without an index, or to a version that never was", async () => {
  await failsWith(rollback(new MemoryStorage(), 1), "not-found", /no index/);
  await failsWith(rollback((await twoVersions()).storage, 7), "not-found", /no version 7/);
});

test("a rollback fails whether vacuum comes before it, during its checks or just before its commit", async () => {
  const sweep = (storage) => vacuum(storage, { retainMs: 0 });
  for (const race of [
    (storage) => sweep(storage).then(() => ({ racing: storage })),
    (storage) => ({
      racing: overriding(storage, { read: (...range) => sweep(storage).then(() => storage.read(...range)) }),
    }),
    (storage) => ({ racing: atFirstCommit(storage, (put) => sweep(storage).then(put)) }),
  ]) {
    const { storage, second } = await twoVersions();
    await failsWith(rollback((await race(storage)).racing, 1), "not-found", /vacuum or purge removed it/);
    expect(await readManifest(storage)).toEqual(second);
  }
});

test("a version whose file was deleted by hand is not made current", async () => {
  const { storage, first } = await twoVersions();
  await storage.remove([first.splits[0].name]);
  await failsWith(rollback(storage, 1), "damaged", first.splits[0].name);
});
