import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { buildParts } from "../../src/hadoop/build.ts";
import { Lines, openCollection } from "../../src/hadoop/collection.ts";
import { invert } from "../../src/hadoop/invert.ts";
import { decodePostings } from "../../src/hadoop/postings.ts";
import { checkParts, searchParts } from "../../src/hadoop/search.ts";
import { encodeSequenceFile } from "../../src/hadoop/sequence-file.ts";
import { failsWith } from "../support/failure.ts";
import { matches, postingsOf } from "./naive.ts";

const root = mkdtempSync(join(tmpdir(), "hadoop-"));
afterAll(() => rmSync(root, { recursive: true }));
const newFolder = () => mkdtempSync(join(root, "case-"));

function collectionOf(text) {
  const path = join(newFolder(), "lines.txt");
  writeFileSync(path, text);
  return path;
}

async function built(text, partitions) {
  const [collection, index] = [collectionOf(text), newFolder()];
  await buildParts({ input: collection, output: index, partitions });
  return { collection, index };
}

/** A folder with a part for each list of `[term, value in hex]`. */
async function folderOf(...parts) {
  const folder = newFolder();
  for (const [number, part] of parts.entries()) {
    const records = part.map(([term, hex]) => ({ term: Buffer.from(term), value: Buffer.from(hex, "hex") }));
    const pieces = [];
    for await (const bytes of encodeSequenceFile([records])) pieces.push(bytes);
    writeFileSync(join(folder, `part-0000${number}`), Buffer.concat(pieces));
  }
  return folder;
}

const word = fc.constantFrom("red", "rose", "white", "o'er", "naïve");
const line = fc.array(fc.oneof(word, fc.constantFrom("RED,", "42", "(rose)")), { maxLength: 3 });
const { query } = fc.letrec((tie) => ({
  query: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(word, fc.constant("absent")),
    fc.tuple(tie("query"), tie("query"), fc.constantFrom("AND", "OR")).map((tokens) => tokens.join(" ")),
    tie("query").map((operand) => `${operand} NOT`),
  ),
}));

test("any query finds what a scan of the lines finds, however they are divided", async () => {
  const cases = [
    fc.array(line, { minLength: 1, maxLength: 40, size: "max" }),
    fc.integer({ min: 1, max: 6 }),
    fc.constantFrom("\n", "\r\n", "\r"),
    fc.array(query, { minLength: 12, maxLength: 12 }),
  ];
  const property = fc.asyncProperty(...cases, async (words, partitions, end, queries) => {
    const lines = words.map((some) => some.join(" "));
    await searchParts(await built(lines.map((text) => text + end).join(""), partitions), async (search) => {
      for (const text of queries) {
        const hits = lines.flatMap((line, id) => (matches(text, line) ? { id: `${id}`, doc: { text: line } } : []));
        expect(await search(text)).toMatchObject({ total: hits.length, hits: hits.slice(0, 10) });
      }
    });
  });
  await fc.assert(property, { seed: 6, numRuns: 15 });
});

test("a partition that takes several splits gives each term once, with ids past 2^32", async () => {
  const lines = fc.sample(line, { seed: 1, numRuns: 300 }).map((words, i) => `${words.join(" ")} a${i % 70}z`);
  const reader = new Lines(await openCollection(collectionOf(lines.join("\n"))));
  async function* inThirds() {
    for (const from of [0, 100, 200]) yield* reader.range(from, from + 100);
  }
  const found = [];
  for await (const records of invert(inThirds(), 2 ** 40, 0)) {
    for (const { term, value } of records) {
      found.push([Buffer.from(term).toString(), []]);
      decodePostings(value, (id, tf) => found.at(-1)[1].push([id, tf]));
    }
  }
  expect(found).toEqual(postingsOf(lines, 2 ** 40));
});

