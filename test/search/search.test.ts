import { describe, expect, onTestFinished, test, vi } from "vitest";
import { build, LIMITS } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { corpusOf, dice, queriesFor, SCHEMA, wordOf } from "../support/generators.ts";
import { checkedRanking, checkPage, counting, idsOf, indexOf, opened, testFolder } from "../support/indexes.ts";
import { modelOf, naiveSearch } from "../support/model.ts";
import { overriding } from "../support/stand-ins.ts";

const roll = dice(5);
const records = corpusOf(roll, "prose", 600);
const model = modelOf(records, SCHEMA);
const storage = new MemoryStorage();
await build({ index: storage, input: records, schema: SCHEMA, shards: 3 });

const word = (rank, boost = 1) => ({ match: { body: { query: wordOf(rank), boost } } });

describe("localIdf", () => {
  test("scores each shard as an index of its own, and leaves later searches as they were", async () => {
    const index = await opened(storage);
    const query = { bool: { should: [word(3), word(40), { match_phrase: { body: `${wordOf(0)} ${wordOf(1)}` } }] } };
    const before = await checkedRanking(index, model, { query });
    const shards = await index.withSnapshot(({ splits, reader }) => {
      const fetcher = reader.fetcher();
      return fetcher.until(() =>
        splits.map(({ ids, documents }) => roll.times(documents, (doc) => ids.get(doc, fetcher))),
      );
    });
    const expected = shards
      .flatMap((ids) =>
        naiveSearch(
          modelOf(
            records.filter(({ id }) => ids.includes(id)),
            SCHEMA,
          ),
          query,
        ),
      )
      .sort((a, b) => b.score - a.score)
      .slice(0, 10);
    const { hits } = await index.search({ query, localIdf: true, count: false, fields: [] });
    expect(hits).toEqual(expected.map(({ id, score }) => ({ id, score: expect.closeTo(score, 10) })));
    expect(hits).not.toEqual(before.slice(0, 10));
    await checkPage(index, before, { query, count: false });
  });
});

describe("explain", () => {
  /** A score, worked out again from what its explanation says of it. */
  function recomputed({ score, description, bm25, parts }, boost = 1) {
    if (bm25) {
      const { tf, dl, avgdl, N, df } = bm25;
      const idf = df.reduce((sum, holders) => sum + Math.log(1 + (N - holders + 0.5) / (holders + 0.5)), 0);
      return (boost * idf * tf * 2.2) / (tf + 1.2 * (0.25 + (0.75 * dl) / avgdl));
    }
    if (!parts) return score === 0 ? 0 : boost;
    const factor = Number(/^boosted (\S+)/.exec(description)?.[1] ?? 1);
    const share = description.startsWith("best") ? Number(/plus (\S+)/.exec(description)?.[1] ?? 0) : 1;
    const [best = 0, ...rest] = parts.map((part) => recomputed(part, boost * factor)).sort((a, b) => b - a);
    return rest.reduce((sum, part) => sum + share * part, best);
  }

  test.each([0, 512])("gives figures from which each hit's score follows (cacheMb %i)", async (cacheMb) => {
    const [index, draw] = [await opened(storage, { cacheMb }), queriesFor(dice(1), records)];
    let explained = 0;
    for (let i = 0; i < 100; i++) {
      const query = draw();
      for (const { score, explanation } of (await index.search({ query, top: 2, explain: true })).hits) {
        expect(explanation.score, JSON.stringify(query)).toBe(score);
        expect(Math.abs(recomputed(explanation) - score), JSON.stringify(query)).toBeLessThanOrEqual(1e-12 * score);
        explained++;
      }
    }
    expect(explained).toBeGreaterThan(80);
  });

  test("reports the requests and round trips that storage saw, and none once all is cached", async () => {
    const counted = counting(storage);
    const index = await opened(counted);
    const request = { query: `${wordOf(1)} ${wordOf(30)}`, explain: true };
    const { reads } = await index.search(request);
    expect(reads).toMatchObject({ requests: counted.reads.length, roundTrips: counted.reads.at(-1).roundTrip });
    expect((await index.search(request)).reads).toEqual({ requests: 0, bytes: 0, roundTrips: 0 });
  });
});

