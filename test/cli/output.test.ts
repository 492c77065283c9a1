import fc from "fast-check";
import { expect, test } from "vitest";
import { counted, grouped, shortened, size, table } from "../../src/cli/format.ts";
import { clean, jsonLine } from "../../src/cli/output.ts";

const PIECES = ["\x1b", "[", "]", "31m", "0;", "\x07", "\x9b", "\r", "\n", "\b", "\x7f", "\u202e", "é", "a"];
const hostile = fc.array(fc.constantFrom(...PIECES)).map((pieces) => pieces.join(""));
const OBEYED = /[\p{Cc}\u202e]/u;

test("no control character survives in text, or unescaped in JSON", () => {
  const property = fc.property(hostile, (text) => {
    expect(clean(text)).not.toMatch(OBEYED);
    expect(jsonLine({ text }).slice(0, -1)).not.toMatch(OBEYED);
    expect(JSON.parse(jsonLine({ text }))).toEqual({ text });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a whole escape sequence goes, and line breaks become spaces", () => {
  expect(clean("a\x1b[31mred\x1b[0m\nb\t図🚀")).toBe("ared b 図🚀");
});

test("figures are grouped and sized", () => {
  expect([grouped(-1234567.12345), grouped(2n ** 63n), counted(1, "hit")]).toEqual([
    "-1,234,567.12345",
    "9,223,372,036,854,775,808",
    "1 hit",
  ]);
  expect([0, 999, 15_412_227].map(size)).toEqual(["0 bytes", "999 bytes", "15.4 MB"]);
});

test("columns line up with wide characters, and shortening splits none", () => {
  expect(
    table([
      ["東京", 1000],
      ["Oslo", 7],
    ]),
  ).toEqual(["東京  1,000", "Oslo      7"]);
  expect(shortened("ab🚀🚀", 4)).toBe("ab…");
});
