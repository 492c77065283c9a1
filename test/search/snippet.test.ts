import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { loadAnalyzers } from "../../src/analysis/analyzer.ts";
import { highlights, snippeter } from "../../src/search/snippet.ts";

const standard = { type: "text", analyzer: "standard" };
const schema = {
  fields: {
    text: standard,
    title: standard,
    "a.b.c": standard,
    constructor: standard,
    stemmed: { type: "text", analyzer: "english" },
    line: { type: "text", analyzer: "bespin" },
    tag: { type: "keyword" },
  },
};

const word = (term, field = "text") => ({ kind: "word", field, term });
const phrase = (words, slop = 0, field = "text") => ({ kind: "phrase", field, terms: words.split(" "), slop });
const bool = (parts) => ({ kind: "bool", must: [], should: [], filter: [], mustNot: [], minShould: 0, ...parts });
const any = (...should) => bool({ should });
const pattern = (prefix, more = {}) => ({ kind: "pattern", field: "text", terms: "words", prefix, ...more });
const fuzzy = (term, more = {}) => ({
  kind: "fuzzy",
  field: "text",
  terms: "words",
  term,
  distance: 1,
  prefixLength: 0,
  transpositions: true,
  ...more,
});

const bracket = (text, ranges) =>
  ranges.reduceRight((out, [start, end]) => `${out.slice(0, start)}[${out.slice(start, end)}]${out.slice(end)}`, text);

function shown(query, doc) {
  const { field, text, matches } = snippeter(query, schema)(doc);
  return `${field}: ${bracket(text, matches)}`;
}

beforeAll(() => loadAnalyzers(["english"]));

describe("highlights", () => {
  test.each([
    [any(word("creme"), word("caesar")), "🚀 [Crème], [cre\u0300me] and [CÆSAR]’s cremes"],
    [word("cafe"), "[cafe\u0301] [ca\u00adfe]"],
    [word("👍"), "ok[👍🏽]ok"],
    [word("2"), "3[½] cups"],
    [phrase("図 書 館"), "地図と[図書館]で"],
    [phrase("white whale"), "white sea, whale white; the [White  Whale]"],
    [phrase("a a b"), "a [a a b] a b"],
    [phrase("white whale", 1), "[white] sperm [whale], then white is not a whale"],
    [phrase("white whale", 2), "[whale] [white]"],
    [phrase("so so", 1), "so far from [so] and [so]"],
    [any(phrase("white whale"), word("whale")), "[white whale] or [whale]"],
    [pattern("wha"), "[Whales] who [wharf]"],
    [pattern("", { test: (term) => term.endsWith("ing") }), "[Sailing] sails [élanING]"],
    [pattern("wha", { terms: "values" }), "whale"],
    [fuzzy("whale"), "[wahle] [Shale] [whale] wheels"],
    [fuzzy("whale", { prefixLength: 2 }), "wahle shale [while]"],
    [bool({ must: [word("a")], should: [word("b")], filter: [word("c")], mustNot: [word("d")] }), "[a] [b] c d"],
    [{ kind: "best", tieBreaker: 0, queries: [{ kind: "boost", boost: 2, query: word("a") }] }, "[a] b"],
    [word("a", "title"), "a"],
    [any(word("run", "stemmed"), phrase("poni trot", 0, "stemmed")), "[Running] rung [ponies trotted]", "stemmed"],
    [word("star-cross'd", "line"), "“[Star-cross'd],” star", "line"],
  ])("mark %j as %j", (query, expected, field = "text") => {
    const text = expected.replace(/[[\]]/g, "");
    expect(bracket(text, highlights(query, schema, field)(text))).toBe(expected);
  });

  test("of two queries can be taken in turn", () => {
    const [first, second] = [pattern("a"), word("b")].map((query) => highlights(query, schema, "text"));
    const text = "ab b ac";
    expect([first, second, first].map((find) => bracket(text, find(text)))).toEqual([
      "[ab] b [ac]",
      "ab [b] ac",
      "[ab] b [ac]",
    ]);
  });

  test("hold for thousands of distinct words", () => {
    const words = Array.from({ length: 5000 }, (_, i) => `w${i}`);
    const even = bool({ should: words.filter((_, i) => i % 2 === 0).map((term) => word(term)) });
    expect(highlights(even, schema, "text")(words.join(" "))).toHaveLength(2500);
    expect(highlights(pattern("w1"), schema, "text")(words.join(" "))).toHaveLength(1111);
  });

  test("of a phrase cover the words that a naive search covers", () => {
    const words = (minLength, maxLength) =>
      fc.array(fc.constantFrom("a", "b", "c"), { minLength, maxLength, size: "max" });
    fc.assert(
      fc.property(words(0, 50), words(2, 4), fc.nat(2), (text, terms, slop) => {
        const covered = new Set();
        const sloppy = slop > 0 && new Set(terms).size === terms.length;
        const choose = (chosen) => {
          const moves = chosen.map((position, place) => position - place);
          if (Math.max(...moves) - Math.min(...moves) > slop) return;
          if (chosen.length === terms.length) for (const position of chosen) covered.add(position);
          else for (const [i, term] of text.entries()) if (term === terms[chosen.length]) choose([...chosen, i]);
        };
        if (sloppy) choose([]);
        for (let start = 0; !sloppy && start < text.length; start++) {
          const stretch = text.slice(start, start + terms.length + slop);
          const count = (list, term) => list.filter((other) => other === term).length;
          const near = terms.every((term) => count(stretch, term) >= count(terms, term));
          if (slop === 0 ? stretch.join() !== terms.join() : !near) continue;
          for (const [i, term] of stretch.entries()) if (terms.includes(term)) covered.add(start + i);
        }
        const ranges = highlights(phrase(terms.join(" "), slop), schema, "text")(text.join(" "));
        const marked = [...text.keys()].filter((i) => ranges.some(([start, end]) => start <= 2 * i && 2 * i < end));
        expect(marked).toEqual([...covered].sort((a, b) => a - b));
      }),
      { seed: 11, numRuns: 1000 },
    );
  });
});

