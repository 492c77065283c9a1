// What the comparison asks of both servers.
import type { Json } from "./servers.ts";
import { SHOP } from "./shop.ts";

export interface Request {
  method: string;
  path: string;
  body?: Json;
  /** Hits are ranked by score, which differs, so they are compared as a set. */
  ranked?: boolean;
  /** So many further pages are fetched with `search_after`. */
  pages?: number;
}

const match = (field: string, query: unknown, more = {}): Json => ({ match: { [field]: { query, ...more } } });
const term = (field: string, value: unknown): Json => ({ term: { [field]: value } });
const range = (field: string, bounds: Json): Json => ({ range: { [field]: bounds } });
const lucene = (query: string, more = {}): Json => ({ query_string: { query, default_field: "body", ...more } });
const both = (query: string, more = {}): Json => ({ multi_match: { query, fields: ["title^2", "body"], ...more } });
const three = [match("body", "oak"), term("tags", "gift"), range("price", { lt: 50 })];

const QUERIES: Json[] = [
  ...[{ match_all: {} }, { match_none: {} }, match("body", "Kettle"), match("body", "oak glass"), match("body", "?!")],
  match("body", "oak glass lamp", { operator: "and" }),
  ...[2, -1, "75%", "-25%", "2<50%"].map((n) => match("body", "oak glass lamp wool", { minimum_should_match: n })),
  match("body", "?!", { zero_terms_query: "all" }),
  match("body", "ketle mirorr", { fuzziness: "AUTO" }),
  match("title", "table", { fuzziness: 2, prefix_length: 1 }),
  ...[
    match("brand", "Birch & Co"),
    match("stock", "7"),
    term("added", "2024-02-29"),
    match("sale", true),
    match("stock", "x", { lenient: true }),
  ],
  ...[0, 1, 2, 5].map((slop) => ({ match_phrase: { body: { query: "red green", slop } } })),
  ...["the the", "of the red"].map((query) => ({ match_phrase: { body: { query, slop: 2 } } })),
  ...["best_fields", "most_fields", "cross_fields"].map((type) => both("steel lamp", { type, operator: "and" })),
  ...[both("red steel", { type: "phrase" }), both("oak ket", { type: "bool_prefix", operator: "and" })],
  ...[both("red oak lamp", { minimum_should_match: 2 }), { multi_match: { query: "Cobalt" } }],
  ...[term("brand", "Acme"), term("brand", "東京"), term("brand", { value: "ACME", case_insensitive: true })],
  ...[term("stock", -3), term("stock", "12"), term("stock", 1.5), term("sale", false), term("sale", "true")],
  ...[term("serial", 2n ** 53n + 1n), term("title.keyword", "Red"), term("maker.country", "JP"), term("_id", "p-0007")],
  ...[{ terms: { tags: ["eco", "bulk"] } }, { terms: { sizes: [30, "45"] } }, { terms: { brand: [] } }],
  { ids: { values: ["p-0001", "p-0150", "p-2999", "absent"] } },
  ...[range("price", { gte: 10, lt: 20.5 }), range("stock", { gt: 2.5, lte: 7.9 }), range("stock", { lt: 0 })],
  ...[range("sizes", { gt: 43 }), range("serial", { gt: 2n ** 53n + 37n }), range("brand", { gte: "D", lt: "b" })],
  ...[
    range("price", { from: 5, to: 9, include_upper: false }),
    range("price", { gte: null }),
    range("sale", { gt: false }),
  ],
  ...["gt", "gte", "lt", "lte"].map((bound) => range("added", { [bound]: "2024-02-29" })),
  ...[range("added", { gte: "2024-03", lte: "2024-05" }), range("added", { lt: 1_680_000_000_000 })],
  range("added", { gte: "2024-01-31||+1M/d", lte: "2024-06-15||/M" }),
  range("added", { gt: "2023-06-07||/w", lt: "now-1d" }),
  range("added", { gte: "2024-03-10", lte: "2024-03-10", time_zone: "America/Toronto" }),
  range("added", { gte: "01/02/2024", lt: "03/02/2024", format: "dd/MM/yyyy" }),
  range("added", { gte: 1_730_000_000, format: "epoch_second" }),
  ...["price", "tags", "body", "maker", "s*"].map((field) => ({ exists: { field } })),
  ...[{ prefix: { body: "ca" } }, { prefix: { brand: "Bi" } }, { prefix: { "title.keyword": "Red g" } }],
  ...[{ wildcard: { body: "?ocket" } }, { wildcard: { sku: "p-1*77" } }],
  { wildcard: { brand: { value: "a*E", case_insensitive: true } } },
  ...[{ fuzzy: { body: "lable" } }, { fuzzy: { brand: "Cobolt" } }],
  { fuzzy: { body: { value: "lmap", fuzziness: 1, transpositions: false } } },
  ...["must", "should", "filter", "must_not"].map((occur) => ({ bool: { [occur]: three } })),
  ...[2, 4, 0].map((n) => ({ bool: { should: three, minimum_should_match: n } })),
  ...[
    { bool: {} },
    { bool: { filter: three[1], should: three[0] } },
    { bool: { should: three[0], must_not: three[1] } },
  ],
  { bool: { must: three[1], minimum_should_match: 1 } },
  { bool: { should: [{ bool: { must_not: { exists: { field: "price" } } } }, { bool: { must: three } }] } },
  ...[{ constant_score: { filter: three[1], boost: 2 } }, { dis_max: { queries: three, tie_breaker: 0.3 } }],
  ...["oak glass", "+oak -glass", "oak AND (glass OR wool)", "oak NOT glass", "NOT the", '"red green"~1'].map((text) =>
    lucene(text),
  ),
  ...["ket*", "marbel~1", "brand:Dune AND stock:[0 TO 50}", "price:>=199", "_exists_:sale", "*:*"].map((text) =>
    lucene(text),
  ),
  ...["title:(oak lamp)^2", 'brand:"Birch & Co"', "added:[2024-01-01 TO 2024-01-31]"].map((text) => lucene(text)),
  ...[lucene("oak glass", { default_operator: "and" }), lucene("oak glass wool", { minimum_should_match: 2 })],
];

