import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readManifest } from "../../src/catalog/manifest.ts";
import { filesOf } from "../../src/catalog/names.ts";
import { FORMAT_VERSION } from "../../src/catalog/types.ts";
import { build, merge, open, remove } from "../../src/index.ts";
import { footerSize } from "../../src/split/footer.ts";
import { Reader } from "../../src/split/reader.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { dice, seeds } from "../support/generators.ts";
import { opened, testFolder } from "../support/indexes.ts";
import { namesIn, overriding } from "../support/stand-ins.ts";

// Enough that some lists lie outside the dictionary, and few enough that every byte can take its turn.
const records = Array.from({ length: 40 }, (_, i) => ({
  id: `r${i}`,
  text: i % 7 === 3 ? ["old harbour", "tide"] : `${"old sea ".repeat(1 + ((i * i) % 11))}harbour n${i % 5}`,
  ...(i % 4 > 0 && { size: i * i }),
}));
const REQUESTS = [
  { query: "old harbour n3", top: 40 },
  { query: '"sea harbour" "harbour old"~2', fields: [], count: false },
  { query: "harbor~1 AND size:[100 TO 900]", fields: [] },
  { query: "t* OR id:r5", filter: { exists: { field: "size" } }, top: 0 },
];

async function indexWithDeletes(index) {
  await build({ index, input: records, schema: { fields: { text: "text", size: "long" } } });
  await remove({ index, ids: ["r2", "r17"] });
}

async function outcomesOf(storage) {
  const index = await open(storage).catch((error) => error);
  if (index instanceof Error) return { answers: [index], verified: index };
  const answers = [];
  for (const request of REQUESTS) answers.push(await index.search(request).catch((error) => error));
  return { answers, verified: await index.verify().catch((error) => error) };
}

test.each(seeds(1))(
  "any flipped byte gives the right answer or an error naming its file, and verify finds it (seed %i)",
  async (seed) => {
    const [storage, { below }] = [new MemoryStorage(), dice(seed)];
    await indexWithDeletes(storage);
    const readInto = (name, start, target, offset, length) =>
      target.set(storage.files.get(name).bytes.subarray(start, start + length), offset);
    const local = overriding(storage, { readInto });
    const right = (await outcomesOf(storage)).answers.map((answer) => JSON.stringify(answer));
    const faults = [];
    let answered = 0;
    for (const name of filesOf(await readManifest(storage))) {
      const { bytes } = storage.files.get(name);
      const isNamed = (error) => error.code === "damaged" && error.message.includes(name);
      for (let at = 0; at < bytes.length; at++) {
        const flip = 1 + below(255);
        bytes[at] ^= flip;
        const { answers, verified } = await outcomesOf(below(2) ? storage : local);
        bytes[at] ^= flip;
        if (!isNamed(verified)) faults.push({ name, at, verified });
        faults.push(
          ...answers.flatMap((answer, i) =>
            isNamed(answer) || JSON.stringify(answer) === right[i] ? [] : { name, at, answer },
          ),
        );
        answered += answers.filter(({ hits }) => hits).length;
      }
    }
    expect(faults.slice(0, 3)).toEqual([]);
    expect(answered).toBeGreaterThan(1000);
  },
);

test("a merge refuses a split whose documents are damaged, and leaves nothing behind", async () => {
  const storage = new MemoryStorage();
  await indexWithDeletes(storage);
  const [[{ name }], names] = [(await readManifest(storage)).splits, await namesIn(storage)];
  storage.files.get(name).bytes[50] ^= 1;
  await failsWith(merge({ index: storage }), "damaged", new RegExp(name));
  expect(await namesIn(storage)).toEqual(names);
});

test.each([
  ["cut short", (path) => truncateSync(path, readFileSync(path).length - 1)],
  ["emptied", (path) => truncateSync(path)],
  ["missing", (path) => rmSync(path)],
  ["all zeros", (path) => writeFileSync(path, readFileSync(path).fill(0))],
])("a file that is %s is an error that names it", async (_, harm) => {
  for (const kind of ["splits/", "deletes/"]) {
    const location = testFolder();
    await indexWithDeletes(location);
    const { splits } = JSON.parse(readFileSync(join(location, "CURRENT"), "utf8"));
    const name = filesOf({ splits }).find((file) => file.startsWith(kind));
    harm(join(location, name));
    await failsWith(open(location), "damaged", new RegExp(name));
  }
});

test("a split that is cut short under an open index fails the searches that reach the cut", async () => {
  const location = testFolder();
  await indexWithDeletes(location);
  const index = await opened(location);
  const [{ name }] = (await index.info()).splits;
  truncateSync(join(location, name), 100);
  await failsWith(index.search({ query: "harbour" }), "damaged", new RegExp(name));
});

test("a split in a later format asks for an upgrade", async () => {
  const storage = new MemoryStorage();
  await indexWithDeletes(storage);
  const [{ name }] = (await readManifest(storage)).splits;
  const file = Buffer.from(storage.files.get(name).bytes.buffer);
  const footer = file.subarray(-footerSize(file));
  footer.writeUInt32LE(FORMAT_VERSION + 1, footer.lastIndexOf("PGNH") - 4);
  const { kernel, call } = new Reader(storage);
  kernel.stage(footer);
  footer.writeInt32LE(call.checksum(kernel.staged, footer.length - 4), footer.length - 4);
  await failsWith(open(storage), "newer-format", new RegExp(`${name}.*Upgrade`));
});
