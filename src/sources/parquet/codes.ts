// How a Parquet schema is described to the kernel, which imports this file too: plain constants only.

// What a node of the schema is written as.
export const NODE_VALUE = 0;
export const NODE_OBJECT = 1;
export const NODE_LIST = 2;
export const NODE_MAP = 3;

// What a column's values are written as.
export const AS_STRING = 0;
/** A string if it is UTF-8, else `\x` and its bytes in hexadecimal. */
export const AS_BINARY = 1;
export const AS_BOOLEAN = 2;
export const AS_SIGNED = 3;
export const AS_UNSIGNED = 4;
export const AS_FLOAT = 5;
/** A decimal held in a little-endian integer. */
export const AS_DECIMAL = 6;
/** A decimal held in big-endian bytes. */
export const AS_BYTE_DECIMAL = 7;
export const AS_DATE = 8;
export const AS_TIME = 9;
export const AS_LOCAL_TIMESTAMP = 10;
export const AS_UTC_TIMESTAMP = 11;
export const AS_INT96 = 12;
export const AS_UUID = 13;

/** The longest decimal, in bytes. It holds 153 digits, twice what any writer allows. */
export const DECIMAL_BYTES = 64;
