// The aggregations whose buckets are queries.
import { LIMITS } from "../../limits.ts";
import { type Context, queryError } from "../../query/context.ts";
import { parseClause } from "../../query/dsl.ts";
import { anyOf, not } from "../../query/nodes.ts";
import { isObject, Parameters } from "../../query/parameters.ts";
import { quoted } from "../../schema/values.ts";
import { compareValues } from "../values.ts";
import type { Filters, Named } from "./plan.ts";

export const FILTERS = ["filter", "filters", "missing"];

export function parseFilters(context: Context, type: string, body: unknown, common: Named): Filters {
  const queryOf = (dsl: unknown) => parseClause(context, dsl, undefined);
  if (type === "filter") return { kind: "filters", common, queries: [queryOf(body)], shape: "bucket" };
  const parameters = new Parameters(context, type, body);
  if (type === "missing") {
    const field = parameters.string("field");
    parameters.finish();
    if (field === undefined) throw parameters.wrong("field", "a field's name", field);
    return { kind: "filters", common, queries: [not(queryOf({ exists: { field } }))], shape: "bucket" };
  }
  const given = parameters.raw("filters");
  const otherName = parameters.string("other_bucket_key");
  const hasOther = parameters.boolean("other_bucket") ?? otherName !== undefined;
  parameters.finish();
  const names = isObject(given) ? Object.keys(given).sort(compareValues) : undefined;
  const list = isObject(given) ? names?.map((name) => given[name]) : given;
  if (!Array.isArray(list) || list.length === 0 || list.length > LIMITS.ranges) {
    throw parameters.wrong("filters", `from 1 to ${LIMITS.ranges} queries, by name or in a list`, given);
  }
  const queries = Array.from(list, queryOf);
  if (hasOther) {
    queries.push(not(anyOf([...queries])));
    names?.push(otherName ?? "_other_");
  }
  if (names && new Set(names).size < names.length) {
    throw queryError(`Two buckets of ${quoted(common.name)} have the same name. Change its "other_bucket_key".`);
  }
  return { kind: "filters", common, queries, shape: names ?? "list" };
}
