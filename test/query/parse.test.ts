import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadAnalyzers } from "../../src/analysis/analyzer.ts";
import { LIMITS } from "../../src/limits.ts";
import { Context } from "../../src/query/context.ts";
import { textScope } from "../../src/query/fields.ts";
import { parseInfix } from "../../src/query/infix.ts";
import { parseQuery } from "../../src/query/parse.ts";
import { parseSimple } from "../../src/query/simple.ts";
import { articles, shop, show } from "./show.ts";

const parsed = (query, options = {}, schema = shop) => show(parseQuery({ query, ...options }, schema));
const textWith = (analyzer) => ({ fields: { text: { type: "text", analyzer } } });
const joined = (pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((list) => list.join(""));

function matches(query, words) {
  if (query.kind === "word") return words.includes(query.term);
  const count = (clauses) => clauses.filter((clause) => matches(clause, words)).length;
  const required = [...query.must, ...query.filter];
  return count(required) === required.length && count(query.mustNot) === 0 && count(query.should) >= query.minShould;
}

describe("the query syntax", () => {
  test.each([
    ["Café", "cafe"],
    ["a b c", "(a b c)"],
    ["+a b -c !d", "(+a b -c -d)"],
    ["a AND b && c", "(+a +b +c)"],
    ["(a AND b) AND (c)", "(+a +b +c)"],
    ["a OR (b || c) d", "(a b c d)"],
    ["a OR b AND NOT c", "(a (+b -c))"],
    ["NOT fox", "(-fox)"],
    ["NOT NOT fox", "fox"],
    ["red OR NOT fox", "(red (-fox))"],
    ["red NOT fox", "(red -fox)"],
    ["a NOT b AND NOT c", "(a -b -c)"],
    ["a -b OR c", "(a c -b)"],
    ["+(a b) -(c d)", "(+(a b) -c -d)"],
    ['"white whale"~2^3 ahab^0.5', '("white whale"~2^3 ahab^0.5)'],
    ["“white whale”", '"white whale"'],
    ["O’Neill sailors' inn", '("o neill" sailors inn)'],
    ["図書館", '"図 書 館"'],
    ["Whâ*", "wha*"],
    ["wh*le", "wh<test>"],
    ["O'Ne*", "(+o +ne*)"],
    ["図書*", '"図 書"'],
    ["Whale~1 whale~ whales~ ox~", "(whale~1 whale~1 whales~2 ox)"],
    ["text:(a b) sku:AB-1", "(a b sku=AB-1)"],
    ['sku:"a b" sku:a\\*b sku:http://x/y?z', "(sku=a b sku=a*b sku=http://x/y?z)"],
    ['Brand\\ name:Acme "Brand name":Acme', "(Brand name=Acme Brand name=Acme)"],
    ["text.keyword:Whale _id:7", "(=Whale _id=7)"],
    ["sku:AB* sku:AB~1", "(sku=AB* sku=AB~1)"],
    ["stock:-5 sale:TRUE", "(stock=-5 sale=1)"],
    ["stock:[1 TO 5}", "stock=[1 TO 4]"],
    ["stock:(>1 AND <=5)", "(+stock=[2 TO *] +stock=[* TO 5])"],
    ["text:{A TO *]", "{a TO *]"],
    ["added:>=1970-01-02T00:00:01Z", "added=[86401000 TO *]"],
    ["sku:* _exists_:price", "(exists(sku) exists(price))"],
    ["*", "ALL"],
    ["*:* -a", "(ALL -a)"],
  ])("reads %s as %s", (query, tree) => expect(parsed(query)).toBe(tree));

  test.each([
    ["upload failed, code: {7}", "(upload failed code 7)"],
    ["Hast seen the Whale?", "(hast seen the whale)"],
    ['a 5" nail, "bent', "(a 5 nail bent)"],
    ["19:20 constructor:x __proto__:y", '("19 20" "constructor x" "proto y")'],
    ["a - b --c 5 * 3", "(a b c 5 3)"],
    ["Portland OR", "(portland or)"],
    ["AND", "and"],
    ["a) (b", "(a b)"],
    ["10~20", '"10 20"'],
    ["stock:", "stock"],
    ["stock:many", "NONE"],
    ["+a +?! AND ()", "a"],
    ["?!", "NONE"],
    ["-?", "NONE"],
    ["", "NONE"],
  ])("forgives %s as %s", (query, tree) => expect(parsed(query)).toBe(tree));

  test("no typing makes it fail", () => {
    const pieces = [
      ...'ab1 ()"“”+-!:*?~^[]{}<>=\\図🚀\u0301\ud800',
      " AND ",
      " OR ",
      "NOT ",
      " TO ",
      "stock:",
      "sku:",
      "added:",
      "text:",
    ];
    const check = (query, prefix) => {
      expect(parseQuery({ query, prefix }, shop).kind).toBeTypeOf("string");
    };
    fc.assert(fc.property(joined(pieces), fc.boolean(), check), { seed: 1, numRuns: 5000 });
  });

  test("a date that could be two days is refused", () => {
    expect(() => parsed("added:>03/04/2025")).toThrow("day or its month first");
  });

  test("words without a field may each be in any text field, and the scores add", () => {
    expect(parsed("+a +b", {}, articles)).toBe("(+(title:a body:a) +(title:b body:b))");
    expect(parsed("a b", {}, articles)).toBe("(title:a body:a title:b body:b)");
    expect(parsed("a b", { syntax: "plain" }, articles)).toBe("(title:a body:a title:b body:b)");
  });

  test("the short cut gives the tree that the full parser gives", async () => {
    await loadAnalyzers(["english"]);
    let taken = 0;
    const queries = fc.tuple(joined(["a", "foxes", "7", " b", " +c", " -d", " ", "+", "-", '"']), fc.boolean());
    for (const schema of ["standard", "bespin", "english"].map(textWith)) {
      for (const [inside, quote] of fc.sample(queries, { seed: 2, numRuns: 2000 })) {
        const text = quote ? `"${inside}"` : inside;
        const tree = parseSimple(text, textScope(schema));
        if (!tree) continue;
        taken++;
        expect(tree, text).toEqual(parseInfix(new Context(schema, "search"), text, textScope(schema), {}));
      }
    }
    expect(taken).toBeGreaterThan(300);
  });
});

test("infix and postfix spellings of a formula match the documents that satisfy it", () => {
  const { formula } = fc.letrec((tie) => ({
    formula: fc.oneof(
      { maxDepth: 4 },
      fc
        .constantFrom("a", "b", "c")
        .map((word) => ({ infix: word, postfix: word, holds: (words) => words.includes(word) })),
      tie("formula").map((inner) => ({
        infix: `(NOT ${inner.infix})`,
        postfix: `${inner.postfix} NOT`,
        holds: (words) => !inner.holds(words),
      })),
      fc.tuple(tie("formula"), fc.constantFrom("AND", "OR"), tie("formula")).map(([left, operator, right]) => ({
        infix: `(${left.infix} ${operator} ${right.infix})`,
        postfix: `${left.postfix} ${right.postfix} ${operator}`,
        holds: (words) => [left, right][operator === "AND" ? "every" : "some"]((side) => side.holds(words)),
      })),
    ),
  }));
  const check = ({ infix, postfix, holds }) => {
    const trees = [parseQuery({ query: infix }, shop, true), parseQuery({ query: postfix, syntax: "postfix" }, shop)];
    for (const words of ["", "a", "b", "c", "ab", "ac", "bc", "abc"]) {
      expect(trees.map((tree) => matches(tree, words))).toEqual([holds(words), holds(words)]);
    }
  };
  fc.assert(fc.property(formula, check), { seed: 3, numRuns: 300 });
});

describe("the plain syntax", () => {
  test.each([
    ["don't", "(don t)"],
    ['-a AND "sku:b"', "(a and sku b)"],
    ["whale whale", "(whale whale)"],
    ["図書館、地図 x図書", '("図 書 館" "地 図" x "図 書")'],
    ["コーヒー", '"コ ー ヒ ー"'],
    ["🚀🔥", "(🚀 🔥)"],
    ["?!", "NONE"],
  ])("reads %s as %s", (query, tree) => expect(parsed(query, { syntax: "plain" })).toBe(tree));
});

describe("the postfix syntax", () => {
  test.each([
    ["white red OR rose AND", "(#(+(white red) +rose))"],
    ["O'Neill", '(#"o neill")'],
    ["a ? AND", "(#a)"],
    [" ", "NONE"],
  ])("reads %s as %s", (query, tree) => expect(parsed(query, { syntax: "postfix" })).toBe(tree));

  test.each([
    ["white AND red", "AND at character 7 needs two operands"],
    ["NOT", "needs an operand"],
    ["white red", "2 operands are left"],
  ])("refuses %s", (query, message) => expect(() => parsed(query, { syntax: "postfix" })).toThrow(message));

  test.each([`a ${"a OR ".repeat(20_000)}`, `${"a ".repeat(20_001)}${"OR ".repeat(20_000)}`])(
    "makes one node of long chain %#",
    (query) => expect(parseQuery({ query, syntax: "postfix" }, shop).filter[0].should).toHaveLength(20_001),
  );
});

describe("type-ahead", () => {
  test.each([
    ["white Wha", "query", "(white wha wha*)"],
    ["white wha", "plain", "(white wha wha*)"],
    ["white wha ", "query", "(white wha)"],
    ["white whale?", "plain", "(white whale)"],
    ['"white wha"', "query", '"white wha"'],
    ["+o'ne", "query", '("o ne" (+o +ne*))'],
    ["sku:AB", "query", "sku=AB*"],
    ["stock:1", "query", "stock=1"],
  ])("reads %s in %s as %s", (query, syntax, tree) => expect(parsed(query, { syntax, prefix: true })).toBe(tree));

  test("prefixes and fuzzy words are not stemmed, but a finished word still finds its stem", async () => {
    await loadAnalyzers(["english"]);
    expect(parsed("running* running~1 running", { prefix: true }, textWith("english"))).toBe(
      "(running* (run | running~1) run running*)",
    );
  });
});

describe("searchFields", () => {
  const within = (query, searchFields = ["title"]) => parsed(query, { searchFields }, articles);

  test.each(["F:a", "F.keyword:a", "F:*", "F:>1", "_exists_:F", '"F":a', "title:(F:a)"])(
    "makes %s read the same for a hidden field as for none",
    (query) => {
      for (const hidden of ["tenant", "body", "year"]) {
        expect(within(query.replace("F", hidden))).toBe(
          within(query.replace("F", "nothing")).replace("nothing", hidden),
        );
      }
    },
  );

  test("hides ids too", () => expect(within("_id:7")).toBe('title:"id 7"'));

  test("takes boosts and fields of any type", () => {
    expect(within("a", ["title^2", "tenant", "year"])).toBe("(title:a^2 tenant=a)");
  });

  test("confines a query_string, but not the filter", () => {
    expect(within({ query_string: { query: "tenant:a", fields: ["*"] } })).toBe('title:"tenant a"');
    const filter = { query_string: { query: "tenant:b" } };
    expect(parsed("a", { searchFields: ["title"], filter }, articles)).toBe("(+title:a #tenant=b)");
  });

  test("must name fields that exist", () => {
    expect(() => within("a", ["titel"])).toThrow('Unknown field "titel"');
    expect(() => within("a", [])).toThrow("is empty");
  });
});

describe("filter", () => {
  const filter = { term: { sku: "x" } };

  test("wraps the whole query", () => {
    expect(parsed("a) OR (*:*", { filter })).toMatch(/^\(\+\(.*\) #sku=x\)$/);
    expect(parsed(undefined, { filter: [filter, filter] })).toBe("(+ALL #sku=x #sku=x)");
    expect(parsed("", { filter })).toBe("(+NONE #sku=x)");
  });

  test.each(
    [
      undefined,
      null,
      {},
      [],
      [undefined],
      new Array(1),
      { term: {} },
      { term: { sku: undefined } },
      { term: { sku: { value: undefined } } },
      { terms: { sku: ["a", undefined] } },
      { bool: {} },
      { bool: { should: [] } },
      { bool: { must: filter, filter: undefined } },
      { bool: { must: [filter, {}] } },
      { range: { stock: {} } },
      { range: { stock: { gte: 1, lte: undefined } } },
      { range: { stock: { gte: null } } },
      { query_string: { query: "tenat:a" } },
      { term: { sku: "x" }, range: undefined },
    ].map((bad) => [bad]),
  )("refuses %j", (bad) => {
    expect(() => parsed("a", { filter: bad })).toThrow(expect.objectContaining({ code: "query" }));
  });
});

describe("a strict query", () => {
  test.each(["a", "a AND b OR NOT c", "+a +b -c", "a -b", '"a b"', "sku:inv-1", "sku:(a:b OR c)", "*:*"])(
    "reads %s as a search does",
    (query) => expect(show(parseQuery({ query }, shop, true))).toBe(parsed(query)),
  );

  test.each([
    [undefined, "empty"],
    [" ", "empty"],
    ["skew:1", 'Unknown field "skew"'],
    ["a b", "no operator"],
    ["+a b", "no operator"],
    ["sku:a b", "no operator"],
    ["a -b OR c", "no operator"],
    ["a AND ?", "holds no word"],
    ["a AND", "AND with nothing"],
    ['"a', "never closed"],
    ["(a", "never closed"],
    ["a)", "nothing opened"],
    ["sku:", "without a value"],
    ["-stock:many", "not a number"],
    [{ bool: { must: [] } }, "no clauses"],
  ])("refuses %j", (query, message) => expect(() => parseQuery({ query }, shop, true)).toThrow(message));
});

describe("limits", () => {
  const nested = (depth) => Array.from({ length: depth - 1 }).reduce((must) => ({ bool: { must } }), { match_all: {} });

  test.each([
    ["characters", { query: "a".repeat(LIMITS.queryLength + 1) }],
    ["characters", { query: { match: { text: "a".repeat(LIMITS.queryLength + 1) } } }],
    ["nesting", { query: "(".repeat(100_000) }],
    ["nesting", { query: `a ${"a OR a AND ".repeat(100)}`, syntax: "postfix" }],
    ["nesting", { query: `a ${"NOT ".repeat(100_000)}`, syntax: "postfix" }],
    ["nesting", { query: nested(100_000) }],
    ["words and clauses", { query: "a ".repeat(LIMITS.queryClauses + 1) }],
    ["words and clauses", { query: "a ".repeat(LIMITS.queryClauses + 1), syntax: "plain" }],
    ["values", { query: { ids: { values: new Array(LIMITS.queryValues + 1).fill("a") } } }],
  ])("a query with too many %s is refused (%#)", (what, request) => {
    expect(() => parseQuery(request, shop)).toThrow(new RegExp(`past the limit of .*${what}`));
  });

  test("nesting up to the limit is read", () => {
    expect(parsed(`${"(".repeat(LIMITS.queryDepth)}a`)).toBe("a");
    expect(parsed(nested(LIMITS.queryDepth))).toBe("ALL");
    expect(parsed(`${"NOT ".repeat(100_001)}a`)).toBe("(-a)");
  });
});

test("a delete or a filter refuses a wildcard over several words, which would match them apart", () => {
  const query = "title:AB-1*";
  expect(() => parseQuery({ query }, articles, true)).toThrow(/several words.*title.keyword/);
  expect(() => parseQuery({ filter: { query_string: { query } } }, articles)).toThrow("several words");
  expect(show(parseQuery({ query: "title.keyword:AB-1*" }, articles, true))).toBe("title=AB-1*");
});
