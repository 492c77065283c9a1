import { expect, onTestFinished, test, vi } from "vitest";
import { add, build } from "../../dist/index.js";
import { awsEnvironment, startMoto } from "../support/moto.ts";
import { SHOP, served } from "../support/server.ts";

test("an index in a bucket is served, by workers and their threads, and followed", async () => {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [name, value] of Object.entries(awsEnvironment(moto.endpoint))) vi.stubEnv(name, value);
  await moto.createBucket("lakes");
  const index = "s3://lakes/shop";
  await build({ index, input: SHOP, threads: 1 });
  const { server, errors, ask } = await served({ index, refreshMs: 200, timeoutMs: 60_000 });
  expect((await ask("/shop/_search?q=wool")).json.hits.hits[0]._source).toEqual(SHOP[4]);
  await add({ index, input: [{ id: "f", title: "Wool rug" }], threads: 1 });
  await vi.waitFor(() => expect(server.version).toBe(2), 30_000);
  for (const body of ["{}", "{}".padEnd(40_000)])
    expect((await ask("/shop/_count?q=wool", { body })).json.count).toBe(2);
  expect(errors).toEqual([]);
});
