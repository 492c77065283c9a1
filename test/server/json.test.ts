import fc from "fast-check";
import { expect, test } from "vitest";
import { parseObject } from "../../src/server/json.ts";

test("an object without a repeated key is read as JSON.parse reads it", () => {
  const key = fc.string({ unit: fc.constantFrom(...'a"\\:{}[],é') });
  const objects = fc.dictionary(key, fc.oneof(key, fc.dictionary(key, fc.array(fc.dictionary(key, key)))));
  const holds = (object) => void expect(parseObject(JSON.stringify(object, null, 1))).toEqual(object);
  fc.assert(fc.property(objects, holds), { seed: 1, numRuns: 100 });
});

test.each(['{"a":1,"a":2}', '{"q":[{"a":{"b":1},"b":{}, "a" :2}]}', '{"a":1,"\\u0061":2}'])(
  "%s is refused for its repeated key",
  (text) => expect(() => parseObject(text)).toThrow('the key "a" twice'),
);

test("long integers keep their digits, and an empty body is an empty object", () => {
  expect(parseObject('{"n":9007199254740993}')).toEqual({ n: 9007199254740993n });
  expect(parseObject(" \n")).toEqual({});
});

test("deep nesting, broken JSON and other values than objects are refused", () => {
  expect(() => parseObject("[".repeat(1e6))).toThrow("nested more than 400 deep");
  expect(() => parseObject('{"a":"', "Line 2")).toThrow("Line 2 is not valid JSON");
  expect(() => parseObject("[]")).toThrow("must be a JSON object, not a list");
});
