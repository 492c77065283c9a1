import type { SearchRequest, SearchResult } from "../src/search/types.ts";
import type { NamedAbout } from "./backend.ts";
import type { Layout } from "./layout.ts";
import type { Change, State } from "./state.ts";

/** What each part of the page is drawn from. */
export interface View {
  state: State;
  about: NamedAbout;
  layout: Layout;
  go(change: Change): void;
  /** Never settles once a newer view has replaced this one, so that a late reply draws nothing. */
  search(request: SearchRequest): Promise<SearchResult>;
}
