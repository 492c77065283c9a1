export type FieldType = "text" | "keyword" | "long" | "double" | "date" | "boolean";

/** A field as an index records it. */
export interface Field {
  type: FieldType;
  /** Always present on a text field. */
  analyzer?: string;
  /** On a text field: whole values are indexed too, as a keyword's are, so it also sorts and aggregates. */
  keyword?: boolean;
  /** On a date field: how the input spells a date that could be read in two ways. */
  format?: string;
}

/** A schema as an index records it. Nested objects' fields have dotted names. */
export interface Schema {
  /** The field that holds the id, or the fields whose values make it, joined by colons. Absent: running numbers. */
  id?: string | string[];
  /** Names are users' text (`constructor`, `__proto__`), so look them up with `fieldOf`. */
  fields: Record<string, Field>;
}

/** The schema of an index that is being added to. If it has never had a record, the first ones decide the id. */
export type RecordedSchema = Schema & { isIdOpen?: boolean };

/** A schema as users write it. */
export interface SchemaInput {
  id?: string | string[];
  fields?: Record<string, FieldType | Field>;
}

/**
 * A whole value as the index orders it: the string of a keyword, or a signed 64-bit integer that sorts as the value
 * does (a long itself, a date's milliseconds, 0 or 1, a double's bits rearranged).
 */
export type Key = string | bigint;

/** The name under which every document's id can be queried and sorted, as a keyword. */
export const ID_FIELD = "_id";

/** The longest value, in UTF-8 bytes, of a string field that inference also makes a keyword. */
export const SHORT_STRING_BYTES = 256;

const ID: Field = { type: "keyword" };

export function fieldOf(schema: Schema, name: string): Field | undefined {
  if (name === ID_FIELD) return ID;
  return Object.hasOwn(schema.fields, name) ? schema.fields[name] : undefined;
}
