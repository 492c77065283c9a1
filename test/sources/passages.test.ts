import { readdirSync, readFileSync, rmSync } from "node:fs";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { expect, test } from "vitest";
import { writePassages } from "../../src/sources/passages.ts";
import { folderOf, read } from "./read.ts";

const BOOKS = {
  "a.txt": '[First "one"]\n\none\n\ntwo\n\nthree',
  "b.txt": "Second\n\nfour",
  "sub/c.txt": Buffer.from("Caf\xe9\n\nfive", "latin1"),
};

async function written(parts = 3, books = BOOKS) {
  const [input, output] = [folderOf(books), `${folderOf()}/list`];
  return { input, output, result: await writePassages({ input, output, parts }) };
}

const rowsOf = async (path) => parquetReadObjects({ file: await asyncBufferFromFile(path) });

test("the list holds the passages in reading order, the books and a manifest", async () => {
  const { output, result } = await written();
  expect(result).toMatchObject({ passages: 8, books: 3, parts: 3 });
  expect(await rowsOf(`${output}/passages/part-00002.parquet`)).toEqual([
    { passage_id: "sub/c:1", book: "sub/c", n: 1, text: "Café" },
    { passage_id: "sub/c:2", book: "sub/c", n: 2, text: "five" },
  ]);
  expect((await rowsOf(`${output}/books.parquet`)).slice(1)).toEqual([
    { book: "b", title: "Second", encoding: "utf-8" },
    { book: "sub/c", title: "Café", encoding: "windows-1252" },
  ]);
  expect(JSON.parse(readFileSync(`${output}/_manifest.json`, "utf8")).passages).toBe(8);
});

test.each([1, 3, 11])("a list of %i parts, or its passages folder, reads as the books do", async (parts) => {
  const { input, output } = await written(parts);
  const direct = await read(input);
  for (const folder of [output, `${output}/passages/`]) {
    const { lines, schema, report } = await read(folder);
    expect([lines, schema, report.decoded]).toEqual([direct.lines, direct.schema, direct.report.decoded]);
    expect([report.promised, report.skipped]).toEqual([8, []]);
  }
});

test("a list that has lost a file shows it", async () => {
  const { output } = await written();
  rmSync(`${output}/passages/part-00001.parquet`);
  const { lines, report } = await read(output);
  expect([lines.length, report.promised]).toEqual([5, 8]);
  rmSync(`${output}/books.parquet`);
  await expect(read(output)).rejects.toThrow(/has lost its books\.parquet/);
  rmSync(`${output}/_manifest.json`);
  await expect(read(output)).rejects.toThrow(/no _manifest\.json/);
});

test("a garbled book is still suspect when it is read from the list", async () => {
  const { output } = await written(1, { "a.txt": Buffer.from("82b182f182c982bf82cd", "hex") });
  expect((await read(output)).report.decoded[0].suspect.records).toBe(1);
});

test("an earlier list is replaced, unless the input is bad, and no other folder is touched", async () => {
  const { input, output } = await written();
  await expect(writePassages({ input: folderOf({ "a.txt": "" }), output })).rejects.toThrow(/is empty/);
  expect(readdirSync(`${output}/passages`)).toHaveLength(3);
  await writePassages({ input, output, parts: 2 });
  expect(readdirSync(`${output}/passages`)).toHaveLength(2);
  const mine = folderOf({ "books.parquet": "mine" });
  await expect(writePassages({ input, output: mine })).rejects.toThrow(/not a reading list/);
  expect(readdirSync(mine)).toEqual(["books.parquet"]);
});
