import { expect, test } from "vitest";
import { add } from "../../src/index.ts";
import { ALL } from "../../src/query/nodes.ts";
import { inSortOrder } from "../../src/search/export-order.ts";
import { parseSort } from "../../src/search/sort-keys.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { dice } from "../support/generators.ts";
import { counting, indexOf, opened } from "../support/indexes.ts";
import { layoutsOf, matchesOf, tableOf } from "../support/tables.ts";

async function listed(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

test("every hit comes in input order, or by sort, with its score and document, in every layout", async () => {
  const records = tableOf(dice(5), 1500);
  const layouts = await layoutsOf(records);
  for (const query of [undefined, "rare half", "nothing"]) {
    const matches = await matchesOf(layouts[0], records, query);
    const request = { query, fields: ["code"], sort: { sizes: "desc" }, searchAfter: [30] };
    const { hits: sorted } = await layouts[0].search({ ...request, top: records.length });
    for (const index of layouts) {
      expect(await listed(index.export({ query, fields: ["code"] }))).toEqual(
        matches.map(({ id, score, code }) => ({ id, score, doc: { code } })),
      );
      expect(await listed(index.export({ query, fields: [] }))).toEqual(
        matches.map(({ id, score }) => ({ id, score })),
      );
      expect(await listed(index.export(request))).toEqual(sorted.map(({ snippet: _, ...hit }) => hit));
    }
  }
});

test("the pages of a sorted export join without a gap or a repeat", async () => {
  for (const index of await layoutsOf(tableOf(dice(6), 500))) {
    const sort = parseSort({ sort: "colour" }, index.schema);
    const pagesOf = (size) => index.withSnapshot((snapshot) => listed(inSortOrder(snapshot, ALL, sort, {}, size)));
    const [whole] = await pagesOf(501);
    expect(whole).toHaveLength(500);
    expect((await pagesOf(20)).flat()).toEqual(whole);
  }
});

test("an export stays on its version, and reads the store once, past the cache", async () => {
  const storage = new MemoryStorage();
  await add({ index: storage, input: tableOf(dice(7), 3000), threads: 1 });
  const remote = counting(storage);
  const index = await opened(remote);
  remote.reads.length = 0;
  const cached = () => index.withSnapshot(async ({ reader }) => reader.cache.bytes);
  const before = await cached();
  await listed(index.export());
  expect(remote.reads).toHaveLength(1);
  expect(await cached()).toBe(before);
  let count = 0;
  for await (const _ of index.export()) {
    if (count++ === 0) await add({ index: storage, input: [{ id: "new" }], threads: 1 }).then(() => index.refresh());
  }
  expect([count, index.documents]).toEqual([3000, 3001]);
});

test("an option that an export would ignore is refused", async () => {
  await failsWith(listed((await indexOf([{ a: 1 }])).export({ top: 5 })), "query", /no "top"/);
});
