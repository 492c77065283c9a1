import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BESPIN, STANDARD } from "../../kernel/analysis/tokenizers.ts";
import { termSpans } from "../../src/analysis/finder.ts";
import { analysisKernel, foldTerms } from "../../src/analysis/fold.ts";
import { naiveBespin, naiveStandard } from "./naive.ts";

const standard = (text) => foldTerms(STANDARD, text);
const bespin = (text) => foldTerms(BESPIN, text);
const seeded = { seed: 17, numRuns: 1500 };

const PIECES = [
  ..."aZ09 -'’\t\n\f\v\r\0@[`{/:éÆßẞİıŁøςЖйё図書がｶﾞーน้ำุ่कि़्ཱིུ한가ㅋㅏ½™ﬁﷺ²🚀👩🏽🇫🇷🏴©ℹ↮𐐀𠀀شّ",
  ..."\u0301\u0323\u0345\u3099\u00ad\u200b\u200d\u200d\ufe0f\u1100\u1161\u11a8\u212a\u{e0067}\u{2f800}",
  "Sixteen or more ASCII bytes",
];
const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: "max" }).map((pieces) => pieces.join(""));

function foldBytes(tokenizer, bytes, from, length) {
  const kernel = analysisKernel();
  kernel.stage(bytes);
  const folded = kernel.call.foldText(tokenizer, kernel.staged + from, length);
  return kernel.range(kernel.call.foldedAddress(), folded);
}

describe("the standard tokenizer", () => {
  test.each([
    ["Crème FRAÎCHE, Łódź", "creme fraiche lodz"],
    ["Cæsar œuvre Straße STRAẞE Ørsted Đặng Þór", "caesar oeuvre strasse strasse orsted dang thor"],
    ["ΟΔΌΣ οδός İstanbul ırmak Ёж", "οδοσ οδοσ istanbul irmak еж"],
    ["the sailors' inn, O’Neill OʼNeill snake_case 3.14", "the sailors inn o neill o neill snake case 3 14"],
    ["ﬁne Ｗｉｄｅ x² 𝐁old", "fine wide x2 bold"],
    ["Acme™ №5 3½", "acme tm no 5 3 1 2"],
    ["図書館で読むPDF版2024年", "図 書 館 て\u3099 読 む pdf 版 2024 年"],
    ["ｶﾞス カード", "カ\u3099 ス カ ー ト\u3099"],
    ["ที่นี่ ๒๕๖๗", "ที่ นี่ ๒๕๖๗"],
    ["हिन्दी किताब", "हिन्दी किताब"],
    ["שָׁלוֹם كِتَـاب", "שלום كتاب"],
    [`한국어 ${"한국어".normalize("NFD")}`, "한국어 한국어"],
    ["hy\u00adphen zero\u200cwidth\u2060s two\u200bwords \ufeffmark", "hyphen zerowidths two words mark"],
    ["launch day🚀🚀now", "launch day 🚀 🚀 now"],
    ["❤️ ❤ 👍🏽 👩🏽‍🚀 🇫🇷🇩🇪", "❤ ❤ 👍 👩‍🚀 🇫🇷 🇩🇪"],
    ["1️⃣ # * © ®", "1"],
    ["lone\ud800half", "lone half"],
  ])("reads %j as %j", (text, terms) => {
    expect(standard(text)).toEqual(terms.split(" "));
  });

  test("finds no terms in empty text or punctuation", () => {
    expect([standard(""), standard(" …?! \u0301")]).toEqual([[], []]);
  });

  test("keeps a long token whole", () => {
    expect(standard(` ${"Abé".repeat(40_000)}.`)).toEqual(["abe".repeat(40_000)]);
  });

  test("makes room for text that folds to eleven times its size", () => {
    expect(standard(`${"ﷺ ".repeat(20_000)}${"x".repeat(5000)}`)).toHaveLength(4 * 20_000 + 1);
  });

  test("sorts a very long run of marks", () => {
    const sorted = `क${"\u093c".repeat(50_000)}${"\u094d".repeat(50_000)}`;
    expect(standard(`क${"\u094d\u093c".repeat(50_000)}`)).toEqual([sorted]);
  });

  test("agrees with its naive twin on mixed text", () => {
    fc.assert(
      fc.property(texts, (text) => void expect(standard(text)).toEqual(naiveStandard(text))),
      seeded,
    );
  });

  test("gives composed and decomposed text the same terms", () => {
    fc.assert(
      fc.property(texts, (text) => {
        expect(standard(text.normalize("NFD"))).toEqual(standard(text));
        expect(standard(text.normalize("NFC"))).toEqual(standard(text));
      }),
      seeded,
    );
  });

  test("reads each of its terms as that same term", () => {
    fc.assert(
      fc.property(texts, (text) => void expect(standard(standard(text).join(" "))).toEqual(standard(text))),
      seeded,
    );
  });
});

