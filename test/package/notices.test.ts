import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BIN } from "../support/command.ts";

const read = (path) => readFileSync(path, "utf8");

test("the search script ends with commander's licence", () => {
  const [script] = read(BIN).match(/search-script-\w+\.js/);
  expect(read(`dist/${script}`).includes(read("node_modules/commander/LICENSE"))).toBe(true);
});

test("the Spark script has Snowball's licence, which its package does not carry", () => {
  expect(read("python/pigeonhole/pigeonhole-task.mjs").includes("Dr Martin Porter")).toBe(true);
});
