// Numbers that both the kernel and TypeScript need. This file is valid in either language, and imports nothing.

export const CHECKSUM_BYTES = 4;

/** Ids are stored in blocks of a fixed count, so that a document's block is a shift away. */
export const ID_BLOCK_SHIFT = 8;

/** The one-byte term that stands between two values of a list. UTF-8 never holds it, so it sorts after every word. */
export const VALUE_BREAK = 0xff;

/** The address that stands for a clause which matches nothing in a split. */
export const NO_NODE = 0;

/** BM25's parameters. */
export const K1 = 1.2;
export const B = 0.75;

/** How the writer makes a term of a field's whole value. */
export enum Whole {
  NONE = 0,
  STRING = 1,
  /** A string, in a field that was guessed to hold only short ones. */
  SHORT_STRING = 2,
  LONG = 3,
  /** A key that TypeScript works out from the value's text. */
  OTHER = 4,
}

/** Why the writer refuses a record. */
export enum Problem {
  SYNTAX = 0,
  NOT_AN_OBJECT = 1,
  NOT_UTF8 = 2,
  TOO_DEEP = 3,
  TOO_LARGE = 4,
  REPEATED_KEY = 5,
  UNKNOWN_FIELD = 6,
  LONG_STRING = 7,
  NO_ID = 8,
  SEVERAL_IDS = 9,
  REPEATED_ID = 10,
}

/** The sections that the writer makes of one term index. */
export enum Section {
  POSTINGS = 0,
  DICTIONARY = 1,
  /** The dictionary's block table, which goes in the footer. */
  BLOCKS = 2,
  /** Lengths for words; the column for whole values. */
  PER_DOCUMENT = 3,
  PRESENCE = 4,
  FIRST_TERM = 5,
  LAST_TERM = 6,
}

/** The figures that are kept of one term index. */
export enum Figure {
  DOCUMENTS = 0,
  TOKENS = 1,
  TERMS = 2,
  POSTINGS = 3,
  /** Documents with several values. */
  LISTS = 4,
}

/** The part that a clause plays in a group. */
export enum Role {
  MUST = 0,
  SHOULD = 1,
  NOT = 2,
}

/** Terms of more bytes than this are left out of the trie for fuzzy words. */
export const LONGEST_IN_TRIE = 64;
