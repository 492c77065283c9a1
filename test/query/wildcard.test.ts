import fc from "fast-check";
import { expect, test } from "vitest";
import { splitWildcards, wildcardTest } from "../../src/query/wildcard.ts";

const fits = (pattern, term) => wildcardTest(splitWildcards(pattern, "*?"))(term);
const text = (...characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 6 });

test("a pattern fits the terms that its regular expression does", () => {
  const check = (pattern, term) => {
    const naive = new RegExp(`^${pattern.replaceAll("?", ".").replaceAll("*", ".*")}$`, "u");
    expect(fits(pattern, term)).toBe(naive.test(term));
  };
  fc.assert(fc.property(text("a", "b", "🚀", "*", "?"), text("a", "b", "🚀"), check), { seed: 1, numRuns: 5000 });
});

test("a backslash makes a wildcard text", () => {
  expect([fits("a\\*", "a*"), fits("a\\*", "ab"), fits("a\\", "a\\")]).toEqual([true, false, true]);
});

test("a pattern of many stars is answered", () => {
  expect(fits(`${"*a".repeat(200)}b`, "a".repeat(5000))).toBe(false);
});
