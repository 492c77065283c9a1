import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { Input, writeVLong } from "../../src/hadoop/writable.ts";
import { withoutMarkers } from "./naive.ts";

const DATA = resolve("../shared/data/hadoop");
const SHAKESPEARE = join(DATA, "Shakespeare.txt.gz");
const CLI = join(process.env.PIGEONHOLE_DIST ?? "dist", "cli.js");
const expected = JSON.parse(readFileSync(join(DATA, "shakespeare-expected.json"), "utf8"));
const root = mkdtempSync(join(tmpdir(), "hadoop-"));
afterAll(() => rmSync(root, { recursive: true }));

const hadoop = (args, input = "") =>
  execFileSync("node", [CLI, "hadoop", ...args], { input, stdio: "pipe" }).toString();
const rowsOf = (name) =>
  readFileSync(join(DATA, name), "utf8")
    .trim()
    .split("\n")
    .map((row) => row.split("\t"));

function build(input, partitions) {
  const output = mkdtempSync(join(root, "parts-"));
  hadoop(["build", "--input", input, "--output", output, "--partitions", `${partitions}`, "--threads", "3"]);
  return output;
}

test("VLongs are Hadoop's, and one past 2^53 is refused", () => {
  for (const [value, hex] of rowsOf("vlong.tsv").slice(1)) {
    const read = () => new Input(Buffer.from(hex, "hex")).vlong();
    if (BigInt(value) < -(2n ** 53n) || BigInt(value) >= 2n ** 53n) expect(read).toThrow(/past 2\^53/);
    else {
      const bytes = Buffer.alloc(9);
      expect(bytes.toString("hex", 0, writeVLong(bytes, 0, Number(value)))).toBe(hex);
      expect(read()).toBe(Number(value));
    }
  }
});

test.each([1, 3])("%i parts equal Hadoop's but for the sync marker, and Hadoop's can be read", (partitions) => {
  const input = join(DATA, "input.txt");
  const golden = join(DATA, `partitions-${partitions}`);
  const contents = (folder) => readdirSync(golden).map((name) => withoutMarkers(readFileSync(join(folder, name))));
  expect(contents(build(input, partitions))).toEqual(contents(golden));
  const rows = rowsOf(`partitions-${partitions}.tsv`);
  const { parts, term } = JSON.parse(hadoop(["check", golden, "--term", "red", "--json"]));
  expect(parts.reduce((sum, { terms }) => sum + terms, 0)).toBe(rows.length);
  expect(term.map(({ postings, hex }) => [postings.map((posting) => posting.join(":")).join(" "), hex])).toEqual(
    rows.filter((row) => row[1] === "red").map((row) => row.slice(3)),
  );
  expect(hadoop(["search", "--index", golden, "--collection", input], "kite red AND flew AND\n")).toBe(
    "1 hit\n0\tThe red kite flew over the white wall.\n",
  );
});

test.each([1, 4, 7])("Shakespeare in %i parts gives the expected answers", (partitions) => {
  const plain = join(root, `shakespeare-${partitions}.txt`);
  writeFileSync(plain, gunzipSync(readFileSync(SHAKESPEARE)));
  const index = build(partitions === 4 ? SHAKESPEARE : plain, partitions);
  const queries = ["red AND", ...expected.queries.map(({ query }, i) => (i % 2 ? JSON.stringify({ query }) : query))];
  const args = ["search", "--index", index, "--collection", SHAKESPEARE, "--json", "--threads", "3"];
  const [refused, ...answers] = hadoop(args, queries.join("\n")).trim().split("\n").map(JSON.parse);
  expect(refused.error).toMatch(/two operands/);
  expect(answers).toEqual(
    expected.queries.map(({ hits, first10 }) => ({
      total: hits,
      hits: first10.map(({ doc, line }) => ({ id: `${doc}`, score: 0, doc: { text: line } })),
    })),
  );
  const { parts, term } = JSON.parse(hadoop(["check", index, "--term", "pluck", "--json"]));
  const sum = (figure) => parts.reduce((total, part) => total + part[figure], 0);
  expect([sum("tokens"), sum("postings")]).toEqual([expected.totals.tokens, expected.totals.postings]);
  if (partitions > 1) return;
  const bytes = withoutMarkers(readFileSync(join(index, "part-00000")));
  expect(createHash("sha256").update(bytes).digest("hex")).toBe(expected.onePartition.sha256WithSyncMarkersZeroed);
  expect(term[0].hex).toBe(expected.onePartition.valueHex.pluck);
});
