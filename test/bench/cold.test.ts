import { expect, test } from "vitest";
import { delayed } from "../../bench/jobs/cold.ts";

test("requests that are sent together are one round trip, and those that wait for another are more", async () => {
  const read = async (_, start, end) => new Uint8Array(end - start);
  const storage = delayed({ read, get: async () => ({ bytes: new Uint8Array(5) }) }, 1);
  await storage.get("CURRENT");
  await Promise.all([storage.read("a", 0, 10), storage.read("b", 10, 30)]);
  await storage.read("a", 0, 100);
  expect(storage.reads).toEqual({ requests: 4, bytes: 135, roundTrips: 3 });
});
