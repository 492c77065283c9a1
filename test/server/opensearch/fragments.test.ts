import fc from "fast-check";
import { expect, test } from "vitest";
import { fragmentsOf, opening } from "../../../src/server/opensearch/fragments.ts";

test("fragments hold each match once, keep to their size, never overlap and never split a character", () => {
  const texts = fc.array(fc.constantFrom("whale", "sea", " ", "  ", "🐋", "海", "a"), { maxLength: 80, size: "max" });
  const holds = (parts, size) => {
    const text = parts.join("");
    const matches = Array.from(text.matchAll(/whale/g), ({ index }) => [index, index + 5]);
    const fragments = fragmentsOf(text, matches, size);
    expect(fragments.flatMap((fragment) => fragment.matches)).toEqual(matches);
    for (const [i, { from, to, matches }] of fragments.entries()) {
      expect(from >= (fragments[i - 1]?.to ?? 0) && from <= matches[0][0] && to >= matches.at(-1)[1]).toBe(true);
      expect(to - from).toBeLessThanOrEqual(Math.max(size, 5));
      expect(text.slice(from, to).isWellFormed()).toBe(true);
    }
  };
  fc.assert(fc.property(texts, fc.integer({ min: 1, max: 60 }), holds), { seed: 1, numRuns: 300 });
});

test("a fragment is cut between words, around its match", () => {
  const text = "Call me Ishmael. Some years ago, never mind how long precisely";
  const [{ from, to }] = fragmentsOf(text, [[22, 27]], 26);
  expect(text.slice(from, to)).toBe("Some years ago, never mind");
  expect(opening(text, 12).to).toBe(7);
});
