import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { declareSchema } from "../../../src/schema/schema.ts";
import { csvBatches } from "../../../src/sources/csv/batches.ts";
import { inChunks, readFile, renderAll } from "../read.ts";

const csv = (text, options, extent) => readFile("t.csv", text, options, extent);
const column = async (text, options) => (await csv(text, options)).lines.map((line) => /"v":(.*)\}$/.exec(line)[1]);

test("cells come back as they were written, on their own lines, however the text arrives", async () => {
  const cell = fc.array(fc.constantFrom("a", "é", '"', ",", ";", "\n", "\r\n", "\\", "x y", "a longer run of text"), {
    maxLength: 4,
  });
  const row = fc.record({
    cells: fc.array(
      cell.map((parts) => parts.join("")),
      { minLength: 3, maxLength: 3 },
    ),
    quoted: fc.boolean(),
    end: fc.constantFrom("\n", "\r\n", "\r", "\r\n\r\n"),
  });
  const cases = [
    fc.array(row, { maxLength: 12 }),
    fc.constantFrom(",", ";", "\t"),
    fc.integer({ min: 1, max: 99 }),
    fc.boolean(),
  ];
  await fc.assert(
    fc.asyncProperty(...cases, async (rows, delimiter, size, unended) => {
      let text = `${["p", "q", "r"].join(delimiter)}\n${["1", "2", "3"].join(delimiter)}\n`;
      const expected = [[2, { p: "1", q: "2", r: "3" }]];
      for (const { cells, quoted, end } of rows) {
        const [p, q, r] = cells.map((cell) => cell || null);
        if (p || q || r) expected.push([text.split(/\r\n|\r|\n/).length, { p, q, r }]);
        const needsQuotes = (cell) => quoted || /^"|[\r\n]/.test(cell) || cell.includes(delimiter);
        text +=
          cells.map((cell) => (needsQuotes(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(delimiter) + end;
      }
      const chunks = inChunks(unended ? text.replace(/[\r\n]+$/, "") : text, size);
      const lines = await renderAll(
        csvBatches({ path: "t.csv", name: "t.csv" }, chunks, size, declareSchema({}), new Map()),
      );
      expect(lines.flatMap((line, at) => (line ? [[at + 1, JSON.parse(line)]] : []))).toEqual(expected);
    }),
    { seed: 6, numRuns: 400 },
  );
});

describe("a file as people save it gives the clean file's records", () => {
  const clean = 'id,name,price,day,paid\n1,Café,1249.50,2025-03-04,true\n2,"Lamp, tall",7.25,2025-03-25,false\n3,,,,\n';
  const records = [
    '{"id":"1","name":"Café","price":1249.50,"day":"2025-03-04","paid":true}',
    '{"id":"2","name":"Lamp, tall","price":7.25,"day":"2025-03-25","paid":false}',
    '{"id":"3","name":null,"price":null,"day":null,"paid":null}',
  ];
  const parted = (by) => clean.replace(/,(?! )/g, by);
  const dated = (first, second) => clean.replace("2025-03-04", first).replace("2025-03-25", second);
  test.each(
    Object.entries({
      clean,
      tabs: parted("\t"),
      bars: parted("|"),
      "decimal commas": parted(";").replaceAll(".", ","),
      "points between thousands": parted(";").replaceAll(".", ",").replace("1249", "1.249"),
      "spaces between thousands": parted(";").replaceAll(".", ",").replace("1249", "1\u202f249"),
      "commas between thousands": clean.replace("1249.50", '"1,249.50"'),
      "quoted decimal commas": clean.replace(/(\d+)\.(\d+)/g, '"$1,$2"'),
      "a stated delimiter": `sep=;\n${parted(";")}`,
      "a title": `Orders, March\n${clean}`,
      "a title padded by a spreadsheet": `Orders,,,,\nExported,2025-04-01,,,\n,,,,\n${clean}`,
      "empty rows": `\n${clean.replaceAll("\n", "\n,,,,\n \n")}`,
      "spaces after commas": parted(", "),
      "a delimiter after each row": clean.replaceAll("\n", ",\n"),
      "a delimiter after the header alone": clean.replace("\n", ",\n"),
      "a delimiter after each row but the header": clean.replace(/(?<!paid)\n/g, ",\n"),
      "mixed line ends": clean.replace("\n", "\r\n").replace("true\n", "true\r"),
      capitals: clean.replace("true", "TRUE").replace("false", "False"),
      "a byte-order mark": `\ufeff${clean}`,
      "UTF-16": Buffer.from(`\ufeff${clean}`, "utf16le"),
      "Windows-1252": Buffer.from(clean, "latin1"),
      "days first": dated("04/03/2025", "25/03/2025"),
      "months first": dated("3/4/25", "3/25/25"),
      "dates with dots": dated("04.03.2025", "25.03.2025"),
      "months by name": dated("4 Mar 2025", '"March 25, 2025"'),
    }),
  )("%s", async (_, text) => {
    expect((await csv(text)).lines).toEqual(records);
  });

  test("a minus sign in place of a hyphen", async () => {
    expect((await csv("a;b\n\u22121\u00a0249,50;\u2212\n3;x\n")).lines).toEqual([
      '{"a":-1249.50,"b":"\u2212"}',
      '{"a":3,"b":"x"}',
    ]);
  });
});

test.each([
  ["a,b\n1,2\n3\n", /t\.csv line 3: the row has 1 cell, and the header 2/],
  ['a,b\n"x\ny",2\n3,4,5\n6,7', /line 4: the row has 3 cells, and the header 2/],
  ["a,b\n1,2,3\n4,5,6\n", /line 2: the row has 3 cells/],
  ["a,b\nx,y,z\nu,v,w\nr,s,t\n", /line 2: the row has 3 cells/],
  ['a,b\n1,2\n"3,4\n5,6\n', /line 3: a quote opens a cell that never ends/],
  ['a,b\n1,"x\n2,"y"\n', /line 2: a quoted cell goes on after its closing quote/],
  ['a,b\n1,"x \\"y\\""\n', /line 2: a quoted cell goes on/],
  ["a,b,a\n1,2,3\n", /line 1: columns 1 and 3 are both named "a"/],
  ["ann,31\nbob,45\n", /seems to have no header/],
  ["a,b\n", /is empty/],
  ["a,v\nx,03/04/2025\n", /field "v": "03\/04\/2025" could have its day or its month first.*"format": "dmy"/],
  ['a,v\nx,"1,234"\n', /field "v": "1,234" could hold a decimal mark .*"format": "1,234.5"/],
  ["a;v\nx;1.234\n", /"1.234" could hold a decimal mark/],
  [`${"a,".repeat(5000)}a\n1\n`, /5001 columns, over the limit/],
])("a faulty or ambiguous file is refused with its cause (%#)", async (text, message) => {
  await expect(csv(text)).rejects.toThrow(message);
});

test("the schema settles what is ambiguous", async () => {
  const as = (type, format) => ({ schema: { fields: { v: { type, format } } } });
  expect(await column("a,v\nx,03/04/2025\n", as("date", "mdy"))).toEqual(['"2025-03-04"']);
  expect(await column('a,v\nx,"1,234"\n', as("double", "1,234.5"))).toEqual(["1234"]);
  expect(await column('a,v\nx,"1,234"\n', as("double", "1.234,5"))).toEqual(["1.234"]);
});

test.each(["007", "+4712345678", "601 234 567", "99999999999999999999", "1.2.3", "n/a", "1,2"])(
  "%s makes its column strings, as written",
  async (cell) => {
    expect(await column(`a,v\n0.5,1.50\n1.5,"${cell}"\n`)).toEqual(['"1.50"', `"${cell}"`]);
  },
);

test("a chosen type reads more spellings, and names a misfit", async () => {
  const as = (type) => ({ schema: { fields: { v: type } } });
  expect(await column("a,v\nx,007\nx,+5\n", as("long"))).toEqual(["7", "5"]);
  expect(await column("a,v\nx,Yes\nx,0\n", as("boolean"))).toEqual(["true", "false"]);
  expect(await column("a,v\nx,20250304\n", as("date"))).toEqual(['"2025-03-04"']);
  await expect(csv("a,v\nx,1\nx,n/a\n", as("double"))).rejects.toThrow(/line 3, column "v": "n\/a" is not a number/);
});

test("the same spelling is read by each column's own order, however often it comes", async () => {
  const days = fc.sample(fc.tuple(...[12, 12, 40].map((max) => fc.integer({ min: 1, max }))), {
    seed: 9,
    numRuns: 20_000,
  });
  const text = days.map(([a, b, year]) => `${a}/${b}/${1990 + year}`).map((day) => `${day},${day}\n`);
  const fields = { eu: { type: "date", format: "dmy" }, us: { type: "date", format: "mdy" } };
  const iso = (year, month, day) => new Date(Date.UTC(1990 + year, month - 1, day)).toISOString().slice(0, 10);
  const { records } = await csv(`eu,us\n${text.join("")}`, { schema: { fields } });
  expect(records).toEqual(days.map(([a, b, year]) => ({ eu: iso(year, b, a), us: iso(year, a, b) })));
});

test("times keep their precision and their zone", async () => {
  const text = "a,v\nx,2025-03-04 09:30:00.123456\nx,4 Mar 2025 9:30 PM\nx,25/03/2025 09:30:00.123456 -0530\n";
  expect(await column(text)).toEqual([
    '"2025-03-04T09:30:00.123456"',
    '"2025-03-04T21:30:00"',
    '"2025-03-25T09:30:00.123456-05:30"',
  ]);
});

test.each([
  ["1", "007"],
  ["1", "2.0"],
  ["0.5", "9007199254740993"],
  ["true", "yes"],
  ["2025-03-04", "2025"],
])("after a sample of %s, %s is a misfit and is never bent", async (first, last) => {
  const text = `a,v\n${`some text,${first}\n`.repeat(30_000)}x,${last}\n`;
  await expect(csv(text, {}, "sample")).rejects.toThrow(/line 30002, column "v"/);
});

test("odd but lossless files are read as they are", async () => {
  expect((await csv(",a\n0,x\n1,y\n")).records[1]).toEqual({ column1: 1, a: "y" });
  expect((await csv("price\n1,5\n2,25\n")).records).toEqual([{ price: 1.5 }, { price: 2.25 }]);
  expect((await csv("note\nthis; that\nx|y\n")).records).toEqual([{ note: "this; that" }, { note: "x|y" }]);
  expect((await csv('a,b\n5" disk,"Tea" for two\n kept ,x\n')).records).toEqual([
    { a: '5" disk', b: '"Tea" for two' },
    { a: " kept ", b: "x" },
  ]);
  expect((await csv("name,2024,2025\nx,5,6\n")).types).toMatchObject({ 2024: "long" });
  expect((await csv("__proto__,b\nx,y\n")).lines).toEqual(['{"__proto__":"x","b":"y"}']);
});

test("a header in another case is the declared field", async () => {
  const { lines } = await csv("SKU,Price\n1,2\n", { id: "sku", schema: { fields: { price: "keyword" } } });
  expect(lines).toEqual(['{"sku":"1","price":"2"}']);
});

test("a title, a row of units and a row of totals are pointed out", async () => {
  const { report } = await csv("Stock\n\nname,mass,price\n,kg,EUR\nx,1,2\ny,3,4\nTotal,4,6\n");
  expect(report.notes).toEqual(
    [/header is on line 3/, /looks like units/, /labelled "Total"/].map((note) => expect.stringMatching(note)),
  );
  expect((await csv("name,mass\nx,1\n")).report.notes).toEqual([]);
});

test("3.0 fits a column that the index records as a long, and makes a new one a double", async () => {
  const text = "id,v\na,3.0\nb,4\n";
  expect(await column(text, { recorded: { id: "id", fields: { v: { type: "long" } } } })).toEqual(["3.0", "4"]);
  expect((await csv(text)).schema.fields.v).toEqual({ type: "double" });
});

test("a column of decimals or dates that one cell makes text is reported", async () => {
  const { report } = await csv("price,day,zip,n\n1.5,2025-03-04,01234,1\nn/a,soon,90210,2\n");
  expect(report.notes.map((note) => /^The field "(\w+)" has text among/.exec(note)[1])).toEqual(["day", "price"]);
});
