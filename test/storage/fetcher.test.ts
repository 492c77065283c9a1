import { expect, test } from "vitest";
import { Fetcher } from "../../src/storage/fetcher.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { dice } from "../support/generators.ts";
import { counting } from "../support/indexes.ts";

const MB = 1024 * 1024;
const contents = Buffer.alloc(
  10 * MB,
  Uint8Array.from({ length: 251 }, (_, i) => i),
);
const storage = new MemoryStorage();
for (const name of ["a", "b"]) await storage.put(name, contents);

/** Fetches ranges, checks their bytes, and returns the requests that it took. */
async function requestsFor(...ranges) {
  const counted = counting(storage);
  const fetcher = new Fetcher(counted);
  const parts = await fetcher.until(() => ranges.map((range) => fetcher.take(...range)));
  for (const [i, [, start, end]] of ranges.entries()) expect(contents.subarray(start, end).equals(parts[i])).toBe(true);
  const bytes = counted.reads.reduce((sum, read) => sum + read.bytes, 0);
  expect(fetcher).toMatchObject({ requests: counted.reads.length, bytes, roundTrips: 1 });
  return counted.reads.map(({ name, start, bytes }) => [name, start, start + bytes]);
}

test("nearby, overlapping and repeated ranges of one file become one request", async () => {
  expect(await requestsFor(["a", 900, 1000], ["a", 0, 500], ["a", 10, 20], ["a", 0, 500])).toEqual([["a", 0, 1000]]);
});

test.each([
  ["far apart", ["a", 0, 10], ["a", MB, MB + 10]],
  ["in two files", ["a", 0, 10], ["b", 10, 20]],
  ["large enough to gain from going side by side", ["a", 0, 5 * MB], ["a", 5 * MB, 10 * MB]],
])("ranges that are %s stay apart", async (_, ...ranges) => {
  expect(await requestsFor(...ranges)).toEqual(ranges);
});

test("any ranges arrive whole in one round trip, and no byte is asked for twice", async () => {
  const { times, below, zipf, pick } = dice(1);
  for (let run = 0; run < 30; run++) {
    const starts = times(1 + zipf(60), () => below(500_000));
    const requests = await requestsFor(...starts.map((start) => [pick(["a", "b"]), start, start + 1 + zipf(50_000)]));
    expect(requests.filter(([name, start], i) => name === requests[i - 1]?.[0] && start < requests[i - 1][2])).toEqual(
      [],
    );
  }
});

test("a read that depends on another takes a second round trip, and keeps the first one's bytes", async () => {
  const fetcher = new Fetcher(storage);
  const followed = await fetcher.until(() => {
    const pointer = fetcher.take("a", 100, 101);
    return pointer && fetcher.take("b", 2 * pointer[0], 2 * pointer[0] + 1);
  });
  expect([followed[0], fetcher.roundTrips, fetcher.requests]).toEqual([200, 2, 2]);
});

test("the bytes of a file that was forgotten are wanted again", async () => {
  const fetcher = new Fetcher(storage);
  await fetcher.until(() => ["a", "b"].map((name) => fetcher.take(name, 0, 4)));
  fetcher.forget("a");
  expect([fetcher.take("b", 0, 4)?.length, fetcher.waiting]).toEqual([4, false]);
  expect([fetcher.take("a", 0, 4), fetcher.wantedBytes]).toEqual([undefined, 4]);
});

test("a request that fails fails its wave", async () => {
  const fetcher = new Fetcher(storage);
  await failsWith(
    fetcher.until(() => [fetcher.take("a", 0, 4), fetcher.take("gone", 0, 4)]),
    "damaged",
    /gone/,
  );
});
