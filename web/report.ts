import { byId, type Child, fill, h, showDialog } from "./dom.ts";
import { count, counted, shortTime } from "./format.ts";
import type { View } from "./view.ts";

/** The button that names the version, and opens its audits and schema. */
export function showVersion({ about }: View): void {
  const { version, created, documents, audits, schema, values } = about;
  const button = byId("version");
  button.hidden = false;
  fill(button, `Version ${version}`);
  button.onclick = () => {
    const fields = Object.entries(schema.fields).map(([name, { type, analyzer }]) => {
      const [atLeast, atMost] = Object.hasOwn(values, name) ? values[name].distinct : [];
      const spread = atMost ? `${atLeast === atMost ? "" : "up to "}${counted(atMost, "value")}` : "";
      return [name, type, analyzer ? `${analyzer} analyzer` : spread];
    });
    const verdicts = audits.map(({ audit, passed, detail }) => [
      audit,
      h("span", { class: passed ? "pass" : "block" }, passed ? "PASS" : "BLOCK"),
      detail,
    ]);
    showDialog(
      byId<HTMLDialogElement>("report"),
      `Version ${version}`,
      h("p", {}, `${counted(documents, "document")}, published ${shortTime(created.replace(/\.\d+/, ".000"))} UTC.`),
      h("h3", {}, "Audits"),
      audits.length > 0 ? table(verdicts) : h("p", {}, "This version needed none."),
      h("h3", {}, `Fields (${count(fields.length)})`),
      table(fields),
    );
  };
}

function table(rows: Child[][]): HTMLElement {
  const row = ([head, ...cells]: Child[]): HTMLElement =>
    h("tr", {}, h("th", { scope: "row" }, head), ...cells.map((cell) => h("td", {}, cell)));
  return h("table", {}, h("tbody", {}, ...rows.map(row)));
}
