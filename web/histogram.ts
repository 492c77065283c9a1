import { fieldOf } from "../src/schema/types.ts";
import { dateEdges, numberEdges } from "./bins.ts";
import { byId, type Child, fill, h, withShare } from "./dom.ts";
import { counted, shortTime } from "./format.ts";
import { matching } from "./requests.ts";
import { type Range, setRange } from "./state.ts";
import { describeRange } from "./toolbar.ts";
import type { View } from "./view.ts";

interface Bar extends Range {
  documents: number;
}

export async function showHistogram(view: View, total: number): Promise<void> {
  const { state, layout, go } = view;
  if (layout.charts.length === 0 || total === 0) return fill(byId("chart"));
  const field = layout.charts.find((name) => name === (state.chart ?? layout.chart));
  const select: HTMLSelectElement = h(
    "select",
    { "aria-label": "Histogram", "data-key": "field", onchange: () => go({ chart: select.value }) },
    new Option(field === undefined ? "Show a histogram" : "Hide the histogram", ""),
    ...layout.charts.map((name) => new Option(`Results by ${name}`, name, false, name === field)),
  );
  if (field === undefined) return fill(byId("chart"), select);
  // The frame takes its room at once, so that the hits do not move when the bars arrive.
  if (!byId("chart").querySelector("figure")) fill(byId("chart"), h("figure", {}, h("figcaption", {}, select)));
  const readout = h("span", { class: "readout", "aria-hidden": "true" });
  const body = await barsOf(view, field).then(
    (bars) => (bars.length > 0 ? plot(view, field, bars, readout) : [h("p", {}, "No result has a value.")]),
    ({ message }) => [h("p", { role: "alert" }, message)],
  );
  fill(byId("chart"), h("figure", {}, h("figcaption", {}, select, readout), ...body));
}

/** The bars span the results, not the index, so that choosing one zooms in on it. */
async function barsOf({ state, about, search }: View, field: string): Promise<Bar[]> {
  const request = { ...matching(state), top: 0 };
  const { aggs } = await search({ ...request, aggs: { min: { min: { field } }, max: { max: { field } } } });
  if (aggs?.min.value === null) return [];
  const type = fieldOf(about.schema, field)?.type;
  // Nor may they reach past a chosen range, or choosing one would find more than it shows.
  const numberOf = type === "date" ? Date.parse : Number.parseFloat;
  const { from, to } = state.ranges.get(field) ?? {};
  const bound = (text = "", none: number): number => (Number.isNaN(numberOf(text)) ? none : numberOf(text));
  const confine = (edge: number): number => Math.min(Math.max(edge, bound(from, edge)), bound(to, Number.MAX_VALUE));
  const [min, max] = [aggs?.min.value, aggs?.max.value].map((value) => confine(Number(value)));
  const round = type === "date" ? dateEdges(min, max) : numberEdges(min, max, type === "long");
  const edges = [...new Set(round.map(confine))];
  const ranges = edges.slice(1).map((to, i) => ({ key: String(i), from: edges[i], to }));
  const result = await search({ ...request, aggs: { bars: { range: { field, ranges } } } });
  const buckets = result.aggs?.bars.buckets as { doc_count: number }[];
  const spell = (edge: number): string => (type === "date" ? new Date(edge).toISOString() : String(edge));
  return ranges.map(({ from, to }, i) => ({ from: spell(from), to: spell(to), documents: buckets[i].doc_count }));
}

/** A click chooses one bar's range, and a drag that of several. */
function plot({ go }: View, field: string, bars: Bar[], readout: HTMLElement): Child[] {
  const tallest = Math.max(...bars.map(({ documents }) => documents));
  const describe = (bar: Bar): string => `${describeRange(bar)}: ${counted(bar.documents, "result")}`;
  const choose = (a: number, b: number): void =>
    go(setRange(field, { from: bars[Math.min(a, b)].from, to: bars[Math.max(a, b)].to }));
  let anchor: number | undefined;
  const point = (at?: number): void => {
    readout.textContent = at === undefined ? "Click or drag to filter" : describe(bars[at]);
    if (at === undefined) anchor = undefined;
    for (const [i, button] of buttons.entries()) {
      button.classList.toggle("dragged", anchor !== undefined && (i - anchor) * (i - (at as number)) <= 0);
    }
  };
  const buttons = bars.map((bar, i) => {
    const button = h("button", {
      "aria-label": describe(bar),
      // Whichever bar had the focus, the first of the next histogram takes it.
      "data-key": "bars",
      class: bar.documents === 0 && "empty",
      tabindex: i === 0 ? 0 : -1,
      onclick: () => choose(i, i),
      onfocus: () => point(i),
      onpointerenter: () => point(i),
      onpointerdown: () => {
        anchor = i;
      },
      onpointerup: () => {
        if (anchor !== undefined && anchor !== i) choose(anchor, i);
        anchor = undefined;
      },
    });
    return withShare(button, bar.documents, tallest);
  });
  point();
  const ends = [bars[0].from, bars[bars.length - 1].to];
  return [
    h(
      "div",
      { class: "bars", role: "group", "aria-label": `Results by ${field}`, onpointerleave: () => point() },
      ...buttons,
    ),
    h("div", { class: "axis" }, ...ends.map((edge) => h("span", {}, shortTime(edge)))),
  ];
}
