import { expect, test } from "vitest";
import { add, merge, remove } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { dice, queriesFor, recordOf, SCHEMA, seeds } from "../support/generators.ts";
import { checkedRanking, indexOf } from "../support/indexes.ts";
import { modelOf } from "../support/model.ts";

// In so few documents a field often has no word, only breaks between values, or no holder left after a delete.
test.each(seeds(12))("tiny splits that are merged after deletes answer as the model does (seed %i)", async (seed) => {
  const [roll, location] = [dice(seed), new MemoryStorage()];
  const records = roll.times(9, (doc) => recordOf(roll, "ties", doc));
  const index = await indexOf(records.slice(0, 3), { index: location, schema: SCHEMA, shards: roll.pick([1, 2]) });
  for (const from of [3, 6]) await add({ index: location, input: records.slice(from, from + 3) });
  const field = roll.pick(["notes", "title", "tag", "size"]);
  const live = records.filter((record) => !record[field]);
  await remove({ index: location, ids: records.flatMap((record) => (record[field] ? record.id : [])) });
  await merge({ index: location });
  await index.refresh();
  await index.verify();
  const [model, draw] = [modelOf(live, SCHEMA), queriesFor(roll, records)];
  const onField = [{ exists: { field } }, { range: { [field]: { gte: field === "size" ? -99 : "a" } } }];
  for (const query of [...onField, ...roll.times(20, draw)]) await checkedRanking(index, model, { query });
  const expected = await (await indexOf(live, { schema: SCHEMA, allowShrink: true })).info();
  expect((await index.info()).fields).toEqual(expected.fields);
});
