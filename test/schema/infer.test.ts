import fc from "fast-check";
import { expect, test } from "vitest";
import { dateOrders } from "../../src/schema/dates.ts";
import { keepsType } from "../../src/schema/infer.ts";
import { toKey } from "../../src/schema/values.ts";
import { openSource } from "../../src/sources/open.ts";
import { read, readFile } from "../sources/read.ts";

const SHORT = { type: "text", analyzer: "standard", keyword: true };
const LONG = { type: "text", analyzer: "standard" };

async function fieldFor(...literals) {
  return (await readFile("a.jsonl", literals.map((literal) => `{"v": ${literal}}\n`).join(""))).schema.fields.v;
}

test.each([
  [["1", "null", "-9223372036854775808", "9223372036854775807"], { type: "long" }],
  [["1", "2.0", "1.7976931348623157e308"], { type: "double" }],
  [["9223372036854775808"], SHORT],
  [["9007199254740993", "0.5"], SHORT],
  [["1e999"], SHORT],
  [['"007"'], SHORT],
  [['"12"', "12"], SHORT],
  [["true", "[false, null]"], { type: "boolean" }],
  [["true", "1"], SHORT],
  [['"2025-03-04"', '"2025-03-04T09:30:00.5+01:00"', '"4 March 2025"'], { type: "date" }],
  [['"2025-02-30"'], SHORT],
  [['"2025"'], SHORT],
  [['"03\\/04\\/2025"', '"25/04/2025"'], { type: "date", format: "dmy" }],
  [['"03/04/2025"', '"04/25/2025"'], { type: "date", format: "mdy" }],
  [['"03/04/2025"', '"04/25/2025"', '"25/04/2025"'], SHORT],
  [[`"${"\\u00e9".repeat(126)}\\ud83d\\ude80"`], SHORT],
  [[`"${"\\u00e9".repeat(128)}\\n"`, "1"], LONG],
  [["null", "[]", "{}"], undefined],
])("%j is %j, in either order", async (literals, field) => {
  expect(await fieldFor(...literals)).toEqual(field);
  expect(await fieldFor(...literals.toReversed())).toEqual(field);
});

test("dates that never show their order are refused with the setting that settles it", async () => {
  await expect(fieldFor('"03/04/2025"')).rejects.toThrow(/a\.jsonl, field "v": "03\/04\/2025" .* "format": "dmy"/);
});

test("the kernel takes for an ISO date just what the date reader does", async () => {
  const digits = (...values) => fc.constantFrom(...values);
  const parts = fc.tuple(
    digits("1900", "2000", "2023", "2024", "20x4"),
    digits("-00", "-02", "-04", "-08", "-12", "-13"),
    digits("-00", "-28", "-29", "-30", "-31", "-32"),
    digits("", "T23:59:59", " 00:00:00", "T24:00:00", "T10:60:00", "T10:00:60", "T10:00"),
    digits("", "", ".", ".123456", "Z", "+14:00", "-19:00", "+01:60", "Zz"),
  );
  const texts = fc.sample(parts, { seed: 4, numRuns: 3000 }).map((all) => all.join(""));
  const { types } = await read([Object.fromEntries(texts.map((text) => [text, text]))]);
  expect(types).toEqual(Object.fromEntries(texts.map((text) => [text, dateOrders(text) ? "date" : "text"])));
});

test("fields and types equal those of a naive walk over the records", async () => {
  const key = fc.constantFrom("a", "b", "a.b", 'q"\\', "é", "__proto__", "constructor");
  const leaf = fc.constantFrom(1, -20, 0.5, true, null, "x", '"}', "é".repeat(129), "2025-03-04");
  const objectOf = (values) => fc.array(fc.tuple(key, values), { maxLength: 3 }).map(Object.fromEntries);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, leaf, fc.array(tie("value"), { maxLength: 3 }), objectOf(tie("value"))),
  }));
  await fc.assert(
    fc.asyncProperty(fc.array(objectOf(value), { minLength: 1 }), async (records) => {
      const values = new Map();
      const walk = (item, path) => {
        if (Array.isArray(item)) for (const inner of item) walk(inner, path);
        else if (typeof item === "object")
          for (const [name, inner] of Object.entries(item ?? {})) walk(inner, [...path, name]);
        else values.set(path.join("."), [...(values.get(path.join(".")) ?? []), item]);
      };
      walk(records, []);
      const naive = (all) => {
        if (all.every((item) => typeof item === "number"))
          return { type: all.every(Number.isInteger) ? "long" : "double" };
        if (all.every((item) => item === true)) return { type: "boolean" };
        if (all.every((item) => item === "2025-03-04")) return { type: "date" };
        return all.some((item) => Buffer.byteLength(String(item)) > 256) ? LONG : SHORT;
      };
      const { fields } = (await read(records)).schema;
      expect(new Map(Object.entries(fields))).toEqual(new Map([...values].map(([name, all]) => [name, naive(all)])));
    }),
    { seed: 5, numRuns: 200 },
  );
});

test("a value keeps a field's type just if inference from both would give that type", async () => {
  const later = ["3", "3.0", "1e2", "9007199254740993", '"007"', '"2025"', '"true"', "false", '"4 March 2025"'];
  for (const first of ["1", "0.5", "true", '"2025-03-04"']) {
    const field = await fieldFor(first);
    for (const literal of later) {
      const text = literal.replaceAll('"', "");
      const fits = await (async () => toKey(field, text))().then(
        () => true,
        () => false,
      );
      const kept = (await fieldFor(first, literal)).type === field.type;
      expect([first, literal, fits && keepsType(field, text, text !== literal)]).toEqual([first, literal, kept]);
    }
  }
});

test("a sample is final only if it saw every record", async () => {
  const records = Array.from({ length: 50_000 }, (_, n) => ({ value: n < 49_999 ? n : "last" }));
  const source = await openSource(records);
  expect(await source.infer("sample")).toEqual({
    schema: { fields: { value: { type: "long" } } },
    inferred: ["value"],
    final: false,
  });
  expect(await source.infer("whole")).toEqual({
    schema: { fields: { value: SHORT } },
    inferred: ["value"],
    final: true,
  });
  expect((await read(records.slice(0, 9), {}, "sample")).final).toBe(true);
});

test("a sample that cannot tell the order of dates looks at the whole", async () => {
  const records = Array.from({ length: 20_000 }, (_, n) => ({ day: n < 19_999 ? "03/04/2025" : "25/04/2025" }));
  expect((await read(records, {}, "sample")).schema.fields.day).toEqual({ type: "date", format: "dmy" });
});

test("too many fields are refused", async () => {
  const record = Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`k${n}`, n]));
  await expect(read([record])).rejects.toThrow(/limit of 4096 fields/);
});
