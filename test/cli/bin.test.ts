import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { BIN, commandFolder } from "../support/command.ts";

const { folder, run, remove } = commandFolder({ "notes.jsonl": '{"text":"a red fox"}\n' });
afterAll(remove);

test("a search needs two files, keeps its bytecode, and passes over bytecode that V8 does not take", () => {
  run(["build", "notes.jsonl", "--index", "notes"]);
  const [script] = readFileSync(BIN, "utf8").match(/search-script-\w+\.js/);
  for (const name of ["pigeonhole.cjs", script]) cpSync(join(dirname(BIN), name), join(folder, "dist", name));
  const search = () =>
    spawnSync(process.execPath, ["dist/pigeonhole.cjs", "search", "notes", "fox"], { cwd: folder, encoding: "utf8" });
  const found = { status: 0, stdout: expect.stringContaining("a red fox") };

  expect(search()).toMatchObject(found);
  const bytecode = readdirSync(join(folder, "dist")).filter((name) => name.startsWith(`${script}.`));
  expect(bytecode).toEqual([expect.stringContaining(process.version)]);
  expect(search()).toMatchObject(found);
  writeFileSync(join(folder, "dist", bytecode[0]), "not bytecode".repeat(100));
  expect(search()).toMatchObject(found);
});
