import { describe, expect, test } from "vitest";
import { Reader } from "../../src/split/reader.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { dice, seeds } from "../support/generators.ts";
import { checkedRanking, idsOf, indexOf, testFolder } from "../support/indexes.ts";
import { modelOf } from "../support/model.ts";

// The values are those of the reference implementation, through the Python package xxhash.
test.each([
  [0, 0x51d8e999],
  [1, 0xcbc8f63e],
  [3, 0xa74f6652],
  [4, 0xa976c60e],
  [7, 0x45d9804a],
  [8, 0xe5295856],
  [15, 0x932a4b23],
  [31, 0x22aa5345],
  [32, 0x36476e1f],
  [33, 0x08c3ff4b],
  [63, 0x71e9dc7f],
  [64, 0x309efa86],
  [100, 0x9333e5c4],
  [1000, 0x566479fa],
])("the checksum of %i bytes is the low half of their XXH64", (length, expected) => {
  const { kernel, call } = new Reader(new MemoryStorage());
  kernel.stage(Uint8Array.from({ length }, (_, i) => i * i + 7 * i + 200));
  expect(call.checksum(kernel.staged, length) >>> 0).toBe(expected);
});

describe.each(seeds(1))("seed %i", (seed) => {
  test("stored text comes back, whatever its matches' lengths and distances", async () => {
    const { times, below, zipf, pick } = dice(seed);
    const noise = (length) => times(length, () => String.fromCharCode(35 + below(56))).join("");
    const edge = () => pick([0, 1, 4, 5, 12, 14, 15, 16, 18, 19, 20, 269, 270, 271, 274, 525, zipf(5000)]);
    const piece = () =>
      pick([() => noise(edge()), () => noise(1 + below(20)).repeat(edge()), () => "é🚀".repeat(below(9))])();
    const far = (distance, start = noise(40)) => start + noise(distance - 40) + start;
    const texts = [
      ...times(300, () => times(zipf(8), piece).join("")),
      ...[65_535, 65_536, 65_537, 131_072].map((d) => far(d)),
    ];
    const records = texts.map((value, i) => ({ id: `${pick(["", "é", "🚀"])}${i}`, value }));
    const index = await indexOf(records, { schema: { fields: { value: "keyword" } } });
    const { hits } = await index.search({ top: records.length });
    expect(hits.filter(({ id, doc }, i) => id !== records[i].id || doc.value !== texts[i])).toEqual([]);
    expect(await idsOf(index, undefined)).toEqual(records.map(({ id }) => id));
  });

  test("terms that share long prefixes, or differ only in zero bytes, keep their order and their documents", async () => {
    const { times, below, zipf, pick } = dice(seed);
    const start = () => pick(["", "", "p".repeat(pick([7, 8, 9, 15, 16, 17, 300, 5000]))]);
    const term = () => start() + times(zipf(6), () => pick(["\0", "\0", "a", "b", "é", "\uffff", "🚀"])).join("");
    const terms = [...times(1500, term), ...times(300, (i) => `z${"\0".repeat(i)}`)];
    const records = terms.map((key, i) => ({ id: String(i), key }));
    const schema = { fields: { key: "keyword" } };
    const [index, model] = [await indexOf(records, { schema, index: testFolder() }), modelOf(records, schema)];
    for (let i = 0; i < 60; i++) {
      const [a, b] = times(2, () => (below(4) ? pick(terms) : term()));
      const query = pick([
        { term: { key: a } },
        { terms: { key: [a, b] } },
        { range: { key: { gt: a, lte: b } } },
        { prefix: { key: a } },
      ]);
      await checkedRanking(index, model, { query });
    }
    expect(await idsOf(index, { terms: { key: terms } })).toHaveLength(terms.length);
  });
});

test("gaps between documents and between positions of every width up to 17 bits come back", async () => {
  const places = Array.from({ length: 18 }, (_, width) => 2 ** width - 1);
  const wordsAt = (place) => places.flatMap((step, width) => (step === 0 || place % step === 0 ? `w${width}` : []));
  const numbers = Array.from({ length: 2 ** 17 + 1 }, (_, i) => i);
  const text = numbers.map((place) => (places.includes(place) ? `mark at${place}` : "x")).join(" ");
  const index = await indexOf([...numbers.map((place) => ({ marks: wordsAt(place).slice(2).join(" ") })), { text }]);
  for (const step of places.slice(2)) {
    const expected = numbers.filter((place) => place % step === 0).map(String);
    expect((await idsOf(index, `marks:w${places.indexOf(step)}`)).sort((a, b) => a - b).join()).toBe(expected.join());
    expect(await idsOf(index, `text:"x mark at${step}"`)).toHaveLength(1);
    expect(await idsOf(index, `text:"at${step} mark"`)).toHaveLength(0);
  }
});

test("longs and doubles at the ends of their ranges keep their order", async () => {
  const longs = [
    -(2n ** 63n),
    -(10n ** 18n),
    1n - 10n ** 18n,
    -1n,
    0n,
    255n,
    256n,
    10n ** 18n - 1n,
    10n ** 18n,
    2n ** 63n - 1n,
  ];
  const doubles = [-Number.MAX_VALUE, -1.5, -1, -5e-324, 0, 5e-324, 0.1, 1, 1e21, Number.MAX_VALUE];
  const records = longs.map((long, i) => ({ id: String(i), long, double: doubles[i] }));
  const index = await indexOf(records, { schema: { fields: { long: "long", double: "double" } }, shards: 2 });
  const ids = records.map(({ id }) => id);
  for (const [i, record] of records.entries()) {
    for (const field of ["long", "double"]) {
      expect(await idsOf(index, { term: { [field]: record[field] } })).toEqual([ids[i]]);
      expect(await idsOf(index, { range: { [field]: { gt: record[field] } } })).toEqual(ids.slice(i + 1));
      expect(await idsOf(index, { range: { [field]: { lte: record[field] } } })).toEqual(ids.slice(0, i + 1));
    }
  }
});
