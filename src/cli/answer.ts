// Answers one request, for a person.
import type { Index } from "../search/open-index.ts";
import type { SearchRequest } from "../search/types.ts";
import { resultLines } from "./hits.ts";
import { print } from "./output.ts";

export async function answer(index: Index, request: SearchRequest): Promise<void> {
  const result = await index.search(request);
  print(resultLines(result, request));
}
