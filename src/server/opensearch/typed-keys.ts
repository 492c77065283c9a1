// `typed_keys`: each aggregation's name gets its kind in front, by which the Java and .NET clients decode it.
import { isObject } from "../../query/parameters.ts";
import { fieldOf, type Schema } from "../../schema/types.ts";
import type { Dsl } from "../../search/types.ts";

const NOT_KINDS = ["aggs", "aggregations", "meta"];
const TERMS: Record<string, string> = { long: "lterms", date: "lterms", boolean: "lterms", double: "dterms" };

/** `holder` is the aggregations of a result, or a bucket; `requests` are what was asked of it, already checked. */
export function withTypedKeys<Holder extends object>(
  holder: Holder,
  requests: Record<string, Dsl>,
  schema: Schema,
): Holder {
  const entries = Object.entries(holder).map(([name, result]) => {
    if (!Object.hasOwn(requests, name) || !isObject(result)) return [name, result];
    const request = requests[name];
    const inner = (request.aggs ?? request.aggregations) as Record<string, Dsl> | undefined;
    return [`${kindOf(request, schema)}#${name}`, inner ? inBuckets(result, inner, schema) : result];
  });
  return Object.fromEntries(entries);
}

function inBuckets(result: Dsl, inner: Record<string, Dsl>, schema: Schema): Dsl {
  const { buckets } = result;
  const typed = (bucket: unknown): Dsl => withTypedKeys(bucket as Dsl, inner, schema);
  if (Array.isArray(buckets)) return { ...result, buckets: buckets.map(typed) };
  if (!isObject(buckets) || "doc_count" in result) return typed(result);
  return { ...result, buckets: Object.fromEntries(Object.entries(buckets).map(([key, one]) => [key, typed(one)])) };
}

function kindOf(request: Dsl, schema: Schema): string {
  const kind = Object.keys(request).find((key) => !NOT_KINDS.includes(key)) as string;
  if (kind !== "terms") return kind;
  return TERMS[fieldOf(schema, String((request.terms as Dsl).field))?.type ?? ""] ?? "sterms";
}
