import type { About } from "../src/search/about.ts";
import type { SearchRequest, SearchResult } from "../src/search/types.ts";

export interface NamedAbout extends About {
  name: string;
}

/** Where the page gets its answers: a server, or the engine in the page itself. */
export interface Backend {
  about(): Promise<NamedAbout>;
  /** The signal says that the answer is no longer wanted. It may come all the same. */
  search(request: SearchRequest, signal?: AbortSignal): Promise<SearchResult>;
  /** How long typing must pause before a search starts. */
  pauseMs: number;
  /** How many bytes of the index the facets and histogram may need before anyone has asked for them. */
  spareBytes: number;
}
