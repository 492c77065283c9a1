import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { add, build, exportHits, match, matchCandidates, matchPairs, merge } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { counting, indexOf, linesFile, opened, testFolder } from "../support/indexes.ts";

const one = (level, name = "v") => ({ threshold: 1, fields: [{ name, weight: 1, ...level }] });
const EXACT = one({ comparator: "exact" });
const csv = (...lines) => linesFile(lines, "records.csv");
const named = ({ pairs }) => pairs.map(({ referenceId, batchId }) => `${referenceId}~${batchId}`);
const linesOf = (path) => readFileSync(path, "utf8").trimEnd().split("\n");

async function collected(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}

const PEOPLE = [
  { id: "a", name: "Martha Jones", city: "Leeds" },
  { id: "b", name: "Marhta Jones", city: "York" },
  { id: "c", name: "Donna Noble", city: "Leeds" },
  { id: "d", name: "Marhta Jonas", city: "York" },
  { id: "e", name: "Donna Nobel", city: null },
];
const RULES = {
  threshold: 3,
  fields: [
    { name: "name", comparator: "levenshtein", max: 2, weight: 3 },
    { name: "city", comparator: "exact", weight: 1 },
  ],
};
const BATCH = [{ id: "x", name: "martha  JONES ", city: "york" }];

describe("comparators", () => {
  test.each([
    [{ comparator: "exact" }, " New\tYORK ", "new  york", true],
    [{ comparator: "exact" }, " ", " ", false],
    [{ comparator: "exact" }, "Łódź", "lodz", false],
    [{ comparator: "exact", foldAccents: true }, "Łódź-Süd", "lodz-sud", true],
    [{ comparator: "levenshtein", max: 1 }, "abcd", "abdc", false],
    [{ comparator: "levenshtein", max: 2 }, "abcd", "abdc", true],
    [{ comparator: "levenshtein", max: 1 }, "a😀", "ab", true],
    [{ comparator: "levenshtein", max: 3 }, "a", "", false],
    [{ comparator: "jaro_winkler", min: 0.961 }, "MARTHA", "MARHTA", true],
    [{ comparator: "jaro_winkler", min: 0.962 }, "MARTHA", "MARHTA", false],
    [{ comparator: "jaro_winkler", min: 0.84 }, "DWAYNE", "DUANE", true],
    [{ comparator: "jaro_winkler", min: 0.841 }, "DWAYNE", "DUANE", false],
    [{ comparator: "jaro_winkler", min: 0.9444 }, "abcdef", "bcadef", true],
    [{ comparator: "jaro_winkler", min: 0.67 }, "abcdwxyz", "abcdefgh", false],
    [{ comparator: "jaro_winkler", min: 0.99 }, `${"a".repeat(300)}b`, "a".repeat(255).padEnd(300, "a"), true],
    [{ comparator: "jaccard", min: 0.5 }, "red, red fox", "fox—grey—red—owl", true],
    [{ comparator: "jaccard", min: 0 }, "--", "--", false],
    [{ comparator: "number", max: 0.1 }, "1.1", "1", true],
    [{ comparator: "number", max: 1 }, "$1,249.50", "1249", true],
    [{ comparator: "number", max: 1 }, "n/a", "n/a", false],
    [{ comparator: "date", max: 1 }, "20250228", "1 March 2025", true],
    [{ comparator: "date", max: 1 }, "2025-02-27", "2025-03-01", false],
    [{ comparator: "date", max: 0, format: "dmy" }, "2025-04-03", "03/04/2025", true],
  ])("%j on %j and %j agrees: %s", async (level, a, b, agrees) => {
    const index = await indexOf([{ id: "r", v: a }], { schema: { fields: { v: "keyword" } } });
    for (const scan of [false, true]) {
      expect((await match({ index, rules: one(level), batch: [{ id: "b", v: b }], scan })).matches).toBe(
        Number(agrees),
      );
    }
  });
});