/** Edges, where a parser is most likely to go its own way. */
const EDGES: Json[] = [
  ...[match("body", 12), match("body", ""), match("added", "2024-02-29T05:00:00Z"), match("price", "19.5")],
  ...[match("body", "oak oak", { minimum_should_match: 2 }), match("body", "oak", { minimum_should_match: 3 })],
  ...[match("body", "oak glass", { minimum_should_match: 3 }), match("brand", "Cobolt", { fuzziness: 1 })],
  ...[match("tags", "eco gift")],
  ...[{ match_phrase: { brand: "Birch & Co" } }, { match_phrase: { body: "oak" } }, { match_phrase: { stock: 7 } }],
  ...[{ multi_match: { query: "12", fields: ["stock", "body"] } }],
  { multi_match: { query: "oak", fields: ["stock", "body"], lenient: true } },
  { multi_match: { query: "Dune oak", fields: ["brand", "body"], type: "cross_fields", operator: "and" } },
  ...[both("oak ket", { type: "bool_prefix" }), both("ketle", { fuzziness: 1, type: "most_fields" })],
  ...[term("price", 19), term("stock", "7.0"), term("brand", ""), term("serial", "9007199254740993")],
  ...[{ terms: { stock: [1.5, 2], boost: 2 } }, { terms: { sale: [true] } }, { terms: { _id: ["p-0001", "x"] } }],
  ...[range("stock", { gt: -2.5, lt: -0.5 }), range("stock", { gt: 9, lt: 3 }), range("stock", { gte: "100" })],
  ...[range("body", { gt: "warm", lte: "winter" }), range("sku", { gt: "p-299" }), range("added", { lte: "2023" })],
  ...[range("added", { lte: "2023-01-05T10" }), range("added", { gt: "2024-12-29T23:59" })],
  range("added", { gte: "2024-03-31||-1M/M", lte: "2024-03-31||-1M/d", time_zone: "+05:30" }),
  ...[
    { prefix: { brand: "" } },
    { wildcard: { brand: "*" } },
    { wildcard: { brand: "??" } },
    { exists: { field: "_id" } },
  ],
  ...[{ fuzzy: { body: "of" } }, { fuzzy: { body: { value: "of", fuzziness: 2 } } }, { fuzzy: { brand: "東都x" } }],
  ...[{ bool: { must: [], should: [] } }, { bool: { must_not: { match_all: {} } } }],
  ...[-1, "-10%", "100%", "150%"].map((n) => ({
    bool: { filter: { match_all: {} }, should: three, minimum_should_match: n },
  })),
  ...["-oak -glass", "oak && !glass", "oak || wool", "+(oak wool) +lamp", "title:oak body:wool", "", "*"].map((text) =>
    lucene(text),
  ),
  ...["stock:{* TO 0]", "stock:\\-3", "stock:(3 OR 4)", "tags:(+eco -gift)", "sale:true", "sku:p\\-000*"].map((text) =>
    lucene(text),
  ),
  ...["brand:*", "maker.country:JP", "*ocket", "oak AND NOT wool", "added:<2023-02"].map((text) => lucene(text)),
  ...[lucene('"red green"', { phrase_slop: 2 }), lucene("oak OR wool lamp", { default_operator: "or" })],
  { query_string: { query: "oak AND lamp", fields: ["title", "body"] } },
];

