// Filters, sorts and aggregations of seeded random tables, against DuckDB on the same records.
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, onTestFinished, test } from "vitest";
import { stringifyJson } from "../../../src/index.ts";
import { dice, seeds } from "../../support/generators.ts";
import { linesFile } from "../../support/indexes.ts";
import { layoutsOf, tableOf } from "../../support/tables.ts";

const COLUMNS = `{ id: 'VARCHAR', colour: 'VARCHAR', code: 'VARCHAR', tags: 'VARCHAR[]', n: 'BIGINT', big: 'BIGINT',
  sizes: 'BIGINT[]', price: 'DOUBLE', "at": 'TIMESTAMPTZ', ok: 'BOOLEAN' }`;
/** Each field's value as results show it. */
const SHOWN = {
  colour: "colour",
  code: "code",
  n: "n",
  big: "big",
  price: "price",
  at: 'epoch_ms("at")',
  ok: "ok::INT",
};

async function duckdbOf(records) {
  const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false", threads: "1" });
  const connection = await instance.connect();
  onTestFinished(() => instance.closeSync());
  await connection.run(
    `CREATE TABLE t AS FROM read_json('${linesFile(records.map((row) => stringifyJson(row)))}', columns = ${COLUMNS})`,
  );
  const shown = (value) => (typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : value);
  return async (sql) => (await connection.runAndReadAll(sql)).getRows().map((row) => row.map(shown));
}

/** A filter in the DSL and in SQL. */
function filterOf(random, depth) {
  const { below, pick } = random;
  const n = below(300);
  if (depth === 0) {
    return pick([
      [{ match_all: {} }, "true"],
      [{ term: { ok: true } }, "ok"],
      [{ terms: { colour: ["red", "😀"] } }, "colour IN ('red', '😀')"],
      [{ term: { tags: `t${n % 40}` } }, `list_contains(tags, 't${n % 40}')`],
      [{ prefix: { code: `c${n % 10}` } }, `code LIKE 'c${n % 10}%'`],
      [{ exists: { field: "price" } }, "price IS NOT NULL"],
      [{ range: { n: { gte: n, lt: 3 * n } } }, `n >= ${n} AND n < ${3 * n}`],
      [{ range: { price: { gt: n / 10 } } }, `price > ${n / 10}::DOUBLE`],
      [{ range: { big: { gt: 2n ** 53n + 1n } } }, "big > 9007199254740993"],
      [{ range: { sizes: { lte: n % 9 } } }, `list_min(sizes) <= ${n % 9}`],
      [{ range: { at: { lt: "2024-07-01T12:00:00+02:00" } } }, `"at" < '2024-07-01 10:00:00Z'`],
    ]);
  }
  const [[a, left], [b, right]] = [filterOf(random, below(depth)), filterOf(random, below(depth))];
  return pick([
    [{ bool: { filter: [a, b] } }, `(${left}) AND (${right})`],
    [{ bool: { should: [a, b] } }, `(${left}) OR (${right})`],
    [{ bool: { filter: a, must_not: b } }, `(${left}) AND (${right}) IS NOT TRUE`],
  ]);
}

test.each(seeds(2))("filters, sorts and aggregations equal DuckDB's over any splits (seed %i)", async (seed) => {
  const random = dice(seed);
  const records = tableOf(random, 1500);
  const [layouts, rowsOf] = [await layoutsOf(records), await duckdbOf(records)];
  for (let round = 0; round < 40; round++) {
    const [filter, where] = filterOf(random, random.below(3));
    const from = `FROM t WHERE ${where}`;
    const keys = random.times(2, () => [random.pick(Object.keys(SHOWN)), random.pick(["asc", "desc"])]);
    const [[group]] = keys;
    const unit = random.pick(["day", "week", "month", "quarter", "year"]);
    const zone = random.pick(["UTC", "Europe/Paris", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"]);
    await rowsOf(`SET TimeZone = '${zone}'`);
    const ordering = keys.map(([field, order]) => `${SHOWN[field]} ${order} NULLS LAST`);
    const expected = {
      hits: await rowsOf(
        `SELECT id, ${keys.map(([field]) => SHOWN[field])} ${from} ORDER BY ${ordering}, rowid LIMIT 50`,
      ),
      whole: await rowsOf(
        `SELECT count(*), count(price), min(price), max(price), coalesce(sum(big), 0), count(DISTINCT code) ${from}`,
      ),
      groups: await rowsOf(
        `SELECT ${SHOWN[group]} k, count(*) c, sum(n) ${from} GROUP BY k HAVING k NOTNULL ORDER BY c DESC, k LIMIT 10`,
      ),
      tags: await rowsOf(
        `SELECT k, count(*) c FROM (SELECT unnest(list_distinct(tags)) k ${from}) GROUP BY k ORDER BY c DESC, k LIMIT 10`,
      ),
      prices: await rowsOf(`SELECT floor(price / 25) * 25 k, count(*) ${from} GROUP BY k HAVING k NOTNULL ORDER BY k`),
      ranges: await rowsOf(`SELECT count(*) FILTER (n < 100), count(*) FILTER (n >= 50) ${from}`),
      times: await rowsOf(
        `SELECT epoch_ms(date_trunc('${unit}', "at")) k, count(*), avg(price) ${from} GROUP BY k HAVING k NOTNULL ORDER BY k`,
      ),
    };
    for (const row of expected.times) if (row[2] !== null) row[2] = expect.closeTo(row[2], 9);
    const request = {
      filter,
      top: 50,
      fields: [],
      sort: keys.map(([field, order]) => ({ [field]: order })),
      aggs: {
        price: { stats: { field: "price" } },
        big: { sum: { field: "big" } },
        codes: { cardinality: { field: "code" } },
        groups: { terms: { field: group }, aggs: { sub: { sum: { field: "n" } } } },
        tags: { terms: { field: "tags" } },
        prices: { histogram: { field: "price", interval: 25, min_doc_count: 1 } },
        ranges: { range: { field: "n", ranges: [{ to: 100 }, { from: 50 }] } },
        times: {
          date_histogram: { field: "at", calendar_interval: unit, time_zone: zone, min_doc_count: 1 },
          aggs: { sub: { avg: { field: "price" } } },
        },
      },
    };
    for (const index of layouts) {
      const { total, hits, aggs } = await index.search(request);
      const rows = (name) =>
        aggs[name].buckets.map(({ key, doc_count, sub }) => [key, doc_count, ...(sub ? [sub.value] : [])]);
      const found = {
        hits: hits.map(({ id, sort }) => [id, ...sort]),
        whole: [[total, aggs.price.count, aggs.price.min, aggs.price.max, aggs.big.value, aggs.codes.value]],
        ranges: [rows("ranges").map(([, count]) => count)],
        ...Object.fromEntries(["groups", "tags", "prices", "times"].map((name) => [name, rows(name)])),
      };
      expect(found, `${where}; ${unit} in ${zone}`).toEqual(expected);
    }
  }
});
