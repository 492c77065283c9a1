import type { Schema } from "../schema/types.ts";

/** The version of the layout of `CURRENT` and of every file that it names. */
export const FORMAT_VERSION = 1;

/** A split ends once it passes either. Offsets in a section have 32 bits, and a reader decodes a list whole. */
export const LARGEST_SPLIT = { bytes: 2 ** 30, documents: 2 ** 23 };

/** The figures of one text field that BM25 needs. */
export interface FieldTotals {
  /** Documents with a value, even one without words. */
  documents: number;
  tokens: number;
}

/** One split of a version. */
export interface SplitEntry {
  /** `splits/<random id>.split` */
  name: string;
  bytes: number;
  /** Opening it reads the last so many bytes: its footer, and its sequence runs if they are short. */
  footerBytes: number;
  /** Documents in the file, deleted ones too. */
  documents: number;
  shard: number;
  /** A document's place in input order is `base` plus the number that its split holds, from `first` to `last`. */
  sequence: { base: number; first: number; last: number };
  /** Per text field, over the live documents. */
  totals: Record<string, FieldTotals>;
  /** `deletes/<random id>.deletes`, which marks the split's deleted documents. */
  deletes?: { name: string; bytes: number; documents: number };
}

export interface AuditResult {
  audit: "passages" | "shrink" | "encoding" | "conservation" | "canaries";
  passed: boolean;
  /** The figures, and for a block what to do. */
  detail: string;
}

/** What a version holds: everything that a writer decides. */
export interface Contents {
  operation: "build" | "add" | "delete" | "merge" | "rollback";
  schema: Schema;
  /** In shard order, then input order. */
  splits: SplitEntry[];
  /** Present if documents are routed by the hash of their id. */
  shards?: number;
  /** The sequence number, and the running id, of the next document to be added. */
  next: { sequence: number; id: number };
  /** The source file of each book. */
  books?: Record<string, string>;
  audits: AuditResult[];
}

/** A published version: what `CURRENT` holds. */
export interface Manifest extends Contents {
  format: number;
  /** Counts from 1. */
  version: number;
  /** Random, so that a writer recognises its own commit and a reader a rebuilt location. */
  commit: string;
  /** ISO 8601. */
  created: string;
}
