// The page as `pigeonhole site` writes it: the engine runs here, and reads the index by range requests.
import { type Index, open, PigeonholeError } from "../src/browser.ts";
import { start } from "./app.ts";

let index: Index;

async function siteName(): Promise<string> {
  const response = await fetch("site.json");
  if (!response.ok) throw new Error(`Cannot read site.json (${response.status}). Upload all of the site's folder.`);
  return (await response.json()).name;
}

start({
  async about() {
    const [name, opened] = await Promise.all([siteName(), index ?? open("index")]);
    index = opened;
    return { name, ...index.about() };
  },
  async search(request) {
    try {
      return await index.search(request);
    } catch (error) {
      // Publishing a site again removes the files that an open page has been reading.
      if (!(error instanceof PigeonholeError) || error.code !== "damaged") throw error;
      await index.refresh();
      return index.search(request);
    }
  },
  // Each new query fetches its hits' documents, so one for every letter would be dear.
  pauseMs: 250,
  spareBytes: 64_000,
});