describe("timeoutMs", () => {
  function tickAtEachLook() {
    const clock = { now: 0 };
    const spy = vi.spyOn(performance, "now").mockImplementation(() => clock.now++);
    onTestFinished(() => spy.mockRestore());
    return clock;
  }

  test.each([
    ["a phrase", 200_000, `"${"a ".repeat(100)}"`],
    ["a sloppy phrase", 5000, `"${"a ".repeat(60)}"~3`],
  ])("%s keeps looking at the clock within one long document", async (_, words, query) => {
    const index = await indexOf([{ text: "a ".repeat(words) }], { index: testFolder() });
    tickAtEachLook();
    await failsWith(index.search({ query, top: 0, timeoutMs: 20 }), "timeout");
  });

  test("does not outlive its search, to fail other work on the same index", async () => {
    const index = await indexOf([{ id: "a", name: "tea" }], { index: testFolder() });
    const clock = tickAtEachLook();
    await index.search({ query: "tea", timeoutMs: 1000 });
    clock.now += 1e6;
    const keys = index.withSnapshot(async ({ splits, reader }) =>
      splits[0].words.get("name").dictionary.keys(0, 1, reader.fetcher()),
    );
    expect(await keys).toEqual(["tea"]);
  });

  test("fails a search whose storage stalls, and the next search is whole", async () => {
    let isStalled = false;
    const read = (...range) => (isStalled ? new Promise(() => {}) : storage.read(...range));
    const index = await opened(overriding(storage, { read }));
    isStalled = true;
    await failsWith(index.search({ query: word(2), timeoutMs: 5 }), "timeout", /timeoutMs/);
    isStalled = false;
    await checkedRanking(index, model, { query: word(2) });
  });

  test("a search that runs out of time at any look at the clock fails, and leaves the index sound", async () => {
    const index = await indexOf(records, { schema: SCHEMA, index: testFolder(), shards: 2 });
    const phrase = { match_phrase: { body: `${wordOf(0)} ${wordOf(1)}` } };
    const query = {
      bool: { should: [phrase, word(5), { wildcard: { body: "b*c" } }, { term: { notes: wordOf(1) } }] },
    };
    const ranking = await checkedRanking(index, model, { query });
    const clock = tickAtEachLook();
    let timeoutMs = 1;
    for (
      ;
      await index.search({ query, timeoutMs }).then(
        () => false,
        (error) => error.code === "timeout",
      );
      timeoutMs++
    ) {
      await checkPage(index, ranking, { query });
    }
    expect(timeoutMs).toBeGreaterThan(10);
    await checkPage(index, ranking, { query, timeoutMs });
    clock.now += 1e6;
    expect(await index.verify()).toMatchObject({ documents: records.length });
    expect((await index.info()).documents).toBe(records.length);
  });
});

describe("fields", () => {
  const product = { id: "a", name: "Green tea", maker: { name: "Leaf", city: "Uji" }, sizes: [1, 2], note: null };

  test("a hit holds the document as it went in, or the fields asked for, or nothing", async () => {
    const index = await indexOf([product]);
    const hitWith = async (fields) => (await index.search({ query: "tea", fields })).hits[0];
    expect(await hitWith(undefined)).toMatchObject({ doc: product, snippet: { field: "name", matches: [[6, 9]] } });
    expect((await hitWith(["maker.city", "sizes"])).doc).toEqual({ maker: { city: "Uji" }, sizes: [1, 2] });
    expect((await hitWith(["maker"])).doc).toEqual({ maker: product.maker });
    expect(Object.keys(await hitWith([]))).toEqual(["id", "score"]);
    await failsWith(index.search({ fields: ["nmae"] }), "query", /"nmae".*name/);
  });

  test("changing a hit's document does not change the next answer", async () => {
    const index = await indexOf([product]);
    (await index.search()).hits[0].doc.maker.city = "Elsewhere";
    expect((await index.search()).hits[0].doc).toEqual(product);
  });
});

describe("boosts at the ends of the doubles", () => {
  const boosted = (query, boost) => ({ bool: { must: [query], filter: [{ match_all: {} }], boost } });

  test.each([1e-90, 1e-310, 5e-324, 1e90, 1e300])(
    "a boost of %d is refused, or loses no hit to pruning",
    async (boost) => {
      const index = await opened(storage);
      for (const query of [word(0, boost), { bool: { should: [word(0), word(7), word(90)], boost } }]) {
        const whole = await index.search({ query, top: records.length, fields: [] }).catch((error) => error);
        if (whole instanceof Error) await failsWith(Promise.reject(whole), "query", /boost/);
        else for (const top of [1, 10]) await checkPage(index, whole.hits, { query, top, count: false });
      }
    },
  );

  test("boosts that multiply past the largest double are refused", async () => {
    const index = await opened(storage);
    for (const query of [boosted(word(0, 1e200), 1e200), word(90, 1e308), boosted(boosted(word(0, 0), 1e200), 1e200)]) {
      await failsWith(index.search({ query }), "query", /boost/);
    }
  });
});

