import type { Dsl, SearchRequest } from "../src/search/types.ts";
import type { State } from "./state.ts";

export const PAGE_SIZE = 10;

export function queryOf({ query }: State): SearchRequest {
  return query.trim() === "" ? {} : { query, prefix: true };
}

/** The query and its filters. A facet leaves its own field's values out, so that it still offers the others. */
export function matching(state: State, facet?: string): SearchRequest {
  const filter: Dsl[] = [];
  for (const [field, values] of state.values) if (field !== facet) filter.push({ terms: { [field]: values } });
  for (const [field, { from, to }] of state.ranges) {
    filter.push({ range: { [field]: { ...(from && { gte: from }), ...(to && { lt: to }) } } });
  }
  return filter.length > 0 ? { ...queryOf(state), filter } : queryOf(state);
}

export function hitsRequest(state: State): SearchRequest {
  const request = { ...matching(state), top: PAGE_SIZE, offset: (state.page - 1) * PAGE_SIZE };
  if (!state.sort) return request;
  const [, field, order = "asc"] = /^(.*?)(?::(asc|desc))?$/s.exec(state.sort) as string[];
  return { ...request, sort: [{ [field]: order as "asc" | "desc" }, "_score"] };
}
