import { expect, test } from "vitest";
import { LIMITS } from "../../src/limits.ts";
import { checkRequest } from "../../src/search/request.ts";

test.each([
  {},
  { query: undefined, top: undefined },
  { query: "a", syntax: "plain", searchFields: ["a"], prefix: true, filter: [{}], top: 0, offset: LIMITS.window },
  { query: {}, count: false, fields: [], sort: "a", searchAfter: [1], aggs: {}, timeoutMs: 0.5 },
  { explain: true, localIdf: false },
])("%j is accepted", (request) => expect(() => checkRequest(request)).not.toThrow());

test.each([
  [null, "must be an object"],
  ["whale", "must be an object"],
  [{ size: 5 }, 'no option "size"'],
  [{ fitler: undefined }, 'no option "fitler"'],
  [{ constructor: 1 }, 'no option "constructor"'],
  [{ query: null }, '"query" must be'],
  [{ query: ["a"] }, '"query" must be'],
  [{ syntax: "sql" }, 'not "sql"'],
  [{ top: -1 }, '"top" must be'],
  [{ top: "5" }, '"top" must be'],
  [{ offset: 1.5 }, '"offset" must be'],
  [{ offset: LIMITS.window }, "past the limit"],
  [{ count: 0 }, '"count" must be'],
  [{ fields: "a" }, '"fields" must be'],
  [{ searchFields: [1] }, '"searchFields" must be'],
  [{ filter: undefined }, "not undefined"],
  [{ filter: null }, "not null"],
  [{ sort: 1 }, '"sort" must be'],
  [{ searchAfter: 1 }, '"searchAfter" must be'],
  [{ aggs: [] }, '"aggs" must be'],
  [{ timeoutMs: NaN }, '"timeoutMs" must be'],
])("%j is refused by name", (request, message) => {
  const error = expect.objectContaining({ code: "query", message: expect.stringContaining(message) });
  expect(() => checkRequest(request)).toThrow(error);
});
