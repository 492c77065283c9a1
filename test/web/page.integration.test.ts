import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { add, build, type Index, open, site } from "../../src/index.ts";
import { hostFolder, launchChromium, settled } from "../support/browser.ts";
import { testFolder } from "../support/indexes.ts";
import { scratch } from "../support/stand-ins.ts";
import { serveIndex } from "./serve.ts";
import { MARKUP, MARKUP_FIELD, products, schema, trap } from "./shop.ts";

const { folder, remove } = scratch();
const lake = join(folder, "shop");
let browser: Browser;
let index: Index;

beforeAll(async () => {
  await build({ index: lake, input: [...products, trap], schema, shards: 2, threads: 1 });
  [browser, index] = await Promise.all([launchChromium(), open(lake)]);
});

afterAll(async () => {
  await Promise.all([browser?.close(), index?.close()]);
  remove();
});

async function hostSite(location, output, options?) {
  await site({ index: location, output });
  return hostFolder(output, options);
}

/** A page whose test fails on any script error, broken content policy or request to another origin. */
async function newPage(url, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

async function visit(url, options?) {
  const page = await newPage(url, options);
  await settled(page);
  return page;
}

const eventually = (read) => expect.poll(read, { timeout: 60_000 });
const shownIds = (page) => page.locator("#hits h2 a").evaluateAll((links) => links.map((link) => link.dataset.key));
const expectTotal = (page, total) =>
  eventually(() => page.locator("#summary").textContent()).toMatch(new RegExp(`^${total} results? in`));
const facet = (page, field) => page.getByRole("group", { name: field, exact: true });
const countsIn = (page, field) =>
  facet(page, field)
    .locator("label")
    .evaluateAll((rows) => rows.map((row) => [...row.children].slice(1).map((cell) => cell.textContent)));

describe.each([
  ["served", () => serveIndex(lake)],
  ["static", () => hostSite(lake, join(folder, "public"))],
])("the %s page", (_, start) => {
  let host: Awaited<ReturnType<typeof start>>;
  beforeAll(async () => {
    host = await start();
  });
  afterAll(() => host?.close());

  test("finds the library's hits as a word is typed, and marks the matches", async () => {
    const page = await visit(host.url);
    await expectTotal(page, 121);
    await page.getByRole("searchbox").pressSequentially("walked +lant");
    const { hits } = await index.search({ query: "walked +lant", prefix: true });
    await eventually(() => shownIds(page)).toEqual(hits.map(({ id }) => id));
    await expectTotal(page, 30);
    expect(await page.locator("#hits > li").first().locator("mark").allTextContents()).toEqual(["lantern", "walking"]);
  });

  test("filters by facets, each of which still offers its other values", async () => {
    const page = await visit(`${host.url}?q=kettle`);
    await facet(page, "colour").getByLabel("red").check();
    await expectTotal(page, 10);
    await settled(page);
    expect(await countsIn(page, "colour")).toEqual([
      ["blue", "10"],
      ["green", "10"],
      ["red", "10"],
    ]);
    expect(await countsIn(page, "onSale")).toEqual([
      ["false", "8"],
      ["true", "2"],
    ]);
    expect(await page.locator("input:checked:focus").count()).toBe(1);
    await facet(page, "colour").getByLabel("blue").check();
    await expectTotal(page, 20);
    await settled(page);
    await facet(page, "onSale").getByLabel("true").check();
    await expectTotal(page, 4);
    await page.getByRole("button", { name: "Clear all" }).click();
    await expectTotal(page, 30);
  });

  test("shows more of a facet's values on request, and a chosen one in any case", async () => {
    const page = await visit(`${host.url}?is.maker=Maker+10`);
    expect((await countsIn(page, "maker")).slice(8)).toEqual([["Maker 10", "10"]]);
    await page.getByRole("button", { name: "Show more" }).click();
    await eventually(() => countsIn(page, "maker")).toHaveLength(11);
  });

  test.each(["added", "price", "serial"])(
    "draws a histogram of %s whose bars filter to their counts",
    async (field) => {
      const page = await visit(`${host.url}?chart=${field}`);
      const bars = page.locator(".bars button:not(.empty)");
      const labels = await bars.evaluateAll((buttons) => buttons.map((button) => button.ariaLabel));
      const counts = labels.map((label) => Number(/(\d+) results?$/.exec(label)[1]));
      expect(counts.reduce((sum, count) => sum + count)).toBe(120);
      await bars.last().click();
      await expectTotal(page, counts.at(-1));
    },
  );

  test("keeps the bars inside a chosen range, though a week reaches past it", async () => {
    const page = await visit(`${host.url}?in.added=2024-01-03..2024-07-01`);
    await page.locator(".bars button").first().click();
    await expectTotal(page, 1);
    expect(await page.locator(".chip").textContent()).toBe("added2024-01-03 up to 2024-01-08");
  });

  test("keeps both of two choices that are made before the first is drawn", async () => {
    const page = await visit(host.url);
    const boxes = facet(page, "colour").getByLabel(/^(red|blue)/);
    await boxes.evaluateAll((inputs) => inputs.map((input) => input.click()));
    await expectTotal(page, 80);
  });

  test("closes a facet and opens it again with the counts of a later search", async () => {
    const page = await visit(host.url);
    await page.locator("summary", { hasText: "onSale" }).click();
    await page.getByRole("searchbox").fill("kettle");
    await expectTotal(page, 30);
    await page.locator("summary", { hasText: "onSale" }).click();
    await eventually(() => countsIn(page, "onSale")).toEqual([
      ["false", "24"],
      ["true", "6"],
    ]);
  });

  test("filters to the bars that a drag covers", async () => {
    const page = await visit(host.url);
    await page.locator(".bars button").nth(2).dragTo(page.locator(".bars button").first());
    await expectTotal(page, products.filter(({ added }) => added < "2024-04-01").length);
    expect(await page.locator(".chip").textContent()).toBe("added2024-01-01 up to 2024-04-01");
  });

  test("sorts and pages, and its address brings the same view back", async () => {
    const page = await visit(`${host.url}?q=compass`);
    await page.getByLabel("Sort by").selectOption("price:desc");
    const dearest = products
      .filter(({ name }) => name.includes("compass"))
      .map(({ id }) => id)
      .reverse();
    await eventually(() => shownIds(page)).toEqual(dearest.slice(0, 10));
    await page.getByRole("link", { name: "Next" }).click();
    await eventually(() => shownIds(page)).toEqual(dearest.slice(10, 20));
    const copy = await visit(page.url());
    expect(await shownIds(copy)).toEqual(dearest.slice(10, 20));
    expect(await copy.getByRole("searchbox").inputValue()).toBe("compass");
    await page.goBack();
    await eventually(() => shownIds(page)).toEqual(dearest.slice(0, 10));
  });

  test("opens a document with every digit of its numbers, and the parts of its score", async () => {
    const page = await visit(`${host.url}?q=sturdy+kettle+&doc=p0`);
    const sheet = page.getByRole("dialog", { name: "red kettle 0" });
    expect(await sheet.locator("dl").textContent()).toContain("9007199254740993");
    const request = { query: "sturdy kettle", filter: { ids: { values: ["p0"] } } };
    const [{ score }] = (await index.search(request)).hits;
    expect(await sheet.locator("h3").textContent()).toBe(`Why it scored ${score.toFixed(2)}`);
    const parts = await sheet.locator(".explanation code").allTextContents();
    expect(parts.sort()).toEqual(["about:kettl", "about:sturdi", "name:kettle"]);
  });

  test("works from the keyboard alone", async () => {
    const page = await visit(`${host.url}?q=satchel`);
    const [, second] = await shownIds(page);
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    expect(await page.locator("#document .id").textContent()).toBe(second);
    await page.keyboard.press("Escape");
    await eventually(() => page.url()).toBe(`${host.url}?q=satchel`);
    expect(await page.locator(":focus").getAttribute("data-key")).toBe(second);
    await page.keyboard.press("/");
    await page.keyboard.type("zebra");
    await expectTotal(page, 1);
  });

  test("keeps markup as text, in values, ids, field names and the query", async () => {
    const page = await visit(`${host.url}?${new URLSearchParams({ q: `zebra ${MARKUP}`, "is.colour": MARKUP })}`);
    expect(await page.locator("#hits h2").textContent()).toBe(MARKUP);
    expect(await page.locator(".snippet").textContent()).toBe(trap.about);
    expect(await countsIn(page, "colour")).toContainEqual([MARKUP, "1"]);
    expect(await countsIn(page, MARKUP_FIELD)).toEqual([["javascript:alert(1)", "1"]]);
    await page.locator("#hits a").click();
    expect(await page.locator("#document .id").textContent()).toBe(trap.id);
    expect(JSON.parse(await page.locator("#document pre").textContent())).toEqual(trap);
    expect(await page.locator("body :is(img, script, svg, b, i)").count()).toBe(0);
    expect(await page.title()).toBe(`zebra ${MARKUP} · shop`);
  });

  test("reports the version's audits", async () => {
    const page = await visit(host.url);
    await page.getByRole("button", { name: "Version 1" }).click();
    expect(await page.getByRole("row", { name: "passages" }).textContent()).toMatch(/PASS121 documents written/);
  });

  test("keeps an audit's name whole on a phone, with the full width for its detail", async () => {
    const page = await visit(host.url, { viewport: { width: 320, height: 700 }, isMobile: true });
    await page.getByRole("button", { name: "Version 1" }).click();
    const lines = await page.getByRole("rowheader", { name: "conservation" }).evaluate((cell) => {
      const text = document.createRange();
      text.selectNodeContents(cell);
      return text.getClientRects().length;
    });
    expect(lines).toBe(1);
    expect((await page.getByRole("cell", { name: "records read" }).boundingBox()).width).toBeGreaterThan(200);
  });

  test("offers a way on from no results, a page past the end, and an error", async () => {
    const page = await visit(`${host.url}?q=compaas`);
    await page.getByRole("button", { name: "Allow for typos" }).click();
    await expectTotal(page, 30);
    await page.goto(`${host.url}?q=zebra&page=9`);
    await page.getByRole("button", { name: "Go to the first page" }).click();
    await eventually(() => shownIds(page)).toEqual([trap.id]);
    await page.goto(`${host.url}?is.weight=3`);
    expect(await page.getByRole("alert").textContent()).toMatch(/The search failed.*"weight"/);
    await page.getByRole("button", { name: "Remove the filter weight" }).click();
    await expectTotal(page, 121);
    expect(await page.getByRole("alert").count()).toBe(0);
  });

  test("fits a dark phone, with its facets behind a button", async () => {
    const page = await visit(host.url, { viewport: { width: 340, height: 700 }, isMobile: true, colorScheme: "dark" });
    expect(await facet(page, "colour").isVisible()).toBe(false);
    await page.getByRole("button", { name: "Filters" }).click();
    expect(await facet(page, "colour").isVisible()).toBe(true);
    const root = await page
      .locator("html")
      .evaluate((html) => [html.scrollWidth, getComputedStyle(html).backgroundColor]);
    expect(root).toEqual([340, "rgb(19, 23, 24)"]);
  });
});

async function started(hosting) {
  const host = await hosting;
  onTestFinished(() => host.close());
  return host;
}

test("a served page asks for the token until it is right, and keeps it out of every address", async () => {
  const token = "a-token-for-this-test";
  const page = await newPage((await started(serveIndex(lake, token))).url);
  const addresses = [];
  page.on("request", (request) => addresses.push(request.url()));
  await page.getByLabel("Token", { exact: true }).fill("wrong");
  await page.keyboard.press("Enter");
  expect(await page.getByRole("alert").textContent()).toMatch(/refused/);
  await page.getByLabel("Token", { exact: true }).fill(token);
  await page.keyboard.press("Enter");
  await expectTotal(page, 121);
  await page.reload();
  await expectTotal(page, 121);
  expect([...addresses, page.url()].filter((address) => address.includes(token))).toEqual([]);
});

test("a reply that comes late does not replace a newer one", async () => {
  const page = await visit(`${(await started(hostSite(lake, join(testFolder(), "public")))).url}?q=zebra`);
  // `zebra` is cached by now, so only the search for `kettle` waits for the network.
  const held = [];
  await page.route("**/*.split", (route) => held.push(route));
  await page.getByRole("searchbox").fill("kettle");
  await eventually(() => held.length).toBeGreaterThan(0);
  await page.getByRole("searchbox").fill("zebra");
  await page.waitForURL("**/?q=zebra");
  await settled(page);
  await page.unroute("**/*.split");
  await Promise.all(held.map((route) => route.continue().catch(() => {})));
  await page.waitForTimeout(500);
  expect(await shownIds(page)).toEqual([trap.id]);
});

test("an open static page moves to the site that replaces its own", async () => {
  const [location, output] = ["lake", "public"].map((name) => join(testFolder(), name));
  await build({ index: location, input: products, schema, threads: 1 });
  const page = await visit((await started(hostSite(location, output))).url);
  await add({ index: location, input: [trap], threads: 1 });
  await site({ index: location, output });
  await page.getByRole("searchbox").fill("zebra");
  await expectTotal(page, 1);
  expect(await page.locator("#version").textContent()).toBe("Version 2");
});

test("a static page stems other languages than English", async () => {
  const [location, output] = ["lake", "public"].map((name) => join(testFolder(), name));
  await build({ index: location, input: [{ text: "un cheval blanc" }], analyzer: "french", threads: 1 });
  const page = await visit(`${(await started(hostSite(location, output))).url}?q=chevaux`);
  expect(await page.locator("mark").allTextContents()).toEqual(["cheval"]);
});

test("a static page says so when its server ignores ranges", async () => {
  const page = await visit((await started(hostSite(lake, join(testFolder(), "public"), { ranges: false }))).url);
  expect(await page.getByRole("alert").textContent()).toMatch(/ignores Range requests/);
});
