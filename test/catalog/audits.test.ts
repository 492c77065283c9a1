import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Task } from "../../src/build/task.ts";
import { commit } from "../../src/catalog/commit.ts";
import { add, build, merge, remove } from "../../src/index.ts";
import { SplitWriter } from "../../src/split/writer.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { idsOf, linesFile, opened } from "../support/indexes.ts";
import { contentsOf, namesIn, overriding } from "../support/stand-ins.ts";

const teas = (count, text = "green tea") => Array.from({ length: count }, (_, i) => ({ id: `t${i}`, text }));
let index: MemoryStorage;

beforeEach(async () => {
  index = new MemoryStorage();
  await build({ index, input: teas(10) });
});

/** Asserts that just this audit blocks a write, which leaves no file, and that the version before still answers. */
async function blocks(audit, detail, write) {
  const [names, before] = [await namesIn(index), await (await opened(index)).search({ query: "tea" })];
  const error = await write().then(
    () => expect.unreachable("it was published"),
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ name: "BlockedError", code: "blocked", report: { published: false } });
  expect(error.report.audits.filter(({ passed }) => !passed)).toEqual([
    { audit, passed: false, detail: expect.stringMatching(detail) },
  ]);
  expect(await namesIn(index)).toEqual(names);
  expect(await (await opened(index)).search({ query: "tea" })).toEqual(before);
  expect(before.total).toBeGreaterThan(0);
}

/** Hands the writer other text than was read, as a fault between the two would. */
function corruptBatches(change) {
  const { add: addBatch } = Task.prototype;
  const spy = vi.spyOn(Task.prototype, "add").mockImplementation(function (numbered) {
    const { content } = numbered.batch;
    content.bytes = Buffer.from(change(Buffer.from(content.bytes).toString()));
    return addBatch.call(this, numbered);
  });
  onTestFinished(() => spy.mockRestore());
}

/** Changes what the writer's own tally says of the words that it was given. */
function corruptTallies(change) {
  const { finish } = SplitWriter.prototype;
  const spy = vi.spyOn(SplitWriter.prototype, "finish").mockImplementation(async function () {
    const written = await finish.call(this);
    for (const { analysed } of written) analysed.set("text", change(analysed.get("text")));
    return written;
  });
  onTestFinished(() => spy.mockRestore());
}

/** What the writer counts in the text of these records. */
async function tallyOf(records) {
  const schema = { fields: { id: { type: "keyword" }, text: { type: "text", analyzer: "standard" } } };
  const writer = new SplitWriter(new MemoryStorage(), { schema, shards: 1, own: [0] });
  writer.addLines(Buffer.from(records.map((record) => `${JSON.stringify(record)}\n`).join("")), 0, 0, true);
  return (await writer.finish())[0].analysed.get("text");
}

test("a good build passes all five audits, each with its figures", async () => {
  const { audits } = await build({ index, input: teas(9), canaries: [{ query: "green", id: "t8" }] });
  expect(audits.map(({ audit, passed, detail }) => `${audit} ${passed} ${detail}`)).toEqual([
    "passages true 9 documents written, 9 records read",
    "shrink true 9 documents, after 10 documents",
    expect.stringMatching(/^encoding true no garbled text/),
    "conservation true 18 words in the postings, 18 words analysed",
    "canaries true 1 of 1 found",
  ]);
});

test.each([build, add])("passages blocks when a record is lost on its way to the splits (%#)", (write) => {
  corruptBatches((text) => text.replace(/.*\n/, ""));
  return blocks("passages", /11 documents written, 12 records read/, () => write({ index, input: teas(12) }));
});

test("passages blocks when the input holds fewer records than its manifest promises", async () => {
  const folder = dirname(linesFile(teas(10), "part-00000.jsonl"));
  await failsWith(build({ index, input: [folder] }), "input", /_manifest\.json/);
  writeFileSync(join(folder, "_manifest.json"), '{"passages": 15}');
  await blocks("passages", /15 records promised/, () => build({ index, input: [folder] }));
});

test.each([8, 0])("shrink blocks a build of %i documents after 10, unless that is allowed", async (count) => {
  await blocks("shrink", /after 10 documents.*--allow-shrink/, () => build({ index, input: teas(count) }));
  expect(await build({ index, input: teas(count), allowShrink: true })).toMatchObject({ version: 2, documents: count });
});

test.each([build, add])(
  "encoding blocks on U+FFFD and names the documents, unless so many are allowed (%#)",
  async (write) => {
    const input = [linesFile([...teas(10), { id: "raw", text: "caf\ufffd" }, '{"id":"escaped","text":"caf\\ufffd"}'])];
    await blocks("encoding", /2 documents \("raw", "escaped"\).*--encoding/, () =>
      write({ index, input, allowGarbled: 1 }),
    );
    expect(await write({ index, input, allowGarbled: 2 })).toMatchObject({ version: 2, documents: 12 });
  },
);

test("encoding blocks a book that is UTF-8 but for a damaged byte", async () => {
  const path = linesFile([], "book.txt");
  writeFileSync(path, Buffer.concat([Buffer.from("Café crème, déjà vu.\n\n".repeat(12)), Buffer.of(0xe9)]));
  await blocks("encoding", /book\.txt.*--encoding/, () => build({ index, input: [path] }));
});

test.each([
  ["a word is lost", "green green tea"],
  ["one word's count goes to another", "tea tea"],
])("conservation blocks when %s", async (_, analysedText) => {
  const tally = await tallyOf([...teas(9), { text: analysedText }]);
  corruptTallies(() => tally);
  await blocks("conservation", /20 words in the postings.*"text"/, () => build({ index, input: teas(10) }));
});

test("conservation blocks a merge whose words differ from the totals of its sources", async () => {
  await remove({ index, ids: ["t0"] });
  await commit(index, async ({ schema, splits: [split] }) => {
    const totals = { text: { ...split.totals.text, tokens: split.totals.text.tokens + 1 } };
    return contentsOf([{ ...split, totals }], { schema });
  });
  await blocks("conservation", /18 words in the postings, 19 words analysed/, () => merge({ index }));
});

test("a split that storage changed as it was written is found by reading it back", async () => {
  const names = await namesIn(index);
  async function create(name) {
    const upload = await index.create(name);
    return { ...upload, write: (bytes) => upload.write(bytes.map((byte, at) => (at === 9 ? byte ^ 1 : byte))) };
  }
  await failsWith(build({ index: overriding(index, { create }), input: teas(10) }), "damaged", /splits\//);
  expect(await namesIn(index)).toEqual(names);
  expect(await idsOf(await opened(index), "tea")).toHaveLength(10);
});

test("canaries block a build, an add and a delete after which a query misses its document", async () => {
  const canaries = [{ query: "green", id: "t9" }];
  await blocks("canaries", /"green" does not find "t9"\./, () =>
    build({ index, input: teas(10, "black tea"), canaries }),
  );
  await blocks("canaries", /"green" does not find "t9"\./, () =>
    add({ index, input: [{ id: "t9", text: "tea" }], canaries }),
  );
  await blocks("canaries", /"t9", which is not in the index/, () => remove({ index, ids: ["t9"], canaries }));
});
