import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { readManifest } from "../../src/catalog/manifest.ts";
import { PigeonholeError } from "../../src/errors.ts";
import { add, build, open, parseJson, stringifyJson } from "../../src/index.ts";
import { answer } from "../../src/server/answer.ts";
import { Searcher } from "../../src/server/searcher.ts";
import { now } from "../../src/server/types.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { lines } from "../support/server.ts";

const INPUT = [
  { id: "a", text: "white <b>whale</b> & co", tag: "sea", n: 3, at: { port: "Nantucket", dock: 1 } },
  { id: "b", text: "whale whale", tag: "sea", n: 9007199254740993n },
  { id: "c", text: ["white rabbit", "late rabbit"], tag: "land", n: 1, constructor: "x" },
];
const schema = { fields: { text: "text", tag: "keyword", "at.port": "keyword" } };

/** Remote storage with no cache, on which every search waits. `before` runs ahead of each read. */
async function setUp({ turnMs = Number.POSITIVE_INFINITY } = {}) {
  const storage = new MemoryStorage();
  await build({ index: storage, input: INPUT, schema, threads: 1 });
  const hooks = { before() {} };
  const read = async (...range) => {
    await hooks.before();
    return storage.read(...range);
  };
  const searcher = new Searcher({ location: "memory", read }, 0, turnMs);
  await searcher.move(await readManifest(storage));
  async function ask(route, body = "", parameters = "", id = undefined) {
    const call = { route, id, parameters, body: typeof body === "string" ? body : stringifyJson(body), arrived: now() };
    const reply = await answer(searcher, call, { name: "lake", timeoutMs: 60_000 });
    return reply && { ...reply, json: parseJson(reply.body) };
  }
  return { storage, searcher, hooks, ask };
}

const { storage, ask } = await setUp();
const hitsOf = async (body, parameters) => (await ask("search", body, parameters)).json.hits;
const idsOf = async (body, parameters) => (await hitsOf(body, parameters)).hits.map(({ _id }) => _id);
const whale = { match: { text: "whale" } };

