// Seeded corpora and queries, shaped to reach each of the kernel's paths.
import { tokensOf } from "./model.ts";
import { seeded } from "./scheduler.ts";

/** How many seeds a property runs on. PIGEONHOLE_SEEDS multiplies it. */
export function seeds(count) {
  return Array.from({ length: count * Number(process.env.PIGEONHOLE_SEEDS ?? 1) }, (_, i) => i + 1);
}

export function dice(seed) {
  const random = seeded(seed);
  const below = (bound) => Math.floor(random() * bound);
  return {
    random,
    below,
    chance: (odds) => random() < odds,
    pick: (items) => items[below(items.length)],
    /** A rank below `bound`, with odds in inverse proportion to it. */
    zipf: (bound) => Math.floor((bound + 1) ** random()) - 1,
    times: (count, make) => Array.from({ length: count }, (_, i) => make(i)),
  };
}

export const SCHEMA = {
  id: "id",
  fields: {
    id: "keyword",
    body: "text",
    title: { type: "text", keyword: true },
    notes: "text",
    tag: "keyword",
    size: "long",
    price: "double",
    flag: "boolean",
  },
};

const LETTERS = [..."abcdeλ"];

/** Few letters, so that words share prefixes and lie within an edit or two of many others. */
export function wordOf(rank) {
  return [...(rank + 36).toString(6)].map((digit) => LETTERS[digit]).join("");
}

/** Each shape gives the words of one document's body. */
const BODIES = {
  prose({ times, zipf, below, chance }, doc) {
    const words = times(chance(0.01) ? 150 + below(500) : 1 + zipf(60), () => wordOf(zipf(2000)));
    // Words that live in one stretch of the input make clustered lists.
    return chance(0.5) ? words : [...words, wordOf(2000 + (doc >> 6)), wordOf(3000 + (doc >> 3))];
  },
  ties: ({ pick, chance, zipf }) =>
    [
      ...pick([
        [0, 1],
        [0, 1],
        [1, 0, 2],
        [0, 3],
      ]),
      ...(chance(0.02) ? [zipf(9)] : []),
    ].map(wordOf),
  repeats({ times, zipf, below, chance }, doc) {
    const length = doc === 70 ? 52_000 : chance(0.05) ? 180 + below(900) : below(90);
    return times(length, () => wordOf(chance(0.9) ? zipf(3) : zipf(300)));
  },
};

export function recordOf(roll, shape, doc, id = `d${doc}`) {
  const { times, zipf, below, chance, pick } = roll;
  const text = (most, ranks) => times(below(most + 1), () => wordOf(zipf(ranks))).join(" ");
  const some = (make) => (chance(0.7) ? make() : times(below(4), make));
  const record = { id };
  if (shape === "ties" || chance(0.97)) record.body = BODIES[shape](roll, doc).join(pick([" ", " ", ", "]));
  if (chance(0.6)) record.title = text(3, 40);
  if (chance(0.3)) record.notes = some(() => text(6, 12));
  if (chance(0.8)) record.tag = chance(0.03) ? null : some(() => wordOf(zipf(300)));
  if (chance(0.9)) record.size = shape === "prose" ? zipf(5000) - 20 : some(() => below(100) - 20);
  if (chance(0.02)) record.price = (below(400) - 100) / 8;
  record.flag = chance(0.9);
  return record;
}

export function corpusOf(roll, shape, size) {
  return roll.times(size, (doc) => recordOf(roll, shape, doc));
}

const TEXTS = ["body", "body", "body", "body", "title", "notes"];
const BOOSTS = [0, 0, 0.5, 2, 3.7, 1e-9, 1e9, 1e-40, 1e40];

