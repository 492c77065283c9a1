// A search's result as people read it.
import { stringifyJson } from "../schema/json.ts";
import type { Document, Explanation, Hit, SearchRequest, SearchResult, Snippet } from "../search/types.ts";
import { aggregationLines } from "./aggregations.ts";
import { counted, grouped, shortened, size } from "./format.ts";
import { type Line, styled } from "./output.ts";

const TITLE_FIELDS = ["title", "name", "subject", "headline"];
const TITLE_WIDTH = 100;
const VALUE_WIDTH = 60;
/** A record's other fields fill about two lines of a terminal. */
const FIELDS_WIDTH = 200;
const INDENT = "       ";

export function resultLines({ total, hits, aggs, reads }: SearchResult, request: SearchRequest): Line[] {
  const lines = hits.flatMap((hit) => hitLines(hit, request.fields !== undefined));
  const first = (request.offset ?? 0) + 1;
  const isPart = hits.length > 0 && hits.length !== total && !request.searchAfter;
  const page = isPart ? `, ${first > 1 ? `${grouped(first)} to ` : ""}${grouped(first + hits.length - 1)} shown` : "";
  if (total !== undefined) lines.push([styled("dim", total === 0 ? "No hits" : counted(total, "hit") + page)]);
  else if (hits.length === 0 && request.top !== 0) lines.push([styled("dim", "No hits")]);
  if (reads) {
    const { requests, bytes, roundTrips } = reads;
    lines.push(`Read ${size(bytes)} in ${counted(requests, "request")} and ${counted(roundTrips, "round trip")}`);
  }
  return aggs ? lines.concat("", aggregationLines(aggs)) : lines;
}

/** Fields that were asked for by name are shown whole. */
function hitLines({ id, score, doc = {}, snippet, sort, explanation }: Hit, areChosen: boolean): Line[] {
  const names = Object.keys(doc);
  const titles = TITLE_FIELDS.flatMap((title) => names.filter((name) => name.toLowerCase() === title));
  const title = titles.find((name) => typeof doc[name] === "string" && doc[name] !== "");
  const heading: Line = [(score ?? 0).toFixed(2).padStart(5), "  ", styled("accent", id)];
  const isTitleMatched = title !== undefined && snippet?.field === title && snippet.text === doc[title];
  if (isTitleMatched) heading.push("  ", ...highlighted(snippet));
  else if (title) heading.push("  ", styled("bold", shortened(doc[title] as string, TITLE_WIDTH)));
  if (sort) heading.push(styled("dim", `  ${stringifyJson(sort)}`));

  const lines: Line[] = [heading];
  if (snippet && !isTitleMatched) {
    const value = doc[snippet.field];
    const whole = typeof value === "string" ? value.trim() : snippet.text;
    const [isStart, isEnd] = [whole.startsWith(snippet.text.trim()), whole.endsWith(snippet.text.trim())];
    lines.push([INDENT, isStart ? "" : "…", ...highlighted(snippet), isEnd ? "" : "…"]);
  }
  const rest = names.filter((name) => name !== title && name !== snippet?.field);
  const fields = areChosen ? rest.map((name) => `${name}: ${textOf(doc[name])}`) : summaryOf(doc, rest, id);
  if (fields.length > 0) lines.push([INDENT, styled("dim", fields.join("  "))]);
  return explanation ? lines.concat(explanationLines(explanation, INDENT)) : lines;
}

function highlighted({ text, matches }: Snippet): Exclude<Line, string> {
  const parts = matches.flatMap(([start, end], at) => [
    text.slice(matches[at - 1]?.[1] ?? 0, start),
    styled("match", text.slice(start, end)),
  ]);
  return [...parts, text.slice(matches.at(-1)?.[1] ?? 0)];
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : stringifyJson(value);
}

/** As many fields as fit, without those that are empty or only repeat the id. */
function summaryOf(doc: Document, names: string[], id: string): string[] {
  const isPassage = id === `${textOf(doc.book)}:${textOf(doc.n)}`;
  const telling = names.filter(
    (name) =>
      (doc[name] ?? "") !== "" && doc[name] !== id && !(name === "id" || (isPassage && /^(book|n)$/.test(name))),
  );
  const fields: string[] = [];
  let room = FIELDS_WIDTH;
  for (const name of telling) {
    const field = `${shortened(name, VALUE_WIDTH)}: ${shortened(textOf(doc[name]), VALUE_WIDTH)}`;
    room -= field.length + 2;
    if (room < 0) return [...fields, `and ${counted(telling.length - fields.length, "more field")}`];
    fields.push(field);
  }
  return fields;
}

function explanationLines({ score, description, bm25, parts = [] }: Explanation, indent: string): Line[] {
  const line: Line = [`${indent}${score.toFixed(4)}  ${description}`];
  if (bm25) {
    const { tf, dl, avgdl, idf, N, df } = bm25;
    const inputs = `tf ${Number(tf.toFixed(4))}, dl ${dl}, avgdl ${avgdl.toFixed(2)}, idf ${idf.toFixed(4)}`;
    line.push(styled("dim", `  (${inputs}, N ${N}, df ${df.join(" ")})`));
  }
  return [line, ...parts.flatMap((part) => explanationLines(part, `${indent}  `))];
}
