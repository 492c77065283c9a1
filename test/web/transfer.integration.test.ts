import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { build, open, type SearchResult, site } from "../../src/index.ts";
import { hostFolder, launchChromium, settled } from "../support/browser.ts";
import { scratch } from "../support/stand-ins.ts";

const { folder, remove } = scratch();
const [lake, output] = ["lake", "public"].map((name) => join(folder, name));
let browser: Browser;
let expected: SearchResult;

beforeAll(async () => {
  await build({ index: lake, input: ["../shared/data/gutenberg/books"], shards: 4, threads: 1 });
  await site({ index: lake, output });
  const index = await open(lake);
  expected = await index.search({ query: "white whale", prefix: true });
  await index.close();
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  remove();
});

test.each([
  ["from a link", (page, url) => page.goto(`${url}?q=white+whale`)],
  [
    "from the front page",
    async (page, url) => {
      await page.goto(url);
      await settled(page);
      await page.getByRole("searchbox").fill("white whale");
      await page.waitForURL("**/?q=white+whale");
    },
  ],
])("a first search of the books %s transfers under 300 kB, code, facets and headers included", async (how, search) => {
  const host = await hostFolder(output);
  const page = await browser.newPage();
  try {
    await search(page, host.url);
    await settled(page);
    const ids = await page.locator("#hits h2 a").evaluateAll((links) => links.map((link) => link.dataset.key));
    expect(ids).toEqual(expected.hits.map(({ id }) => id));
    expect(await page.locator("#facets label").first().textContent()).toMatch(/^Moby Dick/);
    const data = host.log.filter(({ path }) => path.startsWith("/index/")).reduce((sum, { bytes }) => sum + bytes, 0);
    console.info(`${how}: ${host.sent()} bytes in ${host.log.length} replies, ${data} of them from the index`);
    expect(host.sent(), JSON.stringify(host.log)).toBeLessThan(300_000);
  } finally {
    await page.close();
    await host.close();
  }
});
