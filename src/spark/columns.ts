// What a DataFrame's column types say about its fields, and the schema that its partitions then agree on.
import { PigeonholeError } from "../errors.ts";
import { type Evidence, observe } from "../schema/infer.ts";
import * as Kind from "../schema/kinds.ts";
import type { Field, Schema } from "../schema/types.ts";
import { quoted } from "../schema/values.ts";

/** As Spark writes a type in JSON. */
export type SparkType =
  | string
  | { type: "struct"; fields: { name: string; type: SparkType }[] }
  | { type: "array"; elementType: SparkType }
  | { type: "map" | "udt" };

const KINDS: [RegExp, number][] = [
  [/^(byte|short|integer|long|decimal\(\d+,0\))$/, Kind.INTEGER],
  [/^(float|double|decimal)/, Kind.FRACTION],
  [/^boolean$/, Kind.BOOLEAN],
  [/^(date|timestamp)/, Kind.DATE],
  [/^(string|varchar|char|binary)/, Kind.TEXT],
];

/** Every task infers from this on, so a column has one type even where a partition holds only nulls or dates. */
export function evidenceOf(type: SparkType, name = "", evidence: Evidence = new Map()): Evidence {
  if (typeof type === "string") {
    const kind = KINDS.find(([pattern]) => pattern.test(type))?.[1];
    if (kind) observe(evidence, name, kind, "The DataFrame");
  } else if (type.type === "array") evidenceOf(type.elementType, name, evidence);
  else if (type.type === "struct") {
    for (const field of type.fields) evidenceOf(field.type, name ? `${name}.${field.name}` : field.name, evidence);
  }
  return evidence;
}

export interface Inferred {
  schema: Schema;
  inferred: string[];
}

/** Partitions differ in the keys of their maps, and in whether a column's strings are all short. */
export function uniteSchemas(planned: Inferred, found: Inferred[]): Inferred {
  const inferred = new Map<string, Field>();
  for (const { schema, inferred: names } of [planned, ...found]) {
    for (const name of names) {
      const field = schema.fields[name];
      const earlier = inferred.get(name) ?? field;
      if (earlier.type !== field.type || earlier.format !== field.format) {
        throw new PigeonholeError(
          "input",
          `The field ${quoted(name)} is of type ${earlier.type} in one partition and ${field.type} in another. ` +
            'Give it a type in the "schema" option.',
        );
      }
      inferred.set(name, field.keyword ? earlier : field);
    }
  }
  const sorted = [...inferred].sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    schema: { ...planned.schema, fields: { ...planned.schema.fields, ...Object.fromEntries(sorted) } },
    inferred: sorted.map(([name]) => name),
  };
}
