import { isUtf8 } from "node:buffer";
import { describe, expect, test } from "vitest";
import { BadRecord } from "../../src/split/problems.ts";
import { SplitWriter } from "../../src/split/writer.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { dice, seeds } from "../support/generators.ts";
import { idsOf, indexOf, linesFile } from "../support/indexes.ts";

const KEYS = ["a", "b", "c"];
const PATHS = KEYS.flatMap((a) => [a, ...KEYS.flatMap((b) => [`${a}.${b}`, ...KEYS.map((c) => `${a}.${b}.${c}`)])]);
const schema = { fields: Object.fromEntries(PATHS.map((path) => [path, { type: "keyword" }])) };
const STRING_PARTS = [
  ...["x", " ", "sixteen bytes ok", "é", "€", "🚀", "\u007f", "\u07ff", "\u0800", "\ud7ff", "\ue000", "\u{10ffff}"],
  ...String.raw`\" \\ \/ \b \f \n \r \t \u0000 \u007F \u0080 \u07fF \u0800 \uFFFF \ud83d\ude80 \uDBFF\uDFFF`.split(" "),
];
const LITERALS = ["true", "false", "null", "0", "-0", "7", "-12.50", "1e5", "1E+5", "0.5e-7", "12345678901234567890"];

/** A line of JSON as other programs might write it, and its values by path, numbers as they are written. */
function lineOf({ times, zipf, pick, chance }) {
  const values = [];
  const spaced = (text) => pick(["", "", "", " ", "\t", " \r "]) + text + pick(["", "", "", " "]);
  function object(path, depth) {
    const keys = KEYS.filter(() => chance(0.6));
    const spelt = (key) => (chance(0.1) ? `\\u00${key.charCodeAt(0).toString(16)}` : key);
    return `{${keys.map((key) => `${spaced(`"${spelt(key)}"`)}:${value([...path, key], depth)}`).join(",") || spaced("")}}`;
  }
  function value(path, depth) {
    if (depth < 5 && chance(0.2)) return spaced(`[${times(zipf(4), () => value(path, depth + 1)).join(",")}]`);
    if (path.length < 3 && chance(0.3)) return spaced(object(path, depth + 1));
    const text = chance(0.3) ? pick(LITERALS) : `"${times(zipf(9), () => pick(STRING_PARTS)).join("")}"`;
    if (text !== "null") values.push([path.join("."), text[0] === '"' ? JSON.parse(text) : text]);
    return spaced(text);
  }
  return { line: spaced(object([], 1)), values };
}

const MARKS = [
  ...Buffer.from('{}[]:,"\\u-+.e01tn \t\0\x1f'),
  0x80,
  0xbf,
  0xc0,
  0xc2,
  0xe0,
  0xed,
  0xa0,
  0xf0,
  0xf4,
  0x90,
  0xf5,
];

function mutated({ below, pick }, line) {
  const bytes = [...Buffer.from(line)];
  bytes.splice(below(bytes.length), pick([0, 1, 1, 2, 1000]), ...pick([[], [pick(MARKS)], [pick(MARKS)]]));
  return Buffer.from([...bytes, 0x0a]);
}

function isRecord(bytes) {
  try {
    return isUtf8(bytes) && (/^\s*$/.test(String(bytes)) || JSON.parse(String(bytes))?.constructor === Object);
  } catch {
    return false;
  }
}

describe.each(seeds(1))("seed %i", (seed) => {
  test("every value of a line is indexed under its path as JSON.parse reads it", async () => {
    const roll = dice(seed);
    const lines = roll.times(400, () => lineOf(roll));
    const index = await indexOf([linesFile(["{}", ...lines.map(({ line }) => line)])], { schema });
    const holders = new Map();
    for (const [i, { values }] of lines.entries()) {
      for (const key of new Set(values.map((pair) => JSON.stringify(pair))))
        holders.set(key, [...(holders.get(key) ?? []), String(i + 1)]);
    }
    for (const [key, ids] of holders) {
      const [path, value] = JSON.parse(key);
      expect(await idsOf(index, { term: { [path]: value } }), key).toEqual(ids);
    }
  });

  test("a changed line is refused as JSON just when JSON.parse or strict UTF-8 refuses it", () => {
    const roll = dice(seed);
    const writer = new SplitWriter(new MemoryStorage(), { schema, shards: 1, own: [] });
    const verdicts = { true: 0, false: 0 };
    for (let i = 0; i < 20_000; i++) {
      const bytes = mutated(roll, lineOf(roll).line);
      let refusal = "";
      try {
        writer.addLines(bytes, i, i, true);
      } catch (error) {
        if (!(error instanceof BadRecord)) throw error;
        refusal = error.message;
      }
      if (refusal.includes("stands twice")) continue;
      if (isRecord(bytes) !== !refusal) expect.unreachable(`${bytes.toString("latin1")} was met with: ${refusal}`);
      verdicts[String(!refusal)]++;
    }
    expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(2000);
  });
});

test("a document number and a position that do not fit 32 bits together both come back", async () => {
  const records = Array.from({ length: 5000 }, (_, n) => ({ id: `d${n}`, text: "end far" }));
  records[4998].text = `${"far ".repeat(1_100_000)}end end`;
  const index = await indexOf(records);
  expect(await idsOf(index, '"far far end end"')).toEqual(["d4998"]);
  expect(await idsOf(index, '"end far"')).toHaveLength(4999);
});
