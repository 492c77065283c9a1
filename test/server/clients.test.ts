import { Client } from "@opensearch-project/opensearch";
import { expect, test } from "vitest";
import { SHOP, served } from "../support/server.ts";

test("the official JavaScript client searches, counts, aggregates and pages", async () => {
  const { server } = await served({ token: "secret" });
  const client = new Client({ node: server.url, auth: { username: "any", password: "secret" }, compression: "gzip" });
  const [index, query] = ["shop", { match: { title: "oak" } }];
  expect((await client.ping()).body).toBe(true);
  expect((await client.indices.exists({ index })).body).toBe(true);
  expect((await client.indices.getMapping({ index })).body.shop.mappings.properties.price.type).toBe("long");
  expect((await client.count({ index, body: { query } })).body.count).toBe(3);
  expect((await client.get({ index, id: SHOP[1].id })).body._source).toEqual(SHOP[1]);
  expect((await client.exists({ index, id: "z" })).body).toBe(false);

  const aggs = { brands: { terms: { field: "brand.keyword" }, aggs: { total: { sum: { field: "price" } } } } };
  const { body } = await client.search({ index, size: 1, body: { query, aggs, highlight: { fields: { title: {} } } } });
  expect(body.hits.hits).toMatchObject([{ _id: "a", highlight: { title: ["<em>Oak</em> table"] } }]);
  expect(body.aggregations.brands.buckets).toEqual([
    { key: "Acme", doc_count: 2, total: { value: 165 } },
    { key: "Birch", doc_count: 1, total: { value: 80 } },
  ]);

  const pages = [];
  while (pages.at(-1)?.length !== 0) {
    const search_after = pages.at(-1)?.at(-1).sort;
    pages.push((await client.search({ index, body: { size: 2, sort: ["price"], search_after } })).body.hits.hits);
  }
  expect(pages.map((page) => page.map(({ _source }) => _source.price))).toEqual([[45, 60], [80, 120], [200], []]);

  const { responses } = (await client.msearch({ body: [{ index }, { query }, { index }, { from: 4 }] })).body;
  expect(responses.map(({ hits }) => hits.hits.length)).toEqual([3, 1]);
  await expect(client.search({ index, body: { suggest: {} } })).rejects.toThrow(/parsing_exception.*"suggest"/);
  await client.close();
});
