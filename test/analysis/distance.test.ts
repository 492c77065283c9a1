import fc from "fast-check";
import { expect, test } from "vitest";
import { withinEdits } from "../../src/analysis/distance.ts";

function naiveDistance([...a], [...b], transpositions) {
  const d = Array.from({ length: a.length + 1 }, (_, i) => Array.from({ length: b.length + 1 }, (_, j) => i + j));
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      d[i][j] = Math.min(d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]));
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      if (transpositions && swapped) d[i][j] = Math.min(d[i][j], d[i - 2][j - 2] + 1);
    }
  }
  return d[a.length][b.length];
}

test.each([
  ["whale", "whale", 0, true, 0],
  ["whale", "wahle", 2, true, 1],
  ["whale", "wahle", 2, false, 2],
  ["kitten", "sitting", 2, true, -1],
  ["a🚀", "a", 1, true, 1],
  ["", "ab", 2, true, 2],
])("%j to %j within %i (transpositions: %s) is %i", (a, b, max, transpositions, distance) => {
  expect(withinEdits(a, b, max, transpositions)).toBe(distance);
});

test("very long terms are compared without a full table", () => {
  const long = "ab".repeat(100_000);
  expect(withinEdits(`x${long}`, `${long}y`, 2, true)).toBe(2);
});

test("the distance is that of the full table", () => {
  const words = fc.string({ unit: fc.constantFrom("a", "b", "c", "🚀"), maxLength: 8 });
  fc.assert(
    fc.property(words, words, fc.nat(5), fc.boolean(), (a, b, max, transpositions) => {
      const distance = naiveDistance(a, b, transpositions);
      expect(withinEdits(a, b, max, transpositions)).toBe(distance <= max ? distance : -1);
    }),
    { seed: 3, numRuns: 5000 },
  );
});
