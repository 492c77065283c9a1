import { expect, onTestFinished, test, vi } from "vitest";
import {
  computePartial,
  finishPartial,
  mergePartials,
  parsePartial,
  stringifyPartial,
} from "../../../src/search/aggs/aggregate.ts";
import { failsWith } from "../../support/failure.ts";
import { dice } from "../../support/generators.ts";
import { indexOf } from "../../support/indexes.ts";
import { layoutsOf, matchesOf, TABLE_QUERIES, tableOf } from "../../support/tables.ts";
import { aggregateNaively, randomAggregation } from "./naive.ts";

async function resultOf(index, aggregation, request = {}) {
  return (await index.search({ top: 0, ...request, aggs: { it: aggregation } })).aggs.it;
}

test("aggregations equal their naive twin to the last bit, in every layout", async () => {
  const random = dice(3);
  const records = tableOf(random, 260);
  const layouts = await layoutsOf(records);
  for (let round = 0; round < 100; round++) {
    const query = random.pick(TABLE_QUERIES);
    const aggs = { a: randomAggregation(random, 2) };
    const matches = await matchesOf(layouts[0], records, query);
    const expected = aggregateNaively(aggs, matches, records);
    const request = { query, top: round % 3, fields: [], sort: round % 2 ? "code" : undefined };
    const { hits } = await layouts[0].search(request);
    for (const index of [...layouts, layouts[0]]) {
      const result = await index.search({ ...request, aggs });
      expect(result.aggs, stringifyPartial({ query, aggs })).toEqual(expected);
      expect([result.total, result.hits]).toEqual([matches.length, hits]);
    }
  }
});

test("a field of many values gives the same buckets, whether splits merge by value or by shared ordinals", async () => {
  const random = dice(9);
  const records = tableOf(random, 500);
  const layouts = await layoutsOf(records);
  for (let round = 0; round < 16; round++) {
    const query = round < 2 ? "+rare +half" : random.pick(TABLE_QUERIES);
    const field = ["code", "price", "n", "_id"][round % 4];
    const terms = {
      field,
      size: random.pick([1, 5, 20]),
      order: { _count: random.pick(["asc", "desc"]) },
      min_doc_count: 1 + ((round % 3) >> 1),
    };
    const aggs = {
      a: { terms },
      b: { terms, aggs: { sum: { sum: { field: "sizes" } } } },
      c: { cardinality: { field } },
    };
    const expected = aggregateNaively(aggs, await matchesOf(layouts[0], records, query), records);
    for (const index of layouts) expect((await index.search({ query, top: 0, aggs })).aggs).toEqual(expected);
  }
});

test("partials of single splits, sent as text and merged in any order, finish as the search does", async () => {
  const random = dice(4);
  const [, , index] = await layoutsOf(tableOf(random, 200));
  for (let round = 0; round < 40; round++) {
    const request = { query: random.pick(TABLE_QUERIES), aggs: { a: randomAggregation(random, 2) } };
    const partials = [];
    for (const split of [2, 0, 1]) {
      const partial = await index.withSnapshot((snapshot) => computePartial(snapshot, request, { splits: [split] }));
      partials.push(parsePartial(stringifyPartial(partial)));
    }
    const merged = mergePartials(partials);
    const { total, aggs } = await index.search(request);
    expect([merged.total, finishPartial(merged, request, index.schema)]).toEqual([total, aggs]);
  }
});

test.each([
  [[1e308, 1, -1e308], 1, 1 / 3],
  [[0.1, 0.2, 0.3], 0.6, 0.2],
  [[5e-324, 5e-324, 5e-324, 0], 1.5e-323, 5e-324],
  [[2 ** 53, 1, 2 ** -900], 2 ** 53 + 2, 3002399751580331],
  [[2 ** 53, 1], 2 ** 53, 2 ** 52],
])("the doubles %j are summed exactly and rounded once", async (values, sum, avg) => {
  const index = await indexOf(
    values.map((x) => ({ x })),
    { schema: { fields: { x: "double" } }, shards: 2 },
  );
  expect(await resultOf(index, { stats: { field: "x" } })).toMatchObject({ sum, avg });
});

