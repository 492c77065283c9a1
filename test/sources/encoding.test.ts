import { expect, test } from "vitest";
import { readFile } from "./read.ts";

const LINES = { format: "lines" };
const TEXT = "Cæsar’s “café” costs €5";
const IN_1252 = Buffer.from("C\xe6sar\x92s \x93caf\xe9\x94 costs \x805", "latin1");
const utf16 = Buffer.from(`\ufeff${TEXT}`, "utf16le");

test.each([
  ["utf-8", Buffer.from(`\ufeff${TEXT}`)],
  ["utf-16le", utf16],
  ["utf-16be", Buffer.from(utf16).swap16()],
  ["windows-1252", IN_1252],
])("%s is recognised", async (encoding, bytes) => {
  const { records, report } = await readFile("a.txt", bytes, LINES);
  expect(records).toEqual([{ text: TEXT }]);
  expect(report.decoded).toEqual(encoding === "utf-8" ? [] : [{ file: expect.any(String), encoding }]);
});

test("a byte-order mark wins over the given encoding, which wins over the rule", async () => {
  expect((await readFile("a.txt", utf16, { ...LINES, encoding: "latin1" })).records).toEqual([{ text: TEXT }]);
  expect((await readFile("a.txt", "é", { ...LINES, encoding: "latin1" })).records).toEqual([{ text: "Ã©" }]);
  expect((await readFile("a.txt", IN_1252, { ...LINES, encoding: "utf8" })).records[0].text).toMatch(/^C\ufffdsar/);
});

test("a character across two chunks is still UTF-8", async () => {
  const text = `a${"🚀図".repeat(200_000)}`;
  const { records, report } = await readFile("a.txt", text, LINES);
  expect([records[0].text === text, report.decoded]).toEqual([true, []]);
});

test("one bad byte at the end of a long file decides for all of it, and is suspect", async () => {
  const bytes = Buffer.concat([Buffer.from(`plain\ncafé\n${"x".repeat(2_000_000)}\n`), Buffer.of(0xe9)]);
  const { records, report } = await readFile("a.txt", bytes, LINES);
  expect(records[1].text).toBe("cafÃ©");
  expect(report.decoded[0].suspect).toEqual({
    reason: "parts of it are UTF-8",
    records: 1,
    examples: [expect.stringMatching(/a\.txt line 2$/)],
  });
});

test.each([
  ["shift_jis", "82b182f182c982bf82cd", "こんにちは"],
  ["windows-1251", "cff0e8e2e5f2", "Привет"],
])("%s is suspect until it is named", async (encoding, hex, text) => {
  expect((await readFile("a.txt", Buffer.from(hex, "hex"))).report.decoded[0].suspect.records).toBe(1);
  const named = await readFile("a.txt", Buffer.from(hex, "hex"), { encoding });
  expect([named.records[0].text, named.report.decoded[0].suspect]).toEqual([text, undefined]);
});

test("real Western text is not suspect, nor is a book for its name", async () => {
  const text =
    "\xab\xa0l'\xe9t\xe9\x85\xa0\xbb \x84Fu\xdf\x93 CAF\xc9\x92S informa\xe7\xf5es \xfe\xfd\xf0a \x97\x97\x97\x97\x97\x97";
  expect((await readFile("Привет.txt", Buffer.from(text, "latin1"))).report.decoded[0].suspect).toBeUndefined();
});

test("JSON Lines have no fallback", async () => {
  expect((await readFile("a.jsonl", Buffer.from('{"a":"\xe9"}', "latin1"))).report.decoded).toEqual([]);
});

test("what is not text is refused by name", async () => {
  await expect(readFile("a.csv", "PK\x03\x04rest")).rejects.toThrow(/is a zip archive or an Office file/);
  await expect(readFile("a.txt", utf16.subarray(2))).rejects.toThrow(/--encoding utf-16le/);
  await expect(readFile("a.txt", "x", { encoding: "klingon" })).rejects.toThrow(/no encoding "klingon"/);
});
