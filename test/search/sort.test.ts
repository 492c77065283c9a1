import { expect, test } from "vitest";
import { add } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { dice } from "../support/generators.ts";
import { counting, idsOf, indexOf, opened } from "../support/indexes.ts";
import { compareNaively, layoutsOf, matchesOf, TABLE_QUERIES, tableOf, valuesIn } from "../support/tables.ts";

const MISSING = { colour: "grey", tags: "t3", sizes: 7, price: 1.25, big: 2n ** 60n, ok: 1, at: 1712000000000 };

function keysOf({ below, pick, chance }) {
  return Array.from({ length: 1 + below(3) }, () => {
    const field = pick([...Object.keys(MISSING), "n", "code", "_id", "_score"]);
    const options = { order: pick(["asc", "desc"]) };
    if (field in MISSING && chance(0.5)) options.missing = pick(["_first", "_last", MISSING[field]]);
    if (field in MISSING && chance(0.3)) options.mode = pick(["min", "max"]);
    return [field, options];
  });
}

function sortNaively(matches, keys) {
  const hits = matches.map((record) => ({
    id: record.id,
    score: record.score,
    sort: keys.map(([field, { order, mode = order === "asc" ? "min" : "max", missing = "_last" }]) => {
      const values = field === "_score" ? [record.score] : valuesIn(record, field).sort(compareNaively);
      return values.at(mode === "min" ? 0 : -1) ?? (missing === "_first" || missing === "_last" ? null : missing);
    }),
  }));
  const compareAt = (a, b, [, { order, missing }]) => {
    if (a === null || b === null) return (Number(a === null) - Number(b === null)) * (missing === "_first" ? -1 : 1);
    return compareNaively(a, b) * (order === "asc" ? 1 : -1);
  };
  return hits.sort((a, b) => keys.reduce((order, key, i) => order || compareAt(a.sort[i], b.sort[i], key), 0));
}

test("sorted hits equal a naive sort, with their scores, in every layout", async () => {
  const random = dice(1);
  const records = tableOf(random, 700);
  const layouts = await layoutsOf(records);
  for (let round = 0; round < 120; round++) {
    const query = random.pick(TABLE_QUERIES);
    const keys = keysOf(random);
    const all = sortNaively(await matchesOf(layouts[0], records, query), keys);
    const sort = keys.map(([field, options]) => ({ [field]: options }));
    const request = {
      query,
      sort,
      fields: [],
      top: random.pick([1, 3, 10, 90]),
      offset: random.pick([0, 0, 4]),
      count: random.chance(0.5),
    };
    const searchAfter = random.chance(0.4) ? random.pick(all).sort : undefined;
    const rest = all.slice(all.findLastIndex((hit) => searchAfter?.every((value, i) => value === hit.sort[i])) + 1);
    for (const index of [...layouts, layouts[0]]) {
      const { total, hits } = await index.search({ ...request, searchAfter });
      expect(hits, `round ${round}`).toEqual(rest.slice(request.offset, request.offset + request.top));
      expect(total).toBe(request.count ? all.length : undefined);
    }
  }
});

test("paging with _doc last visits every hit once, whichever layout gives the next page", async () => {
  const random = dice(2);
  const records = tableOf(random, 400);
  const layouts = (await layoutsOf(records)).slice(1);
  for (let round = 0; round < 25; round++) {
    const query = random.pick(TABLE_QUERIES);
    const keys = keysOf(random).slice(0, round % 3);
    const order = random.pick(["asc", "asc", "desc"]);
    const matches = await matchesOf(layouts[0], records, query);
    const sort = [...keys.map(([field, options]) => ({ [field]: options })), { _doc: order }];
    const seen = [];
    for (let page = 0; seen.length === 13 * page; page++) {
      const request = { query, sort, top: 13, count: false, fields: [], searchAfter: seen.at(-1)?.sort };
      seen.push(...(await random.pick(layouts).search(request)).hits);
    }
    const expected = sortNaively(order === "asc" ? matches : matches.reverse(), keys);
    expect(seen.map(({ id }) => id)).toEqual(expected.map(({ id }) => id));
  }
});

test("searchAfter takes a value that no document has, on either side of a missing value", async () => {
  const index = await indexOf([{ n: 1 }, { other: 1 }, { n: 9 }]);
  const sort = { n: { missing: 5 } };
  expect(await idsOf(index, undefined, { sort, searchAfter: [4] })).toEqual(["1", "2"]);
  expect(await idsOf(index, undefined, { sort, searchAfter: [6] })).toEqual(["2"]);
});

test("a split whose values cannot reach the page is not read", async () => {
  const storage = new MemoryStorage();
  for (const n of [10, 20, 30]) await add({ index: storage, input: [{ n }, { n: n + 1 }], threads: 1 });
  const remote = counting(storage);
  const index = await opened(remote);
  remote.reads.length = 0;
  const { hits } = await index.search({ sort: "n", searchAfter: [25], count: false, fields: [] });
  expect(hits.map(({ sort }) => sort)).toEqual([[30], [31]]);
  expect(new Set(remote.reads.map(({ name }) => name)).size).toBe(1);
});

test("a sort that cannot be done is refused, with what to do", async () => {
  const index = await indexOf([{ body: "x", n: 1 }], { schema: { fields: { body: "text" } } });
  const refusals = [
    [{ sort: "m" }, /Unknown field "m"/],
    [{ sort: "body" }, /Cannot sort by "body".*"keyword": true/],
    [{ sort: { n: "up" } }, /asc, desc/],
    [{ sort: { n: { mode: "avg" } } }, /min, max/],
    [{ sort: { n: { nested: {} } } }, /"nested"/],
    [{ sort: { n: { missing: "none" } } }, /"none".*long field "n"/],
    [{ sort: [7] }, /sort key/],
    [{ sort: Array(33).fill("n") }, /limit of 32/],
    [{ searchAfter: [1] }, /needs a "sort"/],
    [{ sort: "n", searchAfter: [1, 2] }, /2 values/],
    [{ sort: "n", searchAfter: [{}] }, /Value 1 of "searchAfter"/],
  ];
  for (const [request, message] of refusals) await failsWith(index.search(request), "query", message);
});
