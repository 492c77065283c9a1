import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { linesOf } from "../../src/cli/session.ts";
import { BIN, commandFolder, jsonLines } from "../support/command.ts";

const NOTES = [
  { id: "a", title: "Foxes", text: "a red fox", kind: "wild", price: 4, seen: "2025-01-05" },
  { id: "b", title: "Owls", text: "a grey owl", kind: "wild", price: 12, seen: "2025-01-20" },
  { id: "c", title: "Red\x1b[2J hens", text: "a red\x1b]0;x\x07 hen\r\n", kind: "tame", price: 15, seen: "2025-02-01" },
];
const fields = { title: "text", text: "text", kind: "keyword", price: "long", seen: "date" };
const { folder, run, json, start, remove } = commandFolder({
  "notes.jsonl": jsonLines(NOTES),
  "schema.json": JSON.stringify({ id: "id", fields }),
  "numbers.jsonl": '{"id":9007199254740993,"big":9007199254740993,"ok":true}\n',
});
const idsOf = ({ hits }) => hits.map(({ id }) => id);
const search = (...args) => json(["search", "notes", ...args]);

beforeAll(() => {
  expect(run(["build", "notes.jsonl", "--index", "notes", "--schema", "schema.json"]).status).toBe(0);
  expect(run(["build", "numbers.jsonl", "--index", "numbers"]).status).toBe(0);
});
afterAll(remove);

test("a hit shows its score, id, title, snippet and other fields", () => {
  expect(run(["search", "notes", "owl"]).stdout.replace(/\d\.\d\d/, "9.99")).toBe(
    " 9.99  b  Owls\n       a grey owl\n       kind: wild  price: 12  seen: 2025-01-20\n1 hit\n",
  );
});

test("a record without text shows its fields, and a long keeps its digits", () => {
  expect(run(["search", "numbers", "*"]).stdout).toContain(
    "9007199254740993\n       big: 9007199254740993  ok: true\n",
  );
  expect(run(["search", "numbers", "*", "--json"]).stdout).toContain('"big":9007199254740993');
});

test("a document cannot drive the terminal", () => {
  expect(run(["search", "notes", "hen"]).stdout).toMatch(/^[ -~\n]*Red hens\n[ -~\n]*$/);
});

test.each([[["-fox red"]], [["-fox", "red"]], [["red", "--top", "5", "-fox"]], [["--json", "--", "-fox", "red"]]])(
  "%j excludes a word",
  (args) => {
    expect(idsOf(JSON.parse(run(["search", "--json", "notes", ...args]).stdout))).toEqual(["c"]);
  },
);

test.each([
  [["red", "--filter", "kind=wild"], ["a"]],
  [["*", "--filter", '{"range":{"price":{"gt":5}}}', "--filter", "kind=wild"], ["b"]],
  [["red", "--search-fields", "title"], ["c"]],
  [["gre", "--prefix"], ["b"]],
  [["red fox AND", "--syntax", "postfix"], ["a"]],
  [["--dsl", '{"ids":{"values":["b"]}}'], ["b"]],
  [["*", "--top", "1", "--offset", "1", "--cache", "0"], ["b"]],
  [
    ["*", "--sort", "kind,-price"],
    ["c", "b", "a"],
  ],
  [["*", "--sort", "price:desc", "--search-after", "[12]"], ["a"]],
])("%j reaches the request", (args, ids) => {
  expect(idsOf(search(...args))).toEqual(ids);
});

test("--no-count leaves the total out, and --fields '' the document", () => {
  expect(search("owl", "--no-count", "--fields", "")).toEqual({
    hits: [{ id: "b", score: expect.any(Number) }],
    version: 1,
  });
});

