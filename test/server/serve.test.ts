import { once } from "node:events";
import { readdirSync, renameSync, truncateSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { add, remove, serve } from "../../dist/index.js";
import { hostFolder } from "../support/browser.ts";
import { testFolder } from "../support/indexes.ts";
import { builtShop, lines, SHOP, served } from "../support/server.ts";

const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 5 });

test("while 20 versions are published, every request is answered from one version, and none goes back", async () => {
  const { server, index, errors, ask } = await served({ workers: 2 });
  const seen = new Set();
  async function client() {
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    for (let last = 1; last < 21; ) {
      const { json, headers } = await ask("/_msearch", { body: lines({}, { size: 1 }).repeat(4), agent });
      const version = Number(headers["x-pigeonhole-version"]);
      expect(json.responses.map(({ hits }) => hits.total.value)).toEqual(Array(4).fill(SHOP.length + version - 1));
      expect(version).toBeGreaterThanOrEqual(last);
      seen.add(version);
      last = version;
    }
  }
  async function publish() {
    for (let version = 2; version <= 21; version++) {
      await eventually(() => expect(seen).toContain(version - 1));
      await add({ index, input: [{ id: `new-${version}`, title: "Lamp" }], threads: 1 });
    }
  }
  await Promise.all([client(), client(), publish()]);
  await eventually(() => expect(server.version).toBe(21));
  expect([seen.size, errors]).toEqual([21, []]);
});

test("metrics add up over the workers", async () => {
  const { ask } = await served({ workers: 2 });
  for (const path of ["_count", "_count", "_count", "_count?colour=red"]) await ask(`/shop/${path}`);
  const samples = (await ask("/metrics")).text.split("\n");
  expect(samples).toEqual(
    expect.arrayContaining([
      'pigeonhole_requests_total{route="count",status="200"} 3',
      'pigeonhole_requests_total{route="count",status="400"} 1',
      'pigeonhole_request_duration_seconds_bucket{route="count",le="+Inf"} 4',
      "pigeonhole_index_documents 5",
      "pigeonhole_workers 2",
    ]),
  );
});

test("while CURRENT cannot be read, the last version is served and health says so", async () => {
  const { index, errors, ask } = await served();
  const health = (status) =>
    eventually(async () => expect((await ask("/health")).json).toEqual({ status, version: 1 }));
  renameSync(join(index, "CURRENT"), join(index, "aside"));
  await health("stale");
  expect((await ask("/shop/_count")).json.count).toBe(5);
  renameSync(join(index, "aside"), join(index, "CURRENT"));
  await health("ok");
  expect(errors).toEqual([expect.stringContaining("no CURRENT file")]);
});

test("a damaged split is named in the log, and not to the client", async () => {
  const { index, errors, ask } = await served();
  const [split] = readdirSync(join(index, "splits"));
  truncateSync(join(index, "splits", split), 1);
  const { status, json } = await ask("/shop/_search?q=oak");
  expect([status, json.error.reason]).toEqual([500, "The index is damaged. The server's log has the cause."]);
  await eventually(() => expect(errors).toEqual([expect.stringContaining(split)]));
});

test.each([
  ["on a worker", "/shop/_search", "{}"],
  ["on a thread", "/shop/_search", "{}".padEnd(40_000)],
  ["in an _msearch", "/shop/_msearch", lines({}, {})],
])("a search %s that finds its files purged is answered from the new version", async (_, path, body) => {
  const lake = await builtShop();
  const host = await hostFolder(lake);
  onTestFinished(() => host.close());
  const { errors, ask } = await served({ index: host.url, name: "shop", refreshMs: 2 ** 30 });
  await remove({ index: lake, ids: ["a"], purge: true });
  const { json } = await ask(path, { body });
  expect([(json.responses?.[0] ?? json).hits?.total.value, errors]).toEqual([4, []]);
});

test("closing lets a request under way finish, and takes no new one", async () => {
  const { server, ask } = await served();
  await ask("/health", { agent: new Agent({ keepAlive: true }) });
  const slow = request(`${server.url}/shop/_count`, { method: "POST", headers: { expect: "100-continue" } });
  await once(slow, "continue");
  const closed = server.close();
  await expect(ask("/health")).rejects.toThrow("ECONNREFUSED");
  const [response] = await once(slow.end("{}"), "response");
  expect(JSON.parse((await response.toArray()).join("")).count).toBe(5);
  await closed;
});

test("a missing index and a port in use are errors that say so", async () => {
  await expect(serve({ index: join(testFolder(), "absent"), port: 0 })).rejects.toThrow("There is no index");
  const { server, index } = await served();
  await expect(serve({ index, port: Number(new URL(server.url).port), workers: 1 })).rejects.toThrow(
    "another program has that port",
  );
});
