import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { prepareCorpus } from "../../bench/corpus.ts";

test("a larger corpus is the original, then the same splices of neighbours every time, under new ids", async () => {
  const folder = mkdtempSync(join(tmpdir(), "bench-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const records = Array.from({ length: 250 }, (_, n) => ({ id: n, text: `beginning-${n} ${n}` }));
  const [source, schema] = [join(folder, "corpus.jsonl.gz"), join(folder, "schema.json")];
  writeFileSync(source, gzipSync(records.map((record) => JSON.stringify(record)).join("\n")));
  writeFileSync(schema, JSON.stringify({ fields: { text: "text" } }));
  const make = async (cache) =>
    readFileSync((await prepareCorpus(source, schema, 3, join(folder, cache))).file, "utf8");

  const text = await make("first");
  expect(await make("second")).toBe(text);
  const documents = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(documents.slice(0, 250)).toEqual(records);
  expect(new Set(documents.map(({ id }) => id)).size).toBe(750);
  for (const document of documents.slice(250)) {
    const [first, second] = document.text.match(/\d+/g).map(Number);
    expect(Math.abs(first - second)).toBeGreaterThan(0);
    expect(Math.abs(first - second)).toBeLessThan(100);
  }
});