/** Returns a function that draws DSL clauses of every kind, with words and values that the records hold. */
export function queriesFor(roll, records) {
  const { times, zipf, below, chance, pick } = roll;
  const heldValue = (field, otherwise) => pick([pick(records)?.[field]].flat()) ?? otherwise;
  const wordsOf = (field) => tokensOf([pick(records)?.[field]].flat().join(" "));
  const word = (field) => (chance(0.6) && pick(wordsOf(field))) || wordOf(zipf(chance(0.5) ? 12 : 3500));
  const boost = () => (chance(0.15) ? { boost: pick(BOOSTS) } : {});
  const on = (kind, field, options) => ({ [kind]: { [field]: { ...options, ...boost() } } });
  const termField = () => pick(["body", "title", "notes", "tag", "title.keyword"]);
  const termIn = (field) => (field === "title.keyword" ? heldValue("title", "") : word(field)) || "a";
  const wholeValue = (field) => heldValue(field, { size: 7, price: 0.5, flag: false }[field] ?? "none");
  const valueField = () => pick(["tag", "size", "price", "flag", "title", "body", "notes", "id"]);

  const single = (field = pick(TEXTS)) => on("match", field, { query: word(field) });
  function bag(field = pick(TEXTS)) {
    const words = times(2 + zipf(6), () => word(field));
    if (chance(0.15)) words.push(words[0]);
    return on("match", field, {
      query: words.join(" "),
      ...pick([{}, {}, { operator: "and" }, { minimum_should_match: 2 }]),
    });
  }
  function phrase(field = pick(TEXTS)) {
    const [held, length] = [wordsOf(field), 2 + zipf(4)];
    const start = below(held.length - length + 1);
    const words =
      held.length >= length && chance(0.6) ? held.slice(start, start + length) : times(length, () => wordOf(zipf(6)));
    if (chance(0.15)) words.reverse();
    return on("match_phrase", field, { query: words.join(" "), slop: pick([0, 0, 0, 0, 1, 2, 5, 200]) });
  }
  function range() {
    const field = pick(["size", "size", "price", "tag", "body", "title.keyword"]);
    const end = () =>
      ({ size: zipf(300) - 25, price: below(60) - 15.5 })[field] ?? (field === "body" ? word(field) : termIn(field));
    const ends = pick([["gt"], ["gte"], ["lt"], ["lte"], ["gte", "lt"], ["gt", "lte"], ["gte", "lte"]]);
    return on("range", field, Object.fromEntries(ends.map((name) => [name, end()])));
  }
  const leaves = [
    ...[single, single, single, single, bag, bag, bag, phrase, phrase, phrase, range],
    (field = valueField()) => on("term", field, { value: wholeValue(field) }),
    (field = valueField()) => ({ terms: { [field]: times(1 + zipf(30), () => wholeValue(field)), ...boost() } }),
    (field = termField()) => on("prefix", field, { value: termIn(field).slice(0, 1 + below(4)) }),
    (field = termField()) => on("wildcard", field, { value: termIn(field).replace(pick(LETTERS), pick(["*", "?"])) }),
    (field = termField()) =>
      on("fuzzy", field, {
        value: termIn(field),
        fuzziness: 1 + zipf(2),
        prefix_length: zipf(3),
        transpositions: chance(0.7),
      }),
    () =>
      pick([
        { exists: { field: valueField(), ...boost() } },
        { ids: { values: times(1 + zipf(200), () => heldValue("id", "none")), ...boost() } },
        { match_all: boost() },
        { match_none: {} },
      ]),
  ];

  function clause(depth) {
    if (depth === 0 || chance(0.25)) return pick(leaves)();
    const few = (odds) => (chance(odds) ? times(1 + zipf(3), () => clause(depth - 1)) : []);
    const many = () => times(46 + below(20), () => (chance(0.85) ? single() : clause(0)));
    const optional = (odds) => (chance(0.06) ? many() : few(odds));
    if (chance(0.08)) return { constant_score: { filter: clause(depth - 1), ...boost() } };
    if (chance(0.15)) return { dis_max: { queries: optional(1), tie_breaker: pick([0, 0.3, 1]), ...boost() } };
    const [must, filter] = [few(0.45), few(0.2)];
    const should = optional(must.length + filter.length > 0 ? 0.5 : 0.9);
    const rare = () => ({ match: { body: wordOf(20 + zipf(2000)) } });
    const must_not = chance(0.04)
      ? times(46 + below(60), rare)
      : few(must.length + filter.length + should.length > 0 ? 0.25 : 1);
    const least =
      should.length > 0 && chance(0.3) ? { minimum_should_match: 1 + zipf(Math.min(3, should.length)) } : {};
    return { bool: { must, should, filter, must_not, ...least, ...boost() } };
  }
  return () => clause(pick([0, 0, 1, 1, 2, 3]));
}
