import { byId, type Child, fill, h, withShare } from "./dom.ts";
import { clipped, count } from "./format.ts";
import { matching } from "./requests.ts";
import { setValue } from "./state.ts";
import type { View } from "./view.ts";

interface Terms {
  buckets: { key: unknown; key_as_string?: string; doc_count: number }[];
  sum_other_doc_count: number;
}

const FIRST_SIZE = 8;
const GROWTH = 4;

/** What the reader has done to each facet, which outlasts a search. */
const opened = new Map<string, boolean>();
const sizes = new Map<string, number>();
/** The newest call, which alone may draw. */
let drawing: { view: View };

/** Only open facets are counted, since a closed one may be much to fetch. */
export async function showFacets(view: View): Promise<void> {
  const mine = { view };
  drawing = mine;
  const panels = view.layout.facets.map(async ({ field, isOpen: byDefault }) => {
    const open = opened.get(field) ?? (byDefault || view.state.values.has(field));
    const rows = open ? await facetRows(view, field).catch(({ message }) => [h("p", { role: "alert" }, message)]) : [];
    const onclick = (event: Event): void => {
      event.preventDefault();
      details.open = !details.open;
      opened.set(field, details.open);
      showFacets(drawing.view);
    };
    const details = h("details", { open }, h("summary", { "data-key": field, onclick }, field), ...rows);
    return details;
  });
  const drawn = await Promise.all(panels);
  if (drawing === mine) fill(byId("facets"), ...drawn);
}

async function facetRows({ state, search, go }: View, field: string): Promise<Child[]> {
  const size = sizes.get(field) ?? FIRST_SIZE;
  const request = { ...matching(state, field), top: 0 };
  const { aggs = {} } = await search({ ...request, aggs: { facet: { terms: { field, size } } } });
  const { buckets, sum_other_doc_count: others } = aggs.facet as unknown as Terms;
  const counts = new Map(buckets.map((bucket) => [bucket.key_as_string ?? String(bucket.key), bucket.doc_count]));
  const chosen = state.values.get(field) ?? [];
  for (const value of chosen.filter((each) => !counts.has(each))) {
    const alone = matching({ ...state, values: new Map(state.values).set(field, [value]) });
    counts.set(value, others === 0 ? 0 : ((await search({ ...alone, top: 0 })).total as number));
  }
  const rows = [...counts].map(([value, documents]) => {
    const box: HTMLInputElement = h("input", {
      type: "checkbox",
      checked: chosen.includes(value),
      "data-key": JSON.stringify([field, value]),
      onchange: () => go(setValue(field, value, box.checked)),
    });
    const name = h("bdi", { title: clipped(value, 500) }, value === "" ? h("i", {}, "empty") : clipped(value, 120));
    const label = h("label", {}, box, name, h("span", { class: "count" }, count(documents)));
    return withShare(label, documents, buckets[0]?.doc_count);
  });
  const more = (): void => {
    sizes.set(field, size * GROWTH);
    showFacets(drawing.view);
  };
  return [
    rows.length > 0 ? h("div", { role: "group", "aria-label": field }, ...rows) : h("p", {}, "No values"),
    others > 0 && h("button", { class: "link", "data-key": JSON.stringify([field]), onclick: more }, "Show more"),
  ];
}
