import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { commandFolder } from "../support/command.ts";

const rules = (threshold) =>
  JSON.stringify({ threshold, fields: [{ name: "zip", comparator: "levenshtein", max: 1, weight: 2 }] });
const { folder, run, json, remove } = commandFolder({
  "people.csv": "no,zip\na,1234\nb,1235\nc,9999\n",
  "batch.csv": "no,zip\nx,0234\n",
  "rules.json": rules(2),
  "unreachable.json": rules(3),
});
const MATCH = ["match", "people", "batch.csv", "--rules", "rules.json"];

beforeAll(() => void run(["build", "people.csv", "--index", "people", "--id", "no", "--rules", "rules.json"]));
afterAll(remove);

test("it writes the pairs, and prints the plan and the parity", () => {
  const { status, stdout } = run([...MATCH, "--output", "pairs.csv", "--explain", "--parity"]);
  expect(readFileSync(join(folder, "pairs.csv"), "utf8")).toBe("reference_id,batch_id,score,score_zip\na,x,2,2\n");
  expect(stdout).toMatch(/zip +2 +probed.*Found 1 pair for 1 record among the 3 documents.*agree on all 1 pair/s);
  expect(status).toBe(0);
});

test("rows on stdout stand alone, and the batch may come from stdin", () => {
  const args = ["match", "people", "-", "--rules", "rules.json", "--output", "-"];
  const { stdout, stderr } = run(args, { input: '{"no":"y","zip":9990}\n' });
  expect(stdout).toBe('{"reference_id":"c","batch_id":"y","score":2}\n');
  expect(stderr).toMatch(/Found 1 pair/);
});

test("with no batch it reports duplicates and clusters", () => {
  const report = json(["match", "people", "--rules", "rules.json", "--output", "own.csv", "--clusters", "groups.csv"]);
  expect(report).toMatchObject({ records: 3, matches: 1, clusters: 1 });
});

test("bad rules fail by name, and leave no file", () => {
  const { status, stderr } = run([...MATCH.with(4, "unreachable.json"), "--output", "none.csv"]);
  expect(stderr).toMatch(/unreachable.json: the "threshold" of 3 cannot be reached/);
  expect([status, existsSync(join(folder, "none.csv"))]).toEqual([1, false]);
});
