import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { add, build, open, remove } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { corpusOf, dice, queriesFor, SCHEMA } from "../support/generators.ts";
import { counting, idsOf, indexOf, opened, testFolder } from "../support/indexes.ts";
import { overriding } from "../support/stand-ins.ts";

const tea = (id) => ({ id, text: "green tea" });

test("an open index stays on its version until it is refreshed", async () => {
  const location = testFolder();
  const index = await indexOf([tea("a")], { index: location }, { cacheMb: 0 });
  expect(await index.refresh()).toBe(false);
  await add({ index: location, input: [tea("b")] });
  expect(await index.search({ query: "tea" })).toMatchObject({ version: 1, total: 1 });
  expect(await Promise.all([index.refresh(), index.refresh()])).toEqual([true, false]);
  expect(await index.search({ query: "tea" })).toMatchObject({ version: 2, total: 2 });
});

test("refreshMs picks up new versions, also after a refresh that failed", async () => {
  const [storage, errors] = [new MemoryStorage(), []];
  const index = await indexOf(
    [tea("a")],
    { index: storage },
    { refreshMs: 2, onRefreshError: (error) => errors.push(error) },
  );
  const current = storage.files.get("CURRENT");
  storage.files.delete("CURRENT");
  await expect.poll(() => errors[0]?.code).toBe("not-found");
  expect(await idsOf(index, "tea")).toEqual(["a"]);
  storage.files.set("CURRENT", current);
  await add({ index: storage, input: [tea("b")] });
  await expect.poll(() => idsOf(index, "tea")).toEqual(["a", "b"]);
});

test.each([false, true])(
  "a location rebuilt with another schema is picked up whole (emptied first: %s)",
  async (isEmptied) => {
    const location = testFolder();
    const index = await indexOf([{ id: "a", code: "10", text: "running" }], { index: location });
    expect(await idsOf(index, "+running +code:10")).toEqual(["a"]);
    if (isEmptied) rmSync(location, { recursive: true });
    await build({ index: location, input: [{ id: "b", code: 9, text: "runs" }], analyzer: "english" });
    expect(await index.refresh()).toBe(true);
    expect(index.schema.fields.code).toEqual({ type: "long" });
    expect(await idsOf(index, "+running +code:<10")).toEqual(["b"]);
  },
);

test("a search that is waiting when the index is refreshed ends on its own version", async () => {
  const storage = new MemoryStorage();
  await build({ index: storage, input: [tea("a"), tea("b")] });
  const [old, held] = [new Set(), []];
  const read = async (name, start, end) => {
    if (old.has(name)) await new Promise((resume) => held.push(resume));
    return storage.read(name, start, end);
  };
  const index = await opened(overriding(storage, { read }));
  for (const name of storage.files.keys()) old.add(name);
  const waiting = index.search({ query: '"green tea"' });
  await build({ index: storage, input: [tea("c"), tea("d"), tea("e")] });
  await index.refresh();
  expect(await idsOf(index, "tea")).toEqual(["c", "d", "e"]);
  old.clear();
  for (const resume of held) resume();
  expect(await waiting).toMatchObject({ version: 1, total: 2, hits: [{ doc: tea("a") }, { doc: tea("b") }] });
});

test("a refresh keeps what is cached of the splits that did not change", async () => {
  const storage = new MemoryStorage();
  await build({ index: storage, input: corpusOf(dice(1), "prose", 5000), schema: SCHEMA });
  const counted = counting(storage);
  const index = await opened(counted);
  const [{ name }] = (await index.info()).splits;
  await index.search({ query: "baa" });
  await add({ index: storage, input: [{ id: "new", body: "baa" }] });
  counted.reads.length = 0;
  await index.refresh();
  expect((await index.search({ query: "baa", fields: ["id"], top: 1 })).version).toBe(2);
  expect(counted.reads.filter((read) => read.name === name)).toEqual([]);
});

test("memory stays level over many searches and refreshes under a small cache", async () => {
  const [roll, location] = [dice(1), testFolder()];
  const records = corpusOf(roll, "prose", 2000);
  const index = await indexOf(records, { index: location, schema: SCHEMA }, { cacheMb: 0.1 });
  const queries = roll.times(40, queriesFor(roll, records));
  const sizes = [];
  for (let round = 0; round < 12; round++) {
    await remove({ index: location, ids: [`d${round}`] });
    await index.refresh();
    for (const query of queries) await index.search({ query, explain: round % 2 === 0 });
    await index.verify();
    sizes.push(await index.withSnapshot(async ({ reader }) => reader.kernel.bytes.length));
  }
  expect(sizes.at(-1)).toBe(sizes[3]);
});

test("a closed index and wrong options are refused", async () => {
  const storage = new MemoryStorage();
  const index = await indexOf([tea("a")], { index: storage });
  await index.close();
  await failsWith(index.search(), "usage", /closed/);
  for (const options of [{ cacheMb: -1 }, { at: 0 }, { refreshMs: 0 }, { at: 1, refreshMs: 5 }, { cachemb: 1 }]) {
    await failsWith(open(storage, options), "usage", new RegExp(Object.keys(options)[0]));
  }
  await failsWith(open(storage, { at: 2 }), "not-found", /no version 2/);
});
