// The steps of a job in the order that Python runs them, without Spark. python/tests runs them on it.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { build, open } from "../../src/index.ts";
import { uniteSchemas } from "../../src/spark/columns.ts";
import { frameOf, readFrames } from "../../src/spark/frames.ts";
import { readOptions } from "../../src/spark/options.ts";
import * as plan from "../../src/spark/plan.ts";
import * as publish from "../../src/spark/publish.ts";
import * as search from "../../src/spark/search.ts";
import * as write from "../../src/spark/write.ts";
import { failsWith } from "../support/failure.ts";

const root = mkdtempSync(join(tmpdir(), "spark-"));
afterAll(() => rmSync(root, { recursive: true }));

async function runTasks(index, input, options, overwrites = true) {
  const { job, shares } = await plan.forFiles({ index, input, options, overwrites, cores: 1 });
  const results = [];
  let before = 0;
  for (const share of shares) {
    results.push(await write.files({ job, share, before }));
    before += await write.count({ job, share });
  }
  return { job, results };
}

async function searchInTasks(index, request, cores) {
  const { job, shares } = await search.plan({ index, version: null, request, cores });
  return search.merge({ job, found: await Promise.all(shares.map((share) => search.find({ job, share }))) });
}

const REQUESTS = [
  { top: 1000 },
  { query: "tea leaf", offset: 2, top: 7, explain: true },
  { query: "green", top: 0 },
  { sort: [{ size: "desc" }], top: 5, count: false },
  { sort: ["size", "_doc"], searchAfter: [1, 3], fields: [] },
  { query: "tea", top: 0, aggs: { sizes: { terms: { field: "size", size: 2, min_doc_count: 0 } } } },
  { top: 2, sort: "_score", aggs: { sum: { sum: { field: "size" } } } },
];

test("however files are cut among tasks, every answer is that of a local build", async () => {
  const words = fc.array(fc.constantFrom("green", "tea", "leaf", "thé"), { maxLength: 4 });
  const line = fc
    .tuple(words, fc.nat(3), fc.constantFrom("\n", "\r\n", "\n\n"))
    .map(([text, size, end]) => JSON.stringify({ text: text.join(" "), size }) + end);
  const files = fc.array(fc.array(line, { minLength: 1, maxLength: 20 }), { minLength: 1, maxLength: 3 });
  const counts = fc.record({ threads: fc.integer({ min: 1, max: 9 }), shards: fc.constantFrom(1, 3) });
  const property = fc.asyncProperty(files, counts, async (contents, options) => {
    const folder = mkdtempSync(join(root, "case-"));
    const input = contents.map((_, number) => join(folder, `${number}.jsonl`));
    for (const [number, lines] of contents.entries()) writeFileSync(input[number], lines.join("").trimEnd());
    await publish.commit(await runTasks(join(folder, "tasks"), input, options));
    await build({ index: join(folder, "local"), input, threads: 1 });
    const local = await open(join(folder, "local"));
    for (const request of REQUESTS) {
      const { reads: _, ...expected } = await local.search(request);
      expect(await searchInTasks(join(folder, "tasks"), request, options.threads)).toEqual(expected);
    }
    await local.close();
  });
  await fc.assert(property, { seed: 6, numRuns: 8 });
});

test("a job does not replace a version that was published while it ran, nor reuse its running ids", async () => {
  const [index, input] = [join(root, "raced"), join(root, "raced.jsonl")];
  writeFileSync(input, '{"text": "tea"}\n');
  const jobs = [await runTasks(index, [input], {}), await runTasks(index, [input], {}, false)];
  await build({ index, input: [{ text: "coffee" }], threads: 1 });
  for (const job of jobs) await failsWith(publish.commit(job), "conflict");
  expect((await searchInTasks(index, {}, 1)).hits).toMatchObject([{ doc: { text: "coffee" } }]);
});

test("frames come through whole, wherever the pipe cuts them", async () => {
  const frames = fc.array(fc.record({ kind: fc.nat(2), payload: fc.uint8Array().map((bytes) => Buffer.from(bytes)) }));
  const property = fc.asyncProperty(frames, fc.integer({ min: 1, max: 40 }), async (sent, step) => {
    const bytes = Buffer.concat(sent.map(({ kind, payload }) => frameOf(kind, payload)));
    const chunks = Array.from({ length: Math.ceil(bytes.length / step) }, (_, i) =>
      bytes.subarray(i * step).subarray(0, step),
    );
    const received = [];
    for await (const frame of readFrames(chunks)) received.push(frame);
    expect(received).toEqual(sent);
  });
  await fc.assert(property, { seed: 6 });
});

test("options are read from strings and in any spelling, and a wrong one is named", () => {
  const kinds = { allowShrink: "flag", shards: "number", id: "list", query: "json" };
  const given = { allow_shrink: "True", SHARDS: "4", id: "book, n", query: '{"match_all": {}}' };
  expect(readOptions(given, kinds)).toEqual({
    allowShrink: true,
    shards: 4,
    id: ["book", "n"],
    query: { match_all: {} },
  });
  expect(readOptions({ query: "[a TO b]", id: null }, kinds)).toEqual({ query: "[a TO b]" });
  expect(() => readOptions({ shards: "four" }, kinds)).toThrow(/"shards" must be a whole number/);
  expect(() => readOptions({ query: '{"match": ' }, kinds)).toThrow(/valid JSON/);
  expect(() => readOptions({ constructor: "x" }, kinds)).toThrow(/no option "constructor"/);
});

test("partitions that give a field two types are refused", () => {
  const found = (type) => ({ schema: { fields: { "extra.due": { type } } }, inferred: ["extra.due"] });
  expect(() => uniteSchemas(found("date"), [found("text")])).toThrow(/"extra.due" is of type date in one partition/);
});
