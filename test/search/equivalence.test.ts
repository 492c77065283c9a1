import { describe, expect, test } from "vitest";
import { commit } from "../../src/catalog/commit.ts";
import { readManifest } from "../../src/catalog/manifest.ts";
import { build } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { openWritableStorage } from "../../src/storage/open.ts";
import { corpusOf, dice, queriesFor, SCHEMA, seeds, wordOf } from "../support/generators.ts";
import { checkedRanking, checkPage, indexOf, opened, testFolder } from "../support/indexes.ts";
import { modelOf } from "../support/model.ts";
import { contentsOf } from "../support/stand-ins.ts";

const PAGES = [0, 1, 10, 100].flatMap((top) => [true, false].map((count) => ({ top, count })));

/** Pieces of the records, each built alone and then listed in one version, as little memory or many threads leave them. */
async function inPieces(records, count, location, shards?) {
  const storage = typeof location === "string" ? await openWritableStorage(location) : location;
  const size = Math.ceil(records.length / count);
  const splits = [];
  for (let base = 0; base < records.length; base += size) {
    await build({ index: storage, input: records.slice(base, base + size), schema: SCHEMA, shards, allowShrink: true });
    for (const split of (await readManifest(storage)).splits)
      splits.push({ ...split, sequence: { ...split.sequence, base } });
  }
  await commit(storage, async ({ schema }) =>
    contentsOf(
      splits.toSorted((a, b) => a.shard - b.shard),
      { schema, shards },
    ),
  );
  return storage;
}

/** The same records in one split on a disk, and in other layouts, by name. */
async function layoutsOf(records) {
  const whole = testFolder();
  return {
    "one split": await indexOf(records, { schema: SCHEMA, index: whole }),
    "one split, no cache": await opened(whole, { cacheMb: 0 }),
    "three shards, remote": await indexOf(records, { schema: SCHEMA, shards: 3 }),
    "seven splits": await opened(await inPieces(records, 7, testFolder())),
    "three splits in each of two shards, remote, no cache": await opened(
      await inPieces(records, 3, new MemoryStorage(), 2),
      { cacheMb: 0 },
    ),
  };
}

async function checkEverywhere(roll, layouts, model, request) {
  const ranking = await checkedRanking(layouts["one split"], model, request);
  for (const [name, index] of Object.entries(layouts)) {
    const deep = { top: roll.pick([3, 700, 5000]), offset: roll.zipf(ranking.length + 2), count: roll.chance(0.5) };
    const pages = name === "one split" ? PAGES : [roll.pick(PAGES), roll.pick(PAGES)];
    for (const page of [...pages, deep]) await checkPage(index, ranking, { ...request, ...page }, name);
  }
  return ranking;
}

async function checkCorpus(seed, shape, size, queries) {
  const roll = dice(seed * 7919 + size);
  const records = corpusOf(roll, shape, size);
  const [layouts, model, draw] = [await layoutsOf(records), modelOf(records, SCHEMA), queriesFor(roll, records)];
  let answered = 0;
  for (let i = 0; i < queries; i++) {
    const request = roll.chance(0.1) ? { query: draw(), filter: draw() } : { query: draw() };
    answered += Math.sign((await checkEverywhere(roll, layouts, model, request)).length);
  }
  expect(answered).toBeGreaterThan(queries / 8);
}

