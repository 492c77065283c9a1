import { beforeEach, describe, expect, test } from "vitest";
import { commit, mayHaveLanded } from "../../src/catalog/commit.ts";
import { readManifest } from "../../src/catalog/manifest.ts";
import { filesOf, versionName } from "../../src/catalog/names.ts";
import { forgetHistory, vacuum } from "../../src/catalog/vacuum.ts";
import { rollback } from "../../src/catalog/versions.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import {
  append,
  appendSplit,
  atFirstCommit,
  bytesOf,
  contentsOf,
  namesIn,
  overriding,
  replace,
  standIn,
} from "../support/stand-ins.ts";

const DAY = 24 * 3600_000;
let now = 0;
let storage: MemoryStorage;
const timing = { clock: () => now };

beforeEach(() => {
  now = Date.UTC(2020, 0, 1);
  storage = new MemoryStorage(timing.clock);
});

test("a version is kept for seven days after it is superseded, however old it is", async () => {
  const first = await replace(storage, timing);
  now += 100 * DAY;
  const second = await replace(storage, timing);
  expect((await vacuum(storage, { now: now + 7 * DAY - 1 })).files).toEqual([]);
  expect(await readManifest(storage, 1)).toEqual(first);
  const files = [...filesOf(first), versionName(1)];
  const bytes = files.reduce((sum, name) => sum + storage.files.get(name).bytes.length, 0);
  expect(await vacuum(storage, { now: now + 7 * DAY })).toEqual({ versions: [1], files, bytes, unnamed: [] });
  expect(await namesIn(storage)).toEqual(["CURRENT", ...filesOf(second)]);
  expect(await readManifest(storage)).toEqual(second);
  await failsWith(readManifest(storage, 1), "not-found", /any more/);
});

test("deletes are kept while a version names them", async () => {
  const split = await standIn(storage, timing);
  const marks = [await standIn(storage, timing, "deletes"), await standIn(storage, timing, "deletes")];
  for (const deletes of marks) await commit(storage, async () => contentsOf([{ ...split, deletes }]), timing);
  await vacuum(storage, { retainMs: 0, now });
  expect(await namesIn(storage)).toEqual(["CURRENT", marks[1].name, split.name]);
});

test("a dry run reports what a real one removes, and changes nothing", async () => {
  await replace(storage, timing);
  await replace(storage, timing);
  const before = structuredClone(storage.files);
  const report = await vacuum(storage, { retainMs: 0, dryRun: true });
  expect(storage.files).toEqual(before);
  expect(report.files).toHaveLength(2);
  expect(await vacuum(storage, { retainMs: 0 })).toEqual(report);
});

test("old leftovers go, while an unfinished build's files and other people's stay", async () => {
  await append(storage, timing);
  const leftovers = [(await standIn(storage, timing)).name];
  for (const kind of ["claim.CURRENT", "draft", "probe"]) leftovers.push(`tmp/${"0".repeat(32)}.${kind}`);
  const foreign = ["README", "splits/train.split", "tmp/x.draft", "versions/old.json", `inner/${leftovers[0]}`];
  for (const name of [...leftovers, ...foreign]) await storage.put(name, bytesOf("x"));
  now += 8 * DAY;
  const unfinished = await standIn(storage, timing);
  expect(await vacuum(storage, { now })).toMatchObject({ files: leftovers, unnamed: [unfinished.name] });
  expect(await namesIn(storage)).toEqual(expect.arrayContaining(foreign));
  expect((await appendSplit(storage, unfinished)).version).toBe(2);
});

test("a file that vacuum has given up is never published, even before it is removed", async () => {
  await append(storage, timing);
  const split = await standIn(storage, timing);
  await vacuum(overriding(storage, { remove: async () => {} }), { retainMs: 0, now });
  expect(mayHaveLanded(await failsWith(appendSplit(storage, split), "conflict", /retention/))).toBe(false);
  expect((await append(storage, timing)).version).toBe(2);
});

test("a commit that gets in first keeps its files", async () => {
  await append(storage, timing);
  const split = await standIn(storage, timing);
  await vacuum(
    atFirstCommit(storage, (put) => appendSplit(storage, split, timing).then(put)),
    { retainMs: 0, now },
  );
  expect(storage.files.has(split.name)).toBe(true);
});

test("a rollback and a second vacuum cannot mislead a vacuum that stalled", async () => {
  const old = await standIn(storage, timing);
  // Sweeping this leftover puts the mark past the old file, so removing that would need no change to CURRENT.
  await standIn(storage, timing);
  now += 8 * DAY;
  await replace(storage, timing);
  await appendSplit(storage, old, timing);
  await replace(storage, timing);
  await vacuum(storage, { now });
  let interfered = false;
  const stalled = overriding(storage, {
    async get(name) {
      if (name === versionName(2) && !interfered) {
        interfered = true;
        await rollback(storage, 2, timing);
        await vacuum(storage, { retainMs: 0, now });
      }
      return storage.get(name);
    },
  });
  await vacuum(stalled, { now });
  expect(filesOf(await readManifest(storage))).toContain(old.name);
  expect(storage.files.has(old.name)).toBe(true);
});

test("a clock that runs ahead, a writer's or vacuum's, does not bar later commits", async () => {
  await replace(storage, timing);
  await standIn(storage, { clock: () => now + 365 * DAY });
  await replace(storage, timing);
  await vacuum(storage, { now: now + 30 * DAY });
  now++;
  expect((await append(storage, timing)).version).toBe(3);
});

test("vacuum needs an index and a retention that makes sense", async () => {
  await standIn(storage, timing);
  await failsWith(vacuum(storage, { retainMs: 0 }), "not-found");
  for (const retainMs of [-1, Number.NaN]) await failsWith(vacuum(storage, { retainMs }), "usage");
  expect(await namesIn(storage)).toHaveLength(1);
});

describe("forgetting history", () => {
  test("removes earlier versions at once, and spares later ones and a write under way", async () => {
    const unfinished = await standIn(storage, timing);
    await append(storage, timing);
    await append(storage, timing);
    const purged = await replace(storage, timing);
    const later = await append(storage, timing);
    expect(await forgetHistory(storage, purged)).toMatchObject({ versions: [1, 2], unnamed: [unfinished.name] });
    expect(await namesIn(storage)).toEqual(["CURRENT", unfinished.name, ...filesOf(later), versionName(3)]);
    expect((await appendSplit(storage, unfinished)).version).toBe(5);
  });

  test("can also remove what killed writers left", async () => {
    await append(storage, timing);
    const left = await standIn(storage, timing);
    const purged = await replace(storage, timing);
    await forgetHistory(storage, purged, { unnamed: true });
    expect(await namesIn(storage)).toEqual(["CURRENT", ...filesOf(purged)]);
    await failsWith(appendSplit(storage, left), "conflict");
  });

  test("is finished by a second run after a crash", async () => {
    await append(storage, timing);
    const purged = await replace(storage, timing);
    const crashing = overriding(storage, {
      enforcesConditions: true,
      remove: () => Promise.reject(new Error("Killed.")),
    });
    await expect(forgetHistory(crashing, purged)).rejects.toThrow("Killed.");
    await forgetHistory(storage, purged);
    expect(await namesIn(storage)).toEqual(["CURRENT", ...filesOf(purged)]);
  });

  test("reports a rollback that brought the old files back", async () => {
    await append(storage, timing);
    const purged = await replace(storage, timing);
    await rollback(storage, 1);
    await failsWith(forgetHistory(storage, purged), "conflict", /rolled back/);
  });
});
