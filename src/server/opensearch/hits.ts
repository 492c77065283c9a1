// Hits as OpenSearch spells them. A stored document is JSON already, so it goes into the reply without being parsed.
import { parseJson, stringifyJson } from "../../schema/json.ts";
import { readHits } from "../../search/hits.ts";
import type { Document, Explanation, Hit } from "../../search/types.ts";
import { badRequest } from "../failures.ts";
import type { Highlighter } from "./highlight.ts";
import type { Search } from "./request.ts";
import type { Source } from "./source.ts";

const LONGEST_REPLY = 128 * 1024 * 1024;

/** `members` are its `_source` and `highlight` as JSON, each after a comma. */
export type WrittenHit = Hit & { members?: string };

/** A reply is built in memory, so this bounds what a short request can cost. */
export function checkReply(length: number): void {
  if (length > LONGEST_REPLY)
    throw badRequest('The reply is past the limit of 128 MB. Lower "size", or narrow "_source".');
}

/** Takes the place of the library's `readHits`, and so is bound by the search's time. */
export function hitReader(source: Source, highlight?: Search["highlight"]): typeof readHits {
  return (snapshot, query, ranked, _, fetcher) => {
    if (source === false && !highlight) return readHits(snapshot, query, ranked, [], fetcher);
    const { splits, reader } = snapshot;
    const highlighter = highlight?.(query);
    const hits: WrittenHit[] = [];
    let length = 0;
    for (const { split, doc, score, sort } of ranked) {
      const stored = splits[split].store.get(doc, fetcher);
      if (!stored || fetcher.waiting) continue;
      const members = membersOf(stored.json, source, highlighter);
      hits.push({ id: stored.id, score, sort, members });
      length += members.length;
      reader.cache.trim();
      checkReply(length);
      reader.checkTime();
    }
    return hits;
  };
}

function membersOf(json: string, source: Source, highlighter: Highlighter | undefined): string {
  const whole = source === true ? `,"_source":${json}` : "";
  if (typeof source === "boolean" && !highlighter) return whole;
  const doc = parseJson(json) as Document;
  const part = typeof source === "boolean" ? whole : `,"_source":${stringifyJson(source(doc))}`;
  const fragments = highlighter?.(doc);
  return fragments ? `${part},"highlight":${JSON.stringify(fragments)}` : part;
}

/** `index` is the index's name as JSON. */
export function hitsJson(hits: WrittenHit[], index: string, scores: boolean): string {
  let json = "";
  for (const { id, score, members = "", sort, explanation } of hits) {
    json += `${json && ","}{"_index":${index},"_id":${JSON.stringify(id)},"_score":${scoreJson(scores ? score : undefined)}`;
    json += members;
    if (sort) json += `,"sort":${stringifyJson(sort)}`;
    if (explanation) json += `,"_explanation":${JSON.stringify(explained(explanation))}`;
    json += "}";
  }
  return `[${json}]`;
}

export function scoreJson(score: number | undefined): string {
  return Number.isFinite(score) ? String(score) : "null";
}

function explained({ score, description, bm25, parts = [] }: Explanation): object {
  const inputs = Object.entries(bm25 ?? {}).flatMap(([name, values]) =>
    [values].flat().map((value) => ({ value, description: name, details: [] })),
  );
  return { value: score, description, details: [...parts.map(explained), ...inputs] };
}
