import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { commandFolder, jsonLines } from "../support/command.ts";

const { folder, run, json, start, remove } = commandFolder({
  "tables/orders.csv": Buffer.from("Orders of May\n\nno;town;total\n1;Malmö;10,50\n2;Oslo;3,25\n", "latin1"),
  "tables/x.pdf": "%",
  "four.jsonl": jsonLines([1, 2, 3, 4].map((n) => ({ id: `n${n}`, text: "fox", n }))),
  "one.jsonl": jsonLines([{ id: "n1", text: "owl", n: 1 }]),
  "books/tale.txt": "[A Tale]\n\nOnce upon a time.\n",
});
afterAll(remove);

const filesIn = (index) => readdirSync(join(folder, index), { recursive: true }).sort();

test("a build reports skipped files, encodings, notes, inferred types and audits, and is quiet on stderr", () => {
  const { status, stdout, stderr } = run(["build", "tables", "--index", "orders", "--id", "no"]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toMatch(/Skipped 1 file:\n.*x\.pdf\n1 file not in UTF-8:\n.*orders\.csv, read as windows-1252\n/);
  expect(stdout).toMatch(/orders\.csv.*header/);
  expect(stdout).toMatch(
    /Inferred types:\n {2}total +double\n.*town.*\n(PASS .*\n){5}Published version 1: 2 documents/,
  );
});

test("a blocked build prints its figures, exits with 3 and leaves the version before it", () => {
  run(["build", "four.jsonl", "--index", "shrunk"]);
  const blocked = run(["build", "one.jsonl", "--index", "shrunk"]);
  expect(blocked).toMatchObject({ status: 3, stderr: "pigeonhole: Blocked by shrink. Nothing was published.\n" });
  expect(blocked.stdout).toMatch(/^BLOCK +shrink +1 document, after 4/m);
  expect(json(["build", "one.jsonl", "--index", "shrunk"])).toMatchObject({
    code: "blocked",
    published: false,
    audits: expect.arrayContaining([expect.objectContaining({ audit: "shrink", passed: false })]),
  });
  expect(json(["search", "shrunk", "fox"])).toMatchObject({ total: 4, version: 1 });
  expect(json(["build", "one.jsonl", "--index", "shrunk", "--allow-shrink"])).toMatchObject({ version: 2 });
});

test("an index is added to, deleted from, rolled back, merged and vacuumed", () => {
  const says = (...args) => run(args).stdout;
  expect(json(["add", "-", "--index", "life"], { input: readFileSync(join(folder, "four.jsonl")) }).added).toBe(4);
  expect(says("add", "one.jsonl", "--index", "life")).toContain("Added 1 document, replacing 1.");
  expect(says("delete", "life", "--query", "fox", "--dry-run")).toBe("Would delete 3 documents.\n");
  expect(says("delete", "life", "--id", "n2", "n3", "absent")).toMatch(/^Deleted 2 documents.*version 3: 2 documents/s);
  expect(json(["search", "life", "fox", "--at", "1"]).total).toBe(4);
  expect(says("rollback", "life", "1")).toMatch(/^Restored version 1.\nPublished version 4: 4 documents/);
  expect(says("merge", "life")).toBe("Version 4 has nothing to merge.\n");
  expect(says("versions", "life").match(/[a-z]+(?= +\d+ +\d+ +[\d,]+$)/gm)).toEqual([
    "add",
    "add",
    "delete",
    "rollback",
  ]);
  expect(says("vacuum", "life", "--retain", "1h")).toMatch(/^Removed 0 versions/);
  expect(says("vacuum", "life", "--retain", "0", "--dry-run")).toMatch(/^Would remove 3 versions/);
  expect(json(["delete", "life", "--dsl", '{"range":{"n":{"gt":3}}}', "--purge"]).deleted).toBe(1);
  expect(json(["versions", "life"])).toMatchObject([{ version: 5, documents: 3 }]);
});

test("merge leaves deleted documents out", () => {
  const input = jsonLines(Array.from({ length: 100 }, (_, id) => ({ id, text: "fox" })));
  run(["build", "-", "--index", "merged"], { input });
  run(["delete", "merged", "--id", "7"]);
  expect(run(["merge", "merged"]).stdout).toContain("Published version 3: 99 documents in 1 split");
  expect(json(["info", "merged"]).splits).toMatchObject([{ deleted: 0 }]);
});

test("info describes an index, and verify names a damaged split", () => {
  run(["build", "four.jsonl", "--index", "checked"]);
  expect(run(["info", "checked"]).stdout).toMatch(/^Version 1: 4 documents.*^text +text \(standard\)[ a-z]+4 +1 +4$/ms);
  expect(run(["verify", "checked"]).stdout).toMatch(/^Version 1 is intact/);
  const [{ name }] = json(["info", "checked"]).splits;
  const bytes = readFileSync(join(folder, "checked", name));
  bytes[20] ^= 1;
  writeFileSync(join(folder, "checked", name), bytes);
  expect(run(["verify", "checked"])).toMatchObject({ status: 1, stderr: expect.stringContaining(name) });
});

test("passages writes a reading list that build takes", () => {
  expect(json(["passages", "books", "--output", "list", "--parts", "2"])).toMatchObject({ passages: 2, parts: 2 });
  expect(json(["build", "list", "--index", "tales"]).documents).toBe(2);
});

test("export writes every hit of a query", () => {
  run(["build", "four.jsonl", "--index", "exported"]);
  const args = ["export", "exported", "-n:1", "--fields", "id,n", "--output", "hits.csv"];
  expect(run(args).stdout).toBe("Exported 3 documents to hits.csv.\n");
  expect(readFileSync(join(folder, "hits.csv"), "utf8").trim().split(/\r?\n/)).toHaveLength(4);
});

test("an export to stdout ends quietly when its reader leaves", async () => {
  run(["build", "-", "--index", "long"], { input: jsonLines(Array(5000).fill({ text: "fox ".repeat(100) })) });
  const child = start(["export", "long", "--output", "-"]);
  const errors = child.stderr.toArray();
  await once(child.stdout, "data");
  child.stdout.destroy();
  expect([await once(child, "close"), await errors]).toEqual([[0, null], []]);
});

test("Ctrl-C stops a build that waits for input, and leaves the index as it was", async () => {
  run(["build", "four.jsonl", "--index", "stopped"]);
  const before = filesIn("stopped");
  const child = start(["build", "-", "--index", "stopped", "--memory", "32"]);
  const errors = child.stderr.toArray();
  const records = Array.from({ length: 12_000 }, (_, n) => ({ text: `word${n} `.repeat(100) }));
  // Once the pipe has taken this much, the build is under way.
  await new Promise((taken) => child.stdin.on("error", () => {}).write(jsonLines(records), taken));
  child.kill("SIGINT");
  expect(await once(child, "close")).toEqual([null, "SIGINT"]);
  expect(String(await errors)).toBe("Interrupted. Nothing was changed.\n");
  expect(filesIn("stopped")).toEqual(before);
}, 20_000);

test("a line of text that is not UTF-8 is not given a column of the JSON that was made from it", () => {
  const input = Buffer.from("tea\ncafé\n", "latin1");
  const { stderr } = run(["build", "-", "--format", "lines", "--index", "latin"], { input });
  expect(stderr).toMatch(/stdin line 2: it is not UTF-8\. Save/);
});