describe("values as written", () => {
  test.each([
    ["leading zeros in the batch", ["7", "8"], ["007", "8"], ["1~1"]],
    ["leading zeros in the reference", ["007", "8"], ["7", "007"], ["0~1"]],
    ["trailing zeros", ["1.50", "2.5"], ["1.5", "1.50", "2.50"], ["0~1"]],
    ["minus zero", ["-0", "1"], ["0", "-0"], ["0~1"]],
    ["integers past 2^53", ["9007199254740992", "9007199254740993"], ["9007199254740993"], ["1~0"]],
    ["dates with slashes", ["25/03/2025", "01/02/2025"], ["01/02/2025", "02/01/2025"], ["1~0"]],
    [
      "dates with times",
      ["2025-03-25 10:00", "2025-03-25 11:00:00"],
      ["2025-03-25 10:00", "2025-03-25 11:00:00"],
      ["0~0", "1~1"],
    ],
    ["decimal commas", ["1.249,50", "3,5"], ["3,5", "1.249,50", "3,50"], ["1~0", "0~1"]],
    ["booleans", ["TRUE", "false"], ["true", "yes"], ["0~0"]],
  ])("%s are compared alike, built with rules or without", async (_, reference, values, expected) => {
    const [input, batch] = [reference, values].map((cells) => csv("id;v", ...cells.map((cell, i) => `${i};${cell}`)));
    for (const rules of [undefined, EXACT]) {
      expect(named(await match({ index: await indexOf(input, { rules }), batch, rules: EXACT }))).toEqual(expected);
    }
  });

  test("a long that a later add spells otherwise keeps its spelling, also after a merge", async () => {
    const index = new MemoryStorage();
    await build({ index, input: [{ id: "a", v: 7 }] });
    await add({ index, input: linesFile(['{"id":"b","v":"007"}', '{"id":"c","v":7.0}']) });
    const batch = linesFile(['{"id":"x","v":7}', '{"id":"y","v":"007"}', '{"id":"z","v":7.0}']);
    expect(named(await match({ index, batch, rules: EXACT }))).toEqual(["a~x", "b~y", "c~z"]);
    await merge({ index });
    expect(named(await match({ index, batch, rules: EXACT }))).toEqual(["a~x", "b~y", "c~z"]);
  });

  test("building with rules keeps a table's spelling of dates, and without them their nearness is refused", async () => {
    const rules = one({ comparator: "levenshtein", max: 1 });
    const input = csv("id,v", "r,25/03/2025");
    const batch = csv("id,v", "valid,26/03/2025", "mistyped,25/33/2025");
    expect(named(await match({ index: await indexOf(input, { rules }), batch, rules }))).toEqual([
      "r~valid",
      "r~mistyped",
    ]);
    const index = await indexOf(input);
    await failsWith(match({ index, batch: csv("id,v", "x,26/03/2025"), rules }), "input", /"v".*missed.*--rules/);
    expect((await match({ index, batch, rules: EXACT })).notes).toEqual([
      expect.stringMatching(/"v" as a date.*--rules/),
    ]);
  });

  test.each([
    ["dates with a format, and a batch of slips", ["25/03/2025", "01/02/2025"], ["25/33/2025"]],
    ["dates with a format, and no batch", ["25/03/2025", "01/02/2025"], undefined],
    ["dates with names", ["25 March 2025"], ["25 Marc 2025", "26 March 2025", "25 Mbrch 2025"]],
    ["decimal commas", ["1.249,50"], ["1.249,5", "1.248,50", "1.24x,50"]],
  ])("the nearness of text that the index did not keep is refused: %s", async (_, reference, values) => {
    const [input, batch] = [reference, values].map(
      (cells) => cells && csv("id;v", ...cells.map((cell, i) => `${i};${cell}`)),
    );
    const rules = one({ comparator: "levenshtein", max: 1 });
    await failsWith(match({ index: await indexOf(input), batch, rules }), "input", /"v".*missed.*--rules/);
  });

  test("dates that the index kept as written are compared only so", async () => {
    const input = ["25/03/2025", "01/02/2025", "2025-03-26"].map((v, id) => ({ id, v }));
    const batch = ["25/33/2025", "1/2/2025", "26/03/2025"].map((v, id) => ({ id, v }));
    const report = await match({
      index: await indexOf(input),
      batch,
      rules: one({ comparator: "levenshtein", max: 1 }),
    });
    expect([named(report), report.notes]).toEqual([["0~0", "0~2"], []]);
  });

  test("a date that could be two is only text to a comparator of text", async () => {
    const index = await indexOf([{ id: "r", v: "2025-04-03" }]);
    expect(named(await match({ index, batch: csv("id,v", "x,03/04/2025", "y,2025-04-03"), rules: EXACT }))).toEqual([
      "r~y",
    ]);
  });

  test("a number agrees with itself where the index holds its column as strings", async () => {
    const table = csv("id;v", "a;1.234", "b;2,5", "c;unknown");
    const rules = one({ comparator: "number", max: 0 });
    expect(named(await match({ index: await indexOf(table), batch: table, rules }))).toEqual(["a~a", "b~b"]);
  });

  test("building with rules leaves a table's numbers what its decimal mark makes them", async () => {
    const levels = [
      { comparator: "exact", weight: 2 },
      { comparator: "number", max: 1, weight: 1 },
    ];
    const rules = { threshold: 1, fields: [{ name: "v", levels }] };
    const index = await indexOf(csv("id;v", "a;1.000", "b;2,5"), { rules });
    expect(named(await match({ index, batch: csv("id;v", "x;999", "y;2,5"), rules }))).toEqual(["a~x", "b~y"]);
  });

  test("dates that only a schema makes dates are found as they were written", async () => {
    const table = csv("id,v", "a,20250325");
    const index = await indexOf(table, { schema: { fields: { v: "date" } } });
    expect(named(await match({ index, batch: table, rules: EXACT }))).toEqual(["a~a"]);
  });

  test("a number is read by its file's decimal mark", async () => {
    const index = await indexOf([
      { id: "thousand", v: 1234 },
      { id: "one", v: 1.234 },
    ]);
    const batch = csv("id;v", "x;1.234", "y;2,5");
    expect(named(await match({ index, batch, rules: one({ comparator: "number", max: 0 }) }))).toEqual(["thousand~x"]);
  });
});

