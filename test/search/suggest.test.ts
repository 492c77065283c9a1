import { expect, test } from "vitest";
import { remove } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { indexOf } from "../support/indexes.ts";

const schema = { fields: { tenant: "keyword", body: "text", note: { type: "text", analyzer: "english" } } };
const input = [
  { tenant: "a", body: "whale ship", note: "running" },
  { tenant: "a", body: "while" },
  { tenant: "a", body: "while" },
  { tenant: "b", body: "whole secret", note: "whyle" },
];

test("a word that no document holds gets the nearest words, commonest first", async () => {
  const index = await indexOf(input, { schema, shards: 2 });
  expect(await index.suggest({ query: "Whxle ship runs zzzzzz -shop" })).toEqual([
    { word: "whxle", suggestions: ["while", "whale", "whole", "whyle"] },
    { word: "zzzzzz", suggestions: [] },
  ]);
});

test("nothing shows from outside the filter, the searched fields or the live documents", async () => {
  const storage = new MemoryStorage();
  const index = await indexOf(input, { schema, index: storage }, { cacheMb: 0 });
  expect(await index.suggest({ query: "whxle secret", filter: { term: { tenant: "a" } } })).toEqual([
    { word: "whxle", suggestions: ["while", "whale"] },
    { word: "secret", suggestions: [] },
  ]);
  await remove({ index: storage, ids: ["0"] });
  await index.refresh();
  expect(await index.suggest({ query: "whale", searchFields: ["body"] })).toEqual([
    { word: "whale", suggestions: ["while", "whole"] },
  ]);
});

test("a stemmed field offers words as a document inside the filter spells them, not their stems", async () => {
  const notes = [
    { tenant: "b", note: "Happiness" },
    { tenant: "a", note: ["so", "Happy libraries"] },
  ];
  const index = await indexOf(notes, { schema, index: new MemoryStorage(), shards: 2 }, { cacheMb: 0 });
  expect(await index.suggest({ query: "hapy libary", filter: { term: { tenant: "a" } } })).toEqual([
    { word: "hapy", suggestions: ["happy"] },
    { word: "libary", suggestions: ["libraries"] },
  ]);
  expect(await index.suggest({ query: "hapy" })).toEqual([{ word: "hapy", suggestions: ["happiness"] }]);
});
