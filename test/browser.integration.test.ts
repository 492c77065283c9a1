import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bundleBrowserEntry } from "../scripts/browser.mjs";
import { build } from "../src/index.ts";
import { hostFolder, launchChromium } from "./support/browser.ts";
import { opened, testFolder } from "./support/indexes.ts";

const request = { query: "chevaux", sort: [{ n: "desc" }], aggs: { sum: { sum: { field: "n" } } } };

test("the browser entry answers as the library does, in a page and in a worker, and fetches a stemmer only on need", async () => {
  const folder = testFolder();
  const input = Array.from({ length: 40 }, (_, n) => ({ n, text: n % 3 ? "un cheval blanc" : "des chevaux" }));
  for (const analyzer of ["standard", "english", "french"])
    await build({ index: join(folder, analyzer), input, analyzer, threads: 1 });
  await bundleBrowserEntry(folder);
  writeFileSync(join(folder, "index.html"), "<!doctype html><title>Test</title>");
  writeFileSync(
    join(folder, "search.js"),
    `import { open } from "./browser.js";
     self.search = async (location, request) => (await open(location)).search(request);
     if (!self.document) onmessage = async ({ data }) => postMessage(await search(...data));`,
  );
  const [host, browser] = await Promise.all([hostFolder(folder), launchChromium()]);
  onTestFinished(() => Promise.all([browser.close(), host.close()]));
  const page = await browser.newPage();
  await page.goto(host.url);
  await page.addScriptTag({ url: "search.js", type: "module" });
  const inPage = (location) => page.evaluate((args) => globalThis.search(...args), [location, request]);
  const inLibrary = async (name) => (await opened(join(folder, name))).search(request);
  const hasStemmer = () => host.log.some(({ path }) => path.includes("snowball"));

  expect(await inPage("standard")).toEqual(await inLibrary("standard"));
  expect(await inPage("english")).toEqual(await inLibrary("english"));
  expect(hasStemmer()).toBe(false);
  expect(await inPage(`${host.url}french/`)).toEqual({ ...(await inLibrary("french")), total: 40 });
  expect(hasStemmer()).toBe(true);

  const inWorker = await page.evaluate(
    (args) =>
      new Promise((resolve, reject) => {
        const worker = new Worker("search.js", { type: "module" });
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = reject;
        worker.postMessage(args);
      }),
    ["/standard", request],
  );
  expect(inWorker).toEqual(await inLibrary("standard"));

  await expect(inPage("nowhere")).rejects.toThrow(/There is no index at/);
  await expect(inPage("file:///lake")).rejects.toThrow(/only from an http\(s\):\/\/ address/);
});