describe("inputs and outputs", () => {
  test("pairs, their parts and the candidates go to files", async () => {
    const [output, candidates] = ["pairs.csv", "candidates.jsonl"].map((name) => join(testFolder(), name));
    const report = await match({
      index: await indexOf(PEOPLE),
      batch: BATCH,
      rules: RULES,
      output,
      candidates,
      best: true,
      explain: true,
    });
    expect(linesOf(output)).toEqual(["reference_id,batch_id,score,score_name,score_city", "b,x,4,3,1"]);
    expect(linesOf(candidates).map((line) => JSON.parse(line))).toEqual(PEOPLE.slice(0, 2));
    expect(report).toMatchObject({ matches: 1, candidates: 2, records: 1, documents: 5, notes: [] });
  });

  test("the candidates are what the search left to be scored, also those in no pair", async () => {
    const input = Array.from({ length: 2000 }, (_, id) => ({
      id: `${id}`,
      v: `v${id >> 1}`,
      text: `${id} `.repeat(150),
    }));
    const rules = { threshold: 2, fields: ["v", "text"].map((name) => ({ name, comparator: "exact", weight: 1 })) };
    const candidates = join(testFolder(), "candidates.jsonl");
    const report = await match({ index: await indexOf(input), batch: [input[10]], rules, candidates });
    expect(named(report)).toEqual(["10~10"]);
    expect(linesOf(candidates).map((line) => JSON.parse(line))).toEqual(input.slice(10, 12));
  });

  test("a Parquet file serves as output and as a batch", async () => {
    const index = await indexOf(PEOPLE);
    const output = join(testFolder(), "pairs.parquet");
    await match({ index, batch: BATCH, rules: RULES, output });
    const rules = one({ comparator: "exact", batchName: "reference_id" }, "id");
    expect(named(await match({ index, batch: output, id: "score", rules }))).toEqual(["a~3.0", "b~4.0"]);
    await failsWith(match({ index, batch: output, rules }), "input", /pairs.parquet has no field "id".*--id/);
  });

  test("a Parquet batch whose first row has a null is read whole", async () => {
    const index = await indexOf(PEOPLE);
    const output = join(testFolder(), "people.parquet");
    await exportHits(await indexOf(PEOPLE.toReversed()), {}, { output });
    expect((await match({ index, batch: output, rules: RULES })).pairs).toEqual(
      (await match({ index, batch: PEOPLE.toReversed(), rules: RULES })).pairs,
    );
  });

  test("among an index's own documents, a field's name in a batch plays no part", async () => {
    const rules = one({ comparator: "exact", batchName: "town" }, "city");
    expect(named(await match({ index: await indexOf(PEOPLE), rules }))).toEqual(["a~c", "b~d"]);
  });

  test("with no batch it finds each pair of duplicates once, and their clusters", async () => {
    const [output, clusters] = ["pairs.csv", "clusters.csv"].map((name) => join(testFolder(), name));
    const report = await match({ index: await indexOf(PEOPLE, { shards: 3 }), rules: RULES, output, clusters });
    expect(linesOf(output).slice(1)).toEqual(["a,b,3", "b,d,4", "c,e,3"]);
    expect(linesOf(clusters)).toEqual(["cluster_id,id", "a,a", "a,b", "a,d", "c,c", "c,e"]);
    expect(report.clusters).toBe(2);
  });

  test("the streams give pairs and candidates of a pinned version", async () => {
    const index = new MemoryStorage();
    await build({ index, input: PEOPLE });
    await add({ index, input: [{ ...PEOPLE[0], name: "Rose Tyler" }] });
    async function* batch() {
      yield* BATCH;
    }
    const [a, b] = [
      { referenceId: "a", batchId: "x", score: 3 },
      { referenceId: "b", batchId: "x", score: 4 },
    ];
    expect(await collected(matchPairs({ index, rules: RULES, batch: batch() }))).toEqual([b]);
    expect(await collected(matchCandidates({ index, at: 1, rules: RULES, batch: batch() }))).toEqual([
      { ...a, doc: PEOPLE[0] },
      { ...b, doc: PEOPLE[1] },
    ]);
  });

  test("the batch may have other names, in another case, and names such as __proto__", async () => {
    const index = await indexOf(linesFile(['{"id":"r","__proto__":"x"}']));
    const rules = one({ comparator: "exact", batchName: "constructor" }, "__proto__");
    expect(named(await match({ index, batch: csv("Key,Constructor", "k,X"), id: "key", rules }))).toEqual(["r~k"]);
  });

  test("parity compares a sample with a scan", async () => {
    const batch = Array.from({ length: 50 }, (_, i) => ({ ...BATCH[0], id: i }));
    const { parity, matches } = await match({ index: await indexOf(PEOPLE), batch, rules: RULES, parity: 7 });
    expect([matches, parity.records, parity.pairs]).toEqual([100, 7, 14]);
  });

  test("more pairs than one chunk may hold come whole and in order", async () => {
    const records = (count) => Array.from({ length: count }, (_, id) => ({ id, v: "same" }));
    const index = await indexOf(records(1000), { shards: 2 });
    const { pairs } = await match({ index, batch: records(510), rules: EXACT });
    expect(pairs.length).toBe(510_000);
    expect(
      pairs.findIndex((pair, i) => pair.referenceId !== `${i % 1000}` || pair.batchId !== `${Math.floor(i / 1000)}`),
    ).toBe(-1);
  });
});

