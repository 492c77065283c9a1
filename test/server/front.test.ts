import { EventEmitter, once } from "node:events";
import { connect, createServer } from "node:net";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { Front } from "../../src/server/front.ts";
import { planOf } from "../../src/server/options.ts";
import { ask, served } from "../support/server.ts";

const HTML = { accept: "text/html,*/*" };

test("/ is the page for a browser, under a strict policy, and OpenSearch's greeting for a client", async () => {
  const { ask } = await served();
  const { text, headers } = await ask("/", { headers: HTML });
  expect(text).toMatch(/^<!doctype html>/i);
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
  expect((await ask("/", { headers: { ...HTML, "if-none-match": headers.etag } })).status).toBe(304);
  expect((await ask("/")).json.version.distribution).toBe("opensearch");
});

test("a parameter's escapes must be UTF-8, and a lone percent sign is text", async () => {
  const { ask } = await served();
  for (const parameters of ["q=%E9", "q=caf%c3", "q=%C3x%A9", "%FF=1"]) {
    const { status, json } = await ask(`/shop/_search?${parameters}`);
    expect([status, json.error.reason]).toEqual([400, expect.stringContaining("not percent-encoded UTF-8")]);
  }
  for (const query of ["caf%C3%A9", "100%", "%EF%BF%BD"]) expect((await ask(`/_count?q=${query}`)).status).toBe(200);
});

test("paths reach the one index, and nothing writes", async () => {
  const { ask } = await served();
  for (const path of ["/shop/_count", "/_count", "/_all/_count/", "/s*,shop/_count"]) {
    expect((await ask(path)).json.count, path).toBe(5);
  }
  expect((await ask(`/shop/_doc/${encodeURIComponent("b/1 é")}`)).json._source.price).toBe(45);
  expect((await ask("/shop,pond/_search")).json).toMatchObject({
    status: 404,
    error: { type: "index_not_found_exception" },
  });
  expect((await ask("/shop/_doc/%E9")).status).toBe(400);
  const withBody = { method: "GET", headers: { "content-length": 2 }, body: "{}" };
  expect((await ask("/shop/_doc/a", withBody)).json.error.reason).toContain("takes no body");
  for (const call of ["PUT /shop/_doc/a", "POST /shop/_doc/a", "DELETE /shop", "POST /_bulk", "GET /_cat/indices"]) {
    const [method, path] = call.split(" ");
    const { status, json } = await ask(path, { method });
    expect([status, json.error.reason]).toEqual([400, expect.stringContaining(`${method} "${path}" is not supported`)]);
  }
});

test("other names for the host and other sites' pages are refused, and there is no CORS", async () => {
  const { ask } = await served({ allowHosts: ["Search.example"] });
  const statusWith = async (headers, path = "/shop/_count") => (await ask(path, { headers })).status;
  for (const host of ["localhost:1", "[::1]:80", "search.EXAMPLE"]) expect(await statusWith({ host })).toBe(200);
  for (const host of ["other.example", "localhost.example", "127.0.0.1.example:80"]) {
    expect([await statusWith({ host }), await statusWith({ host, ...HTML }, "/")]).toEqual([403, 403]);
  }
  expect(await statusWith({ "sec-fetch-site": "cross-site" })).toBe(403);
  expect(await statusWith({ "sec-fetch-site": "cross-site", ...HTML }, "/")).toBe(200);
  for (const method of ["GET", "OPTIONS"]) {
    const { headers } = await ask("/shop/_count", { method, headers: { origin: "http://other.example" } });
    expect(Object.keys(headers).join()).not.toContain("access-control");
  }
});

test("a token guards all but the page's files and the health check", async () => {
  const { ask } = await served({ token: "s3:cret" });
  const basic = (pair) => `Basic ${btoa(pair)}`;
  const statusWith = async (authorization) => (await ask("/shop/_count", { headers: { authorization } })).status;
  for (const path of ["/", "/shop/_search", "/pond/_search", "/shop/_mapping", "/metrics", "/_pigeonhole/about"]) {
    expect((await ask(path)).status, path).toBe(401);
  }
  for (const right of ["Bearer s3:cret", basic("anyone:s3:cret"), basic(":s3:cret")])
    expect(await statusWith(right)).toBe(200);
  for (const wrong of ["Bearer s3:creT", "Bearer s3", "Bearer ", "s3:cret", basic("s3:cret")])
    expect(await statusWith(wrong)).toBe(401);
  expect((await ask("/", { headers: HTML })).status).toBe(200);
  expect((await ask("/health")).json).toEqual({ status: "ok", version: 1 });
});

