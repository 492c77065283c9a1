// Indexing threads run the bundled worker, so these tests build with dist/.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { add, build } from "../../dist/index.js";
import { failsWith } from "../support/failure.ts";
import { corpusOf, dice, queriesFor, SCHEMA } from "../support/generators.ts";
import { checkPage, indexOf, linesFile, opened, testFolder } from "../support/indexes.ts";

const roll = dice(1);
const records = corpusOf(roll, "prose", 3000);
// A thread is started only for much input, and spaces are the cheapest kind.
const lines = records.map((record) => JSON.stringify(record) + " ".repeat(6000));
const changed = (changes) => lines.map((line, i) => (i in changes ? changes[i] : line));

test.each([
  [build, { threads: 2 }],
  [add, { threads: 3 }],
  [build, { threads: 2, shards: 3 }],
  [build, { threads: 6, shards: 6 }],
])("threads give the answers that one thread gives (%#)", async (write, options) => {
  const index = testFolder();
  expect((await write({ index, input: [linesFile(lines)], schema: SCHEMA, ...options })).splits).toBeGreaterThan(1);
  const [threaded, single, draw] = [
    await opened(index),
    await indexOf(records, { schema: SCHEMA }),
    queriesFor(dice(2), records),
  ];
  for (const query of [undefined, ...roll.times(40, draw)]) {
    const { hits } = await single.search({ query, top: records.length, fields: [] });
    for (const top of [10, records.length]) await checkPage(threaded, hits, { query, top });
  }
});

test("threads number the records in input order, and start again when a late field turns up", async () => {
  const input = [linesFile(lines.map((line, i) => (i === 2990 ? '{"late":1}' : line.replace('"id"', '"name"'))))];
  const index = testFolder();
  const { splits } = await build({ index, input, threads: 2 });
  const { hits } = await (await opened(index)).search({ top: records.length });
  expect(hits.filter(({ id, doc }, i) => id !== String(i) || (doc.name !== `d${i}` && doc.late !== 1))).toEqual([]);
  expect([hits.length, readdirSync(join(index, "splits")).length]).toEqual([records.length, splits]);
});

test.each([
  ["the first of several malformed lines", { 400: "{", 600: "}", 2900: "]" }, /line 401: /],
  ["a value that does not fit", { 200: '{"id":"x","size":"big"}' }, /line 201, field "size": "big"/],
  ["a duplicate id", { 2999: '{"id":"d3"}' }, /line 3000: the id "d3" is also that of .*line 4\./],
])("threads report %s, and leave no file", async (_, changes, message) => {
  const input = [linesFile(changed(changes))];
  for (const shards of [undefined, 2]) {
    const index = testFolder();
    await failsWith(build({ index, input, schema: SCHEMA, threads: 2, shards }), "input", message);
    expect(readdirSync(index, { recursive: true, withFileTypes: true }).filter((file) => file.isFile())).toEqual([]);
  }
});