test("there are exactly so many parts, of near-equal size, even with fewer lines than parts", async () => {
  const { index } = await built("a\nb\n", 3);
  expect(readdirSync(index).sort()).toEqual(["_SUCCESS", "part-00000", "part-00001", "part-00002"]);
  const { parts } = await checkParts((await built("a\n".repeat(10), 4)).index);
  expect(parts.map(({ firstId, lastId }) => `${firstId}-${lastId}`)).toEqual(["0-1", "2-4", "5-6", "7-9"]);
});

test("a build leaves a folder that is not empty alone, and a failed one leaves no part", async () => {
  const { collection, index } = await built("a\n", 1);
  await failsWith(buildParts({ input: collection, output: index, partitions: 1 }), "usage", /not empty/);
  expect((await checkParts(index)).parts).toHaveLength(1);
  const output = newFolder();
  await failsWith(buildParts({ input: collection, output, partitions: 0 }), "usage", /partitions/);
  const input = collectionOf(Buffer.from("\xef\xbb\xbfgood\nbad \xff\n", "latin1"));
  await expect(buildParts({ input, output, partitions: 2 })).rejects.toThrow(/lines.txt line 2/);
  expect(readdirSync(output)).toEqual([]);
});

test("check gives a term's postings and bytes, also for a value longer than one read", async () => {
  const { index } = await built(`${"a\n".repeat(600_000)}b b\n`, 1);
  const { parts, term } = await checkParts(index, "b");
  expect(parts[0]).toMatchObject({ terms: 2, postings: 600_001, tokens: 600_002 });
  expect(term).toMatchObject([{ postings: [[600_000, 2]], hex: "018d0927c002" }]);
});

test.each([
  ["a df of 0", "00", /df is 0/],
  ["too few postings", "020101", /end after 1/],
  ["a repeated id", "0201010001", /gap 0/],
  ["a tf of 0", "010100", /tf 0/],
  ["bytes after the postings", "01010100", /bytes are left/],
  ["gaps that add up past 2^53", "02891fffffffffffff010201", /id past 2\^53/],
  ["half a number", "018e01", /middle of a number/],
])("check names the term that has %s", async (_, hex, message) => {
  const error = await failsWith(checkParts(await folderOf([["rose", hex]])), "damaged", message);
  expect(error.message).toMatch(/part-00000 .* at the term "rose"/);
});

test("check refuses terms out of order, a missing part, a foreign file, and a file cut within a record", async () => {
  const record = (term) => [term, "010101"];
  await failsWith(checkParts(await folderOf([record("b"), record("a")])), "damaged", /does not come after "b"/);
  const gap = await folderOf([], []);
  rmSync(join(gap, "part-00000"));
  await failsWith(checkParts(gap), "damaged", /where part-00000 should be/);
  const folder = await folderOf([record("a")]);
  const path = join(folder, "part-00000");
  const bytes = readFileSync(path);
  for (let length = 0; length < bytes.length; length++) {
    writeFileSync(path, bytes.subarray(0, length));
    if (length !== 87) await failsWith(checkParts(folder), "damaged", /part-00000 is not a valid part file/);
  }
  writeFileSync(path, Buffer.from(bytes).fill(1, 65, 66));
  await failsWith(checkParts(folder), "damaged", /compressed/);
  writeFileSync(path, Buffer.concat([bytes, Buffer.alloc(20, 0xff)]));
  await failsWith(checkParts(folder), "damaged", /sync marker/);
  mkdirSync(join(folder, "empty"));
  await failsWith(checkParts(join(folder, "empty")), "not-found");
});

test("search refuses parts that were divided by term, and the wrong collection", async () => {
  const index = await folderOf([["a", "0200010201"]], [["b", "010101"]]);
  expect((await checkParts(index)).warnings).toEqual(
    [/_SUCCESS/, /overlap/].map((text) => expect.stringMatching(text)),
  );
  const search = (options) => searchParts(options, (search) => search("a"));
  await failsWith(search({ index, collection: collectionOf("a\nb\na\n") }), "input", /overlap/);
  await failsWith(search({ ...(await built("a\na\n", 1)), collection: collectionOf("a\n") }), "input", /the id 1/);
});
