import { textsAt } from "../src/schema/paths.ts";
import type { Hit, SearchResult, Snippet } from "../src/search/types.ts";
import { byId, type Child, fill, h, marked } from "./dom.ts";
import { clipped, count, counted } from "./format.ts";
import { PAGE_SIZE } from "./requests.ts";
import { encodeState, noFilters, type State } from "./state.ts";
import type { View } from "./view.ts";

export function showHits(view: View, { hits, total = 0 }: SearchResult, ms: number): void {
  fill(byId("summary"), h("strong", {}, counted(total, "result")), ` in\u00a0${count(Math.ceil(ms))}\u00a0ms`);
  fill(byId("notice"), hits.length === 0 && emptyNotice(view, total));
  fill(byId("hits"), ...hits.map((hit) => hitItem(view, hit)));
  fill(byId("pager"), ...pager(view, Math.ceil(total / PAGE_SIZE)));
}

/** Takes the place of everything that the last search drew, which no longer answers the query. */
export function showFailure({ message }: Error, retry: () => void): void {
  for (const id of ["summary", "chart", "facets", "hits", "pager"]) fill(byId(id));
  fill(
    byId("notice"),
    h(
      "div",
      { class: "notice failure", role: "alert" },
      h("h2", {}, "The search failed"),
      h("p", {}, message),
      h("button", { onclick: retry }, "Try again"),
    ),
  );
}

export function headingOf({ layout: { heading } }: View, { id, doc }: Hit): string {
  return (heading !== undefined && textsAt(doc, heading)[0]?.trim()) || id;
}

function hitItem(view: View, hit: Hit): HTMLElement {
  const { state, layout } = view;
  const { id, doc, snippet, score } = hit;
  const heading = headingOf(view, hit);
  const isInHeading = snippet?.text === heading;
  const title = isInHeading ? marked(heading, snippet.matches) : [clipped(heading, 200)];
  const sorted = layout.sorts.filter((field) => field !== layout.heading && state.sort?.startsWith(`${field}:`));
  const details = [...new Set([...sorted, ...layout.details])].map((field) => {
    const text = textsAt(doc, field).join(", ");
    return text !== "" && h("li", {}, h("span", {}, field), " ", h("bdi", {}, clipped(text, 48)));
  });
  const body = isInHeading ? openingOf(view, hit) : snippet && snippetText(hit, snippet);
  return h(
    "li",
    {},
    h("h2", { dir: "auto" }, link(view, { doc: id }, { "data-key": id }, ...title)),
    state.query.trim() !== "" && h("span", { class: "score", title: "Score" }, score.toFixed(2)),
    body && h("p", { class: "snippet", dir: "auto" }, ...body),
    h("ul", { class: "details" }, heading !== id && h("li", { class: "id" }, clipped(id, 60)), ...details),
  );
}

function snippetText({ doc }: Hit, { field, text, matches }: Snippet): Child[] {
  const whole = textsAt(doc, field).find((value) => value.includes(text)) ?? text;
  return [
    !whole.trimStart().startsWith(text) && "… ",
    ...marked(text, matches),
    !whole.trimEnd().endsWith(text) && " …",
  ];
}

/** The start of the longest other text, for a hit whose snippet is its heading. */
function openingOf({ about, layout }: View, { doc }: Hit): Child[] | undefined {
  const [longest] = Object.entries(about.schema.fields)
    .filter(([name, { type }]) => type === "text" && name !== layout.heading && !layout.details.includes(name))
    .flatMap(([name]) => textsAt(doc, name))
    .sort((a, b) => b.length - a.length);
  return longest ? [clipped(longest, 200)] : undefined;
}

/** A real link, so that it can be copied or opened in another tab. */
function link({ state, go }: View, change: Partial<State>, attributes: object, ...children: Child[]): HTMLElement {
  const onclick = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(change);
  };
  return h("a", { href: encodeState({ ...state, doc: undefined, ...change }), onclick, ...attributes }, ...children);
}

function pager(view: View, pages: number): Child[] {
  const { page } = view.state;
  if (pages <= 1 || page > pages) return [];
  const to = (number: number, text: string, key = text): HTMLElement =>
    link(view, { page: number }, { "data-key": key, "aria-current": number === page && "page" }, text);
  const middle = Math.min(Math.max(page, 3), pages - 2);
  const shown = [...new Set([1, middle - 1, middle, middle + 1, pages])].filter((n) => n >= 1 && n <= pages);
  shown.sort((a, b) => a - b);
  return [
    page > 1 && to(page - 1, "Previous"),
    ...shown.flatMap((number, i) => [number - shown[i - 1] > 1 && h("span", {}, "…"), to(number, count(number))]),
    page < pages && to(page + 1, "Next"),
  ];
}

function emptyNotice({ state, about, go }: View, total: number): HTMLElement {
  const notice = (title: string, ...body: Child[]): HTMLElement =>
    h("div", { class: "notice" }, h("h2", {}, title), ...body);
  const offer = (text: string, change: Partial<State>): HTMLElement => h("button", { onclick: () => go(change) }, text);
  if (about.documents === 0) return notice("This index has no documents");
  if (total > 0) return notice("There are fewer pages than that", offer("Go to the first page", { page: 1 }));
  const words = state.query.trim();
  const isPlain = /^[\p{L}\p{M}\s]+$/u.test(words) && !/\b(AND|OR|NOT)\b/.test(words);
  const examples = ['"a phrase"', "+must -not", "pre*", "typo~", "field:value"];
  return notice(
    words ? `Nothing matches “${clipped(words, 80)}”` : "Nothing passes these filters",
    h("p", { class: "examples" }, ...examples.map((example) => h("code", {}, example))),
    state.values.size + state.ranges.size > 0 && offer("Clear the filters", noFilters()),
    isPlain && offer("Allow for typos", { query: words.replace(/\S+/g, "$&~"), page: 1 }),
  );
}
