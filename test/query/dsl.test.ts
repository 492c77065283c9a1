import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { parseDsl } from "../../src/query/dsl.ts";
import { toKey } from "../../src/schema/values.ts";
import { articles, shop, show } from "./show.ts";

const match = (text) => ({ match: { text } });
const [a, b, c] = ["a", "b", "c"].map(match);

test.each([
  [{ match_all: { boost: 2 } }, "ALL^2"],
  [{ match_none: {} }, "NONE"],
  [match("Don't 図書"), '(don t "図 書")'],
  [match({ query: "a b", operator: "AND", boost: "2" }), "(+a +b)^2"],
  [match({ query: "a b c", minimum_should_match: "67%" }), "(a b c)@2"],
  [match({ query: "ox whale whales", fuzziness: "AUTO" }), "(ox whale~1 whales~2)"],
  [match({ query: "ox whale", fuzziness: "auto:2,4" }), "(ox~1 whale~2)"],
  [match("?"), "NONE"],
  [match({ query: "?", zero_terms_query: "all" }), "ALL"],
  [{ match: { sku: "A b" } }, "sku=A b"],
  [{ match: { stock: { query: "many", lenient: true } } }, "NONE"],
  [{ match_phrase: { text: { query: "a b", slop: 2 } } }, '"a b"~2'],
  [{ bool: {} }, "ALL"],
  [{ bool: { must: a, should: [b], filter: c, must_not: [a] } }, "(+a b #c -a)"],
  [{ bool: { should: [a, b], minimum_should_match: 0 } }, "(a b)"],
  [{ bool: { should: [a, b], minimum_should_match: 3 } }, "NONE"],
  [{ bool: { filter: a, should: b, minimum_should_match: 1 } }, "(b #a)@1"],
  [{ constant_score: { filter: a, boost: 3 } }, "(+ALL #a)^3"],
  [{ dis_max: { queries: [a, b], tie_breaker: 0.3 } }, "(a | b)~0.3"],
  [{ term: { text: "White Whale" } }, "=White Whale"],
  [{ term: { "sku.keyword": { value: 7, boost: 2 } } }, "sku=7^2"],
  [{ term: { stock: 9007199254740993n } }, "stock=9007199254740993"],
  [{ term: { stock: 1.5 } }, "NONE"],
  [{ term: { added: new Date(5) } }, "added=5"],
  [{ terms: { stock: [1, "2.0", 2.5, "1e30"], boost: 2 } }, "stock=1,2^2"],
  [{ terms: { sku: [] } }, "NONE"],
  [{ ids: { values: ["a", 1] } }, "_id=a,1"],
  [{ exists: { field: "sku" } }, "exists(sku)"],
  [{ exists: { field: "size" } }, "(+ALL #(exists(size.width) exists(size.height)))"],
  [{ prefix: { text: "Whâ" } }, "wha*"],
  [{ prefix: { text: "white wh" } }, "NONE"],
  [{ prefix: { sku: "A*" } }, "sku=A**"],
  [{ wildcard: { sku: { wildcard: "A\\*" } } }, "sku=A*"],
  [{ wildcard: { text: "W?ale" } }, "w<test>"],
  [{ fuzzy: { sku: { value: "Ab", fuzziness: 2 } } }, "sku=Ab~2"],
  [{ range: { sku: { gt: "A", lte: "B" } } }, "sku={A TO B]"],
  [{ range: { stock: { from: 1, to: null, include_lower: false } } }, "stock=[2 TO *]"],
  [{ range: { stock: { gt: "-1e30", lt: Infinity } } }, "exists(stock)"],
  [{ range: { stock: { gt: "9223372036854775807" } } }, "NONE"],
  [{ range: { stock: { gte: "9007199254740992.5" } } }, "stock=[9007199254740993 TO *]"],
  [{ query_string: { query: "a b OR c", default_operator: "AND" } }, "(+a +(b c))"],
  [{ query_string: { query: 'a b "c d"', minimum_should_match: 2, phrase_slop: 1 } }, '(a b "c d"~1)@2'],
  [{ query_string: { query: "x", default_field: "sku" } }, "sku=x"],
  [{ query_string: { query: "*", default_field: "sku" } }, "exists(sku)"],
  [{ query_string: { query: "*", default_field: "*" } }, "ALL"],
])("clause %# has its tree", (dsl, tree) => expect(show(parseDsl(dsl, shop))).toBe(tree));

