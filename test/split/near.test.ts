import { describe, expect, test } from "vitest";
import { dice, seeds } from "../support/generators.ts";
import { checkedRanking, checkPage, indexOf, testFolder } from "../support/indexes.ts";
import { modelOf } from "../support/model.ts";

const schema = { id: "id", fields: { id: "keyword", body: "text", tag: "keyword" } };
const LETTERS = [..."abz9ожяთ𐌰𐌱"];

describe.each(seeds(1))("seed %i", (seed) => {
  test("fuzzy words find every near term, by seeking and in a trie, among many blocks, scripts and lengths", async () => {
    const roll = dice(seed);
    const letters = (most) => roll.times(1 + roll.below(most), () => roll.pick(LETTERS)).join("");
    // The long ones lie on both sides of the longest that a trie holds.
    const word = () => (roll.chance(0.15) ? "a".repeat(55 + roll.below(8)) + letters(2) : letters(5));
    const records = roll.times(2500, (doc) => ({
      id: `d${doc}`,
      body: [word(), word()],
      tag: roll.chance(0.01) ? "" : word(),
    }));
    const model = modelOf(records, schema);
    const [remote, busy] = [
      await indexOf(records, { schema }),
      await indexOf(records, { schema, index: testFolder() }),
    ];
    for (let i = 0; i < 40; i++) await busy.search({ query: "body:abz~1 tag:abz~1", top: 0 });
    let answered = 0;
    for (let i = 0; i < 60; i++) {
      const options = {
        value: word(),
        fuzziness: 1 + roll.below(2),
        prefix_length: roll.pick([0, 0, 1, 2]),
        transpositions: roll.chance(0.7),
      };
      const query = { fuzzy: { [roll.pick(["body", "tag"])]: options } };
      const ranking = await checkedRanking(remote, model, { query });
      for (const top of [1, 10, records.length]) await checkPage(busy, ranking, { query, top, count: top > 10 });
      answered += Math.sign(ranking.length);
    }
    expect(answered).toBeGreaterThan(30);
  });
});
