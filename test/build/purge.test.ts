import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { add, build, remove, rollback, versions } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { corpusOf, dice, SCHEMA } from "../support/generators.ts";
import { idsOf, linesFile, opened, testFolder } from "../support/indexes.ts";

// They share no four bytes with any other text, so neither compression nor a dictionary's prefixes can hide them.
const SECRETS = ["QZ7xw93kv", "zj48ghq1y", "0wv6mxk2u", "yk5p0o7rn"];
const [id, ...texts] = SECRETS;
const others = corpusOf(dice(1), "prose", 5000);

function filesIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name)));
}

const secretsIn = (files) => SECRETS.filter((secret) => files.some((bytes) => Buffer.from(bytes).includes(secret)));

/** The record, in two splits: as it was first built, and as it was replaced. */
async function indexWithSecrets(index) {
  await build({ index, input: [...others, { id, body: texts[0], tag: texts[1] }], schema: SCHEMA });
  await add({ index, input: [{ id, body: texts[2] }, { id: "bystander" }], canaries: [{ query: texts[2], id }] });
}

test.each([false, true])("a purge leaves the record in no file or version (deleted before: %s)", async (wasDeleted) => {
  const index = testFolder();
  await indexWithSecrets(index);
  if (wasDeleted) await remove({ index, ids: [id] });
  expect(secretsIn(filesIn(index))).toEqual(SECRETS);
  expect(await remove({ index, ids: [id], purge: true })).toMatchObject({ deleted: wasDeleted ? 0 : 1 });
  expect(secretsIn(filesIn(index))).toEqual([]);
  expect(await versions(index)).toHaveLength(1);
  await failsWith(rollback({ index, version: 1 }), "not-found");
  expect(await idsOf(await opened(index), undefined)).toEqual([...others.map((other) => other.id), "bystander"]);
});

test("a purge erases a record that only earlier versions still hold", async () => {
  const index = testFolder();
  await indexWithSecrets(index);
  await build({ index, input: others, schema: SCHEMA });
  expect(await remove({ index, ids: [id], purge: true })).toMatchObject({ deleted: 0 });
  expect(secretsIn(filesIn(index))).toEqual([]);
});

test("a purged book leaves not even its name", async () => {
  const index = testFolder();
  await build({ index, input: [linesFile([texts[0]], `${id}.txt`), linesFile(["kept"], "other.txt")] });
  await remove({ index, query: { term: { book: id } }, purge: true });
  expect(secretsIn(filesIn(index))).toEqual([]);
});

test.each(["the purge", "a reader's refresh", "the next reader"])(
  "a disk cache loses a purged record through %s",
  async (way) => {
    const [index, folder] = [new MemoryStorage(), testFolder()];
    const cached = () => opened(index, { diskCache: { folder, mb: 64 } });
    await indexWithSecrets(index);
    const earlier = await opened(index, { at: 1, diskCache: { folder, mb: 64 } });
    const reader = await cached();
    for (const each of [reader, earlier]) await each.search({ query: { ids: { values: [id] } } });
    await earlier.close();
    if (way !== "a reader's refresh") await reader.close();
    await expect.poll(() => secretsIn(filesIn(folder))).toEqual(SECRETS);
    await remove({ index, ids: [id], purge: true, diskCache: way === "the purge" ? folder : undefined });
    if (way !== "the purge") await (way === "the next reader" ? cached() : reader.refresh());
    expect(secretsIn(filesIn(folder))).toEqual([]);
    expect(secretsIn([...index.files.values()].map(({ bytes }) => bytes))).toEqual([]);
  },
);
