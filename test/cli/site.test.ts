import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { commandFolder, jsonLines } from "../support/command.ts";

test("site writes a named, searchable copy, and refuses a folder that is something else", () => {
  const files = { "notes.jsonl": jsonLines([{ text: "red fox" }]), "home/letter.txt": "Dear all" };
  const { folder, run, remove } = commandFolder(files);
  onTestFinished(remove);
  run(["build", "notes.jsonl", "--index", "lake"]);
  const written = run(["site", "lake", "--output", "public", "--name", "Notes", "--json"]);
  expect(JSON.parse(written.stdout)).toMatchObject({ output: "public", version: 1, documents: 1 });
  expect(JSON.parse(readFileSync(join(folder, "public/site.json"), "utf8")).name).toBe("Notes");
  expect(JSON.parse(run(["search", "public/index", "fox", "--json"]).stdout).total).toBe(1);
  const refused = run(["site", "lake", "--output", "home"]);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/home is not a site.*letter\.txt/) });
});
