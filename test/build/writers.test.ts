import { describe, expect, test } from "vitest";
import { add, build, merge, remove, versions } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { checkedRanking, idsOf, opened, testFolder } from "../support/indexes.ts";
import { modelOf } from "../support/model.ts";

const WRITERS = ["a", "b", "c", "d"];

/** Each writer makes its writes in turn, beside the others. */
function sideBySide(rounds, write) {
  return Promise.all(
    WRITERS.map(async (writer) => {
      for (let round = 0; round < rounds; round++) await write(writer, round);
    }),
  );
}

/** The documents of the current version, once its scores are shown to be those of just these documents. */
async function documentsIn(location) {
  const index = await opened(location);
  const records = (await index.search({ top: 1000 })).hits.map(({ id, doc }) => ({ id, ...doc }));
  await checkedRanking(index, modelOf(records, { fields: { text: "text" } }), {
    query: { match: { text: "tea a b" } },
  });
  await index.verify();
  return records;
}

describe.each([
  ["on a disk", testFolder],
  ["in a bucket", () => new MemoryStorage()],
])("writers side by side %s", (_, newLocation) => {
  test("all land, from the first add to an empty location on", async () => {
    const index = newLocation();
    await sideBySide(3, (writer, round) => add({ index, input: [{ id: writer + round, text: `tea ${writer}` }] }));
    const ids = (await documentsIn(index)).map(({ id }) => id);
    for (const writer of WRITERS)
      expect(ids.filter((id) => id[0] === writer)).toEqual([0, 1, 2].map((round) => writer + round));
    expect(await versions(index)).toHaveLength(12);
  });

  test("get running ids that replace nothing, also from input that can be read only once", async () => {
    const index = newLocation();
    await sideBySide(2, (writer, round) =>
      add({ index, input: [0, 1].map((n) => ({ text: `tea ${writer} ${round} ${n}` })).values() }),
    );
    const records = await documentsIn(index);
    expect(records.map(({ id }) => Number(id))).toEqual([...Array(16).keys()]);
    expect(new Set(records.map(({ text }) => text)).size).toBe(16);
  });

  test("that replace one id leave one document, the last to land", async () => {
    const index = newLocation();
    const byVersion = [];
    await sideBySide(2, async (writer, round) => {
      const record = { id: "same", text: `tea ${writer} ${round}` };
      byVersion[(await add({ index, input: [record] })).version] = record;
    });
    expect(await documentsIn(index)).toEqual([byVersion[8]]);
  });

  test("each bring a field of their own", async () => {
    const index = newLocation();
    await build({ index, input: [{ id: "first", text: "tea" }] });
    await sideBySide(1, (writer) => add({ index, input: [{ id: writer, [`of_${writer}`]: 7 }] }));
    const reader = await opened(index);
    for (const writer of WRITERS) expect(await idsOf(reader, `of_${writer}:>6`)).toEqual([writer]);
  });

  test("that disagree on a new field's type land or are told, and every landed value is found", async () => {
    const index = newLocation();
    await build({ index, input: [{ id: "first", text: "tea" }] });
    const values = { a: 7, b: "seven", c: 7.5, d: true };
    const outcomes = await Promise.allSettled(WRITERS.map((id) => add({ index, input: [{ id, value: values[id] }] })));
    const reader = await opened(index);
    for (const [i, id] of WRITERS.entries()) {
      if (outcomes[i].status === "rejected")
        expect(outcomes[i].reason).toMatchObject({ code: "input", message: expect.stringMatching(/"value"/) });
      else expect(await idsOf(reader, { term: { value: values[id] } })).toEqual([id]);
    }
    expect(reader.documents).toBe(1 + outcomes.filter(({ status }) => status === "fulfilled").length);
  });

  test("that add, replace, delete and merge undo nothing of each other's", async () => {
    const index = newLocation();
    const input = Array.from({ length: 40 }, (_, i) => ({ id: `r${i}`, text: "old tea" }));
    await build({ index, input, shards: 2 });
    const writes = {
      a: (round) => add({ index, input: [{ id: `r${round}`, text: "new tea a" }] }),
      b: (round) => remove({ index, ids: [`r${10 + round}`] }),
      c: () => merge({ index }),
      d: (round) => remove({ index, query: `id:r${20 + round}` }),
    };
    await sideBySide(5, (writer, round) => writes[writer](round));
    const kept = input.filter((_, i) => i >= 30 || i % 10 >= 5);
    expect(await documentsIn(index)).toEqual([
      ...kept,
      ...input.slice(0, 5).map(({ id }) => ({ id, text: "new tea a" })),
    ]);
  });
});
