// The `highlight` of a search.
import { type Context, queryError } from "../../query/context.ts";
import { parseClause } from "../../query/dsl.ts";
import { unknownField } from "../../query/fields.ts";
import { isObject, Parameters } from "../../query/parameters.ts";
import type { Query } from "../../query/tree.ts";
import { textsAt } from "../../schema/paths.ts";
import { fieldOf, type Schema } from "../../schema/types.ts";
import { quoted } from "../../schema/values.ts";
import { highlights } from "../../search/snippet.ts";
import type { Document } from "../../search/types.ts";
import { escapeHtml, type Fragment, fragmentsOf, type Marking, marked, opening, type Range } from "./fragments.ts";
import { nameTest } from "./source.ts";

/** A tag is repeated at every match, so a long one would make a small request's reply huge. */
const LONGEST_TAG = 256;

/** Gives a document's fragments by field, or nothing if it has none. */
export type Highlighter = (doc: Document) => Record<string, string[]> | undefined;

interface Style extends Marking {
  size: number;
  /** 0 gives whole values. */
  count: number;
  noMatchSize: number;
  byScore: boolean;
  ownFieldOnly: boolean;
  query?: Query;
}

/** Documents' text stays text unless the request says otherwise, since a fragment is put into a page as it is. */
const USUAL: Style = {
  before: "<em>",
  after: "</em>",
  encode: escapeHtml,
  size: 100,
  count: 5,
  noMatchSize: 0,
  byScore: false,
  ownFieldOnly: true,
};

export function parseHighlight(context: Context, body: unknown): (query: Query) => Highlighter {
  const parameters = new Parameters(context, "highlight", body);
  const entries = parameters.items("fields").flatMap((item) => {
    if (!isObject(item)) throw parameters.wrong("fields", "an object of options by field", item);
    return Object.entries(item);
  });
  const shared = styleOf(context, parameters, USUAL);
  const styles = new Map<string, Style>();
  for (const [pattern, options] of entries) {
    const style = styleOf(context, new Parameters(context, "highlight.fields", options), shared);
    for (const field of textFields(context, pattern)) styles.set(field, style);
  }
  return (query) => highlighter(query, context.schema, styles);
}

function styleOf(context: Context, parameters: Parameters, outer: Style): Style {
  const choose = (name: string, ...choices: string[]): string | undefined =>
    parameters.raw(name) === undefined ? undefined : parameters.choice(name, ...choices);
  const [encoder, order] = [choose("encoder", "html", "default"), choose("order", "none", "score")];
  const own = parameters.raw("highlight_query");
  choose("type", "unified");
  const style: Style = {
    before: tagOf(parameters, "pre_tags") ?? outer.before,
    after: tagOf(parameters, "post_tags") ?? outer.after,
    encode: encoder === undefined ? outer.encode : encoder === "html" ? escapeHtml : String,
    size: parameters.count("fragment_size") ?? outer.size,
    count: parameters.count("number_of_fragments") ?? outer.count,
    noMatchSize: parameters.count("no_match_size") ?? outer.noMatchSize,
    byScore: order === undefined ? outer.byScore : order === "score",
    ownFieldOnly: parameters.boolean("require_field_match") ?? outer.ownFieldOnly,
    query: own === undefined ? outer.query : parseClause(context, own, undefined),
  };
  parameters.finish();
  return style;
}

function tagOf(parameters: Parameters, name: string): string | undefined {
  const [tag, ...others] = parameters.items(name);
  if (tag === undefined) return undefined;
  if (typeof tag === "string" && tag.length <= LONGEST_TAG && others.length === 0) return tag;
  throw parameters.wrong(name, `one tag of at most ${LONGEST_TAG} characters`, parameters.raw(name));
}

function textFields(context: Context, pattern: string): string[] {
  const { schema } = context;
  if (pattern.includes("*")) {
    const names = Object.keys(schema.fields);
    context.countClauses(names.length);
    return names.filter(nameTest(pattern)).filter((name) => schema.fields[name].type === "text");
  }
  const field = fieldOf(schema, pattern);
  if (!field) throw unknownField(context, pattern);
  if (field.type === "text") return [pattern];
  throw queryError(`"highlight" marks words in text fields, and ${quoted(pattern)} is a ${field.type} field.`);
}

function highlighter(query: Query, schema: Schema, styles: Map<string, Style>): Highlighter {
  const fields = Array.from(styles, ([field, style]) => {
    const tree = retarget(style.query ?? query, style.ownFieldOnly ? undefined : field);
    return { field, style, find: highlights(tree, schema, field) };
  });
  return (doc) => {
    const entries = fields.flatMap(({ field, style, find }): [string, string[]][] => {
      const fragments = chosenFragments(textsAt(doc, field), find, style);
      return fragments.length > 0 ? [[field, fragments.map((fragment) => marked(fragment, style))]] : [];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
}

/** The query as highlighting reads it: filters count, and with `field` every clause looks at that one. */
function retarget(query: Query, field: string | undefined): Query {
  const each = (queries: readonly Query[]): Query[] => queries.map((inner) => retarget(inner, field));
  if (query.kind === "bool")
    return { ...query, must: each([...query.must, ...query.filter]), should: each(query.should) };
  if (query.kind === "best") return { ...query, queries: each(query.queries) };
  if (query.kind === "boost") return retarget(query.query, field);
  return field !== undefined && "field" in query ? { ...query, field } : query;
}

function chosenFragments(texts: string[], find: (text: string) => Range[], style: Style): Fragment[] {
  const size = style.count === 0 || style.size === 0 ? Number.POSITIVE_INFINITY : style.size;
  const all = texts.flatMap((text) => fragmentsOf(text, find(text), size));
  if (all.length === 0) return style.noMatchSize > 0 && texts[0] ? [opening(texts[0], style.noMatchSize)] : [];
  if (style.count === 0) return all;
  const best = all.toSorted((a, b) => b.matches.length - a.matches.length).slice(0, style.count);
  const chosen = new Set(best);
  return style.byScore ? best : all.filter((fragment) => chosen.has(fragment));
}