describe("the bespin tokenizer", () => {
  test.each([
    ["'Tis STAR-CROSS'D,\tlovers!\f2B 42 --", "tis star-cross'd lovers b"],
    ["CafÉ NAÏVE a\vB x\u00a0y", "caf naïve a\vb x\u00a0y"],
    ["İZMİR aİ \u212aelvin", "i\u0307zmi\u0307r ai kelvin"],
    // What Java's toLowerCase gives.
    [
      "aΣ-b aΣ1b aΣ,b a1Σ,b a,Σ,b aΣ--b a-Σ,b aΣ:b aΣ’b aΣΣ,b",
      "aσ-b aσ1b aς,b a1ς,b a,σ,b aς--b a-ς,b aς:b aς’b aσς,b",
    ],
  ])("reads %j as %j", (text, terms) => {
    expect(bespin(text)).toEqual(terms.split(" "));
  });

  test("agrees with its naive twin on mixed text", () => {
    fc.assert(
      fc.property(texts, (text) => void expect(bespin(text)).toEqual(naiveBespin(text))),
      seeded,
    );
  });
});

describe.each([
  ["standard", STANDARD, naiveStandard],
  ["bespin", BESPIN, naiveBespin],
])("folding by %s", (_, tokenizer, naive) => {
  // Another Unicode version has other characters, but agrees on these.
  const last = process.versions.unicode === "17.0" ? 0x10ffff : 0x24f;

  test("treats every assigned character as its naive twin does", () => {
    const wrong = [];
    for (let page = 0; page <= last; page += 16) {
      const characters = Array.from({ length: 16 }, (_, i) => String.fromCodePoint(page + i));
      const text = characters.map((character) => `a${character}b`).join(" ");
      if (characters.every((character) => /[\p{Cn}\p{Co}\p{Cs}]/u.test(character))) continue;
      if (foldTerms(tokenizer, text).join(" ") !== naive(text).join(" ")) wrong.push(page.toString(16));
    }
    expect(wrong).toEqual([]);
  });

  test("reads a slice without its surroundings", () => {
    fc.assert(
      fc.property(texts, texts, texts, (before, text, after) => {
        const bytes = Buffer.from(before + text + after);
        const folded = foldBytes(tokenizer, bytes, Buffer.byteLength(before), Buffer.byteLength(text));
        expect(Buffer.from(folded).toString().split(" ").filter(Boolean)).toEqual(naive(text));
      }),
      { ...seeded, numRuns: 300 },
    );
  });

  test("makes valid UTF-8 of any bytes", () => {
    const strict = new TextDecoder("utf-8", { fatal: true });
    const surrogate = Uint8Array.of(0x61, 0xed, 0xa0, 0x80, 0x61);
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 80, size: "max" }), (bytes) => {
        expect(strict.decode(foldBytes(tokenizer, bytes, 0, bytes.length)).at(-1)).toBe(" ");
      }),
      { ...seeded, numRuns: 300, examples: [[surrogate]] },
    );
  });

  test("gives each term the offsets of text that spells it", () => {
    fc.assert(
      fc.property(texts, (text) => {
        const terms = naive(text);
        const spans = termSpans(tokenizer, text);
        expect(spans.map(({ position }) => position)).toEqual(terms.map((_, i) => i));
        for (const { position, start, end } of spans) expect(naive(text.slice(start, end))).toContain(terms[position]);
      }),
      { ...seeded, numRuns: 500 },
    );
  });
});
