import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { analyzerNamed } from "../../src/analysis/analyzer.ts";

const read = (path) => readFileSync(new URL(`../../../shared/data/${path}`, import.meta.url));

test("standard finds the expected words in the books", () => {
  const { books, totals } = JSON.parse(read("gutenberg/expected.json"));
  const distinct = new Set();
  for (const { book, encoding, words } of books) {
    const terms = analyzerNamed("standard").terms(
      new TextDecoder(encoding).decode(read(`gutenberg/books/${book}.txt`)),
    );
    expect([book, terms.length]).toEqual([book, words]);
    for (const term of terms) distinct.add(term);
  }
  expect(distinct.size).toBe(totals.distinctWords);
});

test("bespin finds the expected tokens, terms and postings in Shakespeare", () => {
  const lines = gunzipSync(read("hadoop/Shakespeare.txt.gz")).toString().split("\n").map(analyzerNamed("bespin").terms);
  const tokens = lines.flat();
  expect({
    tokens: tokens.length,
    terms: new Set(tokens).size,
    postings: lines.reduce((sum, terms) => sum + new Set(terms).size, 0),
  }).toEqual(JSON.parse(read("hadoop/shakespeare-expected.json")).totals);
});