test("a sum past the largest double is refused, and its average is not", async () => {
  const index = await indexOf([{ x: 1.5e308 }, { x: 1.5e308 }], { schema: { fields: { x: "double" } } });
  await failsWith(resultOf(index, { sum: { field: "x" } }), "query", /too large/);
  expect(await resultOf(index, { avg: { field: "x" } })).toEqual({ value: 1.5e308 });
});

test("results have OpenSearch's shapes", async () => {
  const index = await indexOf([
    { ok: true, x: 5, at: "2025-03-04" },
    { ok: false, x: 2e7, at: "2025-05-01" },
  ]);
  const buckets = async (aggregation) => (await resultOf(index, aggregation)).buckets;
  expect(await buckets({ terms: { field: "ok", size: 1 } })).toEqual([
    { key: 0, key_as_string: "false", doc_count: 1 },
  ]);
  expect(await buckets({ range: { field: "x", keyed: true, ranges: [{ from: 1e7 }, { to: 50 }] } })).toEqual({
    "*-50.0": { to: 50, doc_count: 1 },
    "1.0E7-*": { from: 1e7, doc_count: 1 },
  });
  expect(await buckets({ date_range: { field: "at", format: "yyyy-MM", ranges: [{ from: "2025-03||+1M" }] } })).toEqual(
    [{ key: "2025-04-*", from: Date.UTC(2025, 3), from_as_string: "2025-04", doc_count: 1 }],
  );
  expect(await buckets({ histogram: { field: "x", interval: 1e7, extended_bounds: { min: -1, max: 0 } } })).toEqual(
    [0, 1, 0, 1].map((doc_count, i) => ({ key: (i - 1) * 1e7, doc_count })),
  );
  expect(await resultOf(index, { min: { field: "at" }, meta: { a: 1 } })).toEqual({
    meta: { a: 1 },
    value: Date.UTC(2025, 2, 4),
    value_as_string: "2025-03-04T00:00:00.000Z",
  });
  expect(await resultOf(index, { filter: { match_none: {} }, aggs: { all: { sum: { field: "at" } } } })).toEqual({
    doc_count: 0,
    all: { value: 0, value_as_string: "1970-01-01T00:00:00.000Z" },
  });
  const filters = { yes: { term: { ok: true } }, never: { match_none: {} } };
  expect(await buckets({ filters: { filters, other_bucket_key: "rest" } })).toEqual({
    never: { doc_count: 0 },
    yes: { doc_count: 1 },
    rest: { doc_count: 1 },
  });
  expect(await buckets({ terms: { field: "at", exclude: ["2025-03-04"], format: "date" } })).toEqual([
    { key: Date.UTC(2025, 4), key_as_string: "2025-05-01", doc_count: 1 },
  ]);
  const far = Date.UTC(12025, 0);
  expect(await buckets({ date_range: { field: "at", format: "date", ranges: [{ to: far }] } })).toMatchObject([
    { to_as_string: "+12025-01-01" },
  ]);
  const { aggs } = await index.search({ aggs: JSON.parse('{"__proto__":{"max":{"field":"x"}}}') });
  expect(Object.entries(aggs)).toEqual([["__proto__", { value: 2e7 }]]);
});

test("min_doc_count 0 lists no value from outside the filter", async () => {
  const index = await indexOf([
    { tenant: "a", tag: "x" },
    { tenant: "a", tag: "y" },
    { tenant: "b", tag: "secret" },
  ]);
  const request = { query: "tag:x", filter: { term: { tenant: "a" } } };
  expect((await resultOf(index, { terms: { field: "tag", min_doc_count: 0 } }, request)).buckets).toEqual([
    { key: "x", doc_count: 1 },
    { key: "y", doc_count: 0 },
  ]);
});