const SORTS: Json[] = [
  ...["price", "stock", "brand", "added", "sale", "serial", "sizes", "tags", "title.keyword", "maker.staff"].flatMap(
    (field) => [[field], [{ [field]: "desc" }]],
  ),
  ...["_first", 50].map((missing) => [{ stock: { order: "desc", missing } }]),
  ...["_first", "Dz"].map((missing) => [{ brand: { missing } }]),
  ...["min", "max"].map((mode) => [{ sizes: { order: "asc", mode } }]),
  ["sale", { brand: "desc" }, "price"],
  [{ _id: "desc" }],
];

const terms = (field: string, more = {}): Json => ({ terms: { field, ...more } });
const dates = (more: Json): Json => ({ date_histogram: { field: "added", ...more } });
const METRICS = ["min", "max", "sum", "avg", "value_count", "stats"];
const mean = { aggs: { mean: { avg: { field: "price" } } } };

const AGGREGATIONS: Json[] = [
  ...["brand", "tags", "stock", "sizes", "sale", "serial", "price", "added", "title.keyword"].map((field) =>
    terms(field),
  ),
  ...[{ size: 3 }, { order: { _key: "desc" } }, { missing: "none", size: 20 }, { min_doc_count: 0, size: 20 }].map(
    (more) => terms("brand", more),
  ),
  { ...terms("maker.country", { order: { mean: "desc" } }), ...mean },
  { ...terms("maker.country"), aggs: { tags: { ...terms("tags", { size: 2 }), ...mean } } },
  ...METRICS.flatMap((kind) => ["price", "sizes"].map((field) => ({ [kind]: { field } }))),
  ...[
    { max: { field: "added" } },
    { min: { field: "added", format: "yyyy-MM-dd" } },
    { avg: { field: "stock", missing: 0 } },
  ],
  ...[{ cardinality: { field: "brand" } }, { cardinality: { field: "sizes" } }, { value_count: { field: "brand" } }],
  ...[{ histogram: { field: "price", interval: 25 } }, { histogram: { field: "sizes", interval: 4, offset: 1 } }],
  { histogram: { field: "stock", interval: 20, extended_bounds: { min: -50, max: 150 } }, ...mean },
  { histogram: { field: "price", interval: 0.5, min_doc_count: 8 } },
  ...["year", "quarter", "month", "1w"].map((calendar_interval) => dates({ calendar_interval })),
  ...[dates({ fixed_interval: "45d" }), { ...dates({ calendar_interval: "month", format: "yyyy-MM" }), ...mean }],
  dates({ calendar_interval: "day", time_zone: "America/Toronto", min_doc_count: 1 }),
  { range: { field: "price", ranges: [{ to: 20 }, { from: 20, to: 99.5 }, { key: "dear", from: 90 }] }, ...mean },
  { range: { field: "sizes", keyed: true, ranges: [{ to: 35 }, { from: 35 }] } },
  { date_range: { field: "added", ranges: [{ to: "2024-01-01" }, { from: "2024-01-01" }] } },
  ...[{ value_count: { field: "tags" } }, { sum: { field: "added" } }, terms("brand", { min_doc_count: 50 })],
  ...[terms("brand", { include: ["Acme", "Dune"] }), terms("tags", { exclude: ".*door|new" })],
  ...[{ filter: three[1], ...mean }, { missing: { field: "brand" } }, { filters: { filters: three } }],
  { filters: { filters: { gift: three[1], cheap: three[2] }, other_bucket: true }, ...mean },
];

const SOURCES: Json[] = [
  false,
  "title",
  ["maker.country", "s*"],
  "maker",
  { excludes: ["body", "*.staff"] },
  [],
  "absent",
];
const whole = { number_of_fragments: 0, encoder: "html" };
const HIGHLIGHTS: [query: Json, highlight: Json][] = [
  [match("body", "kettle oak"), { ...whole, fields: { body: {} } }],
  [both("mirror"), { ...whole, pre_tags: ["["], post_tags: ["]"], fields: { body: {}, "ti*e": {} } }],
  [{ prefix: { body: "ca" } }, { ...whole, encoder: "default", fields: [{ body: {} }] }],
  [match("body", "red"), { ...whole, require_field_match: false, fields: { title: {} } }],
  [{ bool: { filter: three[0], must_not: match("body", "red") } }, { ...whole, fields: { body: {} } }],
  [three[1], { ...whole, fields: { body: { highlight_query: three[0] } } }],
];

const search = (body: Json, parameters = ""): Request => ({
  method: "POST",
  path: `/${SHOP}/_search${parameters}`,
  body,
});
const get = (path: string): Request => ({ method: "GET", path: `/${SHOP}${path}` });
const lines = (...objects: Json[]): string => objects.map((object) => `${JSON.stringify(object)}\n`).join("");
const bySku = { sort: "sku", _source: false };