test.each([
  [{}, "((title:a title:b)^2 | (body:a body:b))"],
  [{ type: "most_fields", operator: "and" }, "((+title:a +title:b)^2 (+body:a +body:b))"],
  [{ type: "cross_fields", operator: "and" }, "(+(title:a^2 | body:a) +(title:b^2 | body:b))"],
  [{ type: "phrase", slop: 1, tie_breaker: 0.5 }, '(title:"a b"~1^2 | body:"a b"~1)~0.5'],
  [{ type: "bool_prefix", fields: "body" }, "(body:a body:b body:b*)"],
  [{ fields: ["t*"] }, "((title:a title:b) | tenant=a b)"],
  [{ fields: undefined }, "((title:a title:b) | (body:a body:b) | tenant=a b)"],
])("multi_match with %j is %s", (parameters, tree) => {
  const dsl = { multi_match: { query: "a b", fields: ["title^2", "body"], ...parameters } };
  expect(show(parseDsl(dsl, articles))).toBe(tree);
});

test.each([
  [2, 5, 2],
  ["-1", 5, 4],
  ["75%", 5, 3],
  ["-25%", 5, 4],
  ["-9", 5, 1],
  ["3<50%", 3, 3],
  ["3<50%", 4, 2],
  ["2 < -25% 9<-3", 8, 6],
  ["2<-25% 9<-3", 10, 7],
])("minimum_should_match %j of %i clauses is %i", (minimum_should_match, count, wanted) => {
  expect(parseDsl({ bool: { should: new Array(count).fill(a), minimum_should_match } }, shop).minShould).toBe(wanted);
});

test.each([
  [{}, "is empty"],
  ["a", "must be an object"],
  [{ regexp: { sku: "a" } }, '"regexp" is not supported'],
  [{ constructor: {} }, '"constructor" is not supported'],
  [{ ...a, term: {} }, '"match" and "term"'],
  [{ match: { txet: "a" } }, 'Unknown field "txet"'],
  [JSON.parse('{"term":{"__proto__":"a"}}'), 'Unknown field "__proto__"'],
  [{ multi_match: { query: "a", fields: ["x*"] } }, 'Unknown field "x*"'],
  [{ multi_match: { query: "a", type: "phrase_prefix" } }, '"phrase_prefix"'],
  [{ multi_match: { query: "a", slop: 1 } }, 'does not support "slop"'],
  [match({ query: "a", max_expansions: 5 }), 'does not support "max_expansions"'],
  [match({ query: "a", fuzziness: 3 }), '"fuzziness"'],
  [match({ query: "a", boost: -1 }), '"boost"'],
  [match({ query: "a", minimum_should_match: "most" }), '"most"'],
  [match({}), '"query" in "match"'],
  [{ term: { sku: ["a"] } }, "not a list"],
  [{ term: { stock: "many" } }, '"many" is not a number, which the field "stock" holds'],
  [{ terms: { sku: { index: "other" } } }, "must be a list"],
  [{ prefix: { stock: 1 } }, "needs strings"],
  [{ prefix: { "text.keyword": "a" } }, "whole values"],
  [{ range: { stock: { gt: 1, gte: 2 } } }, 'both "gt" and "gte"'],
  [{ range: { stock: { gt: NaN } } }, "not a number"],
  [{ range: { stock: { gt: 1, time_zone: "Z" } } }, '"time_zone"'],
  [{ range: { added: { gt: "now", time_zone: "Mars/Base" } } }, "Unknown time zone"],
  [{ range: { added: { gt: "1", format: "week_date" } } }, '"week_date"'],
  [{ range: { added: { gt: "now-1x" } } }, "not a date"],
  [{ range: { added: { gt: "now+999999999y/d", time_zone: "Europe/Paris" } } }, "not a date"],
  [{ query_string: { query: "stock:many" } }, "not a number"],
])("bad clause %# is refused by name", (dsl, message) => {
  expect(() => parseDsl(dsl, shop)).toThrow(
    expect.objectContaining({ code: "query", message: expect.stringContaining(message) }),
  );
});

test("whole values of a text field are searched by .keyword where they are indexed", () => {
  expect(show(parseDsl({ prefix: { "title.keyword": "The W" } }, articles))).toBe("title=The W*");
});

test("case_insensitive compares whole values in any case", () => {
  const found = (clause, value) => {
    const { prefix, test } = parseDsl({ [clause]: { sku: { value, case_insensitive: true } } }, shop);
    return ["AB*", "ab*", "Abc", "b"].filter((term) => term.startsWith(prefix) && test(term));
  };
  expect(found("term", "aB*")).toEqual(["AB*", "ab*"]);
  expect(found("prefix", "aB")).toEqual(["AB*", "ab*", "Abc"]);
  expect(found("wildcard", "*C")).toEqual(["Abc"]);
});

