import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { expect, test } from "vitest";
import { writePassages } from "../../src/sources/passages.ts";
import { folderOf, read } from "./read.ts";

const DATA = fileURLToPath(new URL("../../../shared/data", import.meta.url));
const json = (path) => JSON.parse(readFileSync(`${DATA}/${path}`, "utf8"));

test("the Gutenberg books give the expected passages, titles and encodings, also by way of a reading list", async () => {
  const expected = json("gutenberg/expected.json");
  const { records, lines, report } = await read(`${DATA}/gutenberg/books`);
  const hash = createHash("sha256");
  for (const { book, n, text } of records) hash.update(`${book}:${n}\t${text}\n`);
  expect(hash.digest("hex")).toBe(expected.totals.passagesSha256);
  expect(records.filter(({ n }) => n === 1).map(({ title }) => title)).toEqual(
    expected.books.map(({ title }) => title),
  );
  const legacy = expected.books.filter(({ encoding }) => encoding !== "utf-8");
  expect(report.decoded).toEqual(
    legacy.map(({ book }) => ({ file: `${DATA}/gutenberg/books/${book}.txt`, encoding: "windows-1252" })),
  );

  const output = folderOf();
  await writePassages({ input: `${DATA}/gutenberg/books`, output });
  expect((await read(output)).lines.join("\n") === lines.join("\n")).toBe(true);
});

test.each(readdirSync(`${DATA}/formats/csv-spectrum/csvs`))(
  "csv-spectrum's %s has its published values",
  async (name) => {
    const { records } = await read(`${DATA}/formats/csv-spectrum/csvs/${name}`);
    const texts = records.map((record) =>
      Object.fromEntries(Object.entries(record).map(([key, value]) => [key, `${value ?? ""}`])),
    );
    expect(texts).toEqual(json(`formats/csv-spectrum/json/${name.replace(".csv", ".json")}`));
  },
);

test.each([
  ["febrl/dataset4a.csv", 5000, { rec_id: "rec-1070-org", address_1: "stanley street" }],
  ["abt-buy/Abt.csv", 1081, { id: "552", price: null }],
  ["abt-buy/Buy.csv", 1092, { manufacturer: "LINKSYS" }],
  ["dblp-acm/DBLP2.csv", 2616, { year: 1999 }],
  ["dblp-acm/ACM.csv", 2294, { authors: "Gottfried Vossen, Mathias Weske" }],
])("%s is read as it is", async (name, count, first) => {
  const { records, report } = await read(`${DATA}/match/${name}`);
  expect([records.length, report.notes, report.decoded.filter(({ suspect }) => suspect)]).toEqual([count, [], []]);
  expect(records[0]).toMatchObject(first);
});

/** Whether our value is the one that the library's own row reader gives, at the precision that it keeps. */
function agrees(ours, theirs) {
  if (theirs === null || theirs === undefined) return ours === null;
  if (theirs instanceof Date)
    return Date.parse(ours.includes("T") ? ours.replace(/Z?$/, "Z") : ours) === theirs.getTime();
  if (theirs instanceof Uint8Array)
    return [Buffer.from(theirs).toString(), `\\x${Buffer.from(theirs).toString("hex")}`].includes(ours);
  if (typeof theirs === "number") return Object.is(Number(ours) + 0, theirs + 0) || Math.fround(ours) === theirs;
  if (typeof theirs !== "object") return String(ours) === String(theirs);
  const keys = Object.keys(theirs);
  return Object.keys(ours).length === keys.length && keys.every((key) => agrees(ours[key], theirs[key]));
}

const PARQUET = `${DATA}/formats/parquet`;
const SPARK_DATES = "int96_from_spark.parquet";

test.each(readdirSync(PARQUET).filter((name) => name.endsWith(".parquet") && name !== SPARK_DATES))(
  "%s has the values that a row reader finds",
  async (name) => {
    const { records } = await read(`${PARQUET}/${name}`);
    const rows = await parquetReadObjects({
      file: await asyncBufferFromFile(`${PARQUET}/${name}`),
      compressors,
      utf8: false,
    });
    expect(records).toHaveLength(rows.length);
    expect(records.find((record, at) => !agrees(record, rows[at]))).toBeUndefined();
  },
);

test("Spark's INT96 timestamps keep their microseconds, however far off", async () => {
  const times = (await read(`${PARQUET}/${SPARK_DATES}`)).records.map(({ a }) => a);
  expect([times[0], times[2], times[5]]).toEqual([
    "2024-01-01T20:34:56.123456",
    "9999-12-31T03:00:00",
    "+290000-12-30T23:00:00",
  ]);
});