test.each([
  [{ include: "a.*" }, ["a", "a*", "a.b", "axb"]],
  [{ include: "a.b|b" }, ["a.b", "axb", "b"]],
  [{ include: "a\\.b|a\\*" }, ["a*", "a.b"]],
  [{ include: "a" }, ["a"]],
  [{ include: ".*b", exclude: ["axb"] }, ["a.b", "b"]],
  [{ exclude: "a.*", min_doc_count: 0 }, ["b"]],
])("terms with %j keeps the values that fit as a whole", async (admission, keys) => {
  const index = await indexOf(
    ["a", "a*", "a.b", "axb", "b"].map((tag) => ({ tag })),
    { shards: 2 },
  );
  const { buckets, sum_other_doc_count } = await resultOf(index, { terms: { field: "tag", ...admission } });
  expect([buckets.map(({ key }) => key), sum_other_doc_count]).toEqual([keys, 0]);
});

test("a filter aggregation counts nothing from outside the request's filter", async () => {
  const index = await indexOf([{ tenant: "a" }, { tenant: "b" }, { tenant: "b" }]);
  const request = { filter: { term: { tenant: "a" } } };
  expect(await resultOf(index, { filter: { match_all: {} } }, request)).toEqual({ doc_count: 1 });
  expect(await resultOf(index, { filter: { term: { tenant: "b" } } }, request)).toEqual({ doc_count: 0 });
});

test("filling empty buckets stops when the time is up", async () => {
  const index = await indexOf([{ n: 0 }, { n: 900_000 }]);
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now++);
  onTestFinished(() => clock.mockRestore());
  await failsWith(resultOf(index, { histogram: { field: "n", interval: 1 } }, { timeoutMs: 100 }), "timeout");
});

test("what cannot be aggregated is refused by name", async () => {
  const input = [
    { body: "x", tag: "a", n: 1, at: "2020-01-01" },
    { n: 1e12, at: "2025-01-01" },
  ];
  const index = await indexOf(input, { schema: { fields: { body: "text" } } });
  const nested = (depth) => ({ terms: { field: "n" }, aggs: depth > 0 ? { it: nested(depth - 1) } : {} });
  const refusals = [
    [{ percentiles: { field: "n" } }, /"percentiles"/],
    [{ terms: { field: "tag", include: "[a-c]+" } }, /"include".*no operator but/],
    [{ filter: { term: { nope: 1 } } }, /Unknown field "nope"/],
    [{ filters: { filters: [] } }, /"filters"/],
    [{ missing: {} }, /"field" in "missing"/],
    [{ terms: { field: "nope" } }, /Unknown field "nope"/],
    [{ terms: { field: "body" } }, /Cannot aggregate "body"/],
    [{ terms: {} }, /needs a "field"/],
    [{ terms: { field: "n", order: { x: "asc" } } }, /ordered by "x"/],
    [{ terms: { field: "n", missing: "x" } }, /"missing"/],
    [{ terms: { field: "n" }, aggs: { key: { max: { field: "n" } } } }, /Rename/],
    [{ sum: { field: "tag" } }, /needs numbers/],
    [{ sum: { field: "n" }, aggs: { a: { sum: { field: "n" } } } }, /no sub-aggregations/],
    [{ range: { field: "n", ranges: [{ form: 1 }] } }, /"form"/],
    [{ histogram: { field: "n", interval: 0 } }, /more than 0/],
    [{ histogram: { field: "n", interval: 1 } }, /1,000,000 buckets/],
    [{ date_histogram: { field: "at", fixed_interval: "1s" } }, /1,000,000 buckets/],
    [{ date_histogram: { field: "at", calendar_interval: "2d" } }, /fixed_interval/],
    [{ date_histogram: { field: "at", calendar_interval: "1d", format: "ww" } }, /"ww"/],
    [nested(16), /16 deep/],
  ];
  for (const [aggregation, message] of refusals) await failsWith(resultOf(index, aggregation), "query", message);
});