test("--explain prints the score's parts and the reads", () => {
  expect(run(["search", "notes", "grey owl", "--explain"]).stdout).toMatch(
    /sum of\n.*text:grey {2}\(tf 1, dl 3, .*text:owl.*Read .* in \d+ requests/s,
  );
});

test("buckets are bars, with a figure each", () => {
  const args = ["*", "--top", "0", "--terms", "kind", "--histogram", "seen:month", "--sum", "price"];
  const [whole, half] = ["█".repeat(30), "█".repeat(15).padEnd(30)];
  expect(run(["search", "notes", ...args]).stdout.split("\n")).toEqual([
    "3 hits",
    "",
    "kind",
    `  wild  2  ${whole}  sum(price) 16`,
    `  tame  1  ${half}  sum(price) 15`,
    "seen by month",
    `  2025-01-01  2  ${whole}  sum(price) 16`,
    `  2025-02-01  1  ${half}  sum(price) 15`,
    "sum(price)  31",
    "",
  ]);
});

test("a search that finds nothing suggests indexed words", () => {
  expect(run(["search", "notes", "gray"])).toMatchObject({ status: 0, stdout: 'No hits\nFor "gray", try: grey\n' });
});

describe("lines on stdin", () => {
  test("each gets one line of JSON back before the next is sent, and a bad one does not end the run", async () => {
    const child = start(["search", "notes", "--json", "--filter", "kind=wild"]);
    const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const ask = async (line) => {
      child.stdin.write(`${line}\n`);
      return JSON.parse((await replies.next()).value);
    };
    expect(idsOf(await ask("red\r"))).toEqual(["a"]);
    expect((await ask("{broken")).error).toContain("not JSON");
    expect((await ask('{"tpo":1}')).error).toContain('"tpo"');
    expect(await ask("")).toHaveProperty("hits");
    expect(idsOf(await ask('{"top":1,"offset":1}'))).toEqual(["b"]);
    expect(idsOf(await ask('{"filter":{"term":{"kind":"tame"}}}'))).toEqual([]);
    child.stdin.end();
    expect(await once(child, "close")).toEqual([0, null]);
  });

  test("without --json each is answered in words, and a bad one fails the run at its end", () => {
    const { status, stdout, stderr } = run(["search", "notes", "--syntax", "postfix"], { input: "AND\n\nowl" });
    expect(stdout).toMatch(/^> AND\n> owl\n.* b {2}Owls/);
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/^pigeonhole: .*AND.*\n$/) });
  });

  test("a reader that leaves ends the run quietly", async () => {
    const child = start(["search", "notes", "--json"]);
    const errors = child.stderr.toArray();
    child.stdin.on("error", () => {}).end("red\n".repeat(20_000));
    await once(child.stdout, "data");
    child.stdout.destroy();
    expect([await once(child, "close"), await errors]).toEqual([[0, null], []]);
  });

  test("they are the same however the bytes are cut, and one that is too long or not UTF-8 is an error", async () => {
    const bytes = Buffer.concat([
      Buffer.from("\ufeffcafé\r\n\nfar too long\n"),
      Buffer.of(0xe9, 0x0a),
      Buffer.from("end"),
    ]);
    for (let step = 1; step <= bytes.length; step++) {
      const chunks = Array.from({ length: Math.ceil(bytes.length / step) }, (_, i) =>
        bytes.subarray(i * step, (i + 1) * step),
      );
      const lines = [];
      for await (const some of linesOf(chunks, 10)) lines.push(...some.map((line) => line.message ?? line));
      expect(lines).toEqual([
        "café",
        "",
        expect.stringContaining("limit of 10"),
        expect.stringContaining("UTF-8"),
        "end",
      ]);
    }
  });
});

// `script` lends the command a terminal. Its flags are util-linux's.
describe.runIf(process.platform === "linux")("on a terminal", () => {
  function onTerminal(args, { input = "", NO_COLOR = "" } = {}) {
    const env = { ...process.env, TERM: "xterm", NO_COLOR, NODE: process.execPath, BIN };
    const options = { cwd: folder, env, input, encoding: "utf8" };
    return spawnSync("script", ["-qec", `"$NODE" "$BIN" ${args}`, "/dev/null"], options).stdout;
  }

  test("matches are coloured, unless NO_COLOR is set", () => {
    expect(onTerminal("search notes owl")).toContain("a grey \x1b[1;33mowl\x1b[0m");
    expect(onTerminal("search notes owl", { NO_COLOR: "1" })).toMatch(/^[ -~\r\n]*a grey owl[ -~\r\n]*$/);
  });

  test("a search without a query prompts for one", () => {
    expect(onTerminal("search notes", { input: "owl\n\x04", NO_COLOR: "1" })).toMatch(/Type a query.*> .*a grey owl/s);
  });

  test("an export is refused, since its text is written as it is", () => {
    expect(onTerminal("export notes --output - --format csv")).toMatch(
      /^pigeonhole: Data is not written to a terminal/,
    );
  });

  test("a build shows its progress, and erases it before the report", () => {
    const output = onTerminal("build notes.jsonl --index shown");
    expect(output).toContain("Indexing: 3 documents");
    expect(output).toContain("(100%)\r\x1b[KInferred types");
  });
});
