import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { add, build, merge, remove, rollback, vacuum, versions } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { corpusOf, dice, queriesFor, recordOf, SCHEMA, seeds } from "../support/generators.ts";
import { checkedRanking, checkPage, idsOf, indexOf, linesFile, opened, testFolder } from "../support/indexes.ts";
import { modelOf, naiveSearch } from "../support/model.ts";

const AGGS = {
  tags: { terms: { field: "tag", size: 5 }, aggs: { sizes: { stats: { field: "size" } } } },
  titles: { cardinality: { field: "title" } },
  prices: { histogram: { field: "price", interval: 10 } },
};

/** Makes one random change, and returns the live records that it should leave. `history` holds those of each version. */
async function change(roll, index, shape, history) {
  const live = history.at(-1);
  const without = (ids) => live.filter(({ id }) => !ids.has(id));
  const someIds = (most) => new Set(roll.times(1 + roll.zipf(most), () => `d${roll.below(1.5 * history[0].length)}`));
  async function removing(ids, options) {
    const left = without(ids);
    const report = await remove({ index, ...options });
    expect(report).toMatchObject({ deleted: live.length - left.length, published: left.length < live.length });
    return [report, left];
  }
  async function adding() {
    const ids = someIds(300);
    const input = [...ids].map((id, i) => recordOf(roll, shape, i, id));
    const report = await add({ index, input });
    expect(report).toMatchObject({ added: input.length, replaced: live.length - without(ids).length });
    return [report, [...without(ids), ...input]];
  }
  return roll.pick([
    ...[adding, adding, adding],
    (ids = someIds(300)) => removing(ids, { ids: [...ids] }),
    () => {
      const query = {
        bool: { filter: [queriesFor(roll, live)(), { range: { size: { lt: roll.pick([-18, 0, 50]) } } }] },
      };
      return removing(new Set(naiveSearch(modelOf(live, SCHEMA), query).map(({ id }) => id)), { query });
    },
    async () => [await merge({ index, memory: roll.pick([1, undefined]) }), live],
    async (version = 1 + roll.below(history.length)) => [await rollback({ index, version }), history[version - 1]],
  ])();
}

describe.each(seeds(1))("seed %i", (seed) => {
  test.each([
    ["prose", 5000, undefined],
    ["ties", 700, 3],
    ["prose", 40, 2],
    ["repeats", 300, undefined],
  ])(
    "after any changes, an index answers as a fresh build does (%s, %i documents, shards %s)",
    async (shape, size, shards) => {
      const roll = dice(1000 * seed + size);
      const location = roll.chance(0.5) ? testFolder() : new MemoryStorage();
      const history = [corpusOf(roll, shape, size)];
      const index = await indexOf(
        history[0],
        { index: location, schema: SCHEMA, shards },
        { cacheMb: roll.pick([0, 512, 512]) },
      );
      for (let step = 0; step < 12; step++) {
        const [report, live] = await change(roll, location, shape, history);
        if (report.published) history.push(live);
        expect(report).toMatchObject({ version: history.length, documents: live.length });
        await index.refresh();
        const fresh = await indexOf(live, { schema: SCHEMA, allowShrink: true });
        const [model, draw] = [modelOf(live, SCHEMA), queriesFor(roll, live)];
        for (let i = 0; i < 6; i++) {
          const query = draw();
          const ranking = await checkedRanking(fresh, model, { query });
          for (const top of [0, 10, 2 * size])
            await checkPage(index, ranking, { query, top, count: top === 0 || roll.chance(0.5) });
          const request = { query, aggs: AGGS, sort: roll.pick([undefined, [{ size: "desc" }], "tag"]) };
          const expected = await fresh.search(request);
          expect(expected.aggs).toHaveProperty("tags.buckets");
          expect(await index.search(request), JSON.stringify(request)).toEqual({
            ...expected,
            version: history.length,
          });
        }
      }
      await index.verify();
      const version = 1 + roll.below(history.length);
      const { hits } = await (await opened(location, { at: version })).search({ top: 2 * size });
      expect(JSON.stringify(hits.map(({ doc }) => doc))).toBe(JSON.stringify(history[version - 1]));
    },
  );
});

test("deleting one id leaves an id that shares its words, and a dry run deletes nothing", async () => {
  const index = new MemoryStorage();
  await build({ index, input: [{ id: "inv-1" }, { id: "inv-2" }] });
  expect(await remove({ index, query: "id:inv-2", dryRun: true })).toMatchObject({ deleted: 1, published: false });
  expect(await remove({ index, ids: ["inv-1", "inv-1", "inv"] })).toMatchObject({ deleted: 1, version: 2 });
  expect(await idsOf(await opened(index), undefined)).toEqual(["inv-2"]);
});

