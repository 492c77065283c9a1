import { expect, test } from "vitest";
import { drawChart } from "../../bench/summary/chart.ts";
import { summarize } from "../../bench/summary/ratios.ts";

const all = (micros) => ({ best: micros, freshMean: micros, freshP99: micros });
const cell = (file, name, ours, lucene, tantivy) => ({
  file,
  class: name,
  mode: "count",
  times: { pigeonhole: all(ours), lucene: all(lucene), tantivy: all(tantivy) },
});
const report = {
  machine: "A machine",
  corpus: { name: "<prose>", times: 1, documents: 1, bytes: 1 },
  engines: Object.entries({ pigeonhole: 1, lucene: 7, tantivy: 3 }).map(([name, oneThreadSeconds]) => ({
    name,
    version: name,
    build: { oneThreadSeconds, bytes: 1e6 },
  })),
  cells: [
    cell("a", "union", 10, 160, 200),
    cell("b", "union", 10, 90, 40),
    cell("a", "term", 2, 3, 1),
    cell("a", "phrase", 20, 10, 30),
  ],
};

test("the summary gives each class's lowest ratio, and marks a miss unless the times are tiny and close", () => {
  const text = summarize(report).replace(/ +/g, " ");
  for (const row of ["| union | 4.0 |", "| term | 0.5 |", "| phrase | _0.5_ |", "| **geometric mean** | **2.0** |"])
    expect(text).toContain(row);
  expect(text).toContain("in italics: 1.");
});

test("the chart has a dot for each cell and the build, further right for a higher ratio, and names as text", () => {
  const chart = drawChart([report]);
  const [sixteen, four, half, otherHalf, build] = [...chart.matchAll(/cx="(\d+)"/g)].map(([, x]) => Number(x));
  expect(otherHalf).toBe(half);
  expect((sixteen - four) / (four - half)).toBeCloseTo(2 / 3);
  expect(build).toBeGreaterThan(half);
  expect(build).toBeLessThan(four);
  expect(chart).not.toContain("<prose>");
});
