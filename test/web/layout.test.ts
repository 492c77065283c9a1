import { expect, test } from "vitest";
import { layoutOf } from "../../web/layout.ts";
import { indexOf } from "../support/indexes.ts";

const products = Array.from({ length: 200 }, (_, i) => ({
  id: `p${i}`,
  name: `Product ${i}`,
  brand: `Brand ${i % 7}`,
  blurb: `A sentence of its own about ${i}`,
  stars: 1 + (i % 5),
  stock: i * 3,
  price: i + 0.5,
  added: new Date(Date.UTC(2025, 0, i)).toISOString(),
  onSale: i % 2 === 0,
  shop: "the only one",
}));

test.each([1, 4])("repeated values are facets and spread ones histograms, in %i shards", async (shards) => {
  const about = (await indexOf(products, { shards })).about();
  expect(about.values.brand).toMatchObject({ documents: 200, distinct: [7, 7 * shards] });
  const layout = layoutOf(about, Number.POSITIVE_INFINITY);
  expect(layout).toMatchObject({ heading: "name", chart: "added", charts: ["added", "price", "stock"] });
  expect(layout.facets).toEqual(["brand", "onSale", "stars"].map((field) => ({ field, isOpen: true })));
});

test("what would take more than the spare bytes is offered, and not opened", async () => {
  const about = (await indexOf(products)).about();
  const { facets, chart, charts } = layoutOf(about, about.values.brand.bytes);
  expect(facets.map(({ isOpen }) => isOpen)).toEqual([true, false, false]);
  expect([chart, charts.length]).toEqual([undefined, 3]);
});

test("a part of the id that mirrors another facet starts closed", async () => {
  const passages = products.map((_, n) => ({ book: `b${n % 4}`, title: `Title ${n % 4}`, n }));
  const { facets } = layoutOf((await indexOf(passages, { id: ["book", "n"] })).about(), Number.POSITIVE_INFINITY);
  expect(facets).toEqual([
    { field: "title", isOpen: true },
    { field: "book", isOpen: false },
  ]);
});
