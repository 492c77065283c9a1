import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { GENERATORS, generate } from "../../bench/generate.ts";
import { build, open } from "../../src/index.ts";

const linesOf = (file) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test.each(Object.keys(GENERATORS))(
  "the %s corpus is the same every time, and each query of it has a hit",
  async (name) => {
    const folder = mkdtempSync(join(tmpdir(), "bench-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const prose = join(folder, "prose.jsonl");
    const passage = (_, n) =>
      JSON.stringify({ source: "tales", text: `Quick zebras jog by ${n} waxy, vexed foals. `.repeat(20) });
    writeFileSync(prose, Array.from({ length: 400 }, passage).join("\n"));
    const [first, second] = [
      await generate(name, prose, join(folder, "a"), 200),
      await generate(name, prose, join(folder, "b"), 200),
    ];
    expect(linesOf(second.source)).toEqual(linesOf(first.source));
    const queries = linesOf(first.queries[0]);
    expect(linesOf(second.queries[0])).toEqual(queries);
    expect(new Set(queries.map(({ tags }) => tags[0]))).toEqual(new Set(["union", "intersection", "phrase"]));

    await build({ index: join(folder, "index"), input: first.source, schema: first.schema, threads: 1 });
    const index = await open(join(folder, "index"));
    onTestFinished(() => index.close());
    for (const { query } of queries) expect((await index.search({ query, top: 0 })).total, query).toBeGreaterThan(0);
  },
);
