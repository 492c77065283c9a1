import { expect, test } from "vitest";
import { pagesWith, runPage } from "./examples.ts";

test.each(pagesWith("gutenberg"))("the examples in %s do what it says", (page) => {
  expect(runPage(page, "gutenberg")).toBeGreaterThan(0);
});
