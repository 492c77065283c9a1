import { describe, expect, test, vi } from "vitest";
import { commit, mayHaveLanded, newFileName, prepareLocation } from "../../src/catalog/commit.ts";
import { readManifest } from "../../src/catalog/manifest.ts";
import { vacuum } from "../../src/catalog/vacuum.ts";
import { PigeonholeError } from "../../src/errors.ts";
import { PutFailure } from "../../src/storage/failures.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import {
  append,
  atFirstCommit,
  bytesOf,
  contentsOf,
  namesIn,
  overriding,
  replace,
  standIn,
} from "../support/stand-ins.ts";

const hasty = { sleep: async () => {} };

describe("preparing a location", () => {
  test("an empty one has no version and stays empty", async () => {
    const storage = new MemoryStorage();
    expect(await prepareLocation(storage)).toBeUndefined();
    expect(await namesIn(storage)).toEqual([]);
  });

  test("a killed first build's files and a desktop's are accepted", async () => {
    const storage = new MemoryStorage();
    await standIn(storage);
    for (const name of [".DS_Store", `tmp/${"a".repeat(32)}.claim.CURRENT`]) await storage.put(name, bytesOf(""));
    expect(await prepareLocation(storage)).toBeUndefined();
  });

  test.each(["thesis.txt", "splits/train.split", "tmp/notes", "versions/1.json"])(
    "%s is someone else's",
    async (name) => {
      const storage = new MemoryStorage();
      await storage.put(name, bytesOf("mine"));
      await failsWith(prepareLocation(storage), "usage", name);
      expect(await namesIn(storage)).toEqual([name]);
    },
  );

  test("an index that lost CURRENT is not started afresh", async () => {
    const storage = new MemoryStorage();
    await append(storage);
    await append(storage);
    await storage.remove(["CURRENT"]);
    await failsWith(prepareLocation(storage), "damaged", /lost its CURRENT/);
  });

  test.each(["absent", "tag"])("a store that ignores the condition %s is refused, by a commit too", async (ignored) => {
    const inner = new MemoryStorage();
    const storage = overriding(inner, {
      put: (name, bytes, condition) => inner.put(name, bytes, condition?.[ignored] ? undefined : condition),
    });
    await failsWith(prepareLocation(storage), "storage", /ignores conditional writes/);
    await failsWith(
      commit(storage, async () => contentsOf([])),
      "storage",
      /ignores conditional writes/,
    );
    expect(await namesIn(inner)).toEqual([]);
  });
});

test("file names sort in the order in which they were made", () => {
  const names = Array.from({ length: 2000 }, () => newFileName("split"));
  expect([...new Set(names)].sort()).toEqual(names);
});

test("writers that make the first commit at once all land", async () => {
  const storage = new MemoryStorage();
  const manifests = await Promise.all(Array.from({ length: 10 }, () => append(storage, hasty)));
  expect(manifests.map(({ version }) => version).sort((a, b) => a - b)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  expect((await readManifest(storage)).splits).toHaveLength(10);
});

test("a change with nothing to do publishes nothing, and one that copies the manifest gets a new number", async () => {
  const storage = new MemoryStorage();
  const first = await append(storage);
  expect(await commit(storage, async () => undefined)).toBeUndefined();
  const second = await commit(storage, async (current) => current);
  expect(second.version).toBe(2);
  expect(second.commit).not.toBe(first.commit);
});

test("a loser that cannot rebase reports its conflict, and certainly did not land", async () => {
  const storage = new MemoryStorage();
  const racing = atFirstCommit(storage, (put) => append(storage).then(put));
  const change = async (current) => {
    if (current) throw new PigeonholeError("conflict", "Too late.");
    return contentsOf([]);
  };
  expect(mayHaveLanded(await failsWith(commit(racing, change, hasty), "conflict", /Too late/))).toBe(false);
});

test("a writer that always loses backs off, and in the end gives up", async () => {
  const storage = new MemoryStorage();
  const waits = [];
  const change = async () => contentsOf((await replace(storage)).splits);
  const timing = { randomness: () => 0.5, sleep: async (ms) => waits.push(ms) };
  expect(mayHaveLanded(await failsWith(commit(storage, change, timing), "conflict", /times in a row/))).toBe(false);
  expect([...waits.slice(0, 3), waits.at(-1)]).toEqual([5, 10, 20, 1000]);
});

test("a vacuum between reading and writing does not make the change run again", async () => {
  const storage = new MemoryStorage();
  await append(storage);
  await append(storage);
  const change = vi.fn(async (current) => current);
  const racing = atFirstCommit(storage, (put) => vacuum(storage, { retainMs: 0 }).then(put));
  expect((await commit(racing, change, hasty)).version).toBe(3);
  expect(change).toHaveBeenCalledTimes(1);
});

test("a stalled writer does not reuse a number that vacuum freed", async () => {
  const storage = new MemoryStorage();
  await replace(storage);
  const stalled = atFirstCommit(storage, async (put) => {
    for (let i = 0; i < 3; i++) await replace(storage);
    await vacuum(storage, { retainMs: 0 });
    return put();
  });
  expect((await commit(stalled, async (current) => current, hasty)).version).toBe(5);
});

describe("a lost reply", () => {
  const losing = (storage, later, vacuumed) =>
    atFirstCommit(storage, async (put) => {
      await put();
      for (let i = 0; i < later; i++) await append(storage);
      if (vacuumed) await vacuum(storage, { retainMs: 0 });
      return put();
    });

  test.each([
    [0, false],
    [3, false],
    [32, true],
    [40, false],
  ])("is recognised under %i later commits (vacuumed: %s)", async (later, vacuumed) => {
    const storage = new MemoryStorage();
    expect((await append(losing(storage, later, vacuumed))).version).toBe(1);
    expect((await readManifest(storage)).splits).toHaveLength(1 + later);
  });

  test("whose every trace is gone is an unknown outcome, not a second commit", async () => {
    const storage = new MemoryStorage();
    expect(mayHaveLanded(await failsWith(append(losing(storage, 33, true)), "storage", /may or may not/))).toBe(true);
    expect((await readManifest(storage)).version).toBe(34);
  });

  test("that surfaces as an error is recognised too", async () => {
    const storage = atFirstCommit(new MemoryStorage(), (put) => put().then(() => Promise.reject(new Error("Cut."))));
    expect((await append(storage)).version).toBe(1);
  });
});

test.each([
  ["got no answer may yet land", new Error("Silence."), true],
  ["was not synced may have landed", new PutFailure("unsynced", new Error("No sync.")), true],
  ["was refused did not land", new PutFailure("none", new Error("Denied.")), false],
])("a write that %s", async (_, error, landed) => {
  const storage = atFirstCommit(new MemoryStorage(), () => Promise.reject(error));
  expect(mayHaveLanded(await failsWith(append(storage), "storage", error.message))).toBe(landed);
});

test("a store that refuses a condition which holds is reported at once", async () => {
  await failsWith(
    append(atFirstCommit(new MemoryStorage(), async () => false)),
    "storage",
    /refuses valid conditional/,
  );
});
