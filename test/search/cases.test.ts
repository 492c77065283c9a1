import { describe, expect, test } from "vitest";
import { stringifyJson } from "../../src/index.ts";
import { checkedRanking, checkPage, idsOf, indexOf, linesFile } from "../support/indexes.ts";
import { modelOf } from "../support/model.ts";

const numbered = (texts) => texts.map((text, i) => ({ id: String(i + 1), text }));

describe("words and queries", () => {
  const accented = ["crème fraîche", "creme soda", "Łódź tram"];
  const decomposed = accented.map((text) => text.normalize("NFD"));

  test.each([
    [accented, "creme", ["1", "2"]],
    [accented, "crème".normalize("NFD"), ["1", "2"]],
    [accented, "lodz", ["3"]],
    [decomposed, "crème", ["1", "2"]],
    [decomposed, "lodz", ["3"]],
    [["図書館で読む", "地図を買う"], "図書館", ["1"]],
    [["launch day🚀", "launch delayed"], "🚀", ["1"]],
    [["launch day🚀", "launch delayed"], "day", ["1"]],
    [["the sailors' inn", "O’Neill spoke"], "sailors' inn", ["1"]],
    [["the sailors' inn", "O’Neill spoke"], "O'Neill", ["2"]],
    [["red fox", "grey owl"], "NOT fox", ["2"]],
    [["red fox", "grey owl"], "red OR NOT fox", ["1", "2"]],
    [["upload failed code 7"], "upload failed, code: {7}", ["1"]],
  ])("in %j, %j finds %j", async (texts, query, ids) => {
    expect(await idsOf(await indexOf(numbered(texts)), query)).toEqual(ids);
  });

  test("a phrase finds every one of its rare documents among many with its words the other way round", async () => {
    const texts = Array.from({ length: 150_000 }, (_, i) => ((i + 1) % 1000 === 0 ? "old harbour" : "harbour old"));
    const index = await indexOf(numbered(texts));
    const expected = Array.from({ length: 150 }, (_, i) => String(1000 * (i + 1)));
    for (const count of [false, true]) expect(await idsOf(index, '"old harbour"', { count })).toEqual(expected);
    expect((await index.search({ query: '"old harbour"', top: 0 })).total).toBe(150);
  });

  test("the best document comes first although it follows thousands of ties", async () => {
    const records = numbered([...Array(2000).fill("green tea leaf box"), "green tea"]);
    const [index, model] = [await indexOf(records), modelOf(records, { fields: { text: "text" } })];
    const ranking = await checkedRanking(index, model, { query: { match: { text: "green tea" } } });
    expect(ranking[0].id).toBe("2001");
    for (const top of [1, 10, 100]) {
      for (const count of [true, false]) await checkPage(index, ranking, { query: "green tea", top, count });
    }
  });

  test("a postfix query lists its matches in input order", async () => {
    const texts = ["a long red rose of summer", "white rose", "red wine", "rose", "white red rose"];
    const index = await indexOf(numbered(texts), { shards: 3 });
    expect(await idsOf(index, "white red OR rose AND", { syntax: "postfix" })).toEqual(["1", "2", "5"]);
  });

  test("a phrase never spans two values of a list, whatever its slop", async () => {
    const index = await indexOf(
      numbered([
        ["white", "whale"],
        ["the white", "", "whale"],
        ["a", "white old whale"],
      ]),
    );
    expect(await idsOf(index, '"white whale"')).toEqual([]);
    expect(await idsOf(index, '"white whale"~100000')).toEqual(["3"]);
  });

  test("a field that holds no word at all can be searched in every way", async () => {
    const records = numbered(["", "?!", ["", "..."], "whale"]);
    for (const held of [records.slice(0, 2), records.slice(0, 3), records]) {
      const index = await indexOf(held, { schema: { fields: { text: "text" } }, shards: 16 });
      const whales = held.length === 4 ? ["4"] : [];
      for (const query of [
        "whale",
        "wh*",
        { wildcard: { text: "w?al*" } },
        "whalf~1",
        "text:[a TO z]",
        'whale OR "a b"~2',
      ]) {
        expect(await idsOf(index, query), JSON.stringify(query)).toEqual(whales);
      }
      expect(await idsOf(index, { term: { text: "?!" } })).toEqual(["2"]);
      expect(await idsOf(index, { exists: { field: "text" } })).toHaveLength(held.length);
      expect((await index.info()).fields.text.terms).toBe(whales.length);
    }
  });
});

describe("values and sizes", () => {
  test.each(["keyword", "text", undefined])(
    "a value of 70,000 characters is found by its exact value (type %s)",
    async (type) => {
      const long = "k".repeat(70_000);
      const values = [`${long.slice(1)}j`, long, `${long}k`, long.slice(1)];
      const index = await indexOf(numbered(values), { schema: type && { fields: { text: type } } });
      for (const [i, text] of values.entries()) expect(await idsOf(index, { term: { text } })).toEqual([String(i + 1)]);
    },
  );

  test("a hash inside a text is found by all its digits", async () => {
    const hashes = ["0", "1"].map((last) => "9f86d081".repeat(8).slice(0, 63) + last);
    const index = await indexOf(numbered(hashes.map((hash) => `commit ${hash} was signed`)));
    expect(await idsOf(index, hashes[1])).toEqual(["2"]);
    expect(await idsOf(index, hashes[1].slice(0, 63))).toEqual([]);
  });

  test("integers past 2^53 keep every digit in ids, filters, buckets and documents", async () => {
    const digits = ["9007199254740992", "9007199254740993"];
    const lines = digits.map((number) => `{"id":${number},"n":${number}}`);
    const index = await indexOf([linesFile(lines)]);
    for (const [i, number] of digits.entries()) {
      for (const filter of [
        { term: { n: BigInt(number) } },
        { term: { id: number } },
        { range: { n: { gte: number, lte: number } } },
      ]) {
        const { hits } = await index.search({ filter });
        expect(hits.map(({ id, doc }) => [id, stringifyJson(doc)])).toEqual([[number, lines[i]]]);
      }
    }
    const { aggs } = await index.search({ top: 0, aggs: { by: { terms: { field: "n" } } } });
    expect(aggs?.by.buckets.map(({ key }) => String(key))).toEqual(digits);
  });

  test("the last word of several documents of 1 MB is found, and its document comes back whole", async () => {
    const filler = "lorem ipsum dolor sit amet ".repeat(40_000);
    const index = await indexOf(numbered([filler, filler, filler, `${filler}zebra`]), {}, { cacheMb: 1 });
    const { hits } = await index.search({ query: '"amet zebra"' });
    expect(hits.map(({ id, doc }) => [id, doc.text === `${filler}zebra`])).toEqual([["4", true]]);
  });

  test.each(["__proto__", "constructor", "toString", "", "a b", "名前"])(
    "%j is an ordinary field name, word and id",
    async (name) => {
      const lines = [name || "empty", "other"].map((id) => `{"id":"${id}","${name}":"${id} held"}`);
      const index = await indexOf([linesFile(lines)], { shards: 2 });
      const { hits } = await index.search({ query: { match: { [name]: name || "empty" } }, fields: [name] });
      expect(hits.map(({ id }) => id)).toEqual([name || "empty"]);
      expect(Object.entries(hits[0].doc)).toEqual([[name, `${name || "empty"} held`]]);
      expect(Object.keys((await index.info()).fields)).toEqual([name]);
    },
  );
});