describe.each(seeds(1))("seed %i", (seed) => {
  test("every layout ranks prose as the model does", () => checkCorpus(seed, "prose", 4000, 120));

  test("every layout ranks masses of ties as the model does", () => checkCorpus(seed, "ties", 2500, 80));

  test("every layout ranks long, repetitive documents as the model does", () => checkCorpus(seed, "repeats", 400, 60));

  test.each([1, 2, 63, 64, 65, 127, 128, 129, 255, 256, 257])(
    "every layout ranks %i documents as the model does",
    (size) => checkCorpus(seed, ["prose", "ties"][(seed + size) % 2], size, 24),
  );

  test("plain words, which take the pruned paths, give the first of the exhaustive ranking", async () => {
    const roll = dice(seed);
    const records = corpusOf(roll, "prose", 9000).map(({ id, body }) => ({ id, body }));
    const schema = { id: "id", fields: { id: "keyword", body: "text" } };
    const [index, model] = [await indexOf(records, { schema, index: testFolder() }), modelOf(records, schema)];
    for (let i = 0; i < 100; i++) {
      const words = roll.times(1 + roll.zipf(7), () => wordOf(roll.zipf(roll.pick([8, 100, 2100]))));
      const [text, query] = roll.pick([
        [words.join(" "), { match: { body: words.join(" ") } }],
        [words.join(" "), { match: { body: words.join(" ") } }],
        [words.join(" AND "), { match: { body: { query: words.join(" "), operator: "and" } } }],
        [`"${words.slice(0, 3).join(" ")}"`, { match_phrase: { body: words.slice(0, 3).join(" ") } }],
      ]);
      const ranking = await checkedRanking(index, model, { query });
      for (const page of PAGES) await checkPage(index, ranking, { query: text, ...page });
    }
  });

  test.each([
    ["dense", 1500, 1],
    ["sparse", 400, 40],
  ])("a document that beats a long run of ties by a hair comes first (%s lists)", async (_, size, spacing) => {
    const roll = dice(seed);
    const words = roll.times(8, wordOf);
    const tied = words.flatMap((word, i) => Array(1 + i).fill(word)).join(" ");
    const records = roll.times(size * spacing, (doc) => ({
      id: `d${doc}`,
      body: doc % spacing ? "" : `${tied} ${"x ".repeat(150)}`,
    }));
    records[(size - 1 - roll.below(50)) * spacing].body = `${tied} ${"x ".repeat(149)}`;
    const schema = { fields: { body: "text" } };
    const [index, model] = [await indexOf(records, { schema, index: testFolder() }), modelOf(records, schema)];
    for (const [i, word] of words.entries()) {
      const pair = `${word} ${words[i + 1] ?? "x"}`;
      for (const query of [{ match: { body: word } }, { match: { body: pair } }, { match_phrase: { body: pair } }]) {
        const ranking = await checkedRanking(index, model, { query });
        for (const page of PAGES) await checkPage(index, ranking, { query, ...page });
      }
    }
  });

  test("a phrase gives the same answer before and after its words have been used often", async () => {
    const roll = dice(seed);
    const records = corpusOf(roll, "repeats", 600);
    const [location, model] = [testFolder(), modelOf(records, SCHEMA)];
    const used = await indexOf(records, { schema: SCHEMA, index: location });
    for (let i = 0; i < 12; i++) {
      const words = roll.times(2 + roll.zipf(5), () => wordOf(roll.zipf(roll.pick([3, 3, 40]))));
      const request = { query: { match_phrase: { body: words.join(" ") } } };
      const ranking = await checkedRanking(used, model, request);
      const fresh = await opened(location);
      for (const page of [...PAGES.slice(2), ...PAGES]) await checkPage(fresh, ranking, { ...request, ...page });
    }
  });

  test.each([0, 0.2, 512])(
    "searches that wait side by side do not disturb each other (cacheMb %d)",
    async (cacheMb) => {
      const roll = dice(seed);
      const records = corpusOf(roll, "prose", 1000);
      const [model, draw] = [modelOf(records, SCHEMA), queriesFor(roll, records)];
      const index = await indexOf(records, { schema: SCHEMA, shards: 4 }, { cacheMb });
      const searches = roll.times(40, async () => {
        const request = { query: draw() };
        const page = { ...roll.pick(PAGES), fields: roll.pick([[], ["title"]]) };
        await checkPage(index, await checkedRanking(index, model, request), { ...request, ...page });
      });
      await Promise.all(searches);
    },
  );
});
