import fc from "fast-check";
import { expect, test } from "vitest";
import { floorOf, fromKey, toKey } from "../../src/schema/values.ts";

const double = { type: "double" };

test.each([
  ["keyword", 7, "7"],
  ["text", true, "true"],
  ["long", "12.0", 12],
  ["long", "1e3", 1000],
  ["long", "-0", 0],
  ["long", "0e999999", 0],
  ["long", "9007199254740993", 9007199254740993n],
  ["long", "9.223372036854775807e18", 2n ** 63n - 1n],
  ["long", "-9223372036854775808", -(2n ** 63n)],
  ["double", "-0.0", 0],
  ["double", "+.5E1", 5],
  ["double", 3n, 3],
  ["boolean", "TRUE", true],
  ["boolean", false, false],
  ["date", "1970-01-02", 86_400_000],
  ["date", "1741046400000", 1741046400000],
  ["date", "20250304", 1741046400000],
  ["date", -5, -5],
])("a %s reads value %#", (type, value, expected) => expect(fromKey({ type }, toKey({ type }, value))).toBe(expected));

test.each([
  ["long", "n/a", '"n/a" is not a whole number. Make the field a keyword in --schema, or correct the value.'],
  ["long", "12.5", "Make the field a double"],
  ["long", "1.0000000000000000001", "not a whole number"],
  ["long", "", "not a whole number"],
  ["long", "-", "not a whole number"],
  ["long", true, "not a whole number"],
  ["long", "9223372036854775808", "64 bits"],
  ["long", "1e999999999", "64 bits"],
  ["double", "0x10", "not a number"],
  ["double", " ", "not a number"],
  ["double", NaN, "not a number"],
  ["double", "1e999", "too large"],
  ["boolean", 1, "not true or false"],
  ["date", "2025-02-30", "not a date"],
  ["date", 1.5, "not a date"],
  ["date", "03/04/2025", '{ "type": "date", "format": "dmy" }'],
])("a %s refuses %j", (type, value, message) => {
  const error = expect.objectContaining({ code: "input", message: expect.stringContaining(message) });
  expect(() => toKey({ type }, value)).toThrow(error);
});

test("a date that contradicts the field's format says so", () => {
  expect(() => toKey({ type: "date", format: "dmy" }, "03/25/2025")).toThrow("with its day first");
});

test("the keys of doubles sort as the doubles do, and give them back", () => {
  const finite = fc.double({ noNaN: true, noDefaultInfinity: true });
  const check = (x, y) => {
    expect(toKey(double, x) < toKey(double, y)).toBe(x < y);
    expect(fromKey(double, toKey(double, String(x)))).toBe(x + 0);
  };
  fc.assert(fc.property(finite, finite, check), { seed: 1, numRuns: 1000 });
});

test("a decimal's text has the value that Number gives it, and its exact floor", () => {
  const check = (negative, integer, fraction) => {
    const text = `${negative ? "-" : ""}${integer}.${fraction}`;
    expect(toKey(double, text)).toBe(toKey(double, Number(text)));
    const whole = Number(fraction) === 0;
    expect(floorOf(text)).toEqual({ floor: negative ? -BigInt(integer) - (whole ? 0n : 1n) : BigInt(integer), whole });
  };
  const digits = fc.stringMatching(/^\d{1,11}$/);
  fc.assert(fc.property(fc.boolean(), digits, digits, check), { seed: 2, numRuns: 2000 });
});
