import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { add, build, LIMITS, open } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { corpusOf, dice, queriesFor, SCHEMA } from "../support/generators.ts";
import { checkedRanking, idsOf, indexOf, linesFile, opened, testFolder } from "../support/indexes.ts";
import { modelOf } from "../support/model.ts";
import { atFirstCommit, namesIn } from "../support/stand-ins.ts";

const good = { id: "a", text: "green tea" };
const many = (count, more = (_) => ({})) =>
  Array.from({ length: count }, (_, i) => ({ id: `r${i}`, text: `word${i} `.repeat(20), ...more(i) }));

/** Asserts that the input is refused so, and that the published version and its files stay as they were. */
async function refuses(input, message, options = {}, write = build) {
  const index = testFolder();
  await build({ index, input: [good] });
  const files = () =>
    readdirSync(index, { recursive: true, withFileTypes: true }).flatMap((file) => (file.isFile() ? file.name : []));
  const before = files();
  await failsWith(write({ index, input, threads: 1, ...options }), "input", message);
  expect(files()).toEqual(before);
  expect(await (await opened(index)).search({ query: "tea" })).toMatchObject({ version: 1, hits: [{ doc: good }] });
}

describe.each([
  ["build", build],
  ["add", add],
])("%s refuses, changing nothing,", (_, write) => {
  test("a missing input", () => refuses([join(testFolder(), "absent.jsonl")], /absent\.jsonl/, {}, write));

  test("an empty file", () => refuses([linesFile([])], /records\.jsonl is empty/, {}, write));

  test("an empty folder", () => refuses([testFolder()], /pigeonhole-/, {}, write));

  test.each([
    ['{"id":"b","text":"unended}', /line 3: the line ends in the middle/],
    ['{"id":"b","text":tea}', /line 3: it is not valid JSON at column 18, where it reads "tea}"/],
    ['{"id":"é","text":"x"} {}', /line 3: it is not valid JSON at column 23/],
    ['["b"]', /line 3: it is not a JSON object/],
    ['{"id":"b","text":"x","text":"y"}', /line 3, field "text": the key stands twice/],
    ['{"text":"x"}', /line 3, field "id": the record has no id/],
    ['{"id":null}', /line 3, field "id": the record has no id/],
    ['{"id":["b","c"]}', /line 3, field "id": an id must be one value/],
    ['{"id":"a"}', /records\.jsonl line 3: the id "a" is also that of .*records\.jsonl line 1/],
    [`{"id":"b","text":${"[".repeat(64)}${"]".repeat(64)}}`, /line 3: .*64/],
  ])("the line %s", (line, message) => refuses([linesFile([good, "", line, { id: "z" }])], message, {}, write));

  test("a line that is not UTF-8", () => {
    const path = linesFile([]);
    writeFileSync(path, '{"id":"a"}\n{"id":"b","text":"café"}\n', "latin1");
    return refuses([path], /line 2: it is not UTF-8 at column 22/, {}, write);
  });

  test("a value that does not fit its field", () =>
    refuses(
      [
        { id: "b", stock: 1 },
        { id: "c", stock: "n/a" },
      ],
      /record 2, field "stock": "n\/a"/,
      { schema: { fields: { stock: "long" } } },
      write,
    ));
});

describe("a duplicate id names both places", () => {
  const records = many(9000, (i) => (i === 8990 ? { id: "r5" } : {}));

  test.each([{}, { memory: 1 }, { shards: 3 }, { shards: 3, memory: 1 }])("far apart, with %j", (options) =>
    refuses([linesFile(records)], /line 8991: the id "r5" is also that of .*line 6\./, options),
  );

  test("in two files, although one spells it as a number", () =>
    refuses(
      [linesFile([good, { id: 7 }], "one.jsonl"), linesFile(["", { id: "7" }], "two.jsonl")],
      /two\.jsonl line 2: .*one\.jsonl line 2/,
    ));
});

test("the first fault of the input is the one reported, also when it follows splits that were already written", () =>
  refuses([linesFile([...many(9000), "{", "}"])], /line 9001: /, { memory: 1, shards: 2 }));

describe("limits", () => {
  const sized = (bytes) => `{"text":"${"x".repeat(bytes - 11)}"}`;

  test("a document may have the stated size, and not a byte more", async () => {
    const index = await indexOf([linesFile([sized(LIMITS.documentBytes)])]);
    expect((await index.search()).hits[0].doc.text).toHaveLength(LIMITS.documentBytes - 11);
    await refuses([linesFile([good, sized(LIMITS.documentBytes + 1)])], /line 2.*limit/, { id: undefined });
  });

  test("a document may have the stated depth", async () => {
    const line = `${'{"a":'.repeat(LIMITS.documentDepth)}"deep"${"}".repeat(LIMITS.documentDepth)}`;
    expect(await idsOf(await indexOf([linesFile([line])]), "deep")).toEqual(["0"]);
  });

  test("a schema may have the stated number of fields, and an add cannot take it past them", async () => {
    const wide = (count) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`f${i}`, i]));
    const index = new MemoryStorage();
    expect(await idsOf(await indexOf([wide(LIMITS.fields)], { index }), `f${LIMITS.fields - 1}:>0`)).toEqual(["0"]);
    await failsWith(add({ index, input: [{ another: 1 }] }), "input", /4,?096/);
    await refuses([wide(LIMITS.fields + 1)], /4,?096/);
  });

  test.each([{ shards: 0 }, { shards: LIMITS.shards + 1 }, { threads: 1.5 }, { memory: -1 }, { shard: 2 }])(
    "%j is wrong usage",
    (options) =>
      failsWith(
        build({ index: new MemoryStorage(), input: [good], ...options }),
        "usage",
        new RegExp(Object.keys(options)[0]),
      ),
  );
});

