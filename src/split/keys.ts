// A dictionary holds a string as UTF-8, and a numeric key as eight bytes, high byte first, with its sign flipped.
import { type Field, fieldOf, ID_FIELD, type Key, type Schema } from "../schema/types.ts";
import { fromKey } from "../schema/values.ts";

const SIGN = 2n ** 63n;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function isNumeric(field: Field): boolean {
  return field.type !== "text" && field.type !== "keyword";
}

/** Whether a field's whole values are indexed, with a column. */
export function hasValues(field: Field): boolean {
  return field.type !== "text" || field.keyword === true;
}

/** The name under which a field's whole values are indexed: the id field's are the ids themselves. */
export function valuesName(schema: Schema, name: string): string {
  return name === schema.id && fieldOf(schema, name)?.type === "keyword" ? ID_FIELD : name;
}

export function encodeKey(key: Key): string | Uint8Array {
  if (typeof key === "string") return key;
  const bytes = new Uint8Array(8);
  new DataView(bytes.buffer).setBigUint64(0, key + SIGN);
  return bytes;
}

export function decodeKey(term: Uint8Array, numeric: boolean): Key {
  return numeric ? new DataView(term.buffer, term.byteOffset).getBigUint64(0) - SIGN : decoder.decode(term);
}

/** The usual way to write a numeric key's value. A date is written as its day. */
export function plainText(field: Field, key: Key): string {
  const value = fromKey(field, key);
  return field.type === "date" ? new Date(value as number).toISOString().slice(0, "yyyy-mm-dd".length) : String(value);
}

/** Whether `plainText` gives back the text that the key was made from. */
export function isPlain(field: Field, text: string, key: Key): boolean {
  return field.type === "date" ? /^\d{4}-\d\d-\d\d$/.test(text) : text === plainText(field, key);
}

/** The dictionary's order, which for strings is by code point. */
export function compareKeys(a: Key, b: Key): number {
  if (typeof a !== "string" || typeof b !== "string") return a < b ? -1 : a > b ? 1 : 0;
  let i = 0;
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}
