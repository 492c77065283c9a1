// Every engine is a child process. It gets a `Setup` as its one argument, in JSON, and then answers each line of
// JSON on stdin with one on stdout. It takes its own times, so the pipe costs nothing. On any failure it exits.

export type Kind = "id" | "text" | "keyword" | "long" | "double";

export interface Setup {
  /** The schema file, for Pigeonhole. The peers read `fields`. */
  schema: string;
  /** The table that `writeCharacters` made. */
  characters: string;
  fields: [name: string, kind: Kind][];
  /** The field to aggregate. */
  keywordField?: string;
  /** The field to sort and filter by. */
  longField?: string;
  /** The filter's bounds, both included. */
  range: [from: number, to: number];
}

/** What is asked of each query. */
export interface Mode {
  top: number;
  count?: boolean;
  /** Finds the top hits and the count in two searches, so that the first may skip. */
  apart?: boolean;
  /** Loads each hit's stored fields and makes its snippet. */
  documents?: boolean;
  /** Finds the ten most frequent values of the keyword field. */
  aggregate?: boolean;
  /** Orders by the long field, largest first. */
  sort?: boolean;
  /** Keeps to the range of the long field. */
  filter?: boolean;
}

export interface Requests {
  version: object;
  /** From the JSON Lines file to a durable, searchable index, in a folder that does not exist yet. */
  build: { corpus: string; index: string; threads: number };
  /** Merges the index into one segment. Only Lucene is asked: Tantivy's build on one thread leaves one. */
  merge: { index: string };
  /** Opens the index anew, forgetting all that earlier searches read. */
  open: { index: string };
  /** Runs each query once, in order. */
  run: { mode: Mode; queries: string[] };
}

export interface Replies {
  version: { version: string };
  build: { seconds: number };
  merge: { seconds: number };
  open: object;
  /**
   * An answer is a number that every engine must agree on: under `aggregate` the sum of the buckets, under `sort` the
   * last hit's value (or 0), under `count` the total, and otherwise the number of hits returned.
   */
  run: { micros: number[]; answers: number[] };
}

export const MODES: Record<string, Mode> = {
  count: { top: 0, count: true },
  top10: { top: 10 },
  top100: { top: 100 },
  top10count: { top: 10, count: true },
  documents: { top: 10, documents: true },
  aggregate: { top: 0, aggregate: true },
  sort: { top: 10, sort: true },
  filtercount: { top: 0, count: true, filter: true },
  filtertop10: { top: 10, filter: true },
};

export const DEFAULT_MODES = ["count", "top10", "top100", "top10count"];
