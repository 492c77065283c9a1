import { expect, test } from "vitest";
import { matches, pagesWith, runExamples, runPage } from "./examples.ts";

test.each(pagesWith("moby-dick"))("the examples in %s do what it says", (page) => {
  expect(runPage(page, "moby-dick")).toBeGreaterThan(0);
});

test("three dots stand for any text in a line, or alone for any lines", () => {
  expect(matches(["a...c", "...", "z"], "abc\n1\n2\nz\n")).toBe(true);
  expect(matches(["a...c"], "ab\nc\n")).toBe(false);
  expect(matches(["a.c"], "abc\n")).toBe(false);
  expect(matches([], "unannounced\n")).toBe(false);
});

test.each([
  ["prints something else", "```console\n$ echo a\nb\n```"],
  ["fails", "```console\n$ false\n```"],
  ["ends with another status", "```console\n$ false\n$ echo $?\n3\n```"],
  ["logs something else", "```ts\nconsole.log(1 + 1); // => 3\n```"],
])("an example that %s fails its page", (_, page) => {
  expect(() => runExamples(page, "moby-dick")).toThrow(/expected/);
});