describe("large queries", () => {
  const people = roll.times(3000, (i) => ({ id: `p${i}`, first: `Name ${i % 50}`, last: `Family ${i % 601}` }));
  const schemaOf = (type) => ({ fields: { first: type, last: type } });

  test.each(["keyword", "text"])("terms takes 100,000 values on a %s field", async (type) => {
    const index = await indexOf(people, { schema: schemaOf(type), shards: 2 });
    const wanted = new Set(roll.times(100_000, (i) => `Family ${3 * i}`));
    const expected = people.filter(({ last }) => wanted.has(last)).map(({ id }) => id);
    expect(await idsOf(index, { terms: { last: [...wanted] } })).toEqual(expected);
  });

  test.each(["keyword", "text"])("bool takes 10,000 small ANDs on %s fields", async (type) => {
    const index = await indexOf(people, { schema: schemaOf(type), shards: 2 });
    const pairs = roll.times(10_000, (i) => [`Name ${i % 50}`, `Family ${(7 * i) % 701}`]);
    const should = pairs.map(([first, last]) => ({ bool: { filter: [{ term: { first } }, { term: { last } }] } }));
    const wanted = new Set(pairs.map(String));
    const expected = people.filter(({ first, last }) => wanted.has(`${first},${last}`)).map(({ id }) => id);
    expect(expected.length).toBeGreaterThan(100);
    expect(await idsOf(index, { bool: { should } })).toEqual(expected);
  });

  test.each([
    ["common values", (i) => ({ term: { b: i % 29 } })],
    ["ranges", (i) => ({ range: { n: { gte: 9 * i, lt: 9 * i + 5 } } })],
    ["whole texts", (i) => ({ term: { name: `Name ${9 * i}` } })],
  ])("thousands of ANDs with %s take memory for their hits, not for every document each", async (_, clause) => {
    const rows = roll.times(50_000, (n) => ({ n, a: n % 23, b: n % 29, name: `Name ${n}` }));
    const index = await indexOf(rows, { schema: { fields: { name: "text" } }, index: testFolder() });
    const should = roll.times(5000, (i) => ({ bool: { filter: [{ term: { a: i % 23 } }, clause(i)] } }));
    expect((await index.search({ query: { bool: { should } } })).total).toBeGreaterThan(200);
    expect(await index.withSnapshot(async ({ reader }) => reader.kernel.bytes.length)).toBeLessThan(32 * 1024 * 1024);
  });

  test("a query is answered up to the limits, and refused past them", async () => {
    const index = await opened(storage);
    const nested = (depth) => (depth === 1 ? word(1) : { bool: { must: [nested(depth - 1)], should: [word(depth)] } });
    await checkedRanking(index, model, { query: nested(LIMITS.queryDepth) });
    await failsWith(index.search({ query: nested(LIMITS.queryDepth + 1) }), "query", /100/);
    await failsWith(index.search({ query: "a".repeat(LIMITS.queryLength + 1) }), "query", /limit/);
    await failsWith(index.search({ query: "a ".repeat(LIMITS.queryClauses + 1) }), "query", /limit/);
    await failsWith(index.search({ offset: LIMITS.window }), "query", /offset/);
    expect((await index.search({ top: LIMITS.window, fields: [] })).hits).toHaveLength(records.length);
  });
});

test("a malformed postfix query is an error that says what it lacks", async () => {
  const index = await opened(storage);
  await failsWith(index.search({ query: "white AND", syntax: "postfix" }), "query", /AND/);
  await failsWith(index.search({ query: "white rose", syntax: "postfix" }), "query", /AND|OR/);
});

test("an index without documents answers every query with nothing", async () => {
  const index = await indexOf([], { schema: SCHEMA, allowShrink: true });
  const draw = queriesFor(dice(2), records);
  for (let i = 0; i < 50; i++)
    expect(await index.search({ query: draw() })).toEqual({ total: 0, hits: [], version: 1 });
});
