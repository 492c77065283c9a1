import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/limits.ts";
import { jsonBatches, lineBatches } from "../../src/sources/lines.ts";
import { inChunks, readFile, renderAll } from "./read.ts";

const file = { path: "f", name: "f" };
const sizes = fc.integer({ min: 1, max: 60 });
const textOf = (...parts) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 40, size: "max" }).map((all) => all.join(""));

test("every line is a record, whatever ends it and however the text arrives", async () => {
  const texts = textOf("\n", "\r", "\r\n", "é", '"', "\\", "\t", "\x1f", "a longer run of plain text");
  await fc.assert(
    fc.asyncProperty(texts, sizes, async (text, size) => {
      const lines = text.split(/\r\n|\r|\n/);
      if (lines.at(-1) === "") lines.pop();
      const found = await renderAll(lineBatches(file, inChunks(text, size), size));
      expect(found.map((line) => JSON.parse(line).text)).toEqual(lines);
    }),
    { seed: 2, numRuns: 300 },
  );
});

test("JSON Lines keep their bytes and their line numbers", async () => {
  await fc.assert(
    fc.asyncProperty(textOf("\n", "\r\n", " ", "\t", '{"a":"some text"}'), sizes, async (text, size) => {
      const numbered = (lines) => lines.map((line, at) => [at, line]).filter(([, line]) => line.trim());
      expect(numbered(await renderAll(jsonBatches(file, inChunks(text, size), size)))).toEqual(
        numbered(text.split("\n")),
      );
    }),
    { seed: 3, numRuns: 300 },
  );
});

test("a large file gives the same records packed or not, and its batches account for its size", async () => {
  const text = Array.from({ length: 60_000 }, (_, n) => JSON.stringify({ n, text: `récord number ${n} of many` })).join(
    "\n",
  );
  const packed = Buffer.concat([gzipSync(text.slice(0, 1000)), gzipSync(text.slice(1000))]);
  const plain = await readFile("a.jsonl", text, {}, "sample");
  const unpacked = await readFile("a.jsonl.gz", packed, {}, "sample");
  expect(plain.batches).toBeGreaterThan(1);
  expect([plain.lines.join("\n") === text, unpacked.lines.join("\n") === text]).toEqual([true, true]);
  expect([plain.inputBytes, unpacked.inputBytes]).toEqual([Buffer.byteLength(text), packed.length]);
});

test.each([
  ["a.jsonl.gz", gzipSync('{"a":1}\n'.repeat(99)).subarray(0, 25), /a\.jsonl\.gz is damaged or cut short/],
  ["a.json", '[{"a":1}]', /is a JSON list/],
  ["a.json", '{\n  "a": 1\n}', /is indented JSON/],
  ["a.jsonl", " \n\n", /a\.jsonl is empty/],
  ["a.jsonl", `{}\n{"a":"${"x".repeat(2 * LIMITS.documentBytes)}"}`, /a\.jsonl line 2 is over the limit of 32 MB/],
])("%s is refused with its cause (%#)", async (name, content, message) => {
  await expect(readFile(name, content)).rejects.toThrow(message);
});
