import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "../../src/schema/json.ts";

test("only integers past 2^53 become bigints", () => {
  const text =
    '[9007199254740991,9007199254740992,-9007199254740993,0.12345678901234567,12345678901234567e0,"\\" 9007199254740993"]';
  expect(parseJson(text)).toEqual([
    9007199254740991,
    9007199254740992n,
    -9007199254740993n,
    Number("0.12345678901234567"),
    Number("12345678901234567"),
    '" 9007199254740993',
  ]);
});

test("a big integer is found at any offset", () => {
  for (let pad = 0; pad < 40; pad++) expect(parseJson(`${" ".repeat(pad)}9007199254740993`)).toBe(9007199254740993n);
});

test("__proto__ is an ordinary key", () => {
  const text = '{"__proto__":9007199254740993}';
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test("malformed JSON is refused, even where quoting a number would mend it", () => {
  expect(() => parseJson("{9007199254740993:1}")).toThrow(SyntaxError);
});

test("bigints are written as digits, with the usual indentation", () => {
  expect(stringifyJson({ a: [1n, "2"] }, 2)).toBe(JSON.stringify({ a: [1, "2"] }, null, 2));
});

test("values come back as they were written", () => {
  const big = fc.bigInt({ min: 2n ** 53n, max: 2n ** 70n });
  const strings = fc.string({ unit: fc.constantFrom('"', "\\", "9007199254740993", "a") });
  const values = fc.anything({ values: [big, big.map((n) => -n), strings, fc.integer()], key: strings, maxDepth: 3 });
  const check = (value) => {
    expect(parseJson(stringifyJson(value))).toEqual(value);
  };
  fc.assert(fc.property(values, check), { seed: 1, numRuns: 500 });
});
