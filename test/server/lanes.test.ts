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
const PATIENT = { timeoutMs: 100_000 };

/** A busy machine gets less done before a heavy query ends, so each attempt gives the query twice as long. */
async function untilSeen(attempt) {
  let seconds = 1;
  while (!(await attempt({ ...HEAVY, timeout: `${seconds}s` }))) seconds *= 2;
}

test("a heavy query ends at the server's time limit", async () => {
  const { ask } = await served({ timeoutMs: 200 }, INPUT);
  const { json } = await ask("/shop/_search", { body: HEAVY });
  expect(json).toMatchObject({ status: 504, error: { type: "timeout_exception" } });
});

test("while a heavy query runs, light ones are answered", async () => {
  const { ask } = await served(PATIENT, INPUT);
  await untilSeen(async (body) => {
    let isRunning = true;
    let answered = 0;
    const heavy = ask("/shop/_search", { body }).finally(() => (isRunning = false));
    for (; isRunning; answered++) expect((await ask("/shop/_count?q=w1")).json.count).toBe(1);
    expect((await heavy).status).toBe(504);
    return answered > 10;
  });
});

test("past the queue of heavy queries, the rest get 429", async () => {
  const { ask } = await served(PATIENT, INPUT);
  await untilSeen(async (heavy) => {
    const body = JSON.stringify(heavy).padEnd(40_000);
    const replies = await Promise.all(Array.from({ length: 48 }, () => ask("/shop/_search", { body })));
    const admitted = replies.map(({ status }) => status).filter((status) => status !== 429);
    expect(new Set(admitted)).toEqual(new Set([504]));
    return admitted.length < replies.length;
  });
});

test("a search that times out in an _msearch leaves the others their answers", async () => {
  const { ask } = await served(PATIENT, INPUT);
  const { json } = await ask("/_msearch", { body: lines({}, { ...HEAVY, timeout: "200ms" }, {}, { size: 0 }) });
  expect(json.responses.map(({ status }) => status)).toEqual([504, 200]);
});

test("a thread is on its worker's version", async () => {
  const onVersion = vi.fn();
  const { ask, index } = await served({ ...PATIENT, onVersion });
  expect((await ask("/shop/_count", { body: LONG })).json.count).toBe(5);
  await add({ index, input: [{ id: "f" }], threads: 1 });
  await vi.waitFor(() => expect(onVersion).toHaveBeenCalledWith(2), 30_000);
  expect((await ask("/shop/_count", { body: LONG })).json.count).toBe(6);
});
