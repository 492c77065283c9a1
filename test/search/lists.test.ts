import { describe, expect, test } from "vitest";
import { remove } from "../../src/index.ts";
import { corpusOf, dice, queriesFor, SCHEMA, seeds, wordOf } from "../support/generators.ts";
import { checkedRanking, checkPage, indexOf, opened, testFolder } from "../support/indexes.ts";
import { modelOf, tokensOf } from "../support/model.ts";

/** Queries in which a rare word is required, so that the lists of common words are decoded only in part. */
function narrowQueries(roll, records) {
  const { pick, below, zipf, times } = roll;
  const draw = queriesFor(roll, records);
  const isRare = (word) => word.length > 3;
  return () => {
    const words = tokensOf(pick(records.filter(({ body = "" }) => tokensOf(body).some(isRare))).body);
    const at = words.indexOf(pick(words.filter(isRare)));
    const rare = { match: { body: words[at] } };
    const common = () => ({ match: { body: wordOf(zipf(12)) } });
    const around = words.slice(Math.max(0, at - below(3)), at + 1 + below(3)).join(" ");
    const phrase = (query) => ({ match_phrase: { body: { query, slop: pick([0, 0, 3]) } } });
    const commonPhrase = () => phrase(times(2 + below(3), () => wordOf(zipf(20))).join(" "));
    const clause = () => pick([common, common, commonPhrase, draw, () => ({ range: { size: { gte: zipf(50) } } })])();
    const narrow = { bool: { must: [rare], [pick(["should", "filter", "must_not"])]: times(1 + below(2), clause) } };
    return pick([
      { bool: { must: [clause(), rare, common()] } },
      narrow,
      { bool: { should: [narrow, clause()] } },
      { bool: { must: [clause()], must_not: [narrow] } },
      phrase(around),
      commonPhrase(),
    ]);
  };
}

describe.each(seeds(1))("seed %i", (seed) => {
  test.each([
    ["prose", 3000, 0],
    ["prose", 3000, 0.2],
    ["repeats", 700, 0.1],
  ])(
    "the first use of a list and every later one give the same answer (%s, %i documents, %d deleted)",
    async (shape, size, share) => {
      const [roll, location] = [dice(seed), testFolder()];
      const records = corpusOf(roll, shape, size);
      const live = records.filter(() => !roll.chance(share));
      const index = await indexOf(records, { schema: SCHEMA, index: location });
      await remove({ index: location, ids: records.flatMap((record) => (live.includes(record) ? [] : record.id)) });
      await index.refresh();
      expect((await index.info()).splits).toMatchObject([{ deleted: size - live.length }]);
      const [model, draw] = [modelOf(live, SCHEMA), narrowQueries(roll, records.slice(-200))];
      for (let i = 0; i < 50; i++) {
        const query = draw();
        const [ranking, fresh] = [await checkedRanking(index, model, { query }), await opened(location)];
        for (let use = 0; use < 5; use++) {
          await checkPage(
            fresh,
            ranking,
            { query, top: roll.pick([0, 1, 10, size]), count: roll.chance(0.7) },
            `use ${use}`,
          );
        }
      }
    },
  );
});
