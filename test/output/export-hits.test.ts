import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportHits } from "../../src/index.ts";
import { openRowFile, writeWhole } from "../../src/output/row-file.ts";
import { failsWith } from "../support/failure.ts";
import { dice } from "../support/generators.ts";
import { indexOf, linesFile, testFolder } from "../support/indexes.ts";
import { TABLE_SCHEMA, tableOf, valuesIn } from "../support/tables.ts";

async function exported(index, name, request = {}) {
  const output = join(testFolder(), name);
  await exportHits(index, request, { output });
  return output;
}

test("JSON Lines holds the documents as they went in, and the id if no field does", async () => {
  const index = await indexOf([linesFile(['{"x":1.50,"big":9007199254740993}', "{}"])]);
  const output = await exported(index, "out.jsonl");
  expect(readFileSync(output, "utf8")).toBe('{"_id":"0","x":1.50,"big":9007199254740993}\n{"_id":"1"}\n');
  const again = await indexOf([output]);
  expect(readFileSync(await exported(again, "again.jsonl"), "utf8")).toBe(readFileSync(output, "utf8"));
  expect(readFileSync(await exported(again, "ids.jsonl", { fields: [] }), "utf8")).toBe('{"_id":"0"}\n{"_id":"1"}\n');
});

test("an id that a field holds is not written twice", async () => {
  const index = await indexOf(
    [
      { id: "a", k: "x" },
      { id: "b", k: "y" },
    ],
    { id: "k" },
  );
  const again = await indexOf([await exported(index, "out.jsonl")], { id: "k" });
  expect((await again.search()).hits).toEqual((await index.search()).hits);
});

test.each([
  ["jsonl", Object.keys(TABLE_SCHEMA.fields)],
  ["parquet", Object.keys(TABLE_SCHEMA.fields)],
  ["csv", ["text", "colour", "n", "big", "price", "at", "ok"]],
])("%s builds again into the same ids and values", async (format, fields) => {
  const records = tableOf(dice(8), 300);
  const index = await indexOf(records, { schema: TABLE_SCHEMA });
  const output = await exported(index, `out.${format}`, { fields: ["id", ...fields] });
  const { hits } = await (await indexOf([output], { schema: TABLE_SCHEMA })).search({ top: 300 });
  const valuesOf = (record) => ["id", ...fields].map((field) => valuesIn(record, field));
  expect(hits.map(({ doc }) => valuesOf(doc))).toEqual(records.map(valuesOf));
});

test("CSV keeps text inert in a spreadsheet, and numbers as they are", async () => {
  const texts = ["=1+1", " @x", "-5", "-5+A1", 'a;"b"'];
  const index = await indexOf(
    texts.map((text, i) => ({ "=h": text, in: { n: -i - 1 }, tags: ["a", "b"].slice(i) })),
    { schema: { fields: { "=h": "keyword" } } },
  );
  expect(readFileSync(await exported(index, "out.csv"), "utf8").split("\n")).toEqual([
    "_id,'=h,in.n,tags",
    `0,'=1+1,-1,"[""a"",""b""]"`,
    "1,' @x,-2,b",
    "2,-5,-3,",
    "3,'-5+A1,-4,",
    '4,"a;""b""",-5,',
    "",
  ]);
});

test("Parquet of several row groups reads back whole", async () => {
  const path = join(testFolder(), "rows.parquet");
  const file = await openRowFile(path, [{ name: "n", type: "long" }]);
  await writeWhole(file, () => file.write(Array.from({ length: 100_010 }, (_, n) => [n])));
  const { aggs } = await (await indexOf([path])).search({ aggs: { it: { sum: { field: "n" } } } });
  expect(aggs.it.value).toBe((100_009 * 100_010) / 2);
});

test("a run that fails leaves the earlier file, and no other", async () => {
  const index = await indexOf([{ a: 1 }]);
  const folder = testFolder();
  const output = join(folder, "out.csv");
  writeFileSync(output, "earlier");
  await expect(exportHits(index, {}, { output, signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
  await failsWith(exportHits(index, { fields: ["b"] }, { output }), "query", /"b"/);
  await failsWith(exportHits(index, {}, { output: join(folder, "out.xls") }), "usage", /\.csv/);
  await failsWith(exportHits(index, {}, { output: join(folder, "no", "out.csv") }), "storage", /is no folder .*no\./);
  expect([readdirSync(folder), readFileSync(output, "utf8")]).toEqual([["out.csv"], "earlier"]);
});
