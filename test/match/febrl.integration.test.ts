import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { build, match, remove } from "../../src/index.ts";
import { indexOf, testFolder } from "../support/indexes.ts";
import { awsEnvironment, startMoto } from "../support/moto.ts";

const data = (name) => fileURLToPath(new URL(`../../../shared/data/match/febrl/${name}`, import.meta.url));
const [input, batch, rules] = ["dataset4a.csv", "dataset4b.csv", "rules.json"].map(data);
const expected = readFileSync(data("expected-pairs.csv"), "utf8").trim().split(/\r?\n/).slice(1).sort();
const rowsOf = ({ pairs }) => pairs.map((pair) => Object.values(pair).join()).sort();
const isTrue = ({ referenceId, batchId }) => referenceId.split("-")[1] === batchId.split("-")[1];

test.each([{}, { rules }, { shards: 5 }])(
  "FEBRL 4a against 4b gives the expected pairs (build %#)",
  async (options) => {
    const index = await indexOf(input, { id: "rec_id", index: testFolder(), ...options });
    expect(rowsOf(await match({ index, batch, rules }))).toEqual(expected);
  },
);

test("the manual's figures are those of the run", async () => {
  const { pairs } = await match({ index: await indexOf(input, { id: "rec_id" }), batch, rules });
  const right = pairs.filter(isTrue).length;
  const manual = readFileSync(new URL("../../docs/matching.md", import.meta.url), "utf8");
  expect(manual).toContain(`${right.toLocaleString("en")} of the ${pairs.length.toLocaleString("en")} pairs`);
  expect(manual).toContain(`precision is ${((100 * right) / pairs.length).toFixed(2)}%`);
  expect(manual).toContain(`recall is ${((100 * right) / 5000).toFixed(2)}%`);
});

test("the duplicates within FEBRL 3 are those that a scan finds", async () => {
  const index = await indexOf(data("dataset3.csv"), { id: "rec_id", shards: 2 });
  const { matches, parity } = await match({ index, rules, parity: true });
  expect(parity).toMatchObject({ records: 5000, pairs: matches });
  expect(matches).toBeGreaterThan(6000);
});

test("a reference on S3 gives the same pairs, less those of a deleted document", async () => {
  const moto = await startMoto();
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await moto.stop();
  });
  for (const [name, value] of Object.entries(awsEnvironment(moto.endpoint))) vi.stubEnv(name, value);
  await moto.createBucket("people");
  const index = "s3://people/reference";
  await build({ index, input, id: "rec_id", shards: 2 });
  await remove({ index, ids: ["rec-0-org"] });
  expect(rowsOf(await match({ index, batch, rules }))).toEqual(expected.filter((row) => !row.startsWith("rec-0-org,")));
});
