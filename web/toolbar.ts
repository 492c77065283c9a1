import { fieldOf } from "../src/schema/types.ts";
import { byId, fill, h } from "./dom.ts";
import { clipped, counted, shortTime } from "./format.ts";
import { type Change, noFilters, type Range, setRange, setValue } from "./state.ts";
import type { View } from "./view.ts";

const ORDERS: Record<string, [ascending: string, descending: string]> = {
  date: ["oldest first", "newest first"],
  long: ["lowest first", "highest first"],
  double: ["lowest first", "highest first"],
  boolean: ["false first", "true first"],
};

/** Draws what needs no search: the titles, the choice of order, and the filters in force. */
export function showToolbar(view: View): void {
  const { state, about, layout } = view;
  document.title = state.query.trim() ? `${state.query} · ${about.name}` : about.name;
  byId("name").textContent = about.name;
  byId<HTMLInputElement>("query").placeholder = `Search ${counted(about.documents, "document")}`;
  const toggle = byId("show-facets");
  toggle.hidden = layout.facets.length === 0;
  toggle.onclick = () => {
    toggle.ariaExpanded = String(toggle.ariaExpanded !== "true");
  };
  showSort(view);
  showChips(view);
}

function showSort({ state, about, layout, go }: View): void {
  const options = layout.sorts.flatMap((field) => {
    const [ascending, descending] = ORDERS[fieldOf(about.schema, field)?.type ?? ""] ?? ["A to Z", "Z to A"];
    return [
      new Option(`${field}: ${ascending}`, `${field}:asc`),
      new Option(`${field}: ${descending}`, `${field}:desc`),
    ];
  });
  if (state.sort && !options.some(({ value }) => value === state.sort)) options.push(new Option(state.sort));
  const select = byId<HTMLSelectElement>("sort");
  select.replaceChildren(new Option(state.query.trim() ? "Best match" : "Input order", ""), ...options);
  select.value = state.sort ?? "";
  select.hidden = options.length === 0;
  select.onchange = () => go({ sort: select.value || undefined, page: 1 });
}

function showChips({ state, go }: View): void {
  const chip = (field: string, text: string, change: Change): HTMLElement =>
    h(
      "button",
      { class: "chip", "aria-label": `Remove the filter ${field}: ${text}`, onclick: () => go(change) },
      h("span", {}, field),
      h("bdi", {}, clipped(text, 60)),
    );
  const chips = [
    ...[...state.values].flatMap(([field, values]) =>
      values.map((value) => chip(field, value, setValue(field, value, false))),
    ),
    ...[...state.ranges].map(([field, range]) => chip(field, describeRange(range), setRange(field))),
  ];
  const clear = h("button", { class: "link", onclick: () => go(noFilters()) }, "Clear all");
  fill(byId("chips"), ...chips, chips.length > 1 && clear);
}

export function describeRange({ from, to }: Range): string {
  if (to === "") return `from ${shortTime(from)}`;
  return `${shortTime(from)} up to ${shortTime(to)}`.trim();
}
