import { expect, test } from "vitest";
import { aggregationLines } from "../../src/cli/aggregations.ts";

const textOf = (aggs) =>
  aggregationLines(aggs).map((line) =>
    [line]
      .flat()
      .map((piece) => piece.text ?? piece)
      .join("")
      .replace(/[█\s]+/g, " ")
      .trim(),
  );

test("buckets that have no key are numbered", () => {
  expect(textOf({ listed: { buckets: [{ doc_count: 7 }, { doc_count: 0 }] } })).toEqual(["listed", "1 7", "2 0"]);
});

test("a filter is shown as one bucket, with its figures and its own buckets", () => {
  const cheap = { doc_count: 3, spent: { value: 12.5 }, origin: { buckets: [{ key: "Japan", doc_count: 3 }] } };
  expect(textOf({ cheap })).toEqual(["cheap", "3 spent 12.5", "origin", "Japan 3"]);
});
