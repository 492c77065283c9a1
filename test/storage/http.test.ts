import { inspect } from "node:util";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { readManifest } from "../../src/catalog/manifest.ts";
import { listVersions } from "../../src/catalog/versions.ts";
import { openHttp } from "../../src/storage/http.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { openStorage } from "../../src/storage/open.ts";
import type { Storage } from "../../src/storage/types.ts";
import { failsWith } from "../support/failure.ts";
import { faults, listen, startProxy } from "../support/proxy.ts";
import { append, bytesOf, textOf } from "../support/stand-ins.ts";

const site = new MemoryStorage();
const hasty = { attempts: 3, sleep: async () => {} };
let server: Awaited<ReturnType<typeof listen>>;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let storage: Storage;

beforeAll(async () => {
  await site.put("splits/a", bytesOf("0123456789"));
  server = await listen((request, response) => {
    const bytes = site.files.get(request.url.replace(/^\/lake\/|\?.*/g, ""))?.bytes;
    if (!bytes) return response.writeHead(404).end();
    if (!request.headers.range) return response.end(bytes);
    const [first, wanted] = request.headers.range.match(/\d+/g).map(Number);
    const last = Math.min(wanted, bytes.length - 1);
    if (first > last) return response.writeHead(416).end();
    response
      .writeHead(206, { "content-range": `bytes ${first}-${last}/${bytes.length}` })
      .end(bytes.subarray(first, last + 1));
  });
  proxy = await startProxy(server.endpoint);
  storage = openHttp(`${proxy.endpoint}/lake/`, hasty);
});
beforeEach(() => proxy.reset());
afterAll(() => Promise.all([proxy.stop(), server.stop()]));

const rewriting =
  (change) =>
  async ({ forward }) =>
    change(await forward());

test("an index and its versions are read by address, and CURRENT never from a cache", async () => {
  const remote = await openStorage(`${proxy.endpoint}/lake`);
  await failsWith(readManifest(remote), "not-found");
  const versions = [await append(site), await append(site)];
  expect(await listVersions(remote)).toEqual(versions);
  const [first, second] = proxy.requests;
  expect(first.headers["cache-control"]).toBe("no-cache");
  expect(first.url).not.toBe(second.url);
});

test("a range is one request, and a missing or short file is damage", async () => {
  expect(textOf(await storage.read("splits/a", 2, 5))).toBe("234");
  expect(proxy.requests.map(({ url, headers }) => [url, headers.range])).toEqual([["/lake/splits/a", "bytes=2-4"]]);
  await failsWith(storage.read("splits/b", 0, 1), "damaged", /splits\/b is missing/);
  await failsWith(storage.read("splits/a", 8, 11), "damaged", /truncated/);
  await failsWith(storage.read("splits/a", 20, 21), "damaged", /truncated/);
});

test.each([
  ["ignores Range", faults.without("range")],
  [
    "compresses byte ranges",
    rewriting(({ body }) => ({ status: 206, headers: { "content-encoding": "gzip" }, body: gzipSync(body) })),
  ],
  [
    "answers a Range request with other bytes",
    rewriting(() => ({ status: 206, headers: { "content-range": "bytes 0-2/10" }, body: "012" })),
  ],
])("a server that %s gets a message that says so", async (message, fault) => {
  proxy.inject(/GET/, fault);
  await failsWith(storage.read("splits/a", 2, 5), "storage", message);
  expect(proxy.requests).toHaveLength(1);
});

test("a whole file is a fair answer to a range that covers it", async () => {
  proxy.inject(/GET/, faults.without("range"));
  expect(textOf(await storage.read("splits/a", 0, 10))).toBe("0123456789");
});

test.each([
  ["a 503", faults.answer(503)],
  ["a 429", faults.answer(429)],
  ["a dropped connection", faults.loseReply],
  ["a body cut off", faults.cutBody],
  ["a body that stalls", faults.stallBody],
  ["silence", faults.silence],
])("%s is retried", async (_, fault) => {
  proxy.inject(/GET/, fault, 1);
  const impatient = openHttp(storage.location, { ...hasty, attempts: 8, idleMs: 200 });
  expect(textOf(await impatient.read("splits/a", 0, 8))).toBe("01234567");
  expect(proxy.requests.length).toBeGreaterThan(1);
});

test("a password and a signed query reach the server, and no message", async () => {
  const signed = openHttp(`${proxy.endpoint.replace("//", "//me:s%C3%A9cret@")}/lake?signature=secret`, hasty);
  await signed.get("CURRENT");
  const authorization = `Basic ${Buffer.from("me:sécret").toString("base64")}`;
  expect(proxy.requests[0]).toMatchObject({ url: "/lake/CURRENT?signature=secret", headers: { authorization } });
  proxy.inject(/GET/, faults.answer(403), 1);
  proxy.inject(/GET/, faults.answer(503), 3);
  proxy.inject(/GET/, faults.loseReply);
  const errors = [
    await failsWith(signed.get("CURRENT"), "storage", /denied/),
    await failsWith(signed.get("CURRENT"), "storage", /3 attempts: the server answered 503/),
    await failsWith(signed.get("CURRENT"), "storage", /connection failed/),
    await failsWith(openStorage("http://me:secret@127.0.0.1:port/"), "usage"),
  ];
  expect(inspect([signed, errors], { depth: 9 })).not.toMatch(/cret|Basic/);
});
