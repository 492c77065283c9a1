/** Input past one of these is refused. docs/limits.md states them for users. */
export const LIMITS = {
  /** One record, as JSON. */
  documentBytes: 32 * 1024 * 1024,
  /** Objects and lists inside one another, in a record. */
  documentDepth: 64,
  /** Fields in a schema. */
  fields: 4096,
  shards: 1024,
  /** With less memory than this, each batch of input would end a split of every shard. */
  shardsPerMegabyte: 8,
  /** A query string, in UTF-16 units. */
  queryLength: 1_000_000,
  /** Parentheses, operators or DSL clauses inside one another. */
  queryDepth: 100,
  /** Words and clauses in one query. */
  queryClauses: 200_000,
  /** Values in the `terms` and `ids` clauses of one query. */
  queryValues: 1_000_000,
  /** A line that `pigeonhole search` reads from stdin. */
  requestLineBytes: 64 * 1024 * 1024,
  /** The boosts over a clause, multiplied, are 0 or within this factor of 1. */
  boost: 1e100,
  /** `offset` plus `top`. */
  window: 10_000_000,
  /** Buckets in the aggregations of one result. */
  buckets: 1_000_000,
  /** Results and buckets of sub-aggregations that are held before the buckets to return are chosen. */
  workingBuckets: 5_000_000,
  /** Aggregations in one request, and inside one another. */
  aggregations: 1000,
  aggregationDepth: 16,
  /** Keys in a `sort` or an `order`. */
  sortKeys: 32,
  /** Ranges in one `range` aggregation. */
  ranges: 10_000,
  /** Words of one query that no document holds, to suggest others for. */
  suggestedWords: 1000,
  /** Fields in the rules of a match, and levels in one of them. */
  matchFields: 64,
  matchLevels: 16,
} as const;
