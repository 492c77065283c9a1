// What a method and a path ask for.
import { splitWildcards, wildcardTest } from "../query/wildcard.ts";
import { quoted } from "../schema/values.ts";
import { badRequest, Refusal } from "./failures.ts";
import type { Route } from "./types.ts";

/** The routes that a worker answers without searching. */
export type Service = "info" | "cluster" | "exists" | "health" | "metrics";

export interface Destination {
  route: Route | Service;
  id?: string;
}

const FIXED = new Map<string, Route | Service>([
  ["/", "info"],
  ["/health", "health"],
  ["/metrics", "metrics"],
  ["/_cluster/health", "cluster"],
  ["/_pigeonhole/search", "native"],
  ["/_pigeonhole/about", "about"],
]);

const ENDPOINTS = new Map<string, Route>([
  ["_search", "search"],
  ["_count", "count"],
  ["_msearch", "msearch"],
  ["_mapping", "mapping"],
  ["_mappings", "mapping"],
]);

const WITH_BODY = new Set(["search", "count", "msearch", "native"]);

export function takesBody(route: Route | Service): boolean {
  return WITH_BODY.has(route);
}

export function destinationOf(method: string, path: string, name: string): Destination {
  const destination = locate(method, path, name);
  const reads = method === "GET" || method === "HEAD";
  if (destination && (reads || (method === "POST" && takesBody(destination.route)))) return destination;
  throw badRequest(
    `${method} ${quoted(path)} is not supported. This server only reads, by _search, _count, _msearch, _doc and ` +
      `_mapping under /${name}/. Write with \`pigeonhole build\` and \`pigeonhole add\`.`,
  );
}

function locate(method: string, path: string, name: string): Destination | undefined {
  const fixed = FIXED.get(path);
  if (fixed) return { route: fixed };
  const parts = path.split("/").slice(1);
  if (parts.at(-1) === "") parts.pop();
  const [first, second, third] = parts;
  let destination: Destination | undefined;
  const route = ENDPOINTS.get(parts.at(-1) ?? "");
  if (parts.length === 1 && route) return { route };
  if (parts.length === 1 && method === "HEAD") destination = { route: "exists" };
  if (parts.length === 2 && route) destination = { route };
  if (parts.length === 3 && second === "_doc") destination = { route: "doc", id: decoded(third) };
  if (destination) checkIndex(decoded(first), name);
  return destination;
}

/** Each entry of a comma-separated list must be the index's name, `_all`, or a pattern that matches the name. */
export function checkIndex(list: string, name: string): void {
  if (list === name) return;
  const other = list.split(",").find((entry) => entry !== "_all" && !wildcardTest(splitWildcards(entry, "*"))(name));
  if (other === undefined) return;
  const message = `no such index [${other.slice(0, 255)}]. This server has ${quoted(name)}.`;
  throw new Refusal(404, "index_not_found_exception", message);
}

function decoded(part: string): string {
  try {
    return part.includes("%") ? decodeURIComponent(part) : part;
  } catch {
    throw badRequest(`${quoted(part)} in the path is not percent-encoded UTF-8.`);
  }
}
