// Corpora shaped to reach the ways of pruning that random query trees seldom do.
import { describe, expect, test } from "vitest";
import { dice, seeds, wordOf } from "../support/generators.ts";
import { checkedRanking, checkPage, indexOf, testFolder } from "../support/indexes.ts";
import { modelOf } from "../support/model.ts";

const schema = { id: "id", fields: { id: "keyword", body: "text", title: "text" } };
const PAGES = [1, 10, 100].flatMap((top) => [true, false].map((count) => ({ top, count })));

/** Returns how many of the queries found something. */
async function checkAll(records, queries) {
  const [index, model] = [await indexOf(records, { schema, index: testFolder() }), modelOf(records, schema)];
  let answered = 0;
  for (const query of queries) {
    const ranking = await checkedRanking(index, model, { query });
    for (const page of PAGES) await checkPage(index, ranking, { query, ...page });
    answered += Math.sign(ranking.length);
  }
  return answered;
}

describe.each(seeds(1))("seed %i", (seed) => {
  test("dozens of uncommon words, added up over several windows, rank as the model does", async () => {
    const roll = dice(seed);
    const draw = () => wordOf(roll.chance(0.3) ? roll.below(4) : 4 + roll.below(300));
    const records = roll.times(20_000, (doc) => ({
      id: `d${doc}`,
      body: roll.times(1 + roll.below(8), draw).join(" "),
    }));
    const queries = roll.times(9, (i) => {
      const should = roll.times(12 + roll.below(30), () => ({
        match: { body: { query: draw(), boost: 1 + roll.below(3) } },
      }));
      const common = [{ match: { body: wordOf(0) } }];
      return { bool: [{ should }, { should, must: common }, { should, must_not: common }][i % 3] };
    });
    expect(await checkAll(records, queries)).toBe(queries.length);
  });

  test("short records that tie by the thousand rank as the model does, also when a better one comes last", async () => {
    const roll = dice(seed);
    const line = (extra) =>
      [
        ...roll.pick([
          [0, 1],
          [0, 1, 2],
          [1, 3, 3],
          [2, 4],
        ]),
        ...roll.times(extra, () => 5 + roll.below(60)),
      ]
        .map(wordOf)
        .join(" ");
    const records = roll.times(5000, (doc) => ({
      id: `d${doc}`,
      body: line((doc < 4980 ? 2 : 0) + roll.below(3)),
      title: line(roll.below(2)),
    }));
    const words = (count) => roll.times(count, () => wordOf(roll.below(roll.pick([5, 5, 65])))).join(" ");
    const queries = roll.times(30, (i) =>
      [
        { match: { body: words(1 + roll.below(3)) } },
        { match: { body: { query: words(2), operator: "and" } } },
        { match_phrase: { body: `${wordOf(0)} ${wordOf(1)}` } },
        { bool: { must: [{ match: { body: words(1) } }], must_not: [{ match: { body: words(1) } }] } },
        { bool: { should: [{ match: { title: words(1) } }, { match: { body: words(2) } }] } },
      ].at(i % 5),
    );
    expect(await checkAll(records, queries)).toBeGreaterThan(15);
  });

  test("ties among common words, a few of them doubled, beside a rare word rank as the model does", async () => {
    const roll = dice(seed);
    const slot = () => (roll.chance(0.01) ? roll.below(5) : 5 + roll.zipf(400));
    const line = () =>
      roll.pick([() => [0, 1, slot()], () => [0, 2, 3, slot(), slot()], () => [4, 1, 2, slot(), 3, slot(), slot()]])();
    const records = roll.times(9000, (doc) => ({ id: `d${doc}`, body: line().map(wordOf).join(" ") }));
    const common = () => wordOf(roll.below(7));
    const words = () => [...roll.times(1 + roll.below(3), common), wordOf(100 + roll.below(300))];
    const queries = roll.times(40, (i) =>
      [
        { match: { body: common() } },
        { match: { body: words().join(" ") } },
        { match: { body: { query: `${common()} ${common()}`, operator: "and" } } },
        {
          bool: {
            should: [{ match_phrase: { body: `${common()} ${common()}` } }, { match: { body: words().join(" ") } }],
          },
        },
      ].at(i % 4),
    );
    expect(await checkAll(records, queries)).toBeGreaterThan(30);
  });

  test("many common words, with and without uncommon ones, rank as the model does", async () => {
    const roll = dice(seed);
    const draw = (ranks) => wordOf(roll.zipf(ranks));
    const records = roll.times(9000, (doc) => ({
      id: `d${doc}`,
      body: roll.times(3 + roll.below(25), () => draw(600)).join(" "),
    }));
    const queries = roll.times(12, (i) => {
      const clause = () => ({ match: { body: { query: draw(i % 2 ? 40 : 600), boost: roll.pick([1, 1, 0.01, 7]) } } });
      const constant = { constant_score: { filter: { match: { body: draw(10) } } } };
      return { bool: { should: [...roll.times(4 + roll.below(40), clause), constant] } };
    });
    expect(await checkAll(records, queries)).toBe(queries.length);
  });

  test("phrases in documents that hold their words hundreds of times rank as the model does", async () => {
    const roll = dice(seed);
    const draw = () => wordOf(roll.chance(0.8) ? roll.below(3) : roll.zipf(200));
    const records = roll.times(40, (doc) => ({ id: `d${doc}`, body: roll.times(roll.below(2500), draw).join(" ") }));
    const queries = roll.times(30, () => ({ match_phrase: { body: roll.times(2 + roll.zipf(12), draw).join(" ") } }));
    expect(await checkAll(records, queries)).toBeGreaterThan(15);
  });
});
