import { describe, expect, test } from "vitest";
import { readManifest } from "../../src/catalog/manifest.ts";
import { build, remove } from "../../src/index.ts";
import { decodeFooter } from "../../src/split/footer.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { corpusOf, dice, queriesFor, SCHEMA, seeds, wordOf } from "../support/generators.ts";
import { checkedRanking, checkPage, opened } from "../support/indexes.ts";
import { modelOf } from "../support/model.ts";
import { overriding } from "../support/stand-ins.ts";

/** An index that is read as from a local disk, with the place of the body's postings and a count of reads there. */
async function localIndex(records, deleted = []) {
  const storage = new MemoryStorage();
  await build({ index: storage, input: records, schema: SCHEMA });
  if (deleted.length > 0) await remove({ index: storage, ids: deleted.map(({ id }) => id) });
  const [{ name }] = (await readManifest(storage)).splits;
  const { bytes } = storage.files.get(name);
  const body = decodeFooter(bytes).indexes.find(({ field, isWords }) => field === "body" && isWords);
  const [first, size] = body.postings;
  const reads = [];
  const local = overriding(storage, {
    readInto(file, start, target, offset, length) {
      if (file === name && start >= first && start < first + size) reads.push(length);
      target.set(storage.files.get(file).bytes.subarray(start, start + length), offset);
    },
  });
  return { storage, local, name, bytes, body, reads };
}

const prefixOf = (rank) => ({ prefix: { body: wordOf(rank) } });

describe.each(seeds(1))("seed %i", (seed) => {
  test("answers stay right while postings are brought in, and then none is read again", async () => {
    const roll = dice(seed);
    const records = corpusOf(roll, "prose", 2500);
    const deleted = records.filter(() => roll.chance(0.1));
    const { local, reads } = await localIndex(records, deleted);
    const live = records.filter((record) => !deleted.includes(record));
    const [index, model, draw] = [await opened(local), modelOf(live, SCHEMA), queriesFor(roll, records)];
    for (let i = 0; i < 120; i++) {
      if (i === 70) expect(reads.splice(0).length).toBeGreaterThan(32);
      await checkedRanking(index, model, { query: { bool: { should: [prefixOf(i), draw()] } } });
    }
    expect(reads).toEqual([]);
  });

  test("damage to postings or their dictionary fails only the searches that need those bytes", async () => {
    const roll = dice(seed);
    const records = corpusOf(roll, "prose", 1500);
    const { storage, local, name, bytes, body } = await localIndex(records);
    const [sound, model] = [await opened(storage), modelOf(records, SCHEMA)];
    const queries = roll.times(150, (i) =>
      i % 2 ? prefixOf(i) : { match_phrase: { body: `${wordOf(i)} ${wordOf(roll.zipf(20))}` } },
    );
    const rankings = [];
    for (const query of queries) rankings.push(await checkedRanking(sound, model, { query }));
    let failed = 0;
    for (let trial = 0; trial < 12; trial++) {
      const [start, length] = trial % 3 ? body.postings : body.dictionary.section;
      const at = start + roll.below(length);
      bytes[at] ^= 0x10;
      const index = await opened(local);
      let answered = 0;
      for (const [i, query] of [...queries.entries()].reverse()) {
        await checkPage(index, rankings[i], { query }).then(
          () => answered++,
          (error) => expect(error).toMatchObject({ code: "damaged", message: expect.stringContaining(name) }),
        );
      }
      bytes[at] ^= 0x10;
      expect(answered).toBeGreaterThan(queries.length / 2);
      failed += queries.length - answered;
    }
    expect(failed).toBeGreaterThan(0);
  });
});

test("a few searches, or a small cache, read only what they need", async () => {
  const { local, body, reads } = await localIndex(corpusOf(dice(1), "prose", 2500));
  for (const [searches, options] of [
    [10, {}],
    [100, { cacheMb: body.postings[1] / 2 ** 20 }],
  ]) {
    const index = await opened(local, options);
    for (let i = 0; i < searches; i++) await index.search({ query: `body:${wordOf(40 + i)}`, top: 1, fields: [] });
    expect(reads.length).toBeGreaterThan(0);
    expect(Math.max(...reads.splice(0))).toBeLessThan(body.postings[1] / 64);
  }
});

test("a dictionary that is larger than the cache is not read through for the sake of a few postings", async () => {
  const roll = dice(1);
  const unique = () => roll.times(4, () => roll.below(2 ** 30).toString(36)).join("");
  const records = roll.times(20_000, (doc) => ({ id: `d${doc}`, body: `${unique()} ${unique()} ω${doc % 60}` }));
  const { local, body } = await localIndex(records);
  const [, dictionaryBytes] = body.dictionary.section;
  let bytes = 0;
  const counted = overriding(local, {
    readInto(file, start, target, offset, length) {
      bytes += length;
      local.readInto(file, start, target, offset, length);
    },
  });
  const index = await opened(counted, { cacheMb: dictionaryBytes / 2 / 2 ** 20 });
  for (let i = 0; i < 60; i++) await index.search({ query: `body:ω${i}`, top: 1, fields: [] });
  expect(bytes).toBeLessThan(dictionaryBytes / 4);
});
