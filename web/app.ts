import type { SearchRequest, SearchResult } from "../src/search/types.ts";
import type { Backend, NamedAbout } from "./backend.ts";
import { showDocument } from "./document.ts";
import { byId } from "./dom.ts";
import { showFacets } from "./facets.ts";
import { showHistogram } from "./histogram.ts";
import { showFailure, showHits } from "./hits.ts";
import { listenToKeys } from "./keys.ts";
import { layoutOf } from "./layout.ts";
import { showVersion } from "./report.ts";
import { hitsRequest } from "./requests.ts";
import { type Change, decodeState, encodeState, type State } from "./state.ts";
import { showToolbar } from "./toolbar.ts";
import type { View } from "./view.ts";

/** Runs the page: the address holds the state, and each change of it draws a new view. */
export function start(backend: Backend): void {
  const input = byId<HTMLInputElement>("query");
  let state = decodeState(location.search);
  let loading: Promise<NamedAbout> | undefined;
  let results = new AbortController();
  let sheet = new AbortController();
  let pause: ReturnType<typeof setTimeout> | undefined;
  /** Whether the last change was typing. A run of it is one step in the history. */
  let isTyping = false;

  function go(wanted: Change, typed = false): void {
    clearTimeout(pause);
    const change = typeof wanted === "function" ? wanted(state) : wanted;
    const next = { ...state, ...change };
    // Typing that has not been searched for yet is part of any other change.
    if (change.query === undefined && input.value !== state.query) Object.assign(next, { query: input.value, page: 1 });
    const address = encodeState(next);
    if (address === encodeState(state)) return;
    history[typed && isTyping ? "replaceState" : "pushState"](null, "", address === "?" ? location.pathname : address);
    isTyping = typed;
    moveTo(next);
  }

  function moveTo(next: State): void {
    const [before, after] = [state, next].map((each) => encodeState({ ...each, doc: undefined }));
    if (next.page !== state.page) scrollTo(0, 0);
    state = next;
    if (input.value !== state.query) input.value = state.query;
    if (before !== after) drawResults();
    drawDocument();
  }

  async function viewUntil(signal: AbortSignal): Promise<View> {
    loading ??= backend.about().catch((error) => {
      loading = undefined;
      throw error;
    });
    const about = await unlessAborted(loading, signal);
    const search = (request: SearchRequest): Promise<SearchResult> =>
      unlessAborted(backend.search(request, signal), signal);
    return { state, about, layout: layoutOf(about, backend.spareBytes), go, search };
  }

  async function drawResults(): Promise<void> {
    results.abort();
    results = new AbortController();
    const { signal } = results;
    byId("results").ariaBusy = "true";
    try {
      let view = await viewUntil(signal);
      showVersion(view);
      showToolbar(view);
      const began = performance.now();
      const result = await view.search(hitsRequest(view.state));
      const ms = performance.now() - began;
      if (result.version !== view.about.version) {
        loading = undefined;
        view = await viewUntil(signal);
        showVersion(view);
        showToolbar(view);
      }
      showHits(view, result, ms);
      // After the hits, which then have the network to themselves and leave their postings in the cache.
      await Promise.all([showFacets(view), showHistogram(view, result.total as number)]);
    } catch (error) {
      showFailure(error as Error, retry);
    }
    byId("results").ariaBusy = "false";
  }

  async function drawDocument(): Promise<void> {
    sheet.abort();
    sheet = new AbortController();
    // If the index cannot be opened, the results say so.
    await viewUntil(sheet.signal).then(showDocument, () => {});
  }

  function retry(): void {
    loading = undefined;
    drawResults();
    drawDocument();
  }

  const searchTyped = (): void => go({ query: input.value, page: 1 }, true);
  input.addEventListener("input", () => {
    clearTimeout(pause);
    // One or two letters start thousands of words, and more letters are likely on their way.
    const isStub = /(^|\s)\S{1,2}$/.test(input.value);
    pause = setTimeout(searchTyped, (isStub ? 3 : 1) * backend.pauseMs);
  });
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    searchTyped();
    isTyping = false;
  });
  addEventListener("popstate", () => {
    clearTimeout(pause);
    isTyping = false;
    moveTo(decodeState(location.search));
  });
  listenToKeys();

  // Someone may have typed while the code was loading.
  if (input.value !== "" && state.query === "") go({ query: input.value }, true);
  else {
    input.value = state.query;
    retry();
  }
  if (matchMedia("(hover: hover)").matches) input.focus();
}

/** Settles as the promise does, or never if the signal is aborted by then. */
function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return promise.finally(() => signal.aborted && new Promise(() => {}));
}