export const REQUESTS: Request[] = [
  ...[...QUERIES, ...EDGES].map((query) => ({ ...search({ query, size: 10_000, _source: false }), ranked: true })),
  ...SORTS.map((sort) => ({ ...search({ ...bySku, query: three[0], sort: [...sort, "sku"], size: 200 }), pages: 4 })),
  search({ ...bySku, sort: { stock: "desc" }, from: 25, size: 50 }),
  ...AGGREGATIONS.flatMap((it) => [undefined, three[0]].map((query) => search({ query, size: 0, aggs: { it } }))),
  search({ query: { match_none: {} }, aggs: Object.fromEntries(AGGREGATIONS.entries()) }),
  search({ size: 0, aggregations: Object.fromEntries(AGGREGATIONS.entries()) }, "?typed_keys"),
  search({ ...bySku, query: three[0], post_filter: three[1], aggs: { tags: terms("tags") } }),
  ...SOURCES.map((_source) => search({ sort: "sku", size: 40, _source })),
  ...HIGHLIGHTS.map(([query, highlight]) => search({ ...bySku, size: 40, query, highlight })),
  ...[false, true, 100, 100_000].map((track_total_hits) => search({ ...bySku, track_total_hits })),
  search({ ...bySku, timeout: "30s" }, "?rest_total_hits_as_int=true&size=3&from=2"),
  get("/_search?q=oak+glass&df=body&default_operator=AND&sort=price:desc,sku&_source_includes=sku,price"),
  get("/_search?q=brand:Dune&sort=sku:desc&_source=false&pretty"),
  { method: "GET", path: "/sh*/_search?size=0" },
  ...[get("/_count"), get("/_count?q=tags:eco"), { ...search({ query: three[2] }), path: `/${SHOP}/_count` }],
  ...["p-0001", "p-0150", "p-2005", "absent", "p-0002?_source=false", "p-0003?_source_excludes=b*"].map((id) =>
    get(`/_doc/${id}`),
  ),
  ...["", "/_doc/p-0001", "/_doc/absent"].map((path) => ({ ...get(path), method: "HEAD" })),
  get("/_mapping"),
  { method: "POST", path: "/_msearch", body: lines({ index: SHOP }, bySku, { index: "absent" }, {}, {}, { size: 0 }) },
  // Both must refuse these, with the same status.
  ...[{ method: "GET", path: "/absent/_search" }, { method: "HEAD", path: "/absent" }, get("/_search?colour=red")],
  ...['{"query":', '{"size":1,"size":2}', { colour: 1 }, { size: -1 }, { size: 10_001 }].map((body) => search(body)),
  ...[{ query: { sounds_like: {} } }, { query: term("stock", "many") }, { query: range("added", { gt: "soon" }) }].map(
    (body) => search(body),
  ),
  ...[
    { sort: "body" },
    { sort: "absent" },
    { aggs: { it: terms("body") } },
    { aggs: { it: { sum: { field: "brand" } } } },
  ].map((body) => search(body)),
  search({ sort: ["price", "sku"], search_after: [1] }),
];

const count = (query: Json): Request => search({ query, size: 0 });
const marks = (query: Json, highlight: Json): Request =>
  search({ ...bySku, query, highlight: { fields: { body: {} }, ...highlight } });

/** Differences that the docs list, which must still be true. */
export const DELIBERATE: Record<string, Request> = {
  "term compares a text field's whole value": count(term("title", "oak")),
  "an unknown field is an error": count(term("colour", "red")),
  "a prefix is folded on a text field": count({ prefix: { body: "KET" } }),
  "case_insensitive covers every script": count(term("brand", { value: "éLAN", case_insensitive: true })),
  "a field wildcard is lenient": count({ multi_match: { query: "JP", fields: "maker.*" } }),
  "all words satisfy a minimum": count(match("body", "oak glass", { operator: "and", minimum_should_match: 1 })),
  "q searches text fields alone": get("/_search?q=Cobalt&size=0"),
  "AND binds before OR": count(lucene("oak OR wool AND lamp")),
  "ordinary typing never fails": count(lucene("oak (glass")),
  "from may pass 10,000": search({ from: 10_000 }),
  "from may go with search_after": search({ ...bySku, from: 5, search_after: ["p"] }),
  "fragments are escaped": marks(three[0], { number_of_fragments: 0 }),
  "fragments are cut at words": marks(three[0], { encoder: "html", fragment_size: 30 }),
  "a phrase is marked as one": marks({ match_phrase: { body: "red green" } }, whole),
  "keywords are not highlighted": marks(three[1], { fields: { tags: {} } }),
};
