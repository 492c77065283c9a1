import fc from "fast-check";
import { expect, test } from "vitest";
import { hitsRequest } from "../../web/requests.ts";
import { decodeState, encodeState } from "../../web/state.ts";

test("any state comes back from its address", () => {
  const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("__proto__", "q", "a.b", "a&b=c#d"));
  const edge = fc.double({ noNaN: true }).map(String);
  const states = fc.record({
    query: text,
    values: fc.array(fc.tuple(text, fc.uniqueArray(text, { minLength: 1 }))).map((pairs) => new Map(pairs)),
    ranges: fc.array(fc.tuple(text, fc.record({ from: edge, to: edge }))).map((pairs) => new Map(pairs)),
    sort: fc.option(
      text.map((field) => `${field}:desc`),
      { nil: undefined },
    ),
    page: fc.integer({ min: 1 }),
    chart: fc.option(text, { nil: undefined }),
    doc: fc.option(text, { nil: undefined }),
  });
  const survives = (state) => void expect(decodeState(encodeState(state))).toEqual(state);
  fc.assert(fc.property(states, survives), { seed: 1 });
});

test("an address becomes the request that it describes", () => {
  expect(hitsRequest(decodeState("?q=fox&is.tag=a&is.tag=b&in.price=10..&sort=dc:date:desc&page=3"))).toEqual({
    query: "fox",
    prefix: true,
    filter: [{ terms: { tag: ["a", "b"] } }, { range: { price: { gte: "10" } } }],
    sort: [{ "dc:date": "desc" }, "_score"],
    top: 10,
    offset: 20,
  });
  expect(hitsRequest(decodeState("?q=+&page=-2"))).toEqual({ top: 10, offset: 0 });
});