describe("_search", () => {
  test("gives the library's hits and scores in OpenSearch's shape", async () => {
    const { hits } = await (await open(storage)).search({ query: whale });
    expect((await ask("search", { query: whale })).json).toEqual({
      took: expect.any(Number),
      timed_out: false,
      _shards: { total: 1, successful: 1, skipped: 0, failed: 0 },
      hits: {
        total: { value: 2, relation: "eq" },
        max_score: hits[0].score,
        hits: [INPUT[1], INPUT[0]].map((_source, i) => ({
          _index: "lake",
          _id: _source.id,
          _score: hits[i].score,
          _source,
        })),
      },
    });
  });

  test("a later page has the best score of all", async () => {
    const [first, second] = [await hitsOf({ query: whale }), await hitsOf({ query: whale, from: 1 })];
    expect(second).toEqual({ ...first, hits: first.hits.slice(1) });
  });

  test("sorted hits have sort values and no score, and page by search_after", async () => {
    const { hits, max_score } = await hitsOf({ sort: { n: "desc" }, size: 1, _source: false });
    expect([hits, max_score]).toEqual([[{ _index: "lake", _id: "b", _score: null, sort: [9007199254740993n] }], null]);
    expect(await idsOf({ sort: { n: "desc" }, search_after: hits[0].sort })).toEqual(["a", "c"]);
  });

  test("track_scores scores sorted hits", async () => {
    const [ranked, sorted] = [
      await hitsOf({ query: whale }),
      await hitsOf({ query: whale, sort: "n", track_scores: true }),
    ];
    expect(sorted.hits.map(({ _score }) => _score)).toEqual(ranked.hits.map(({ _score }) => _score).reverse());
    expect(sorted.max_score).toBe(ranked.max_score);
  });

  test("the URL gives the query, order and page, and wins over the body", async () => {
    expect(await idsOf("", "q=white+whale&default_operator=AND")).toEqual(["a"]);
    expect(await idsOf({ size: 3 }, "sort=n:desc&from=1&size=1")).toEqual(["a"]);
  });

  test("track_total_hits drops or bounds the total", async () => {
    expect(await hitsOf({ track_total_hits: false })).not.toHaveProperty("total");
    expect((await hitsOf({ track_total_hits: 2 })).total).toEqual({ value: 2, relation: "gte" });
    expect((await hitsOf({}, "rest_total_hits_as_int")).total).toBe(3);
  });

  test("post_filter narrows the hits and not the buckets", async () => {
    const aggs = { tags: { terms: { field: "tag" }, aggs: { least: { min: { field: "n" } } } } };
    const { hits, aggregations } = (await ask("search", { post_filter: { term: { tag: "land" } }, aggs }, "typed_keys"))
      .json;
    expect(hits.hits.map(({ _id }) => _id)).toEqual(["c"]);
    expect(aggregations["sterms#tags"].buckets).toEqual([
      { key: "sea", doc_count: 2, "min#least": { value: 3 } },
      { key: "land", doc_count: 1, "min#least": { value: 1 } },
    ]);
  });

  test("explain gives each hit's score as a tree", async () => {
    const [hit] = (await hitsOf({ query: whale, explain: true })).hits;
    expect(hit._explanation.value).toBe(hit._score);
    expect(hit._explanation.details).toContainEqual({ description: "tf", value: 2, details: [] });
  });

  test.each([
    ["n", { n: 3 }],
    [["at.p*", "absent"], { at: { port: "Nantucket" } }],
    [{ includes: "at", excludes: ["*.port"] }, { at: { dock: 1 } }],
    [{ excludes: ["t*", "at"] }, { id: "a", n: 3 }],
  ])("_source %j picks its part", async (_source, part) => {
    expect((await hitsOf({ _source })).hits[0]._source).toEqual(part);
  });

  test.each([
    [{ collapse: {} }, "", '"collapse"'],
    [{}, "scroll=1m", '"scroll"'],
    [{}, "df=text", '"df"'],
    [{}, "_source=n&_source_includes=tag", '"_source_includes"'],
    [{}, "_source=false&_source_excludes=tag", '"_source_excludes"'],
    [{}, "size=1&size=2", '"size" twice'],
    [{ query: { more_like_this: {} } }, "", '"more_like_this"'],
    [{ query: "whale" }, "", '"query"'],
    [{ query: whale }, "q=a", '"q"'],
    [{ size: 10_001 }, "", '"size"'],
    [{ timeout: "soon" }, "", '"timeout"'],
    [{ _source: { only: [] } }, "", '"only"'],
    [{ search_after: [1] }, "", '"search_after"'],
    [{ highlight: { fields: { text: { boundary_scanner: "word" } } } }, "", '"boundary_scanner"'],
    [{ highlight: { fields: { tag: {} } } }, "", '"tag"'],
    [{ highlight: { fields: { absent: {} } } }, "", '"absent"'],
    [{ aggs: { it: { geo_bounds: {} } } }, "", '"geo_bounds"'],
  ])("%j?%s gets a 400 that names %s", async (body, parameters, name) => {
    const { status, json } = await ask("search", body, parameters);
    const cause = { type: expect.stringMatching(/_exception$/), reason: expect.stringContaining(name) };
    expect([status, json]).toEqual([400, { error: { root_cause: [cause], ...cause }, status: 400 }]);
  });
});

describe("highlight", () => {
  const marks = async (query, highlight = {}) =>
    (await hitsOf({ query, sort: "_id", highlight: { fields: { text: {} }, ...highlight } })).hits.map(
      (hit) => hit.highlight?.text,
    );

  test("a document's markup stays text unless the default encoder is asked for", async () => {
    expect((await marks(whale))[0]).toEqual(["white &lt;b&gt;<em>whale</em>&lt;&#x2F;b&gt; &amp; co"]);
    expect((await marks(whale, { encoder: "default", pre_tags: ["["], post_tags: ["]"] }))[0]).toEqual([
      "white <b>[whale]</b> & co",
    ]);
  });

  test("each value of a list has its fragments, and the best are kept", async () => {
    const query = { match: { text: "late rabbit" } };
    const [first, second] = ["white <em>rabbit</em>", "<em>late</em> <em>rabbit</em>"];
    expect(await marks(query)).toEqual([[first, second]]);
    expect(await marks(query, { order: "score" })).toEqual([[second, first]]);
    expect(await marks(query, { number_of_fragments: 1 })).toEqual([[second]]);
  });

  test("a hit without a match has a fragment only under no_match_size", async () => {
    expect(await marks({ term: { tag: "land" } })).toEqual([undefined]);
    expect(await marks({ term: { tag: "land" } }, { no_match_size: 8 })).toEqual([["white"]]);
  });
});

