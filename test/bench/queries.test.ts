import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { measureFresh } from "../../bench/measure.ts";
import { readQueries } from "../../bench/queries.ts";

const folder = mkdtempSync(join(tmpdir(), "bench-"));
afterAll(() => rmSync(folder, { recursive: true }));

const path = join(folder, "queries.jsonl");
const lines = Array.from({ length: 40 }, (_, n) => [
  { query: `red${n} fox${n}`, tags: ["union"] },
  { query: `+fox${n} +red${n}`, tags: ["intersection"] },
  { query: `"red${n} fox${n}"`, tags: ["phrase"] },
]).flat();
writeFileSync(path, lines.map((line) => JSON.stringify(line)).join("\n"));

test("the classes that a file lacks are derived from its words", () => {
  const { classes } = readQueries(path);
  expect(Object.fromEntries([...classes].map(([name, queries]) => [name, queries[0].text]))).toEqual({
    union: "red0 fox0",
    intersection: "+fox0 +red0",
    phrase: '"red0 fox0"',
    term: "red0",
    intersection_union: "+red0 fox0",
    negated: "+red0 -fox0",
  });
});

test("a malformed query line is named", () => {
  const bad = join(folder, "bad.jsonl");
  writeFileSync(bad, '{"query":"a"}\n{"text":"b"}\n');
  expect(() => readQueries(bad)).toThrow(/bad\.jsonl line 2: "query" is not a string/);
});

test.each(["union", "phrase", "term", "negated", "words30"])(
  "each fresh %s query is timed once, on an index that has seen none of its words",
  async (className) => {
    const { written, classes } = readQueries(path, [className]);
    const queries = classes.get(className);
    const openings = [];
    const child = {
      async ask(op, request) {
        if (op === "open") return openings.push([]);
        openings.at(-1).push(request.queries);
        return { micros: request.queries.map(() => 1) };
      },
    };
    const micros = await measureFresh(child, { queries, written }, { top: 10 }, "index");

    expect(micros).toHaveLength(queries.length);
    expect(openings.flatMap((runs) => runs.at(-1)).sort()).toEqual(queries.map(({ text }) => text).sort());
    for (const runs of openings) {
      const [warming, timed] = [runs.slice(0, -1).flat(), runs.at(-1)];
      const seen = new Set(warming.join(" ").match(/\w+/g));
      expect(seen.size).toBeGreaterThan(0);
      expect(
        timed
          .join(" ")
          .match(/\w+/g)
          .filter((word) => seen.has(word)),
      ).toEqual([]);
    }
  },
);
