/** A clause of the OpenSearch Query DSL. */
export type Dsl = Record<string, unknown>;

export type Syntax = "query" | "plain" | "postfix";

/** A field name, `_score` or `_id`, alone or as OpenSearch spells an order: `{ price: "desc" }`. */
export type SortInput = string | Record<string, "asc" | "desc" | Record<string, unknown>>;

export type SortValue = string | number | bigint | boolean | null;

export interface SearchRequest {
  /** A string, or an object in the OpenSearch Query DSL. Absent: every document. */
  query?: string | Dsl;
  /** How a string is read. Default `query`. */
  syntax?: Syntax;
  /** The only fields that a string may reach. */
  searchFields?: string[];
  /** Whether the string's last word is unfinished, for type-ahead. */
  prefix?: boolean;
  /** DSL that bounds hits, counts and aggregates, and that no query can escape. */
  filter?: Dsl | Dsl[];
  /** Hits to return. Default 10; 0 only counts. */
  top?: number;
  /** Hits to pass over first. Default 0. */
  offset?: number;
  /** Default true: `total` is exact. False: there is no `total`, and the search may skip. */
  count?: boolean;
  /** Stored fields to return; default all. `[]` gives ids and scores alone, with no snippet. */
  fields?: string[];
  sort?: SortInput | SortInput[];
  /** The `sort` values of the last hit of the page before. */
  searchAfter?: SortValue[];
  /** OpenSearch aggregations, by name. */
  aggs?: Record<string, Dsl>;
  /** Past it the search fails. It never returns a part as the whole. */
  timeoutMs?: number;
  /** Adds how each hit's score came about, and what the search read. */
  explain?: boolean;
  /** Scores each split by its own statistics, to show what that does. */
  localIdf?: boolean;
}

/** A stretch of a text field. It is plain text, never markup. */
export interface Snippet {
  field: string;
  text: string;
  /** Where the query matched, as `[start, end)` offsets into `text`, in order. */
  matches: [start: number, end: number][];
}

/** A score, and the parts that make it up. */
export interface Explanation {
  score: number;
  description: string;
  /** For a word or phrase: the inputs of BM25. */
  bm25?: { tf: number; dl: number; avgdl: number; idf: number; N: number; df: number[] };
  parts?: Explanation[];
}

export type Document = Record<string, unknown>;

export interface Hit<Doc = Document> {
  id: string;
  score: number;
  /** Absent under `fields: []`. */
  doc?: Doc;
  snippet?: Snippet;
  /** Under `sort`: the values to pass as `searchAfter`. */
  sort?: SortValue[];
  explanation?: Explanation;
}

/** What a search read from storage. All are 0 when the cache held everything. */
export interface Reads {
  requests: number;
  bytes: number;
  /** Waves of requests that had to wait for one another. */
  roundTrips: number;
}

export interface SearchResult<Doc = Document> {
  /** Absent under `count: false`. */
  total?: number;
  hits: Hit<Doc>[];
  /** In OpenSearch's shapes, by name. */
  aggs?: Record<string, Record<string, unknown>>;
  version: number;
  /** Under `explain`. */
  reads?: Reads;
}
