import { expect, test } from "vitest";
import { indexOf } from "../../support/indexes.ts";

async function bucketsOf(times, options) {
  const index = await indexOf(
    times.map((at) => ({ at })),
    { schema: { fields: { at: "date" } }, shards: 2 },
  );
  const { aggs } = await index.search({ top: 0, aggs: { it: { date_histogram: { field: "at", ...options } } } });
  return aggs.it.buckets.map(({ key_as_string, doc_count }) => `${key_as_string} ${doc_count}`);
}

test("an hour that the clocks repeat has two buckets, and one that they skip has none", async () => {
  const options = { calendar_interval: "hour", time_zone: "Europe/Paris", format: "HH:mmXXX" };
  expect(await bucketsOf(["2024-10-27T00:30Z", "2024-10-27T01:30Z"], options)).toEqual([
    "02:00+02:00 1",
    "02:00+01:00 1",
  ]);
  expect(await bucketsOf(["2024-03-31T00:30Z", "2024-03-31T01:30Z"], options)).toEqual([
    "01:00+01:00 1",
    "03:00+02:00 1",
  ]);
});

test("a fixed interval follows the zone's clocks over a change", async () => {
  const options = { fixed_interval: "12h", time_zone: "CET", format: "dd HH:mm" };
  const times = ["2016-03-26T22:59Z", "2016-03-27T09:59Z", "2016-03-27T10:00Z"];
  expect(await bucketsOf(times, options)).toEqual(["26 12:00 1", "27 00:00 1", "27 12:00 1"]);
});

test("a day whose midnight is skipped starts when the clocks jump", async () => {
  const options = { calendar_interval: "1d", time_zone: "America/Sao_Paulo", format: "dd HH" };
  expect(await bucketsOf(["2017-10-15T02:59Z", "2017-10-16T02:00Z"], options)).toEqual([
    "14 00 1",
    "15 01 0",
    "16 00 1",
  ]);
});

test("quarters, weeks, offsets and bounds", async () => {
  const bounds = { min: "1969-09-01", max: "1970-04-01" };
  expect(
    await bucketsOf(["1969-12-31"], { calendar_interval: "quarter", format: "yyyy 'Q'Q", extended_bounds: bounds }),
  ).toEqual(["1969 Q3 0", "1969 Q4 1", "1970 Q1 0", "1970 Q2 0"]);
  expect(await bucketsOf(["2025-01-05"], { calendar_interval: "week", format: "EEE d MMM" })).toEqual(["Mon 30 Dec 1"]);
  expect(
    await bucketsOf(["2015-10-01T05:30Z", "2015-10-01T06:30Z"], { calendar_interval: "day", offset: "+6h" }),
  ).toEqual(["2015-09-30T06:00:00.000Z 1", "2015-10-01T06:00:00.000Z 1"]);
});