test("_count counts, and takes nothing but a query", async () => {
  expect((await ask("count", { query: whale })).json.count).toBe(2);
  expect((await ask("count", "", "q=tag:land")).json.count).toBe(1);
  expect((await ask("count", { size: 1 })).status).toBe(400);
});

test("_doc gives a document, or a 404", async () => {
  const found = { _index: "lake", _id: "b", _version: 1, found: true, _source: INPUT[1] };
  expect((await ask("doc", "", "pretty", "b")).json).toEqual(found);
  expect(await ask("doc", "", "", "z")).toMatchObject({ status: 404, json: { _id: "z", found: false } });
});

test("_mapping nests dotted names, and takes any name", async () => {
  const { properties } = (await ask("mapping")).json.lake.mappings;
  expect(properties.at).toEqual({ properties: { dock: { type: "long" }, port: { type: "keyword" } } });
  expect(properties.constructor).toEqual({ type: "text", fields: { keyword: { type: "keyword" } } });
});

describe("_msearch", () => {
  test("a bad search fails alone, and a bad header fails all", async () => {
    const { responses } = (await ask("msearch", `\n${lines({ query: whale }, { index: "pond" }, {}, {}, { top: 1 })}`))
      .json;
    expect(responses.map(({ status }) => status)).toEqual([200, 404, 400]);
    expect((await ask("msearch", lines({ routing: "a" }, {}))).json.error.reason).toContain('"routing"');
    expect((await ask("msearch", lines({}, {}, {}))).json.error.reason).toContain("pairs of lines");
  });

  test("it stays on one version when another arrives in its midst", async () => {
    const { storage, searcher, hooks, ask } = await setUp();
    await add({ index: storage, input: [{ id: "d", text: "whale" }], threads: 1 });
    hooks.before = async () => {
      hooks.before = () => {};
      await searcher.move(await readManifest(storage));
    };
    const totals = async () =>
      (await ask("msearch", lines({}, { query: whale }).repeat(3))).json.responses.map(({ hits }) => hits.total.value);
    expect([await totals(), await totals()]).toEqual([
      [2, 2, 2],
      [3, 3, 3],
    ]);
  });
});

test("the page's route gives the library's result, and its errors as plain messages", async () => {
  const request = { query: "whale", top: 1 };
  expect((await ask("native", request)).json).toEqual(await (await open(storage)).search(request));
  expect((await ask("native", { tpo: 1 })).json).toEqual({ error: expect.stringContaining('"tpo"') });
  expect((await ask("native", "", "q=whale")).json).toEqual({ error: expect.stringContaining('"q"') });
  expect((await ask("about")).json).toMatchObject({ name: "lake", version: 1, documents: 3 });
});

test("a search that outgrows its turn is handed on, and one that outlasts its timeout fails", async () => {
  expect(await (await setUp({ turnMs: 0 })).ask("msearch", lines({}, { query: whale }))).toBeUndefined();
  const { hooks, ask } = await setUp();
  hooks.before = () => sleep(200);
  expect((await ask("search", { query: whale, timeout: "20ms" })).status).toBe(504);
});

test("a storage failure's cause is for the log, not the client", async () => {
  const { hooks, ask } = await setUp();
  hooks.before = () => Promise.reject(new PigeonholeError("storage", "Cannot read s3://private/lake"));
  for (const reply of [await ask("native"), await ask("search"), await ask("msearch", lines({}, {}))]) {
    expect(reply.body).toContain("cannot be read just now");
    expect(reply.body).not.toContain("private");
    expect(reply.faults).toEqual(["Cannot read s3://private/lake"]);
  }
});
