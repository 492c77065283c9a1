// Writes a small index of made-up products, which test/fixtures keeps for every later release to open.
// Usage: node scripts/fixture.mjs <new folder> [dist]
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [index, dist = "dist"] = process.argv.slice(2);
if (!index || existsSync(index)) throw new Error("Name a new folder. A fixture is never written again.");
const { build, remove, vacuum } = await import(pathToFileURL(resolve(dist, "index.js")).href);

const COLOURS = ["red", "green", "blue"];
const THINGS = ["kettle", "lantern", "ladder", "basket", "hammock"];
const USES = ["for camping", "that folds flat", "for folding away", "from the café", "in steel", "in oak", "for camps"];

const products = Array.from({ length: 400 }, (_, n) => ({
  sku: `sku-${n}`,
  name: `${COLOURS[n % 3]} ${THINGS[n % 5]}`,
  about: `A ${"very ".repeat(n % 4)}sturdy ${THINGS[n % 5]} ${USES[n % 7]}`,
  tags: n % 10 === 0 ? ["sale", COLOURS[n % 3]] : [COLOURS[n % 3]],
  stock: n - 20,
  sizes: [n % 4, 10 + (n % 2)],
  price: n % 50 === 0 ? null : n / 4,
  added: new Date(Date.UTC(2024, 0, 1 + n)).toISOString(),
  fragile: n % 8 === 0,
}));

const fields = {
  name: { type: "text", keyword: true },
  about: { type: "text", analyzer: "english" },
  tags: "keyword",
  stock: "long",
  sizes: "long",
  price: "double",
  added: "date",
  fragile: "boolean",
};

await build({ index, input: products, schema: { id: "sku", fields }, shards: 2, threads: 1 });
await remove({ index, ids: products.filter((_, n) => n % 40 === 7).map(({ sku }) => sku) });
await vacuum({ index, retainMs: 0 });
