// What to show of an index, judged from its schema and the spread of its values.
import { fieldOf } from "../src/schema/types.ts";
import type { About } from "../src/search/about.ts";

export interface Layout {
  /** The field that names a document. Without one, its id does. */
  heading?: string;
  /** Short fields, shown under each hit. */
  details: string[];
  facets: { field: string; isOpen: boolean }[];
  /** The fields that a histogram can show, and the one that it starts with, if any. */
  charts: string[];
  chart?: string;
  sorts: string[];
}

const HEADINGS = ["title", "name", "headline", "subject", "label"];
const MOST_DETAILS = 5;
const MOST_FACETS = 16;
const MOST_OPEN = 4;
/** A field with so few values is a facet, however few the documents. */
const FEW_VALUES = 12;
/** Otherwise its values must repeat: it has at most so many for each document. */
const DISTINCT_SHARE = 0.6;

export function layoutOf({ schema, values }: About, spareBytes: number): Layout {
  const idParts = [schema.id ?? []].flat();
  const fields = Object.entries(values)
    .map(([name, summary]) => ({ name, type: fieldOf(schema, name)?.type, isId: idParts.includes(name), ...summary }))
    .sort((a, b) => Number(a.isId) - Number(b.isId));
  const varied = fields.filter(({ name, distinct }) => distinct[1] > 1 && name !== schema.id);

  const candidates = varied.filter(({ type, documents, distinct: [atLeast, atMost] }) => {
    const repeats = atMost <= DISTINCT_SHARE * documents;
    if (type === "long") return atLeast <= FEW_VALUES && repeats;
    if (type === "keyword") return atLeast <= FEW_VALUES || repeats;
    return type === "boolean" || (type === "text" && repeats);
  });
  let spare = spareBytes;
  const afford = (bytes: number): boolean => {
    if (bytes > spare) return false;
    spare -= bytes;
    return true;
  };
  const opened: typeof fields = [];
  const facets = candidates.slice(0, MOST_FACETS).map((field) => {
    // A part of the id with as many values as an open facet is most likely that facet again, as `book` is `title`.
    const isTwin = field.isId && opened.some(({ distinct }) => distinct[1] === field.distinct[1]);
    const isOpen = opened.length < MOST_OPEN && !isTwin && afford(field.bytes);
    if (isOpen) opened.push(field);
    return { field: field.name, isOpen };
  });

  const charts = ["date", "double", "long"].flatMap((kind) =>
    varied.filter((field) => field.type === kind && !candidates.includes(field)),
  );
  const names = Object.keys(schema.fields);
  const [heading] = HEADINGS.flatMap((word) => names.filter((name) => name.toLowerCase() === word));
  const details = fields.filter((field) => {
    const isProse = field.type === "text" && !candidates.includes(field);
    return field.name !== heading && !field.isId && !isProse;
  });
  return {
    heading,
    details: details.slice(0, MOST_DETAILS).map(({ name }) => name),
    facets,
    charts: charts.map(({ name }) => name),
    chart: charts[0] && afford(charts[0].bytes) ? charts[0].name : undefined,
    sorts: fields.filter(({ name, type }) => type !== "text" || name === heading).map(({ name }) => name),
  };
}
