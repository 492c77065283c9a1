import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { afterAll, expect, test } from "vitest";
import { commandFolder } from "../support/command.ts";

const { run, start, remove } = commandFolder({ "notes.jsonl": '{"text":"a"}\n' });
afterAll(remove);

test("every command that the help lists has examples", () => {
  const { stdout, status } = run(["--help"]);
  const commands = [...stdout.matchAll(/^ {2}(\w+) \[options\]/gm)].map(([, name]) => name);
  expect(status).toBe(0);
  expect(commands).toEqual(expect.arrayContaining(["build", "add", "search", "delete", "vacuum", "passages"]));
  for (const name of commands)
    expect(run([name, "-h"]).stdout).toMatch(new RegExp(`--json.*  pigeonhole ${name} `, "s"));
});

test("the help ends quietly if its reader has left", async () => {
  const child = start(["--help"]);
  child.stdout.destroy();
  expect(await Promise.all([once(child, "close"), child.stderr.toArray()])).toEqual([[0, null], []]);
});

test("a stdout that cannot be written to fails the command in one line", () => {
  const readOnly = openSync(devNull, "r");
  const { status, stderr } = run(["info", "absent", "--json"], { stdio: ["pipe", readOnly, "pipe"] });
  closeSync(readOnly);
  expect(status).toBe(1);
  expect(stderr).toMatch(/^pigeonhole: .*absent.*\npigeonhole: Cannot write to stdout: .*\n$/);
});

test("no command at all prints the help as a usage error", () => {
  expect(run([])).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("Usage: pigeonhole") });
});

test.each([
  [["biuld"], "Did you mean build?"],
  [["build", "notes.jsonl"], "--index"],
  [["build", "notes.jsonl", "--index", "lake", "--shards", "two"], "whole number"],
  [["build", "notes.jsonl", "--index", "lake", "--shards", "0"], "from 1 to"],
  [["search"], "location"],
  [["search", "lake", "-fox", "--tpo", "3"], "Did you mean --top?"],
  [["search", "lake", "fox", "--dsl", "{}"], "not both"],
  [["search", "lake", "fox", "--filter", "price>=3"], "FIELD=VALUE"],
  [["delete", "lake"], "Say what to delete"],
  [["delete", "lake", "--id", "1", "--query", "fox"], "cannot be used with"],
  [["vacuum", "lake", "--retain", "7"], "duration"],
])("%j is wrong usage, told in one line", (args, cause) => {
  const { status, stdout, stderr } = run(args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toMatch(/^pigeonhole: .*\n$/);
  expect(stderr).toContain(cause);
});

test("under --json an error is also a line of JSON on stdout", () => {
  const failed = run(["search", "absent", "fox", "--json"]);
  expect(failed.status).toBe(1);
  expect(JSON.parse(failed.stdout)).toEqual({ error: expect.stringContaining("absent"), code: "not-found" });
  expect(JSON.parse(run(["info", "--json", "--wrong", "lake"]).stdout).code).toBe("usage");
});

test("an error's message cannot drive the terminal", () => {
  const name = "a\x1b]0;title\x07b\x1b[2J\x9bc";
  expect(run(["info", name]).stderr).toMatch(/^[ -~]*abc?[ -~]*\n$/);
  expect(run(["info", `--${name}`, "lake"]).stderr).toMatch(/^[ -~]+\n$/);
});

test.each([
  ["serve notes --max-body 0", "--max-body must be a whole number from 1 to 256, not 0."],
  ["serve notes --timeout=0", "--timeout must be"],
  ["serve notes --refresh 0", "--refresh must be"],
  ["serve notes --port 70000", "--port must be"],
  ["search notes a --cache 999999", "--cache must be"],
  ["search notes a --search-after [1]", "--search-after needs"],
  ["search notes a --timeout 0", "Raise --timeout,"],
  ["search notes a --timeout 9000 --sort timeoutMs", 'Unknown field "timeoutMs"'],
])("the error of `%s` speaks of flags, not of the library's options", (line, message) => {
  run(["build", "notes.jsonl", "--index", "notes"]);
  expect(run(line.split(" ")).stderr).toContain(message);
});