describe("the plan", () => {
  const many = (prefix) =>
    Array.from({ length: 3000 }, (_, i) => ({
      id: prefix + i,
      v: prefix + (i % 50),
      text: `${prefix} ${i} `.repeat(60),
    }));

  test("rules that allow no narrowing scan, and say so", async () => {
    const report = await match({ index: await indexOf(PEOPLE), batch: BATCH, rules: { ...RULES, threshold: 0 } });
    expect(report).toMatchObject({
      matches: 5,
      plan: { scan: true, referenceShare: 1 },
      notes: [expect.stringMatching(/every pair was scored/)],
    });
  });

  test("of a split with nothing in common it reads only a dictionary", async () => {
    const storage = new MemoryStorage();
    await build({ index: storage, input: many("a") });
    const remote = counting(storage);
    const index = await opened(remote);
    remote.reads.length = 0;
    const { plan } = await match({ index, batch: [{ id: "x", v: "b1" }], rules: EXACT });
    expect([remote.reads.length, plan.touchedPairs]).toEqual([1, 0]);
  });

  test("long text that is only checked is read just for the candidates", async () => {
    const storage = new MemoryStorage();
    const input = many("a");
    await build({ index: storage, input });
    const rules = { threshold: 2, fields: ["id", "text"].map((name) => ({ name, comparator: "exact", weight: 1 })) };
    const remote = counting(storage);
    const index = await opened(remote);
    const [store] = await index.withSnapshot(async ({ splits }) => splits.map(({ footer }) => footer.store.section[1]));
    expect(named(await match({ index, batch: [input[1500]], rules }))).toEqual(["a1500~a1500"]);
    const stored = remote.reads.filter(({ name, start }) => name.endsWith(".split") && start < store);
    expect(stored.map(({ bytes }) => bytes < store / 10)).toEqual([true]);
  });
});

