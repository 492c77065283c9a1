import type { RowFormat } from "../output/types.ts";
import type { Index } from "../search/open-index.ts";
import type { Document } from "../search/types.ts";
import type { Format, Input } from "../sources/types.ts";
import type { Storage } from "../storage/types.ts";
import type { MatchRules } from "./rules.ts";

export interface MatchRequest {
  /** The reference: an open index, which stays open, or its location. */
  index: Index<unknown> | string | Storage;
  /** With a location, the version to match against. Default: the current one. */
  at?: number;
  /** Rules, or the path of their file. */
  rules: MatchRules | string;
  /** Files and folders, `-` for stdin, or any iterable or async iterable of records. Absent: the index's duplicates. */
  batch?: Input;
  /** The batch's id field. Default: the index's. */
  id?: string | string[];
  /** Of the batch's files, as for `build`. */
  format?: Format;
  encoding?: string;
  /** Keeps only each record's best pair. A tie goes to the earliest document. */
  best?: boolean;
  /** Scores every pair, without the index's help. */
  scan?: boolean;
  /** Gives each pair its `parts`. */
  explain?: boolean;
  signal?: AbortSignal;
}

export interface MatchOptions extends MatchRequest {
  /** A file, or `-` for stdout, for the pairs. Absent: they are returned. */
  output?: string;
  /** Of the files that are written. Default: by extension. */
  outputFormat?: RowFormat;
  /** A file for the reference's records that the narrowing left to be scored. Those of every pair are among them. */
  candidates?: string;
  /** With no batch, a file for the groups of documents that pairs link. */
  clusters?: string;
  /** Also scans, and fails unless the pairs are the same: for the whole batch, or for a sample of so many records. */
  parity?: boolean | number;
  /** Told how many records have been matched. */
  onProgress?(progress: { records: number; pairs: number }): void;
}

export interface MatchPair {
  referenceId: string;
  batchId: string;
  score: number;
  /** With `explain`: what each field of the rules, in their order, added to the score. */
  parts?: number[];
}

/** A pair with its record of the reference, for a scorer of one's own. */
export interface MatchCandidate<Doc = Document> extends MatchPair {
  doc: Doc;
}

export interface MatchPlan {
  /** Whether every pair was scored. */
  scan: boolean;
  fields: {
    name: string;
    weight: number;
    /** The share of the job, from 0 to 1, for which it was looked up in the index rather than checked on candidates. */
    probed: number;
    /** Whether its values came from stored documents, which is slower. */
    stored: boolean;
  }[];
  /** Records times documents; those pairs that were met in postings; and those that came to be scored. */
  allPairs: number;
  touchedPairs: number;
  checkedPairs: number;
  /** The share of the reference's documents that were scored against any record. */
  referenceShare: number;
}

export interface MatchParity {
  /** The records that were matched both ways, and the pairs that both found. */
  records: number;
  pairs: number;
  indexMs: number;
  scanMs: number;
  speedUp: number;
}

export interface MatchReport {
  version: number;
  /** The reference's documents, the batch's records, and the pairs that were kept. */
  documents: number;
  records: number;
  matches: number;
  /** The pairs, if there is no `output`. */
  pairs?: MatchPair[];
  /** How many records and groups those files got. */
  candidates?: number;
  clusters?: number;
  plan: MatchPlan;
  parity?: MatchParity;
  /** Sentences for the user. */
  notes: string[];
}
