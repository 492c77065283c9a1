import { symlinkSync } from "node:fs";
import { Readable } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderOf, read } from "./read.ts";

const line = (n) => `{"n":${n}}\n`;

test("a folder is read to any depth in path order, and what is skipped is reported", async () => {
  const folder = folderOf({
    "b.jsonl": line(3),
    "a/z.jsonl": line(2),
    "a/y/x.NDJSON": line(1),
    "README.md": "A long note about the data in this folder.",
    "settings.json": line(0),
    ".hidden.jsonl": line(0),
    "_temporary/c.jsonl": line(0),
    "lake/CURRENT": "",
    "lake/d.jsonl": line(0),
    "unfinished/e.jsonl": line(0),
  });
  symlinkSync(folder, `${folder}/a/loop`);
  const { records, report } = await read(folder, { index: `${folder}/unfinished` });
  expect(records).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
  expect(report.skipped).toEqual([`${folder}/README.md`, `${folder}/settings.json`]);
});

test("key=value folders become typed fields, unless a record has its own", async () => {
  const folder = folderOf({
    "year=2024/city=S%C3%A3o+P/zip=007/a.jsonl": '{}\n\n{"year":1,"o":{"zip":"}"},"s":"city"} \r\n',
    "year=__HIVE_DEFAULT_PARTITION__/zip=12/b.jsonl": line(1),
  });
  const { records, types } = await read(folder);
  expect(records).toEqual([
    { year: 2024, city: "São+P", zip: "007" },
    { year: 1, o: { zip: "}" }, s: "city", city: "São+P", zip: "007" },
    { n: 1, year: null, zip: "12" },
  ]);
  expect(types).toMatchObject({ year: "long", zip: "text" });
});

test.each(["a.txt", "a.csv"])("key=value folders add their field to %s too", async (name) => {
  const { records, types } = await read(folderOf({ [`day=2025-03-04/${name}`]: "word\nword" }));
  expect([records[0].day, types.day]).toEqual(["2025-03-04", "date"]);
});

test("a job's folder is refused until the job has finished", async () => {
  const parts = { "y=1/part-00000.json": line(1) };
  await expect(read(folderOf(parts))).rejects.toThrow(/part files but no _manifest\.json or _SUCCESS/);
  const finished = folderOf({ ...parts, _SUCCESS: "" });
  expect((await read(finished)).report.promised).toBeUndefined();
  expect((await read(`${finished}/y=1`)).records).toEqual([{ n: 1 }]);
});

test("a manifest's promise is added to what other inputs hold", async () => {
  const job = folderOf({ "part-00000": line(1), "_manifest.json": '{"passages":5}' });
  const other = folderOf({ "a.jsonl": line(2) + line(3) });
  expect((await read([job, other], { format: "jsonl" })).report.promised).toBe(7);
  await expect(read(folderOf({ "a.jsonl": line(1), "_manifest.json": '{"pass' }))).rejects.toThrow(/is damaged/);
});

test("inputs that cannot be read are refused with the cause", async () => {
  const folder = folderOf({ "a.xlsx": "x", "t/a.txt": "x", "j/a.jsonl": line(1), "p/a.png": "x" });
  await expect(read(`${folder}/none`)).rejects.toThrow(/none does not exist/);
  await expect(read(folderOf())).rejects.toThrow(/holds no files/);
  await expect(read(`${folder}/p`)).rejects.toThrow(/holds no files of a known format, only such as a\.png/);
  await expect(read(`${folder}/a.xlsx`)).rejects.toThrow(/does not tell its format/);
  await expect(read([`${folder}/t`, `${folder}/j`])).rejects.toThrow(/is read as books and .* as jsonl/);
  await expect(read([`${folder}/j`, `${folder}/j/a.jsonl`])).rejects.toThrow(/among the inputs twice/);
  await expect(read(folder, { format: "xml" })).rejects.toThrow(/no format "xml"/);
});

test("stdin is read once, and can be inferred from and indexed", async () => {
  const stdin = vi
    .spyOn(process, "stdin", "get")
    .mockReturnValue(Readable.from([Buffer.from("a;b\n1"), Buffer.from(",5;x")]));
  onTestFinished(() => stdin.mockRestore());
  expect((await read("-", { format: "csv" })).records).toEqual([{ a: 1.5, b: "x" }]);
});
