import fc from "fast-check";
import { expect, test } from "vitest";
import { dateEdges, numberEdges } from "../../web/bins.ts";

function checkEdges(edgesOf) {
  return ([a, b]) => {
    const [min, max] = [Math.min(a, b), Math.max(a, b)];
    const edges = edgesOf(min, max);
    expect(edges.length).toBeLessThanOrEqual(51);
    expect(edges.every((edge, i) => Number.isFinite(edge) && (i === 0 || edge > edges[i - 1]))).toBe(true);
    expect(edges[0] <= min && min < edges[1]).toBe(true);
    expect(edges.at(-2) <= max && max < edges.at(-1)).toBe(true);
  };
}

/** Pairs that are far apart, and pairs that are close or equal. */
const pairs = (values) =>
  fc.oneof(
    fc.tuple(values, values),
    fc.tuple(values, fc.nat(100)).map(([value, gap]) => [value, value + gap]),
  );
const seeded = { seed: 1, numRuns: 1000 };

test("a few rising bars cover any numbers, with none to spare at either end", () => {
  const doubles = fc.double({ min: -1e300, max: 1e300, noNaN: true });
  fc.assert(
    fc.property(
      pairs(doubles),
      checkEdges((min, max) => numberEdges(min, max, false)),
    ),
    seeded,
  );
  const longs = fc.bigInt(-(2n ** 63n), 2n ** 63n).map(Number);
  fc.assert(
    fc.property(
      pairs(fc.oneof(longs, fc.integer())),
      checkEdges((min, max) => numberEdges(min, max, true)),
    ),
    seeded,
  );
});

test("a few rising bars cover any dates", () => {
  fc.assert(fc.property(pairs(fc.integer({ min: -1e14, max: 1e14 })), checkEdges(dateEdges)), seeded);
});

test("edges are round numbers, and whole for a long", () => {
  expect(numberEdges(0.1, 3, false).slice(0, 4)).toEqual([0.1, 0.2, 0.3, 0.4]);
  expect(numberEdges(3, 5, true)).toEqual([3, 4, 5, 6]);
});

test("dates fall on days, Mondays, months and years", () => {
  const first = (from, to) =>
    dateEdges(Date.parse(from), Date.parse(to))
      .slice(0, 2)
      .map((edge) => new Date(edge).toISOString().slice(0, 13));
  expect(first("2025-03-04", "2025-03-05")).toEqual(["2025-03-04T00", "2025-03-05T00"]);
  expect(first("2025-03-05", "2025-09-01")).toEqual(["2025-03-03T00", "2025-03-10T00"]);
  expect(first("2023-02-10", "2025-09-01")).toEqual(["2023-02-01T00", "2023-03-01T00"]);
  expect(first("1851-10-18", "2025-09-01")).toEqual(["1850-01-01T00", "1855-01-01T00"]);
});
