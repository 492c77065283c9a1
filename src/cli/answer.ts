// Answers one request, for a person.
import { PigeonholeError } from "../errors.ts";
import type { Schema } from "../schema/types.ts";
import type { Index } from "../search/open-index.ts";
import type { SearchRequest } from "../search/types.ts";
import { resultLines } from "./hits.ts";
import { type Line, print, styled } from "./output.ts";

export async function answer(index: Index, request: SearchRequest): Promise<void> {
  const result = await index.search(request);
  print(resultLines(result, request));
  if ((result.total ?? result.hits.length) > 0) return;
  print([...miscasedFields(request.query, index.schema), ...(await suggestionLines(index, request))]);
}

/** A colon after what is no field is text, so `price:>10` finds nothing where the field is `Price`. */
export function miscasedFields(query: SearchRequest["query"], { fields }: Schema): string[] {
  if (typeof query !== "string") return [];
  const byLowerCase = new Map(Object.keys(fields).map((name) => [name.toLowerCase(), name]));
  const typed = [...query.matchAll(/[+-]?([^\s:()]+)(:?)/g)].flatMap(([, name, colon]) => (colon ? name : []));
  return [...new Set(typed)].flatMap((name) => {
    const field = byLowerCase.get(name.toLowerCase());
    return field === undefined || Object.hasOwn(fields, name) ? [] : `There is no field "${name}". Try "${field}".`;
  });
}

async function suggestionLines(index: Index, request: SearchRequest): Promise<Line[]> {
  try {
    return (await index.suggest(request)).flatMap(({ word, suggestions }): Line[] =>
      suggestions.length > 0 ? [[`For "${word}", try: `, styled("bold", suggestions.join(", "))]] : [],
    );
  } catch (error) {
    // The search has been answered, so running out of time or past a limit here does not fail it.
    if (!(error instanceof PigeonholeError && (error.code === "timeout" || error.code === "query"))) throw error;
    return [`No suggestions: ${error.message}`];
  }
}
