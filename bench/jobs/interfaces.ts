// The same warm queries, one at a time, through each way in. Each asks for the total and the ten best ids.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, symlinkSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { figure } from "../figures.ts";
import { built, bundle } from "../install.ts";
import { type Context, expectEqual, pigeonhole, type Row } from "./context.ts";

/** The mean time of a query in the best pass, and the sum of the totals. */
type Cost = { micros: number; hits: number };

/** It also runs in the browser, so it refers to nothing outside itself. */
async function costOf(queries: string[], totalOf: (query: string) => Promise<number>): Promise<Cost> {
  let [micros, hits] = [Number.POSITIVE_INFINITY, 0];
  for (let pass = 0; pass < 6; pass++) {
    const start = performance.now();
    hits = 0;
    for (const query of queries) hits += await totalOf(query);
    micros = Math.min(micros, ((performance.now() - start) * 1e3) / queries.length);
  }
  return { micros, hits };
}

async function throughLibrary({ library }: Context, index: string, queries: string[]): Promise<Cost> {
  const reader = await library.open(index);
  const cost = await costOf(queries, async (query) => (await reader.search({ query, fields: [] })).total as number);
  await reader.close();
  return cost;
}

/** Runs the command for as long as `use` takes. `next` is its next line of JSON. */
async function withCommand(
  args: string[],
  use: (next: () => Promise<Record<string, unknown>>, send: (line: string) => void) => Promise<Cost>,
): Promise<Cost> {
  const [node, ...rest] = pigeonhole(...args, "--json");
  const child = spawn(node, rest, { stdio: ["pipe", "pipe", "ignore"] });
  const closed = once(child, "close");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  try {
    return await use(
      async () => JSON.parse((await lines.next()).value),
      (line) => child.stdin.write(`${line}\n`),
    );
  } finally {
    child.kill();
    await closed;
  }
}

function throughLines(index: string, queries: string[]): Promise<Cost> {
  return withCommand(["search", index, "--fields", ""], (next, send) =>
    costOf(queries, async (query) => {
      send(query);
      return (await next()).total as number;
    }),
  );
}

function throughHttp(index: string, queries: string[]): Promise<Cost> {
  return withCommand(["serve", index, "--port", "0", "--name", "bench", "--workers", "1"], async (next) => {
    const address = new URL("/bench/_search", (await next()).url as string);
    const options = {
      method: "POST",
      agent: new Agent({ keepAlive: true }),
      headers: { "content-type": "application/json" },
    };
    const cost = await costOf(queries, async (query) => {
      const body = JSON.stringify({ query: { query_string: { query } }, _source: false, track_total_hits: true });
      const [response] = await once(request(address, options).end(body), "response");
      const reply = (await json(response)) as { hits?: { total: { value: number } } };
      if (!reply.hits) throw new Error(`${query}: ${JSON.stringify(reply)}`);
      return reply.hits.total.value;
    });
    options.agent.destroy();
    return cost;
  });
}

interface BrowserSupport {
  launchChromium(): Promise<Browser>;
  hostFolder(folder: string): Promise<{ url: string; close(): Promise<void> }>;
}

async function throughBrowser(context: Context, index: string, queries: string[]): Promise<Cost> {
  const support: BrowserSupport = await import(pathToFileURL(bundle("test/support/browser.ts", "browser.mjs")).href);
  const site = dirname(context.path("index"));
  symlinkSync(index, join(site, "index"));
  for (const name of ["browser.js", "browser"]) cpSync(built(name), join(site, name), { recursive: true });
  writeFileSync(join(site, "index.html"), "<!doctype html>");
  const browser = await support.launchChromium();
  const host = await support.hostFolder(site);
  try {
    const page = await browser.newPage();
    await page.goto(host.url);
    return await page.evaluate<Cost>(`(async () => {
      const reader = await (await import("/browser.js")).open("/index", { cacheMb: 512 });
      return (${costOf})(${JSON.stringify(queries)}, async (query) => (await reader.search({ query, fields: [] })).total);
    })()`);
  } finally {
    await browser.close();
    await host.close();
  }
}

async function* compare(
  context: Context,
  ways: Record<string, (index: string, queries: string[]) => Promise<Cost>>,
): AsyncIterable<Row> {
  const [{ index }, queries] = [await context.base(), context.queries("intersection")];
  const library = await throughLibrary(context, index, queries);
  for (const [name, through] of Object.entries(ways)) {
    const { micros, hits } = await through(index, queries);
    expectEqual(`Hits through ${name}`, hits, library.hits);
    yield [`An AND query through ${name}`, `${figure(micros)} µs, against ${figure(library.micros)} µs in the library`];
  }
}

export function interfaces(context: Context): AsyncIterable<Row> {
  return compare(context, { "`--json` lines": throughLines, "HTTP with keep-alive": throughHttp });
}

export function browser(context: Context): AsyncIterable<Row> {
  return compare(context, {
    "the browser entry in Chromium": (index, queries) => throughBrowser(context, index, queries),
  });
}
