// Seeded random tables with every type, lists and gaps, and indexes of them in several layouts.
import { join } from "node:path";
import { add, build, remove } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { opened, testFolder } from "./indexes.ts";

export const TABLE_SCHEMA = {
  id: "id",
  fields: {
    text: "text",
    colour: "keyword",
    code: "keyword",
    tags: "keyword",
    n: "long",
    big: "long",
    sizes: "long",
    price: "double",
    at: "date",
    ok: "boolean",
  },
};

export const TABLE_QUERIES = [
  undefined,
  "common",
  "rare",
  "common rare",
  "rare scarce odd",
  "+common +half",
  "half -common",
  '"common half"',
];

export function tableOf({ below, pick, chance }, rows) {
  const list = (item) => Array.from({ length: below(4) }, item);
  return Array.from({ length: rows }, (_, row) => ({
    id: `r${row}`,
    text: [
      "any",
      chance(0.7) && "common",
      chance(0.5) && "half",
      ...["rare", "scarce", "odd"].map((word) => row % 16 === 0 && chance(0.35) && word),
    ]
      .filter(Boolean)
      .join(" "),
    colour: chance(0.9) ? pick(["red", "green", "blue", "Ａ", "😀", "__proto__"]) : null,
    code: `c${below(rows)}`,
    tags: list(() => `t${below(40)}`),
    n: row - below(30),
    big: chance(0.8) ? pick([2n ** 63n - 5n, -(2n ** 63n), 2n ** 53n, 0n]) + BigInt(below(5)) : null,
    sizes: list(() => below(50) - 10),
    // The first rows lack it, so that a whole split may.
    price: row > rows / 4 && chance(0.9) ? (below(4000) - 1000) / pick([10, 100, 7]) : null,
    at: chance(0.95) ? new Date(Date.UTC(2024, 0, 1) + below(400 * 24 * 4) * 900_000).toISOString() : null,
    ok: chance(0.9) ? chance(0.5) : null,
  }));
}

/** A record's values as results show them. */
export function valuesIn(record, field) {
  return [record[field === "_id" ? "id" : field] ?? []].flat().map((value) => {
    if (field === "at") return Date.parse(value);
    return typeof value === "string" || !Number.isSafeInteger(Number(value)) ? value : Number(value);
  });
}

export function compareNaively(a, b) {
  if (typeof a === "string") return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a < b ? -1 : Number(a > b);
}

/** The same live records as one split, as several with deletes, and as shards; on disk, and remote with no cache. */
export async function layoutsOf(records) {
  const options = { schema: TABLE_SCHEMA, threads: 1 };
  const whole = join(testFolder(), "whole");
  await build({ ...options, index: whole, input: records });
  const doomed = records.flatMap((record, row) =>
    row % 9 > 0 ? [record] : [{ ...record, id: `x${row}`, colour: "deleted", n: 1e6 }, record],
  );
  const ids = doomed.map(({ id }) => id).filter((id) => id.startsWith("x"));
  const [pieces, shards] = [new MemoryStorage(), new MemoryStorage()];
  for (let from = 0, step = Math.ceil(doomed.length / 5); from < doomed.length; from += step) {
    await add({ ...options, index: pieces, input: doomed.slice(from, from + step) });
  }
  await build({ ...options, index: shards, input: doomed, shards: 3 });
  for (const index of [pieces, shards]) await remove({ index, ids });
  return [await opened(whole), await opened(pieces), await opened(shards), await opened(shards, { cacheMb: 0 })];
}

/** The records that a query finds, in input order, each with its score. */
export async function matchesOf(index, records, query) {
  const { hits } = await index.search({ query, top: records.length, fields: [] });
  const scores = new Map(hits.map(({ id, score }) => [id, score]));
  return records.filter(({ id }) => scores.has(id)).map((record) => ({ ...record, score: scores.get(record.id) }));
}