test("a body is bounded as it is sent and as it unpacks", async () => {
  const { ask } = await served({ bodyMb: 1 });
  const query = JSON.stringify({ query: { match: { title: "oak" } } });
  const [fitting, oversized] = [query.padEnd(2 ** 20), query.padEnd(2 ** 20 + 1)];
  const post = (body, headers) => ask("/shop/_count", { body, headers });
  const gzip = { "content-encoding": "gzip" };
  expect((await post(fitting)).json.count).toBe(3);
  expect((await post(gzipSync(query), gzip)).json.count).toBe(3);
  expect((await post(oversized)).status).toBe(413);
  expect((await post(oversized, { "transfer-encoding": "chunked" })).status).toBe(413);
  expect((await post(gzipSync(oversized), gzip)).status).toBe(413);
  expect((await post(query, gzip)).json.error.reason).toContain("not valid gzip");
  expect((await post(query, { "content-encoding": "br" })).json.error.reason).toContain('"br"');
  expect((await post(Buffer.from([0x7b, 0xff]))).json.error.reason).toContain("UTF-8");
});

/** A worker's front alone, in this process, so that a test can see how far it has come. */
async function listening(dispatch, options = {}) {
  const front = new Front(planOf({ index: "shop", ...options }, "shop").settings, dispatch, {});
  const accepted = [];
  const listener = createServer((socket) => {
    accepted.push(socket);
    front.accept(socket);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void listener.close());
  await once(listener, "listening");
  const bytesRead = () => accepted.reduce((sum, socket) => sum + socket.bytesRead, 0);
  return { front, port: listener.address().port, bytesRead };
}

test("too many large bodies at once get 429, and their room comes back when their clients leave", async () => {
  const { front, port, bytesRead } = await listening(async () => ({ status: 200, body: "{}" }), { bodyMb: 1 });
  const unfinished = `POST /_count HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000001\r\n\r\n${" ".repeat(1e6)}`;
  const uploads = Array.from({ length: 8 }, () => connect(port, "127.0.0.1"));
  for (const upload of uploads) upload.write(unfinished);
  await vi.waitFor(() => expect(bytesRead()).toBe(8 * unfinished.length), 30_000);
  const post = () => ask(`http://127.0.0.1:${port}/_count`, { body: "{}".padEnd(1e6) });
  expect(await post()).toMatchObject({ status: 429, headers: { "retry-after": "1" } });
  for (const upload of uploads) upload.destroy();
  await vi.waitFor(() => expect(front.open).toBe(0), 30_000);
  expect((await post()).status).toBe(200);
});

test("a client that sends all of an oversized body before it reads still gets its 413", async () => {
  const { server } = await served({ bodyMb: 1 });
  const socket = connect(new URL(server.url).port, "127.0.0.1");
  const head = "POST /_count HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: 20000000\r\n\r\n";
  await promisify(socket.write.bind(socket))(head + " ".repeat(20_000_000));
  expect((await socket.toArray()).join("")).toMatch(/^HTTP\/1.1 413 .*limit of 1 MB/s);
});

test("past 1,024 open requests, the rest get 429", async () => {
  const gate = new EventEmitter();
  const opened = once(gate, "open").then(() => ({ status: 200, body: "{}" }));
  const { front, port } = await listening(() => opened);
  const socket = connect(port, "127.0.0.1");
  const head = "GET /_mapping HTTP/1.1\r\nHost: localhost\r\n";
  socket.write(`${`${head}\r\n`.repeat(1025)}${head}Connection: close\r\n\r\n`);
  await vi.waitFor(() => expect(front.open).toBe(1026), 30_000);
  gate.emit("open");
  const statuses = (await socket.toArray()).join("").match(/(?<=HTTP\/1.1 )\d+/g);
  expect(statuses).toEqual([...Array(1024).fill("200"), "429", "429"]);
  await front.drain();
});
