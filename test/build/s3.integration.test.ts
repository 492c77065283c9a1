import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { build as buildOnThreads } from "../../dist/index.js";
import { add, build, merge, remove, vacuum, versions } from "../../src/index.ts";
import { openWritableStorage } from "../../src/storage/open.ts";
import { corpusOf, dice, queriesFor, SCHEMA } from "../support/generators.ts";
import { checkedRanking, idsOf, linesFile, opened } from "../support/indexes.ts";
import { modelOf } from "../support/model.ts";
import { awsEnvironment, startMoto } from "../support/moto.ts";
import { faults, startProxy } from "../support/proxy.ts";
import { namesIn } from "../support/stand-ins.ts";

let moto: Awaited<ReturnType<typeof startMoto>>;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let index: string;
let indexes = 0;

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startProxy(moto.endpoint);
  await moto.createBucket("lake");
});
beforeEach(() => {
  for (const [name, value] of Object.entries(awsEnvironment(proxy.endpoint))) vi.stubEnv(name, value);
  proxy.reset();
  index = `s3://lake/index-${++indexes}`;
});
afterAll(() => Promise.all([proxy.stop(), moto.stop()]));

const tea = (id) => ({ id, text: "green tea" });
const teasIn = async (location) => idsOf(await opened(location), "tea");

async function splitsIn(location) {
  const storage = await openWritableStorage(location);
  return namesIn(storage, "splits/").finally(() => storage.close());
}

test("an index that is built on threads, changed and merged in a bucket answers as the model does", async () => {
  const roll = dice(1);
  const records = corpusOf(roll, "prose", 2000);
  // A second thread is started only for much input, and spaces are the cheapest kind.
  const input = [linesFile(records.slice(0, 1900).map((record) => JSON.stringify(record) + " ".repeat(5000)))];
  expect(await buildOnThreads({ index, input, schema: SCHEMA, threads: 2 })).toMatchObject({ splits: 2 });
  await remove({ index, ids: ["d1", "d1500"] });
  await add({ index, input: records.slice(1800).map((record) => ({ ...record, colour: "red" })) });
  const model = modelOf(
    records.filter(({ id }) => id !== "d1" && id !== "d1500"),
    SCHEMA,
  );
  const [reader, draw] = [await opened(index), queriesFor(roll, records)];
  for (let round = 0; round < 2; round++) {
    for (let i = 0; i < 10; i++) await checkedRanking(reader, model, { query: draw() });
    expect(await idsOf(reader, "colour:red")).toHaveLength(200);
    await merge({ index });
    await reader.refresh();
  }
});

test("two writers that make the first add at once both land", async () => {
  await Promise.all(["a", "b"].map((id) => add({ index, input: [tea(id)] })));
  expect((await teasIn(index)).sort()).toEqual(["a", "b"]);
});

test("a commit whose reply is lost, so that its retry gets 412, succeeds once and keeps its splits", async () => {
  await build({ index, input: [{ text: "tea" }] });
  proxy.reset();
  proxy.inject(/^PUT .*CURRENT/, faults.loseReply, 1);
  expect(await add({ index, input: [{ text: "tea" }] })).toMatchObject({ version: 2, published: true });
  expect(proxy.requests.filter(({ method, url }) => method === "PUT" && url.includes("CURRENT"))).toHaveLength(2);
  expect(await versions(index)).toHaveLength(2);
  expect(await teasIn(index)).toEqual(["0", "1"]);
});

test("writes and searches outlast SlowDown", async () => {
  for (const pattern of [/^PUT .*splits/, /^PUT .*CURRENT/, /^GET .*splits/, /^GET .*CURRENT/]) {
    proxy.inject(pattern, faults.answer(503, "SlowDown"), 2);
  }
  await add({ index, input: [tea("a")] });
  proxy.inject(/^GET .*splits/, faults.answer(503, "SlowDown"), 2);
  expect(await teasIn(index)).toEqual(["a"]);
});

test("vacuum spares a reader of the previous version, and works where there is no bulk delete", async () => {
  proxy.inject(/^POST .*delete/, faults.answer(501, "NotImplemented"));
  await build({ index, input: [tea("a"), tea("b")], shards: 4 });
  const reader = await opened(index);
  await build({ index, input: [tea("c"), tea("d")] });
  await vacuum({ index });
  expect(await idsOf(reader, "tea")).toEqual(["a", "b"]);
  await vacuum({ index, retainMs: 0 });
  expect(await splitsIn(index)).toHaveLength(1);
  expect(await teasIn(index)).toEqual(["c", "d"]);
});

test("a purge leaves only the rewritten split in the bucket", async () => {
  await build({ index, input: [tea("inv-1"), tea("inv-2")] });
  const before = await splitsIn(index);
  expect(await remove({ index, ids: ["inv-1"], purge: true })).toMatchObject({ deleted: 1 });
  expect(await splitsIn(index)).toEqual([expect.not.stringContaining(before[0])]);
  expect(await teasIn(index)).toEqual(["inv-2"]);
});
