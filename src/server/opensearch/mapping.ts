import type { Field, Schema } from "../../schema/types.ts";

interface Mapping {
  properties?: Record<string, Mapping>;
}

/** A schema as OpenSearch's mapping, in which a dotted name is an object's property. */
export function mappingOf({ fields }: Schema): Mapping {
  const root: Mapping = {};
  for (const name of Object.keys(fields).sort()) {
    let node = root;
    for (const part of name.split(".")) {
      const properties: Record<string, Mapping> = node.properties ?? Object.create(null);
      node.properties = properties;
      properties[part] ??= {};
      node = properties[part];
    }
    Object.assign(node, propertyOf(fields[name]));
  }
  return root;
}

function propertyOf({ type, analyzer, keyword }: Field): object {
  return {
    type,
    analyzer: analyzer === "standard" ? undefined : analyzer,
    fields: keyword ? { keyword: { type: "keyword" } } : undefined,
  };
}
