import { readdirSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { openSource } from "../../src/sources/open.ts";
import { folderOf, read } from "./read.ts";

test("a program's records keep their big integers and dates", async () => {
  const { lines, types } = await read([{ big: 2n ** 63n - 1n, at: new Date(0), gone: undefined, list: [1.5, null] }]);
  expect(lines).toEqual(['{"big":9223372036854775807,"at":"1970-01-01T00:00:00.000Z","list":[1.5,null]}']);
  expect(types).toEqual({ big: "long", at: "date", list: "double" });
});

const cycle = {};
cycle.self = cycle;

test.each([
  [{ a: { b: Number.NaN } }, /record 2, field "a\.b": NaN cannot be stored/],
  [{ a: [new Map()] }, /record 2, field "a": a value of type Map/],
  [{ a: [undefined] }, /type Undefined/],
  [{ a: Buffer.of(1) }, /type Uint8Array/],
  [{ a: () => 1 }, /type Function/],
  [{ a: new Date(Number.NaN) }, /Date is invalid/],
  [cycle, /contains itself/],
  [[1], /record 2: a record must be a plain object/],
])("a value that JSON would bend is refused with its place (%#)", async (record, message) => {
  await expect(read([{}, record])).rejects.toThrow(message);
});

test("a stream larger than memory holds is replayed from a file that has no name", async () => {
  const temporary = folderOf();
  vi.stubEnv("TMPDIR", temporary);
  onTestFinished(() => vi.unstubAllEnvs());
  const seen = [];
  async function* records() {
    for (let n = 0; n < 120; n++) yield { n, text: "x".repeat(100_000) };
    seen.push(readdirSync(temporary));
  }
  expect((await read(records())).records.map(({ n }) => n)).toEqual([...Array(120).keys()]);
  expect(seen).toEqual([[]]);
});

test("a stream that failed fails again, and never looks as if it had ended", async () => {
  function* records() {
    yield { a: 1 };
    throw new Error("connection lost");
  }
  const source = await openSource(records());
  await expect(source.infer("sample")).rejects.toThrow("connection lost");
  await expect(source.infer("whole")).rejects.toThrow("connection lost");
});
