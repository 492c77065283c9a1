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
