import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { writePassages } from "../../src/sources/passages.ts";
import { openWritableStorage } from "../../src/storage/open.ts";
import { awsEnvironment, startMoto } from "../support/moto.ts";
import { read } from "./read.ts";

let moto: Awaited<ReturnType<typeof startMoto>>;
const LINES = Array.from({ length: 200_000 }, (_, n) => `{"n":${n},"a":"b"}`);

beforeAll(async () => {
  moto = await startMoto();
  for (const [name, value] of Object.entries(awsEnvironment(moto.endpoint))) vi.stubEnv(name, value);
  await moto.createBucket("inputs");
  const storage = await openWritableStorage("s3://inputs");
  const files = {
    "orders/year=2024/a b.csv": "n;price\n1;2,5\n",
    "orders/year=2025/b.csv.gz": gzipSync("n,price\n2,3.5\n"),
    "orders/_temporary/c.csv": "n\n9\n",
    "orders-old/d.csv": "n\n9\n",
    "large.jsonl": LINES.join("\n"),
    "books/a.txt": "Title\n\nOne\n\nTwo",
  };
  for (const [name, content] of Object.entries(files)) await storage.put(name, Buffer.from(content));
  await storage.close();
});

afterAll(async () => {
  vi.unstubAllEnvs();
  await moto.stop();
});

test.each(["s3://inputs/orders", "s3a://inputs/orders/"])("%s is read as a folder", async (location) => {
  expect((await read(location)).records).toEqual([
    { n: 1, price: 2.5, year: 2024 },
    { n: 2, price: 3.5, year: 2025 },
  ]);
});

test("an object is read as a file", async () => {
  expect((await read("s3://inputs/large.jsonl", {}, "sample")).lines.join() === LINES.join()).toBe(true);
  await expect(read("s3://inputs/large")).rejects.toThrow("s3://inputs/large does not exist.");
});

test("a reading list is written to a bucket and read from it", async () => {
  await writePassages({ input: "s3://inputs/books", output: "s3://inputs/list", parts: 2 });
  const { lines } = await read("s3://inputs/books");
  for (const location of ["s3://inputs/list", "s3a://inputs/list/passages"]) {
    expect(await read(location)).toMatchObject({ lines, report: { promised: 3 } });
  }
});
