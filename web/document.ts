import { stringifyJson } from "../src/schema/json.ts";
import type { Explanation, Hit, Snippet } from "../src/search/types.ts";
import { byId, type Child, h, marked, showDialog, withShare } from "./dom.ts";
import { clipped, count, counted } from "./format.ts";
import { headingOf } from "./hits.ts";
import { queryOf } from "./requests.ts";
import type { View } from "./view.ts";

/** Shows the document that the state names, with how it scored; or closes it. */
export async function showDocument(view: View): Promise<void> {
  const dialog = byId<HTMLDialogElement>("document");
  const { doc: id } = view.state;
  dialog.onclose = () => dialog.open || id === undefined || view.go({ doc: undefined });
  if (id === undefined) return dialog.close();
  try {
    const hit = await findHit(view, id);
    if (!hit) throw new Error("This version of the index has no document with this id.");
    const { doc = {}, snippet, explanation } = hit;
    showDialog(
      dialog,
      clipped(headingOf(view, hit), 200),
      h("p", { class: "id" }, id),
      h("dl", {}, ...Object.entries(doc).flatMap(([name, value]) => fieldRows(name, value, snippet))),
      explanation && h("h3", {}, `Why it scored ${hit.score.toFixed(2)}`),
      explanation &&
        h("ul", { class: "explanation" }, ...partsOf(explanation).map((part) => partItem(part, hit.score))),
      h("details", {}, h("summary", {}, "JSON"), h("pre", {}, stringifyJson(doc, 2))),
    );
  } catch (error) {
    showDialog(dialog, clipped(id, 200), h("p", { role: "alert" }, (error as Error).message));
  }
}

/** A filter adds nothing to a score, so the document scores here as it did in the list. */
async function findHit({ state, search }: View, id: string): Promise<Hit | undefined> {
  const filter = { ids: { values: [id] } };
  const request = queryOf(state);
  const matched = request.query ? (await search({ ...request, filter, explain: true })).hits[0] : undefined;
  return matched ?? (await search({ filter })).hits[0];
}

function fieldRows(name: string, value: unknown, snippet?: Snippet): Child[] {
  const isObject = (item: unknown): item is object => typeof item === "object" && item !== null;
  if (isObject(value) && !Array.isArray(value) && Object.keys(value).length > 0) {
    return Object.entries(value).flatMap(([key, inner]) => fieldRows(`${name}.${key}`, inner, snippet));
  }
  const items = Array.isArray(value) && value.length > 0 ? value : [value];
  const values = items.map((item) => {
    const text = typeof item === "string" ? item : stringifyJson(item);
    const at = snippet?.field === name ? text.indexOf(snippet.text) : -1;
    const matches = at < 0 ? [] : (snippet as Snippet).matches.map(([a, b]): [number, number] => [at + a, at + b]);
    return h("div", { dir: "auto", class: (at >= 0 || text.length > 120) && "prose" }, ...marked(text, matches));
  });
  const list = h("dd");
  for (const each of values) list.append(each);
  return [h("dt", {}, name), list];
}

/** A sum of sums reads best as one list. */
function partsOf(explanation: Explanation): Explanation[] {
  return explanation.description === "sum of" ? (explanation.parts ?? []).flatMap(partsOf) : [explanation];
}

function partItem({ score, description, bm25, parts }: Explanation, total: number): HTMLElement {
  const inputs =
    bm25 &&
    `Found ${counted(bm25.tf, "time")} in ${counted(bm25.dl, "word")} (average ${bm25.avgdl.toFixed(1)}). ` +
      `In ${bm25.df.map(count).join(" and ")} of ${counted(bm25.N, "document")}, so idf is ${bm25.idf.toFixed(2)}.`;
  return h(
    "li",
    {},
    withShare(h("div", {}, h("code", {}, description), h("span", { class: "count" }, score.toFixed(2))), score, total),
    inputs && h("p", {}, inputs),
    parts && h("ul", {}, ...parts.map((part) => partItem(part, total))),
  );
}