test.each(["", "green tea", "nmae:tea", { bool: {} }])("the query %j is too loose to delete by", async (query) => {
  const index = new MemoryStorage();
  await build({ index, input: [{ id: "a", name: "green tea" }] });
  await failsWith(remove({ index, query }), "query");
  expect(await versions(index)).toHaveLength(1);
});

test("an index whose documents were all deleted answers nothing, and takes new ones", async () => {
  const index = new MemoryStorage();
  await build({ index, input: [{ text: "tea" }, { text: "tea" }] });
  expect(await remove({ index, query: "tea" })).toMatchObject({ deleted: 2, documents: 0, splits: 0 });
  expect(await (await opened(index)).search({ query: "tea~1" })).toMatchObject({ total: 0, hits: [] });
  await add({ index, input: [{ text: "tea" }] });
  expect(await idsOf(await opened(index), "tea")).toEqual(["2"]);
});

test.each([
  ["an add", (index) => add({ index, input: [] })],
  ["a build", (index) => build({ index, input: [], allowShrink: true })],
])("an index that %s made without records takes its ids from the first that come", async (_, create) => {
  const index = new MemoryStorage();
  await create(index);
  for (const text of ["old tea", "new tea"]) await add({ index, input: [{ id: "a", text }] });
  expect(await idsOf(await opened(index), "tea")).toEqual(["a"]);
});

test("a field that the index has not seen is searchable beside the old ones, also after a merge", async () => {
  const location = new MemoryStorage();
  const old = corpusOf(dice(1), "prose", 5000).map(({ id, body }) => ({ id, body }));
  const added = { id: "new", body: "baa", colour: "deep red", stock: 3 };
  const index = await indexOf(old, { index: location });
  const model = modelOf([...old, added], { fields: { body: "text", colour: "text", stock: "long" } });
  for (const [write, splits] of [
    [() => add({ index: location, input: [added] }), 2],
    [() => merge({ index: location }), 1],
  ]) {
    expect(await write()).toMatchObject({ splits });
    await index.refresh();
    for (const query of [
      { match: { body: "baa" } },
      { match: { colour: "red" } },
      { bool: { must_not: [{ range: { stock: { gt: 2 } } }] } },
    ]) {
      await checkedRanking(index, model, { query });
    }
  }
});

test("a recorded type never changes", async () => {
  const index = new MemoryStorage();
  await build({ index, input: [{ id: "a", stock: 1 }] });
  await failsWith(add({ index, input: [{ id: "b", stock: 1.5 }] }), "input", /record 1, field "stock"/);
});

test("a book that is added again replaces all its passages, and another file cannot take its name", async () => {
  const index = new MemoryStorage();
  const path = linesFile(["one", "", "two", "", "three"], "tale.txt");
  await build({ index, input: [path, linesFile(["other"], "saga.txt")] });
  writeFileSync(path, "only\n");
  expect(await add({ index, input: [path] })).toMatchObject({ added: 1, replaced: 3 });
  expect(await idsOf(await opened(index), undefined)).toEqual(["saga:1", "tale:1"]);
  await failsWith(
    add({ index, input: [linesFile(["impostor"], "tale.txt")] }),
    "input",
    /would replace the book "tale"/,
  );
});

test("many small adds leave few splits, and keep the input order", async () => {
  const index = new MemoryStorage();
  const records = corpusOf(dice(2), "prose", 6000);
  await build({ index, input: records.slice(0, 4000), schema: SCHEMA });
  for (let from = 4000; from < records.length; from += 50) {
    expect((await add({ index, input: records.slice(from, from + 50) })).splits).toBeLessThanOrEqual(4);
  }
  expect(await idsOf(await opened(index), undefined)).toEqual(records.map(({ id }) => id));
});

test("a reader of the previous version finishes although vacuum runs", async () => {
  const index = testFolder();
  const reader = await indexOf([{ id: "a", text: "old tea" }], { index }, { cacheMb: 0 });
  await build({ index, input: [{ id: "b", text: "new tea" }] });
  await vacuum({ index });
  expect(await idsOf(reader, "tea")).toEqual(["a"]);
  await vacuum({ index, retainMs: 0 });
  await failsWith(opened(index, { at: 1 }), "not-found", /vacuum/);
  expect(await idsOf(await opened(index), "tea")).toEqual(["b"]);
});
