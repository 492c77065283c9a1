import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { abortable } from "../../src/build/abort.ts";
import { readManifest } from "../../src/catalog/manifest.ts";
import { add, build, merge, PigeonholeError, remove, rollback, vacuum, versions } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { idsOf, linesFile, opened, testFolder } from "../support/indexes.ts";
import { overriding } from "../support/stand-ins.ts";

const teas = (count) => Array.from({ length: count }, (_, i) => ({ id: `t${i}`, text: "tea ".repeat(250) }));

async function shop() {
  const index = new MemoryStorage();
  await build({ index, input: teas(10) });
  return index;
}

/** `storage`, on which `rival` runs just before the first read of a split. */
function meeting(storage, rival) {
  let met: Promise<unknown>;
  const read = async (name, start, end) => {
    met ??= rival();
    await met;
    return storage.read(name, start, end);
  };
  return overriding(storage, { read });
}

test("a write whose version a purge removes under it starts again from the purge's", async () => {
  const index = await shop();
  const disturbed = meeting(index, () => remove({ index, ids: ["t0"], purge: true }));
  expect(await remove({ index: disturbed, ids: ["t1"] })).toMatchObject({ deleted: 1, documents: 8, version: 3 });
});

test("a write whose own files a purge removes reports a conflict, not damage", async () => {
  const index = await shop();
  const disturbed = meeting(index, () => remove({ index, ids: ["t0"], purge: true }));
  await failsWith(add({ index: disturbed, input: [{ id: "new" }] }), "conflict", /purge or vacuum/);
});

test("a write that meets a missing split reports the damage", async () => {
  const index = await shop();
  await index.remove([(await readManifest(index)).splits[0].name]);
  await failsWith(add({ index, input: [{ id: "new" }] }), "damaged", /is missing/);
});

test("a purge that cannot remove files says that it has deleted but not erased", async () => {
  const index = await shop();
  const denied = overriding(index, { remove: () => Promise.reject(new PigeonholeError("storage", "Denied.")) });
  await failsWith(remove({ index: denied, ids: ["t0"], purge: true }), "storage", /not yet erased\. Denied\. Purge/);
});

test("a purge clears a disk cache of files that a vacuum removed before it", async () => {
  const [index, folder] = [await shop(), testFolder()];
  const cachedFiles = () => readdirSync(folder, { recursive: true }).filter((name) => name.includes(".split"));
  await (await opened(index, { diskCache: { folder, mb: 64 } })).search();
  await remove({ index, ids: ["t0"] });
  await merge({ index });
  await vacuum({ index, retainMs: 0 });
  expect(cachedFiles()).not.toEqual([]);
  await remove({ index, ids: ["t0"], purge: true, diskCache: folder });
  expect(cachedFiles()).toEqual([]);
});

test("a deleted book's name leaves the version, though its split stays", async () => {
  const index = new MemoryStorage();
  await build({ index, input: [..."abcde"].map((name) => linesFile(["text"], `${name}.txt`)) });
  await remove({ index, query: "book:c" });
  expect(Object.keys((await readManifest(index)).books)).toEqual([..."abde"]);
});

test.each([
  [vacuum, { retainMs: null }, /retention/],
  [vacuum, { retainMs: "" }, /retention/],
  [vacuum, { index: new URL("file:///shop") }, /as a string/],
  [remove, { ids: ["t0"], purge: "false" }, /"purge" must be true or false/],
  [remove, { ids: null }, /Say what to delete/],
  [remove, { ids: ["t0"], diskCache: "." }, /Only a purge/],
  [remove, { ids: ["t0"], purge: true, diskCache: join("no", "such") }, /no disk cache at/],
  [build, { input: teas(10), shards: 200, memory: 1 }, /200 shards need at least 25 MB/],
])("options that would do harm or nothing are refused (%#)", async (write, options, message) => {
  const index = await shop();
  await remove({ index, ids: ["t9"] });
  await failsWith(write({ index, ...options }), "usage", message);
  expect(await versions(index)).toHaveLength(2);
});

test("an id that is an object is refused, with both ways out", async () => {
  const [index, input] = [new MemoryStorage(), [{ _id: { $oid: "5f1" } }]];
  await failsWith(build({ index, input }), "input", /"_id" is an object.*--id, such as "_id\.\$oid"/);
  await build({ index, input, id: "_id.$oid" });
  expect(await idsOf(await opened(index), undefined)).toEqual(["5f1"]);
  await build({ index, input, schema: { id: [] } });
  expect(await idsOf(await opened(index), undefined)).toEqual(["0"]);
});

test("an index that never had a document takes a field of any type as its id", async () => {
  const index = new MemoryStorage();
  await add({ index, input: [], schema: { fields: { sku: "long" } } });
  await add({ index, input: [{ sku: 7 }], id: "sku" });
  expect(await idsOf(await opened(index), "sku:7")).toEqual(["7"]);
});

test("ids still replace after a rollback to a version that never had a document", async () => {
  const index = new MemoryStorage();
  await add({ index, input: [] });
  await add({ index, input: teas(1) });
  await rollback({ index, version: 1 });
  await add({ index, input: teas(1) });
  expect(await add({ index, input: teas(1) })).toMatchObject({ replaced: 1, documents: 1 });
});

test("running ids go on after a rollback to an empty version and back", async () => {
  const index = new MemoryStorage();
  await add({ index, input: [] });
  await add({ index, input: [{ text: "tea" }, { text: "tea" }] });
  await rollback({ index, version: 1 });
  await rollback({ index, version: 2 });
  await add({ index, input: [{ text: "tea" }] });
  expect(await idsOf(await opened(index), "tea")).toEqual(["0", "1", "2"]);
});

test("a late field that cannot be inferred is reported by its own cause", async () => {
  const input = [linesFile([...teas(1500), { id: "late", sold: "01/02/2020" }])];
  await failsWith(build({ index: new MemoryStorage(), input }), "input", /"sold".*its day or its month first/);
});

test("a canary on a field that is gone blocks, and is named", async () => {
  const canaries = [{ query: { term: { name: "tea" } }, id: "t0" }];
  await expect(build({ index: await shop(), input: teas(10), canaries })).rejects.toMatchObject({
    code: "blocked",
    message: expect.stringMatching(/does not find "t0" \(Unknown field "name"/),
  });
});

test("an abort stops a build that waits for the rest of its input to infer a late field", async () => {
  const controller = new AbortController();
  async function* input() {
    yield* [...teas(300), { id: "late", stock: 1 }];
    // Far more than is read ahead of the first attempt, which the late field ends.
    for (let i = 0; i < 6000; i++) yield { id: `u${i}`, text: " ".repeat(1000) };
    controller.abort(new Error("Stopped."));
    await new Promise(() => {});
  }
  await expect(build({ index: new MemoryStorage(), input: input(), signal: controller.signal })).rejects.toThrow(
    "Stopped.",
  );
});

test("an abort closes the input that it was reading", async () => {
  let isClosed = false;
  async function* batches() {
    try {
      yield 1;
    } finally {
      isClosed = true;
    }
  }
  await expect(abortable(batches(), AbortSignal.abort())[Symbol.asyncIterator]().next()).rejects.toThrow();
  await expect.poll(() => isClosed).toBe(true);
});
