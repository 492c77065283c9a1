import { expect, test } from "vitest";
import { REQUESTS } from "../../bench/opensearch/requests.ts";
import { products, SCHEMA } from "../../bench/opensearch/shop.ts";
import { seeded } from "../../bench/random.ts";
import { readManifest } from "../../src/catalog/manifest.ts";
import { build, stringifyJson } from "../../src/index.ts";
import { answer } from "../../src/server/answer.ts";
import { Searcher } from "../../src/server/searcher.ts";
import { now } from "../../src/server/types.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";

const WRONG = [null, true, -1, 0.5, 1e300, 2n ** 70n, "", "constructor", "\ud800", [], [[]], {}, { toString: 1 }];
const ROUNDS = Number(process.env.PIGEONHOLE_SEEDS ?? 1) * 8;

/** A copy with one value, at any depth, replaced by a wrong one. */
function spoilt(value, random) {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (keys.length === 0 || random(6) === 0) return WRONG[random(WRONG.length)];
  const key = keys[random(keys.length)];
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: spoilt(value[key], random) });
}

test("a wrong value anywhere in a request is answered or refused, and is never the server's fault", async () => {
  const storage = new MemoryStorage();
  await build({ index: storage, input: products(0, 20, 1), schema: SCHEMA, threads: 1 });
  const searcher = new Searcher(storage, 2 ** 26, Number.POSITIVE_INFINITY);
  await searcher.move(await readManifest(storage));
  const random = seeded(1);
  const pairs = REQUESTS.flatMap(({ body }) => (typeof body === "object" ? [[{ index: ["shop"] }, body]] : []));
  const faults = new Map();
  for (const pair of Array(ROUNDS).fill(pairs).flat()) {
    const at = Math.min(random(20), 1);
    const body = pair.map((line, i) => stringifyJson(i === at ? spoilt(line, random) : line)).join("\n");
    const call = { route: "msearch", parameters: "typed_keys", body, arrived: now() };
    const reply = await answer(searcher, call, { name: "shop", timeoutMs: 60_000 });
    JSON.parse(reply.body);
    for (const fault of reply.faults ?? []) faults.set(fault.split("\n", 3).join(), body.slice(0, 300));
  }
  expect(faults).toEqual(new Map());
});
