import { expect, test, vi } from "vitest";
import { add } from "../../dist/index.js";
import { lines, served } from "../support/server.ts";

const word = (n) => `w${n.toString(36)}`;
const words = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join(" ");
const INPUT = Array.from({ length: 100 }, (_, id) => ({ id, text: words(2000, (i) => word(id * 2000 + i)) }));
/** Each pattern is tried on every term, which takes minutes in all. */
const HEAVY = { query: { query_string: { query: words(3000, (i) => `*${i}*q`) } } };
/** A long body goes straight to a thread. */
const LONG = "{}".padEnd(40_000);

test("a heavy query times out, while light ones are answered", async () => {
  const { ask } = await served({ timeoutMs: 2000 }, INPUT);
  let isRunning = true;
  let answered = 0;
  const heavy = ask("/shop/_search", { body: HEAVY }).finally(() => (isRunning = false));
  for (; isRunning; answered++) expect((await ask("/shop/_count?q=w1")).json.count).toBe(1);
  expect((await heavy).json).toMatchObject({ status: 504, error: { type: "timeout_exception" } });
  expect(answered).toBeGreaterThan(10);
});

test("past the queue of heavy queries, the rest get 429", async () => {
  const { ask } = await served({ timeoutMs: 2000 }, INPUT);
  const body = JSON.stringify(HEAVY).padEnd(40_000);
  const replies = await Promise.all(Array.from({ length: 48 }, () => ask("/shop/_search", { body })));
  expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([429, 504]));
});

test("a search that times out in an _msearch leaves the others their answers", async () => {
  const { ask } = await served({}, INPUT);
  const { json } = await ask("/_msearch", { body: lines({}, { ...HEAVY, timeout: "200ms" }, {}, { size: 0 }) });
  expect(json.responses.map(({ status }) => status)).toEqual([504, 200]);
});

test("a thread is on its worker's version", async () => {
  const onVersion = vi.fn();
  const { ask, index } = await served({ onVersion });
  expect((await ask("/shop/_count", { body: LONG })).json.count).toBe(5);
  await add({ index, input: [{ id: "f" }], threads: 1 });
  await vi.waitFor(() => expect(onVersion).toHaveBeenCalledWith(2), 30_000);
  expect((await ask("/shop/_count", { body: LONG })).json.count).toBe(6);
});
