import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { served } from "../support/server.ts";
import { pythonWith } from "../support/venv.ts";

test("the official Python client searches, counts, aggregates and pages", async () => {
  const python = pythonWith("opensearch-py", ["opensearch-py==3.2.0"]);
  const { server } = await served({ token: "secret" });
  const { stdout } = await promisify(execFile)(python, [
    fileURLToPath(new URL("client.py", import.meta.url)),
    server.url,
  ]);
  expect(JSON.parse(stdout)).toEqual({
    ping: true,
    count: 3,
    q: ["e"],
    get: "Oak chair",
    pages: [[45, 60], [80, 120], [200]],
    msearch: [3, 5],
    hits: ["Oak chair"],
    buckets: [
      ["Acme", 45],
      ["Birch", 80],
    ],
    absent: "index_not_found_exception",
    write: "illegal_argument_exception",
  });
});
