// What the matching kernel and src/match agree on. Both import this file, so it holds plain constants only.

export enum Comparator {
  EXACT = 0,
  LEVENSHTEIN = 1,
  JARO_WINKLER = 2,
  JACCARD = 3,
  NUMBER = 4,
  DATE = 5,
}

/** What the bytes of a term are: UTF-8, or the key of a field of that type. */
export enum Encoding {
  STRING = 0,
  LONG = 1,
  DOUBLE = 2,
  DATE = 3,
  BOOLEAN = 4,
}

/** How a sweep learns whether a field agrees. */
export enum Role {
  /** By comparing the values of each candidate. */
  CHECKED = 0,
  /** From the terms that a join found for each value of the batch. */
  PROBED = 1,
  /** It does not: the field's values are not loaded yet, and it is taken to agree. */
  ASSUMED = 2,
}
