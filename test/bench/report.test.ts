import { expect, test } from "vitest";
import { disagreements, formatReport } from "../../bench/report.ts";

test("only the queries that engines answer differently are listed", () => {
  const cell = { file: "drawn", modeName: "count", queries: [{ text: "red" }, { text: "fox" }] };
  const answers = Object.entries({ pigeonhole: [3, 5], lucene: [3, 5], tantivy: [3, 6] });
  expect(disagreements(cell, answers)).toEqual(['drawn, count, "fox": pigeonhole 5, lucene 5, tantivy 6']);
});

test("each ratio is to the peer that is faster by that measure", () => {
  const times = {
    pigeonhole: { best: 10, freshMean: 20, freshP99: 100 },
    lucene: { best: 30, freshMean: 90, freshP99: 50 },
    tantivy: { best: 50, freshMean: 40, freshP99: 80 },
  };
  const build = { oneThreadSeconds: 2, allThreadsSeconds: 1, bytes: 1e6 };
  const text = formatReport({
    machine: "A machine",
    corpus: { name: "prose", times: 1, documents: 1, bytes: 1 },
    engines: Object.keys(times).map((name) => ({ name, version: name, build })),
    cells: [{ file: "drawn", class: "union", mode: "top10", queries: 2, times }],
  });
  const row = text.split("\n").find((line) => line.includes("union"));
  expect(row.match(/[\d.]+x/g)).toEqual(["3.00x", "2.00x", "0.50x"]);
});
