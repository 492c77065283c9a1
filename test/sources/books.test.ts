import fc from "fast-check";
import { expect, test } from "vitest";
import { bookBatches } from "../../src/sources/books.ts";
import { folderOf, inChunks, read, readFile, renderAll } from "./read.ts";

function naivePassages(text) {
  const broken = text.replace(/\p{White_Space}+/gu, (space) =>
    space.split(space.includes("\n") ? "\n" : "\r").length > 2 ? "\n" : " ",
  );
  return broken.split("\n").flatMap((paragraph) => {
    const passages = [];
    for (const word of paragraph.split(" ").filter(Boolean)) {
      if (passages.length > 0 && [...`${passages.at(-1)} ${word}`].length <= 1200)
        passages.push(`${passages.pop()} ${word}`);
      else passages.push(word);
    }
    return passages;
  });
}

test("passages equal a naive refill, however the text arrives", async () => {
  const letters = fc.constantFrom("a", "é", "図", "🚀", '"', "\\", "\x01", "—", "ab ", "\u200b");
  const word = fc
    .tuple(letters, fc.constantFrom(1, 2, 7, 399, 400, 599, 600, 1199, 1200, 1201))
    .map(([l, n]) => l.repeat(n));
  const space = fc.constantFrom(
    " ",
    " ",
    "\n",
    "\r\n",
    "\n\n",
    "\r\r",
    "\r\n \r\n",
    "\t",
    "\u00a0",
    "\u3000\u2003",
    "\n\u00a0\n",
  );
  const texts = fc.array(fc.oneof(word, space), { maxLength: 24, size: "max" }).map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(texts, fc.integer({ min: 20, max: 3000 }), async (text, size) => {
      const lines = await renderAll(bookBatches({ path: "b.txt", name: "b.txt" }, inChunks(text, size), size));
      const found = lines.map((line) => JSON.parse(line)).map(({ n, text }) => [n, text]);
      expect(found).toEqual(naivePassages(text).map((passage, at) => [at + 1, passage]));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a book is named by its path and titled by its first line", async () => {
  const folder = folderOf({ "sea/whale.v2.txt": "\n[The Whale] \r\n\r\nCall me\r\nIshmael.", "a.md": "One" });
  const { records, schema, final, report } = await read(folder, {}, "sample");
  expect(records).toEqual([
    { book: "a", title: "One", n: 1, text: "One" },
    { book: "sea/whale.v2", title: "The Whale", n: 1, text: "[The Whale]" },
    { book: "sea/whale.v2", title: "The Whale", n: 2, text: "Call me Ishmael." },
  ]);
  expect([schema.id, schema.fields.n, final]).toEqual([["book", "n"], { type: "long" }, true]);
  expect(report.books.a).toBe(`${folder}/a.md`);
});

test("a first line longer than a passage does not swell every record", async () => {
  const { records } = await readFile("a.txt", "word ".repeat(5000));
  expect(records[0].title).toBe(records[0].text);
});

test("two files of one book are refused", async () => {
  await expect(read(folderOf({ "a.txt": "x", "a.md": "y" }))).rejects.toThrow(
    /a\.md and .*a\.txt are both the book "a"/,
  );
});
