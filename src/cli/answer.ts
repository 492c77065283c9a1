// Answers one request, for a person.
import { PigeonholeError } from "../errors.ts";
import type { Index } from "../search/open-index.ts";
import type { SearchRequest } from "../search/types.ts";
import { resultLines } from "./hits.ts";
import { type Line, print, styled } from "./output.ts";

export async function answer(index: Index, request: SearchRequest): Promise<void> {
  const result = await index.search(request);
  print(resultLines(result, request));
  if ((result.total ?? result.hits.length) === 0) print(await suggestionLines(index, request));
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