describe("large inputs", () => {
  test("stored text that does not fit in memory at once is matched a part at a time", async () => {
    const input = Array.from({ length: 600 }, (_, id) => ({ id, kind: "a", v: `${id}${"-".repeat(100_000)}` }));
    const index = await indexOf(input);
    const batch = [input[599], input[0], input[480]];
    const probed = one({ comparator: "exact" });
    const checked = { threshold: 2, fields: [...probed.fields, ...one({ comparator: "exact" }, "kind").fields] };
    for (const rules of [probed, checked]) {
      expect(named(await match({ index, batch, rules }))).toEqual(["599~599", "0~0", "480~480"]);
    }
  });

  test("more agreeing values than a split may hold give the same best pairs", async () => {
    const records = (count) => Array.from({ length: count }, (_, v) => ({ id: v, v }));
    const levels = [
      { comparator: "number", max: 1e6, weight: 1 },
      { comparator: "exact", weight: 2 },
    ];
    const rules = { threshold: 1, fields: [{ name: "v", levels }] };
    const report = await match({ index: await indexOf(records(3000)), batch: records(2700), rules, best: true });
    expect(named(report)).toEqual(records(2700).map(({ id }) => `${id}~${id}`));
  });
});

describe("bad input", () => {
  test.each([
    [one({ comparator: "exact" }, "town"), /has no values for the field "town". Its fields are .*"city"/],
    [one({ comparator: "soundex" }, "city"), /field "city": there is no comparator "soundex"/],
    [one({ comparator: "exact", weight: -1 }, "city"), /field "city": the "weight" -1 is negative/],
    [{ ...RULES, threshold: 5 }, /"threshold" of 5 cannot be reached, as the weights add up to 4/],
    [one({ comparator: "jaccard", min: 50 }, "city"), /jaccard needs "min" to be a number from 0 to 1, not 50/],
    [one({ comparator: "levenshtein", min: 1 }, "city"), /levenshtein has no setting "min". It takes "max"/],
    [one({ comparator: "levenshtein", max: 1.5 }, "city"), /whole number/],
    [one({ levels: [] }, "city"), /"weight" does not belong/],
    [{ ...RULES, treshold: 1 }, /"treshold" is no part of the rules/],
    [{ threshold: 1, fields: Array(65).fill(RULES.fields[0]) }, /65 fields, over the limit of 64/],
    [[], /rules are an object/],
    ["nowhere.json", /no rules file nowhere.json/],
  ])("the rules %j are refused before the batch is read", async (rules, message) => {
    const batch = { [Symbol.iterator]: () => expect.unreachable("the batch was read") };
    await failsWith(match({ index: await indexOf(PEOPLE), batch, rules }), "input", message);
  });

  test("a build refuses rules for a field that its input lacks", async () => {
    await failsWith(indexOf(PEOPLE, { rules: EXACT }), "input", /the input has no values for the field "v"/);
  });

  test.each([
    [() => csv("id,name,town", "x,a,b"), /records.csv has no field "city".*"batchName"/],
    [() => linesFile(['{"id":"x"}', "{oops"]), /records.jsonl line 2: it is not JSON/],
    [() => linesFile(['{"id":"x"}', "", '{"name":"y"}']), /records.jsonl line 3: the id field "id" has no value/],
    [() => [{ id: "x" }, 5], /record 2: a record must be a plain object/],
  ])("a bad batch is named, and leaves the output as it was (%#)", async (batch, message) => {
    const folder = testFolder();
    const [output, candidates] = ["pairs.csv", "candidates.csv"].map((name) => join(folder, name));
    writeFileSync(output, "earlier");
    await failsWith(
      match({ index: await indexOf(PEOPLE), batch: batch(), rules: RULES, output, candidates }),
      "input",
      message,
    );
    expect([readdirSync(folder), linesOf(output)]).toEqual([["pairs.csv"], ["earlier"]]);
  });

  test("a date that could be two asks for a format", async () => {
    const index = await indexOf([{ id: "r", v: "2025-04-03" }]);
    const rules = one({ comparator: "date", max: 0 });
    await failsWith(
      match({ index, batch: [{ id: "x", v: "03/04/2025" }], rules }),
      "input",
      /record 1: .*"03\/04\/2025".*"format"/,
    );
  });

  test.each([
    [{ index: {} }, /needs an "index"/],
    [{ rules: undefined }, /needs "rules"/],
    [{ bets: true }, /no option "bets"/],
    [{ best: "false" }, /"best" must be true or false/],
    [{ batch: BATCH[0] }, /single record in a list/],
    [{ clusters: "clusters.csv" }, /Leave out the batch/],
    [{ batch: undefined, candidates: "candidates.csv" }, /Name a batch/],
    [{ parity: 0 }, /1 or more/],
  ])("the options %j are refused", async (options, message) => {
    await failsWith(match({ index: "nowhere", batch: BATCH, rules: RULES, ...options }), "usage", message);
  });

  test("the output may not be the batch", async () => {
    const batch = csv("id,name,city", "x,a,b");
    await failsWith(
      match({ index: await indexOf(PEOPLE), batch, rules: RULES, output: batch }),
      "usage",
      /named twice/,
    );
  });

  test("running ids, a field that the batch never has, and values that are no numbers are pointed out", async () => {
    const index = await indexOf([{ v: 1, w: "x" }]);
    const rules = {
      threshold: 1,
      fields: [...one({ comparator: "number", max: 0 }).fields, ...one({ comparator: "exact" }, "w").fields],
    };
    const report = await match({ index, batch: [{ v: "n/a" }, { v: 1 }], rules });
    expect(named(report)).toEqual(["0~1"]);
    expect(report.notes).toEqual(
      [/only running numbers/, /has a value for "w"/, /not numbers, such as "n\/a"/].map((pattern) =>
        expect.stringMatching(pattern),
      ),
    );
  });

  test.each(["dictionary", "column"])("damage to a %s is an error that names the split", async (part) => {
    const folder = testFolder();
    const index = await indexOf(PEOPLE, { index: folder });
    const { name, values } = await index.withSnapshot(async ({ splits }) => splits[0]);
    const { dictionary, perDocument } = values.get("name").footer;
    const bytes = readFileSync(join(folder, name));
    bytes[(part === "column" ? perDocument : dictionary.section)[0] + 1] ^= 1;
    writeFileSync(join(folder, name), bytes);
    await failsWith(match({ index: folder, batch: BATCH, rules: RULES }), "damaged", new RegExp(name));
  });

  test("an aborted match throws its reason", async () => {
    const signal = AbortSignal.abort(new Error("stop"));
    await expect(match({ index: await indexOf(PEOPLE), batch: BATCH, rules: RULES, signal })).rejects.toThrow("stop");
  });
});
