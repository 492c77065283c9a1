import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { build } from "../../dist/index.js";
import { open } from "../../src/index.ts";
import { openStorage } from "../../src/storage/open.ts";
import { counting } from "../support/indexes.ts";
import { scratch } from "../support/stand-ins.ts";

const data = (name) => fileURLToPath(new URL(`../../../shared/data/bench/${name}`, import.meta.url));

/** Every fifth query of two optional words, or of two required ones. */
const QUERIES = ["game", "drawn"]
  .flatMap((name) =>
    readFileSync(data(`${name}-queries.jsonl`), "utf8")
      .trim()
      .split("\n"),
  )
  .map((line) => JSON.parse(line).query)
  .filter((query) => /^\+?\w+ \+?\w+$/.test(query))
  .filter((_, i) => i % 5 === 0);

describe.each([1, 2])("a cold search of an index built on %i threads", (threads) => {
  const { folder, remove } = scratch();
  beforeAll(() => build({ index: folder, input: [data("prose.jsonl.gz")], schema: data("schema.json"), threads }));
  afterAll(remove);

  /** Opens the index anew for one request. */
  async function cold(request) {
    const storage = counting(await openStorage(folder));
    const index = await open(storage);
    const result = await index.search(request);
    const splits = await index.withSnapshot(async (snapshot) => snapshot.splits);
    await index.close();
    return { result, splits, reads: storage.reads };
  }

  /** The reads that reach into some sections of the splits. */
  function readsOf({ splits, reads }, sectionsOf) {
    return reads.filter(({ name, start, bytes }) => {
      const split = splits.find((candidate) => candidate.name === name);
      return split && sectionsOf(split).some(([offset, length]) => start < offset + length && offset < start + bytes);
    });
  }

  test("gets two words' top 10 in 5 round trips, 7 requests a split and one a hit, and mostly under 1 MB", async () => {
    const sizes = [];
    for (const query of QUERIES) {
      const { result, splits, reads } = await cold({ query });
      expect(reads.at(-1).roundTrip, query).toBeLessThanOrEqual(5);
      expect(reads.length, query).toBeLessThanOrEqual(7 * splits.length + result.hits.length);
      sizes.push(reads.reduce((sum, { bytes }) => sum + bytes, 0));
    }
    expect(sizes.length).toBeGreaterThan(50);
    expect(sizes.sort((a, b) => a - b)[sizes.length >> 1]).toBeLessThan(1_000_000);
  });

  test.each([
    { ids: { values: ["gutenberg:4"] } },
    { term: { source: "gutenberg" } },
    { term: { chars: 239 } },
    "white whale",
  ])("reads no column to look up %j", async (query) => {
    const search = await cold({ query });
    expect(search.result.hits).not.toEqual([]);
    expect(readsOf(search, ({ values }) => [...values.values()].map(({ footer }) => footer.perDocument))).toEqual([]);
  });

  test.each(["white whale", '"white whale"', "+whal* +chars:>100"])(
    "reads nothing of the store to count %j",
    async (query) => {
      const stored = ({ footer }) => [footer.store.section, footer.ids.section];
      const [count, top] = [await cold({ query, top: 0 }), await cold({ query })];
      expect(count.result.total).toBeGreaterThan(0);
      expect(readsOf(count, stored)).toEqual([]);
      expect(readsOf(top, stored)).not.toEqual([]);
    },
  );
});