describe("a snippet", () => {
  const filler = "lorem ipsum dolor ".repeat(30);

  test("comes from the value with the most distinct matches", () => {
    const query = any(word("red"), word("fox"), word("red", "title"));
    expect(shown(query, { title: "red red red", text: ["a fox", null, "red fox"] })).toBe("text: [red] [fox]");
  });

  test("comes from the longer of two values that match alike", () => {
    const query = any(word("fox", "title"), word("fox"));
    expect(shown(query, { title: "Fox", text: "a fox ran" })).toBe("text: a [fox] ran");
  });

  test("shows the window with the most distinct matches", () => {
    const text = `fox fox fox fox ${filler}red old fox ${filler}`;
    expect(shown(any(word("red"), word("fox")), { text })).toMatch(/^text: [a-z ]{80,}\[red\] old \[fox\][a-z ]{80,}$/);
  });

  test("never joins two values into a phrase", () => {
    expect(shown(phrase("red fox"), { text: ["a red", "fox"] })).toBe("text: a red");
  });

  test.each([[{ a: { b: { c: "x 7" } } }], [{ "a.b.c": "x 7" }], [{ a: [{ z: 1 }, { "b.c": [null, "x 7"] }] }]])(
    "reaches a dotted field in %j",
    (doc) => expect(shown(word("7", "a.b.c"), doc)).toBe("a.b.c: x [7]"),
  );

  test("shows a number in a text field", () => {
    expect(shown(word("42"), { text: 42 })).toBe("text: [42]");
  });

  test("without a match is the start of the longest text", () => {
    const snippet = snippeter({ kind: "all" }, schema)({ title: "short", text: filler, tag: filler + filler });
    expect(snippet).toEqual({ field: "text", text: filler.slice(0, 197), matches: [] });
  });

  test("is absent without any text", () => {
    expect(snippeter(word("x", "constructor"), schema)({ tag: "x", text: null, title: "" })).toBeUndefined();
  });

  test("shows the start of a match that is too long for it", () => {
    const long = "𐐨".repeat(500);
    expect(shown(word(`x${long}`), { text: `a x${long} b` })).toBe(`text: [x${"𐐨".repeat(99)}]`);
  });

  test("finds the last word of a megabyte", () => {
    expect(shown(word("zebra"), { text: `${filler.repeat(2000)}zebra` })).toMatch(/^text: [a-z ]{180,}\[zebra\]$/);
  });

  test("holds its match, fits its width and cuts no term", () => {
    const terms = ["図", "𠀀", "か\u3099", "👩🏽‍🚀", "naïve,", "word ", "a-", `${"long".repeat(9)}/`];
    const pieces = fc.array(fc.constantFrom(...terms), { maxLength: 120, size: "max" });
    fc.assert(
      fc.property(pieces, pieces, (before, after) => {
        const all = [...before, "Zebra;", ...after];
        const { text, matches } = snippeter(word("zebra"), schema)({ text: all.join("") });
        expect(matches.map((range) => text.slice(...range))).toEqual(["Zebra"]);
        expect(text.length).toBeLessThanOrEqual(200);
        expect(text.length).toBeGreaterThanOrEqual(Math.min(all.join("").length, 60));

        const edges = new Set([0]);
        let offset = 0;
        for (const piece of all) {
          offset += piece.length;
          edges.add(offset);
          if (/[ ,;/-]$/.test(piece)) edges.add(offset - 1);
        }
        const start = before.join("").length - matches[0][0];
        expect([edges.has(start), edges.has(start + text.length)]).toEqual([true, true]);
      }),
      { seed: 13, numRuns: 1000 },
    );
  });
});