test("a range holds the numbers that the comparison does", () => {
  const compare = { gt: (x, y) => x > y, gte: (x, y) => x >= y, lt: (x, y) => x < y, lte: (x, y) => x <= y };
  const small = fc.integer({ min: -8, max: 8 });
  const bounds = fc.oneof(
    small.map((n) => n / 4),
    fc.double({ noNaN: true }),
    fc.constantFrom(2 ** 63, -(2 ** 63)),
  );
  const longs = fc.oneof(small.map(BigInt), fc.constantFrom(2n ** 63n - 1n, -(2n ** 63n)));
  const values = fc.oneof(
    fc.tuple(fc.constant("stock"), longs),
    fc.tuple(
      fc.constant("price"),
      small.map((n) => n / 4),
    ),
  );
  const check = (operator, bound, [field, value]) => {
    const { kind, from, to } = parseDsl({ range: { [field]: { [operator]: bound } } }, shop);
    const key = toKey(shop.fields[field], value);
    const inside = kind !== "none" && (!from || key >= from.key) && (!to || key <= to.key);
    expect(inside).toBe(compare[operator](value, bound));
  };
  fc.assert(fc.property(fc.constantFrom(...Object.keys(compare)), bounds, values, check), { seed: 1, numRuns: 3000 });
});

describe("a date bound", () => {
  const paris = { time_zone: "Europe/Paris" };

  test.each([
    [{ gte: "2025-03-04" }, "2025-03-04T00:00:00.000Z"],
    [{ gt: "2025-03-04" }, "2025-03-05T00:00:00.000Z"],
    [{ lte: "2025-03-04T10:30" }, "2025-03-04T10:30:59.999Z"],
    [{ lt: "2025" }, "2024-12-31T23:59:59.999Z"],
    [{ gte: 2025 }, "1970-01-01T00:00:02.025Z"],
    [{ gte: "03/04/2025", format: "dd/MM/yyyy" }, "2025-04-03T00:00:00.000Z"],
    [{ gte: 86400.5, format: "yyyy-MM-dd||epoch_second" }, "1970-01-02T00:00:00.500Z"],
    [{ gte: "2025-03-04", time_zone: "-05:00" }, "2025-03-04T05:00:00.000Z"],
    [{ gte: "2025-03-04T00:00:00Z", ...paris }, "2025-03-04T00:00:00.000Z"],
    [{ gte: "2025-03-30T02:30", ...paris }, "2025-03-30T01:30:00.000Z"],
    [{ gte: "2025-10-26T02:30", ...paris }, "2025-10-26T00:30:00.000Z"],
    [{ gte: "2025-03-30||+1d", ...paris }, "2025-03-30T22:00:00.000Z"],
    [{ gte: "2025-03-30||+24h", ...paris }, "2025-03-30T23:00:00.000Z"],
    [{ gte: "2024-01-31||+1M" }, "2024-02-29T00:00:00.000Z"],
    [{ lte: "2024-02-10||/M" }, "2024-02-29T23:59:59.999Z"],
    [{ gte: "now/w" }, "2025-03-03T00:00:00.000Z"],
    [{ gte: "now-1y/y" }, "2024-01-01T00:00:00.000Z"],
    [{ lte: "now-1d/d", ...paris }, "2025-03-08T22:59:59.999Z"],
  ])("%j is %s", (added, instant) => {
    vi.setSystemTime("2025-03-09T12:34:56Z");
    const { from, to } = parseDsl({ range: { added } }, shop);
    vi.useRealTimers();
    expect(new Date(Number((from ?? to).key)).toISOString()).toBe(instant);
  });
});

describe("a date as a value to equal", () => {
  const day = (number) => `added=[${number * 86_400_000} TO ${(number + 1) * 86_400_000 - 1}]`;
  test.each([
    [["1970-01-02"], day(1)],
    [["2 Jan 1970"], day(1)],
    [["1970-01-02T05:00:00Z||/d"], day(1)],
    [["1970-01-01 00:01"], "added=[60000 TO 119999]"],
    [["1970-01-01T00:00:01Z", 86_400_000, "86400001"], "added=1000,86400000,86400001"],
    [["1970-01-02", "1970-01-01", "1970-01-01 05:00"], "added=[0 TO 172799999]"],
    [["1970-01-03", 7, "1970-01-01"], `(+ALL #(${day(0)} ${day(2)} added=7))`],
  ])("%j is %s", (added, tree) => expect(show(parseDsl({ terms: { added } }, shop))).toBe(tree));
});
