// The comparison's documents: products with every type of field, lists, objects and gaps.
import type { SchemaInput } from "../../src/schema/types.ts";
import { seeded } from "../random.ts";

export const SHOP = "shop";

export const SCHEMA: SchemaInput = {
  id: "sku",
  fields: {
    sku: "keyword",
    title: { type: "text", keyword: true },
    body: "text",
    brand: "keyword",
    tags: "keyword",
    stock: "long",
    sizes: "long",
    serial: "long",
    price: "double",
    added: "date",
    sale: "boolean",
    "maker.country": "keyword",
    "maker.staff": "long",
  },
};

// Words that both engines' standard analyzers read alike.
const WORDS = (
  "the of and with for red green blue white black steel wool cotton oak glass lamp table chair kettle blanket " +
  "jacket bottle basket candle mirror small large light heavy soft warm plain round square garden kitchen travel " +
  "winter summer lamps tables cable label marble pocket rocket socket 12 40 2024"
).split(" ");
const BRANDS = [
  "Acme",
  "acme",
  "Birch & Co",
  "Cobalt",
  "Dune",
  "Élan",
  "Fjord",
  "Grove",
  "Halo",
  "Iris",
  "東京",
  "Zed",
];
const TAGS = ["new", "gift", "eco", "outdoor", "indoor", "classic", "limited", "bulk"];
const COUNTRIES = ["CA", "DE", "FR", "JP", "NZ"];

export function products(first: number, count: number, seed: number): Record<string, unknown>[] {
  const random = seeded(seed);
  const skewed = <Item>(items: Item[]): Item => items[Math.min(random(items.length), random(items.length + 8))];
  const several = <Item>(most: number, make: () => Item): Item[] => Array.from({ length: random(most + 1) }, make);
  const words = (most: number): string => [skewed(WORDS), ...several(most, () => skewed(WORDS))].join(" ");
  const mostly = <Value>(value: Value): Value | undefined => (random(10) === 0 ? undefined : value);
  return Array.from({ length: count }, (_, i) => ({
    sku: `p-${String(first + i).padStart(4, "0")}`,
    title: words(3).replace(/^./, (letter) => letter.toUpperCase()),
    body: mostly(random(8) === 0 ? [words(10), words(10)] : `${words(20)}, <${words(1)}> & "${words(8)}"`),
    brand: mostly(skewed(BRANDS)),
    tags: several(3, () => skewed(TAGS)),
    stock: mostly(random(120) - 10),
    sizes: several(3, () => 30 + random(16)),
    serial: 2n ** 53n + BigInt(random(40)),
    price: mostly(random(20_000) / 100),
    added: mostly(new Date(Date.UTC(2023, 0, 1) + random(2 * 365 * 24) * 3_600_000).toISOString()),
    sale: mostly(random(3) === 0),
    maker: mostly({ country: skewed(COUNTRIES), staff: random(500) }),
  }));
}
