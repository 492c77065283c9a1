import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { afterAll, expect, test } from "vitest";
import { build, open } from "../../dist/index.js";
import { idsOf, indexOf } from "../support/indexes.ts";
import { scratch } from "../support/stand-ins.ts";

const data = (name) => fileURLToPath(new URL(`../../../shared/data/gutenberg/${name}`, import.meta.url));
const expected = JSON.parse(readFileSync(data("expected.json"), "utf8"));
const { folder, remove } = scratch();
await build({ index: folder, input: [data("books")], shards: 4, threads: 2 });
const index = await open(folder);
afterAll(() => index.close().then(remove));

const totalOf = async (query) => (await index.search({ query, top: 0 })).total;

test("the books have the expected passages, words, postings and shards", async () => {
  const { passages, words, distinctWords, postings } = expected.totals;
  expect(await index.info()).toMatchObject({
    documents: passages,
    fields: { text: { tokens: words, terms: distinctWords, postings } },
    splits: expected.shards.map(({ shard, passages }) => ({ shard, documents: passages })),
  });
  const shards = await index.withSnapshot(async ({ splits }) => splits.map((split) => split.words.get("text").footer));
  expect(shards).toMatchObject(
    expected.shards.map((shard) => ({ tokens: shard.words, terms: shard.distinctWords, postingCount: shard.postings })),
  );
});

test("every passage comes back as it was cut, in reading order", async () => {
  const hash = createHash("sha256");
  for (const { id, doc } of (await index.search({ top: index.documents })).hits) hash.update(`${id}\t${doc.text}\n`);
  expect(hash.digest("hex")).toBe(expected.totals.passagesSha256);
});

test("words are in as many passages as expected", async () => {
  for (const [word, { total }] of Object.entries(expected.df)) expect(await totalOf(word), word).toBe(total);
});

test.each(expected.queries)("$query has the expected hits and scores", async ({ query, hits, top }) => {
  const best = top.map(({ id, score }) => ({ id, score: expect.closeTo(score, 5) }));
  for (const count of [true, false])
    expect((await index.search({ query, syntax: "plain", count, fields: [] })).hits).toEqual(best);
  expect({
    or: (await index.search({ query, syntax: "plain", top: 0 })).total,
    and: await totalOf({ match: { text: { query, operator: "and" } } }),
    phrase: await totalOf({ match_phrase: { text: query } }),
  }).toEqual(hits);
});

test.each([
  ["café", "cafe"],
  ["Cæsar", "Caesar"],
])("%s finds what %s finds", async (accented, plain) => {
  expect(await idsOf(index, accented)).toEqual(await idsOf(index, plain));
});

test("copies of one passage score alike, and differently by their shards' own statistics", async () => {
  const query = "Hast seen the White Whale?";
  const scoresOf = async (localIdf) =>
    (await index.search({ query, localIdf })).hits.flatMap(({ doc, score }) =>
      /^"Hast seen the White Whale."$/.test(doc.text) ? score : [],
    );
  const [global, local] = [await scoresOf(false), await scoresOf(true)];
  expect([global.length, new Set(global).size, local.length]).toEqual([3, 1, 3]);
  expect(new Set(local).size).toBeGreaterThan(1);
});

test.each([4, 7, 1021])("ids go to the shard, of %i, that Spark's hash gives", async (shards) => {
  const vectors = JSON.parse(readFileSync(data("spark-hash.json"), "utf8")).vectors.filter(({ text }) => text !== "");
  const routed = await indexOf(
    vectors.map(({ text }) => ({ id: text })),
    { shards },
  );
  const found = await routed.withSnapshot(({ splits, reader }) => {
    const fetcher = reader.fetcher();
    const entriesOf = ({ documents, ids, entry }) =>
      Array.from({ length: documents }, (_, doc) => [ids.get(doc, fetcher), entry.shard]);
    return fetcher.until(() => new Map(splits.flatMap(entriesOf)));
  });
  expect(found).toEqual(new Map(vectors.map(({ text, hash }) => [text, ((hash % shards) + shards) % shards])));
});
