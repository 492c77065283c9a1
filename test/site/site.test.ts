import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { add, build, remove, site, versions } from "../../src/index.ts";
import { failsWith } from "../support/failure.ts";
import { opened, testFolder } from "../support/indexes.ts";

function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map((entry) => join(entry.parentPath, entry.name));
}

const holding = (folder, text) => filesIn(folder).filter((file) => readFileSync(file).includes(text));

async function lake(records = [{ id: "a", text: "red fox" }], options = {}) {
  const folder = testFolder();
  const index = join(folder, "lake");
  await build({ index, input: records, threads: 1, ...options });
  return { folder, index, output: join(folder, "public") };
}

test("the site carries the licences of its stemmers", async () => {
  const { index, output } = await lake();
  await site({ index, output });
  const notices = readFileSync(join(output, "page/notices.txt"), "utf8");
  expect(notices).toContain(readFileSync("node_modules/porter2/LICENSE", "utf8"));
  expect(notices).toContain("Dr Martin Porter");
});

test("a site's index is one split that answers as the original does", async () => {
  const records = Array.from({ length: 300 }, (_, i) => ({ id: `d${i}`, text: `fox ${"owl ".repeat(i % 7)}`, n: i }));
  const { index, output } = await lake(records, { shards: 3 });
  await add({ index, input: [{ id: "d5", text: "fox fox", n: -1 }], threads: 1 });
  await remove({ index, query: "n:[100 TO 120]" });
  expect(await site({ index, output })).toMatchObject({ output, version: 3, documents: 279, splits: 1 });
  const [original, copy] = [await opened(index), await opened(join(output, "index"))];
  for (const query of [undefined, "fox owl", '"fox fox"', "n:>90"]) {
    expect(await copy.search({ query, top: 300 })).toEqual(await original.search({ query, top: 300 }));
  }
  expect(await copy.verify()).toMatchObject({ documents: 279 });
  expect(await versions(join(output, "index"))).toMatchObject([{ version: 3 }]);
  expect(JSON.parse(readFileSync(join(output, "site.json"), "utf8")).name).toBe("lake");
});

test("nothing of a deleted or replaced document is in a site: not its id, words, values or fields", async () => {
  const { index, output } = await lake([
    { id: "kept", text: "red fox", tag: "plain" },
    { id: "qjxid", text: "zvwword", tag: "kqzvalue", xqvfield: 1 },
    { id: "edited", text: "jzkdraft", tag: "plain" },
  ]);
  await add({ index, input: [{ id: "edited", text: "final" }], threads: 1 });
  await remove({ index, ids: ["qjxid"] });
  await site({ index, output });
  for (const secret of ["qjxid", "zvwword", "kqzvalue", "xqvfield", "jzkdraft"]) {
    expect(holding(index, secret), secret).not.toEqual([]);
    expect(holding(output, secret), secret).toEqual([]);
  }
});

test("a site names no source file, not even one that an audit reported", async () => {
  const books = join(testFolder(), "private-drafts");
  mkdirSync(books);
  writeFileSync(join(books, "tale.txt"), Buffer.from("A tale\n\nd\xc3\xa9j\xc3\xa0 vu, caf\xc3\xa9 \xff\n", "latin1"));
  const { folder, index, output } = await lake([books], { allowGarbled: 5 });
  await site({ index, output });
  expect(holding(index, "private-drafts")).not.toEqual([]);
  expect([...holding(output, "private-drafts"), ...holding(output, folder)]).toEqual([]);
});

test("writing a site again removes the earlier copy, and keeps files that others put there", async () => {
  const { index, output } = await lake([
    { id: "a", text: "zvwword" },
    { id: "b", text: "owl" },
  ]);
  await site({ index, output });
  writeFileSync(join(output, "CNAME"), "example.org");
  await remove({ index, ids: ["a"] });
  await site({ index, output, name: "Owls" });
  expect(holding(output, "zvwword")).toEqual([]);
  expect(readFileSync(join(output, "CNAME"), "utf8")).toBe("example.org");
  expect(holding(output, '"name":"Owls"')).toHaveLength(1);
});

test("an index with no documents left makes an empty site", async () => {
  const { index, output } = await lake();
  await remove({ index, ids: ["a"] });
  await site({ index, output });
  expect(await (await opened(join(output, "index"))).search({ query: "fox" })).toMatchObject({ total: 0, hits: [] });
});

test.each(["index.html", "site.json"])("a folder with someone else's %s is refused and left alone", async (name) => {
  const { index, output } = await lake();
  mkdirSync(output);
  writeFileSync(join(output, name), '{"name":"mine"}');
  await failsWith(site({ index, output }), "usage", /is not a site and is not empty/);
  expect(readdirSync(output)).toEqual([name]);
  expect(holding(output, "mine")).toHaveLength(1);
});

test("a fresh clone counts as empty", async () => {
  const { index, output } = await lake();
  mkdirSync(join(output, ".git"), { recursive: true });
  expect(await site({ index, output })).toMatchObject({ documents: 1 });
});

test("the index itself, a file, a bucket, and a site that holds the index are refused", async () => {
  const { index, output } = await lake();
  await failsWith(site({ index, output: index }), "usage", /is not a site/);
  await failsWith(site({ index, output: join(index, "CURRENT") }), "storage", /CURRENT/);
  await failsWith(site({ index, output: "s3://bucket/site" }), "usage", /written to a folder/);
  await site({ index, output });
  await failsWith(site({ index: join(output, "index"), output }), "usage", /lies inside/);
});

test("a missing index or a misspelt option creates nothing", async () => {
  const { folder, index, output } = await lake();
  await failsWith(site({ index: join(folder, "none"), output }), "not-found");
  await failsWith(site({ index, output, title: "x" }), "usage", /no option "title"/);
  await failsWith(site({ index }), "usage", /needs an "output"/);
  expect(existsSync(output)).toBe(false);
});

test("an interrupted run leaves the earlier site as it was", async () => {
  const { index, output } = await lake();
  await site({ index, output });
  const before = filesIn(output).map((file) => [file, readFileSync(file, "base64")]);
  await add({ index, input: [{ id: "b", text: "owl" }], threads: 1 });
  await expect(site({ index, output, signal: AbortSignal.abort(new Error("stop")) })).rejects.toThrow("stop");
  expect(filesIn(output).map((file) => [file, readFileSync(file, "base64")])).toEqual(before);
});
