import { expect, test } from "vitest";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { idsOf, indexOf } from "../support/indexes.ts";

test("the unfinished part of a word follows the parts before it", async () => {
  const many = Array.from({ length: 80 }, (_, i) => `o ne${i}`);
  const texts = ["O'Neill spoke", "O never", "O Lord, never", "new O", ["O", "Neill"], ...many];
  const input = texts.map((text) => ({ text }));
  const expected = [...texts.keys()].filter((id) => id < 2 || id > 4).map(String);
  const remote = await indexOf(input, { index: new MemoryStorage(), shards: 3 }, { cacheMb: 0 });
  for (const index of [await indexOf(input), remote]) {
    expect((await idsOf(index, "O'Ne*", { top: 100 })).sort()).toEqual(expected.toSorted());
    expect((await idsOf(index, "O'Ne", { top: 100, prefix: true })).sort()).toEqual(expected.toSorted());
    expect(await idsOf(index, "O'N*ll")).toEqual(["0"]);
  }
});
