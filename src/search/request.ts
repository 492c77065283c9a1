import { LIMITS } from "../limits.ts";
import { queryError } from "../query/context.ts";
import { isObject } from "../query/parameters.ts";
import { quoted } from "../schema/values.ts";
import type { SearchRequest } from "./types.ts";

export const DEFAULT_TOP = 10;

const EXPECTED: Record<keyof SearchRequest, string> = {
  query: "a string or a DSL object",
  syntax: '"query", "plain" or "postfix"',
  searchFields: "a list of field names",
  prefix: "true or false",
  filter: "a DSL object or a list of them",
  top: "a whole number, 0 or more",
  offset: "a whole number, 0 or more",
  count: "true or false",
  fields: "a list of field names",
  sort: "a field name, an object or a list of them",
  searchAfter: "a list of sort values",
  aggs: "an object of aggregations by name",
  timeoutMs: "a number of milliseconds, 0 or more",
  explain: "true or false",
  localIdf: "true or false",
};

/**
 * Checks a request's keys and their outer types. An undefined value counts as absent, except in `filter`,
 * where it would unconfine a tenant. Every search passes here, so a good request allocates nothing.
 */
export function checkRequest(request: SearchRequest): void {
  if (typeof request !== "object" || request === null || Array.isArray(request)) {
    throw queryError(`A request must be an object, such as { query: "white whale" }, not ${quoted(request)}.`);
  }
  for (const key in request) {
    const value: unknown = request[key as keyof SearchRequest];
    if (!fits(key, value)) throw misfit(key, value);
  }
  const end = (request.offset ?? 0) + (request.top ?? DEFAULT_TOP);
  if (end > LIMITS.window) {
    throw queryError(
      `"offset" plus "top" is ${end.toLocaleString("en-US")}, past the limit of ${LIMITS.window.toLocaleString("en-US")}. ` +
        'Page with "searchAfter", or export the hits.',
    );
  }
}

function fits(key: string, value: unknown): boolean {
  if (value === undefined) return key !== "filter" && Object.hasOwn(EXPECTED, key);
  switch (key) {
    case "query":
      return typeof value === "string" || isObject(value);
    case "top":
    case "offset":
      return Number.isInteger(value) && (value as number) >= 0;
    case "count":
    case "prefix":
    case "explain":
    case "localIdf":
      return typeof value === "boolean";
    case "fields":
    case "searchFields":
      return Array.isArray(value) && areStrings(value);
    case "syntax":
      return value === "query" || value === "plain" || value === "postfix";
    case "filter":
      return isObject(value) || Array.isArray(value);
    case "sort":
      return typeof value === "string" || isObject(value) || Array.isArray(value);
    case "searchAfter":
      return Array.isArray(value);
    case "aggs":
      return isObject(value);
    case "timeoutMs":
      return typeof value === "number" && value >= 0;
    default:
      return false;
  }
}

function areStrings(list: unknown[]): boolean {
  for (let at = 0; at < list.length; at++) if (typeof list[at] !== "string") return false;
  return true;
}

function misfit(key: string, value: unknown): Error {
  if (!Object.hasOwn(EXPECTED, key)) {
    return queryError(`A request has no option ${quoted(key)}. The options are ${Object.keys(EXPECTED).join(", ")}.`);
  }
  const found = Array.isArray(value) && /fields/i.test(key) ? "a list with other things in it" : quoted(value);
  return queryError(`"${key}" must be ${EXPECTED[key as keyof SearchRequest]}, not ${found}.`);
}
