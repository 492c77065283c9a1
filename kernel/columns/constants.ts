// Shared with TypeScript, so it uses no type of AssemblyScript's.

/** An exact sum is a fixed-point number with digits of this size. Digit `ONES_DIGIT` holds the ones. */
export const DIGIT_BITS = 32;
export const ONES_DIGIT = 34;

/** What a sort key ranks documents by. */
export enum SortBy {
  LEAST_VALUE = 0,
  GREATEST_VALUE = 1,
  SCORE = 2,
  DOCUMENT = 3,
  /** A field that the split lacks. */
  NOTHING = 4,
}
