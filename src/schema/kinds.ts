// What a value shows about its field's type, as bits. A field's evidence is the union over its values, so it cannot
// depend on their order. The kernel imports this file too, so it holds plain constants only.

/** An integer that a double holds exactly. */
export const INTEGER = 1;
/** An integer from 2^53 that fits 64 bits. */
export const WIDE_INTEGER = 2;
/** A number with a fraction or an exponent. */
export const FRACTION = 4;
export const BOOLEAN = 8;
export const DATE = 16;
/** Anything else, numbers that no type holds included. */
export const TEXT = 32;
/** A value of over `SHORT_STRING_BYTES`. */
export const LONG_VALUE = 64;

/** A date that reads as two different days. */
export const TWO_DAYS = 128;
export const NOT_DAY_FIRST = 256;
export const NOT_MONTH_FIRST = 512;
/** A date that does not start as ISO 8601 does. */
export const SPELLED_DATE = 8192;

/** A table's cell that is a number only where the decimal mark is a point: `1.5`, `1,234.5`. */
export const POINT_NUMBER = 1024;
/** A cell that is a number only where the decimal mark is a comma: `1,5`, `1.234,5`. */
export const COMMA_NUMBER = 2048;
/** A cell such as `1,234`, in a file that does not show which its decimal mark is. */
export const TWO_NUMBERS = 4096;
