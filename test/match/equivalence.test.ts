import { expect, test } from "vitest";
import { add, build, match, merge, remove } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { dice, seeds } from "../support/generators.ts";
import { opened } from "../support/indexes.ts";
import { naivePairs } from "./naive.ts";

const ALPHABETS = [
  [..."ab"],
  [..."abcdeAB 01"],
  [..."aeéÉñ日本𐐀𐐨😀 \u00a0-1"],
  [..."abcdefghijklmnopqrstuvwxyz    ,\t"],
];

function mistyped(roll, text, alphabet) {
  const points = [...text];
  for (let edits = roll.below(4); edits > 0; edits--) {
    points.splice(
      roll.below(points.length + 1),
      roll.below(2),
      ...roll.times(roll.below(2), () => roll.pick(alphabet)),
    );
  }
  return points.join("");
}

function textLevel(roll) {
  return roll.pick([
    { comparator: "exact" },
    { comparator: "levenshtein", max: roll.pick([0, 1, 1, 1, 2, 2, 3, 5, 10]) },
    { comparator: "jaro_winkler", min: roll.pick([0, 0.4, 0.7, 0.75, 0.8, 0.9, 0.95, 1]) },
    { comparator: "jaccard", min: roll.pick([0, 0.2, 1 / 3, 0.5, 0.8, 1]) },
  ]);
}

/** A kind of field: its type in the schema, how to draw a value, and how to draw a comparator. */
function kindOf(roll) {
  const alphabet = roll.pick(ALPHABETS);
  const longest = roll.pick([3, 8, 20, 40]);
  const pool = roll.times(roll.pick([2, 10, 60]), () =>
    roll.times(1 + roll.below(longest), () => roll.pick(alphabet)).join(""),
  );
  const text = () => mistyped(roll, pool[roll.zipf(pool.length)], roll.chance(0.5) ? alphabet : [""]);
  const orText = (level) => () => (roll.chance(0.5) ? level() : textLevel(roll));
  const number = orText(() => ({ comparator: "number", max: roll.pick([0, 0.1, 1, 30]) }));
  const date = orText(() => ({ comparator: "date", max: roll.pick([0, 1, 7]) }));
  const day = () => new Date(Date.UTC(1969, 11, 1 + roll.below(90))).toISOString().slice(0, 10);
  const strings = { value: text, level: () => textLevel(roll) };
  return roll.pick([
    { type: "keyword", ...strings },
    { type: { type: "text", keyword: true }, ...strings },
    { type: "text", ...strings },
    { type: "long", value: () => roll.zipf(3000) - 20, level: number },
    { type: "long", value: () => (roll.chance(0.05) ? `00${roll.below(9)}` : roll.below(30)), level: number },
    { type: "double", value: () => roll.below(200) / 10 - 5, level: number },
    { type: roll.pick(["date", "keyword"]), value: day, level: date },
    { type: "boolean", value: () => roll.chance(0.5), level: () => textLevel(roll) },
  ]);
}

function jobOf(roll) {
  const kinds = roll.times(1 + roll.below(6), () => ({
    ...kindOf(roll),
    nulls: roll.pick([0, 0.1, 0.6]),
    lists: roll.pick([0, 0, 0.3]),
  }));
  const levelOf = (kind) => ({ ...kind.level(), weight: roll.pick([0, 0.1, 0.7, 1, 1, 2, 3, 5, 40]) });
  const fields = kinds.map((kind, i) => ({
    name: `f${i}`,
    foldAccents: roll.chance(0.3),
    ...(roll.chance(0.7) ? levelOf(kind) : { levels: roll.times(2 + roll.below(2), () => levelOf(kind)) }),
  }));
  const weights = fields.map((field) => Math.max(...(field.levels ?? [field]).map(({ weight }) => weight)));
  const threshold = Number(weights.reduce((sum, weight) => sum + (roll.chance(0.6) ? weight : 0), 0).toFixed(1));
  const draw = ({ value, nulls, lists }) =>
    roll.chance(nulls) ? null : roll.chance(lists) ? roll.times(roll.below(4), value) : value();
  const recordOf = (id, like = {}) => ({
    id,
    ...Object.fromEntries(
      kinds.map((kind, i) => [`f${i}`, like[`f${i}`] && roll.chance(0.6) ? like[`f${i}`] : draw(kind)]),
    ),
  });
  const schema = { id: "id", fields: Object.fromEntries(kinds.map(({ type }, i) => [`f${i}`, type])) };
  return { rules: { threshold, fields }, schema, recordOf };
}

test.each(seeds(40))(
  "random rules, records and changes give the pairs that scoring them all does (seed %i)",
  async (seed) => {
    const roll = dice(seed);
    const { rules, schema, recordOf } = jobOf(roll);
    const storage = new MemoryStorage();
    let reference = roll.times(roll.pick([3, 60, 300, 1000]), (i) => recordOf(`r${i}`));
    await build({ index: storage, input: reference, schema, shards: roll.pick([undefined, 3]) });
    const changed = [recordOf("r1"), ...roll.times(roll.below(20), (i) => recordOf(`n${i}`, roll.pick(reference)))];
    await add({ index: storage, input: changed });
    reference = [...reference.filter(({ id }) => id !== "r1"), ...changed];
    const ids = ["r0", ...reference.filter(() => roll.chance(0.1)).map(({ id }) => id)];
    await remove({ index: storage, ids });
    reference = reference.filter(({ id }) => !ids.includes(id));
    if (roll.chance(0.2)) await merge({ index: storage });
    const index = await opened(storage, { cacheMb: roll.pick([0, 64]) });
    const batch =
      reference.length < 100 && roll.chance(0.3)
        ? undefined
        : roll.times(roll.pick([2, 30]), (i) => recordOf(`b${i}`, roll.pick(reference)));
    const expected = naivePairs(reference, batch, rules);
    const label = JSON.stringify(rules);
    for (const scan of [false, true]) {
      const { pairs } = await match({ index, batch, rules, scan, explain: true });
      if (JSON.stringify(pairs) !== JSON.stringify(expected)) expect(pairs, label).toEqual(expected);
    }
    const best = new Map();
    for (const pair of expected) if (!(best.get(pair.batchId)?.score >= pair.score)) best.set(pair.batchId, pair);
    expect((await match({ index, batch, rules, best: true, explain: true })).pairs, label).toEqual([...best.values()]);
  },
);