test("a folder that is not an index is neither opened nor written to", async () => {
  const index = testFolder();
  mkdirSync(join(index, "photos"));
  writeFileSync(join(index, "photos/cat.jpg"), "cat");
  await failsWith(open(index), "not-found", /no index/);
  for (const write of [build, add]) await failsWith(write({ index, input: [good] }), "usage", /not an index/);
  expect(readdirSync(index, { recursive: true })).toEqual(["photos", "photos/cat.jpg"]);
});

test("a build fails rather than replace a commit that landed after it began", async () => {
  const storage = new MemoryStorage();
  await build({ index: storage, input: [good] });
  const racing = atFirstCommit(storage, (put) => add({ index: storage, input: [{ id: "b" }] }).then(put));
  await failsWith(build({ index: racing, input: [{ id: "c" }] }), "conflict", /Version 2/);
  expect(await idsOf(await opened(storage), undefined)).toEqual(["a", "b"]);
});

describe("inference starts again when the sample misled it", () => {
  const late = (value) => many(9000, (i) => (i === 8999 ? value : { n: i, name: "short" }));

  test.each([
    [{ extra: "late" }, "extra", { type: "text", analyzer: "standard", keyword: true }],
    [{ n: 1.5 }, "n", { type: "double" }],
    [{ n: "007" }, "n", { type: "text", analyzer: "standard", keyword: true }],
    [{ name: "long ".repeat(60) }, "name", { type: "text", analyzer: "standard" }],
  ])("at %j", async (value, field, expected) => {
    const storage = new MemoryStorage();
    // A generator can be read only once.
    const index = await indexOf(late(value).values(), { index: storage, memory: 1 });
    expect(index.schema.fields[field]).toEqual(expected);
    expect(await idsOf(index, { term: value })).toEqual(["r8999"]);
    expect(index.documents).toBe(9000);
    expect(await namesIn(storage, "splits/")).toHaveLength((await index.info()).splits.length);
  });
});

test("little memory makes several splits, which answer as one", async () => {
  const roll = dice(1);
  const records = corpusOf(roll, "repeats", 5000);
  const index = await indexOf(records, { schema: SCHEMA, memory: 1 });
  expect((await index.info()).splits.length).toBeGreaterThan(1);
  const [model, draw] = [modelOf(records, SCHEMA), queriesFor(roll, records)];
  for (let i = 0; i < 10; i++) await checkedRanking(index, model, { query: draw() });
});

test("running ids count records, not blank lines, across files, packed or not, whatever the shards", async () => {
  const [first, second] = [linesFile([{ text: "zero" }, "", " \r", { text: "one" }]), linesFile([{ text: "two" }])];
  writeFileSync(`${second}.gz`, gzipSync(readFileSync(second)));
  const { hits } = await (await indexOf([first, `${second}.gz`], { shards: 4 })).search();
  expect(hits.map(({ id, doc }) => `${id} ${doc.text}`)).toEqual(["0 zero", "1 one", "2 two"]);
});

test.each([
  [
    [
      { _id: "x", text: "tea" },
      { _id: "y", text: "tea" },
    ],
    {},
  ],
  [
    [
      { id: "x", _id: "y", text: "tea" },
      { id: "y", _id: "x", text: "tea" },
    ],
    {},
  ],
  [
    [
      { _id: "x", text: "tea" },
      { _id: "y", text: "tea" },
    ],
    { id: "_id" },
  ],
  [
    [
      { _id: { $oid: "x" }, text: "tea" },
      { _id: { $oid: "y" }, text: "tea" },
    ],
    { id: "_id.$oid" },
  ],
])("a field called _id never hides the documents' ids: %j, %j", async (input, options) => {
  const index = await indexOf(input, options).catch((error) => error);
  if (index instanceof Error && !options.id) return void (await failsWith(Promise.reject(index), "input", /_id/));
  const ids = await idsOf(index, "tea");
  expect(ids).toHaveLength(2);
  for (const id of ids) expect(await idsOf(index, { ids: { values: [id] } })).toEqual([id]);
  expect(await index.verify()).toMatchObject({ documents: 2 });
});

test("a stemmed field scores as its stems would, in lists too", async () => {
  const texts = [["running dogs", "runs"], "the dog ran", "dogs run running", ["", "dog"]];
  const stems = [["run dog", "run"], "the dog ran", "dog run run", ["", "dog"]];
  const recordsOf = (values) => values.map((text, i) => ({ id: String(i), text }));
  const index = await indexOf(recordsOf(texts), {
    schema: { fields: { text: { type: "text", analyzer: "english" } } },
  });
  const model = modelOf(recordsOf(stems), { fields: { text: "text" } });
  for (const query of [{ match: { text: "dog run" } }, { match_phrase: { text: { query: "dog run", slop: 3 } } }]) {
    await checkedRanking(index, model, { query });
  }
});
