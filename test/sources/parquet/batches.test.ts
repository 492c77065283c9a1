import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, test } from "vitest";
import { parseJson } from "../../../src/schema/json.ts";
import { parquetBatches } from "../../../src/sources/parquet/batches.ts";
import { folderOf, readFile, renderAll } from "../read.ts";

const optional = (name, type, more) => ({ name, type, repetition_type: "OPTIONAL", ...more });
const parquet = (options) => Buffer.from(parquetWriteBuffer(options));
const oneColumn = (element, data) =>
  parquet({
    schema: [{ name: "root", num_children: 1 }, element],
    columnData: [{ name: element.name, data }],
    statistics: false,
  });

test("nested rows come back whole, wherever pages, groups and batches end", async () => {
  const schema = [
    { name: "root", num_children: 4 },
    optional("text", "BYTE_ARRAY", { converted_type: "UTF8" }),
    optional("number", "DOUBLE"),
    optional("flag", "BOOLEAN"),
    optional("items", undefined, { converted_type: "LIST", num_children: 1 }),
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    optional("element", undefined, { num_children: 2 }),
    optional("n", "INT32"),
    optional("word", "BYTE_ARRAY", { converted_type: "UTF8" }),
  ];
  const text = fc.option(fc.oneof(fc.constantFrom("", "a"), fc.string({ unit: "binary" })));
  const item = fc.option(fc.record({ n: fc.option(fc.integer()), word: text }));
  const number = fc.option(fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0));
  const row = fc.record({ text, number, flag: fc.option(fc.boolean()), items: fc.option(fc.array(item)) });
  const size = fc.integer({ min: 8, max: 900 });
  await fc.assert(
    fc.asyncProperty(
      fc.array(row, { minLength: 1, maxLength: 40, size: "max" }),
      size,
      size,
      async (rows, pageSize, batchBytes) => {
        const columnData = Object.keys(rows[0]).map((name) => ({ name, data: rows.map((row) => row[name]) }));
        const bytes = parquet({ schema, columnData, pageSize, rowGroupSize: 25 });
        const file = { path: `${folderOf({ t: bytes })}/t`, data: bytes.length };
        const meter = { bytes: 0 };
        expect((await renderAll(parquetBatches(file, batchBytes, meter))).map((line) => JSON.parse(line))).toEqual(
          rows,
        );
        expect(meter.bytes).toBe(bytes.length);
      },
    ),
    { seed: 7, numRuns: 80 },
  );
});

test("days and timestamps equal the language's own", async () => {
  const dates = fc.sample(fc.date({ noInvalidDate: true }), { seed: 8, numRuns: 500 });
  dates.push(new Date("2000-02-29"), new Date("0000-01-01"), new Date(-1));
  const bytes = oneColumn(optional("v", "INT64", { converted_type: "TIMESTAMP_MILLIS" }), dates);
  expect((await readFile("t.parquet", bytes)).records).toEqual(
    dates.map((date) => ({ v: date.toISOString().replace(".000", "") })),
  );
});

const decimal = { converted_type: "DECIMAL", scale: 3, precision: 38 };
const nanos = { logical_type: { type: "TIMESTAMP", unit: "NANOS", isAdjustedToUTC: false } };

test.each([
  [optional("v", "INT64"), [-(2n ** 63n), 2n ** 53n + 1n], ["-9223372036854775808", "9007199254740993"], "long"],
  [optional("v", "INT64", { ...decimal, precision: 18 }), [-5n, 1500n], ["-0.005", "1.500"], "double"],
  [
    optional("v", "FIXED_LEN_BYTE_ARRAY", { ...decimal, type_length: 16 }),
    [-(10n ** 37n) - 1n, 0n],
    [`-1${"0".repeat(34)}.001`, "0.000"],
    "double",
  ],
  [optional("v", "INT64", nanos), [-1n], ['"1969-12-31T23:59:59.999999999"'], "date"],
  [optional("v", "FLOAT"), [1.1, 2], ["1.1", "2.0"], "double"],
  [optional("v", "DOUBLE"), [Number.NaN, -1 / 0], ['"NaN"', '"-Infinity"'], "text"],
  [optional("v", "BYTE_ARRAY"), [Buffer.from("é"), Buffer.of(0xed, 0xa0, 0x80)], ['"é"', '"\\\\xeda080"'], "text"],
  [optional("v", "BYTE_ARRAY", { converted_type: "UTF8" }), ["03/04/2025"], ['"03/04/2025"'], "text"],
])("values keep every digit (%#)", async (element, data, literals, type) => {
  const { lines, types } = await readFile("t.parquet", oneColumn(element, data));
  expect(lines).toEqual(literals.map((literal) => `{"v":${literal}}`));
  expect(types.v).toBe(type);
});

test("a long value repeated from a dictionary does not swell a batch", async () => {
  const { batches, lines } = await readFile(
    "t.parquet",
    parquet({ columnData: [{ name: "v", data: Array(400).fill("x".repeat(30_000)) }] }),
  );
  expect([batches > 3, lines.length, parseJson(lines[399]).v.length]).toEqual([true, 400, 30_000]);
});

test("what is not supported, or not whole, is refused by name", async () => {
  const interval = optional("span", "FIXED_LEN_BYTE_ARRAY", { converted_type: "INTERVAL", type_length: 12 });
  const whole = parquet({ columnData: [{ name: "v", data: [1, 2, 3] }] });
  const renamed = oneColumn({ ...interval, converted_type: "UTF8" }, []);
  renamed[renamed.indexOf("span") + 5] = 2 * 21;
  await expect(readFile("t.parquet", renamed)).rejects.toThrow(
    /column "span": the Parquet type INTERVAL is not supported/,
  );
  await expect(readFile("t.parquet", whole.subarray(0, -9))).rejects.toThrow(
    /t\.parquet cannot be read as Parquet: .* cut short/,
  );
  await expect(readFile("t.parquet", Buffer.from(whole).fill(0xff, 4, 12))).rejects.toThrow(
    /cannot be read as Parquet/,
  );
  await expect(readFile("t.parquet.gz", gzipSync(whole))).rejects.toThrow(/Parquet is read from its end/);
});
