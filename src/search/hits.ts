import { PigeonholeError } from "../errors.ts";
import type { Query } from "../query/tree.ts";
import { parseJson } from "../schema/json.ts";
import { isKnownPath, project } from "../schema/paths.ts";
import type { Schema } from "../schema/types.ts";
import { quoted } from "../schema/values.ts";
import { idsOf } from "../split/documents.ts";
import type { Fetcher } from "../storage/fetcher.ts";
import type { Snapshot } from "./snapshot.ts";
import { snippeter } from "./snippet.ts";
import type { Ranked } from "./top.ts";
import type { Document, Hit } from "./types.ts";

export function checkFields(schema: Schema, fields: string[]): void {
  const unknown = fields.find((field) => !isKnownPath(schema, field));
  if (unknown === undefined) return;
  const known = Object.keys(schema.fields).slice(0, 20).join(", ");
  throw new PigeonholeError("query", `"fields" names ${quoted(unknown)}, which no document has. There are: ${known}.`);
}

/** Reads what the hits show. They are incomplete if the fetcher is left waiting. */
export function readHits(
  snapshot: Snapshot,
  query: Query,
  ranked: Ranked[],
  fields: string[] | undefined,
  fetcher: Fetcher,
): Hit[] {
  const { splits, schema, reader } = snapshot;
  const hits = new Array<Hit>(ranked.length);
  if (fields?.length === 0) {
    const ids = idsOf(splits, ranked, fetcher);
    for (let i = 0; i < ids.length; i++) hits[i] = { id: ids[i], score: ranked[i].score };
  } else if (ranked.length > 0) {
    const snippetOf = snippeter(query, schema);
    for (let i = 0; i < ranked.length; i++) {
      const stored = splits[ranked[i].split].store.get(ranked[i].doc, fetcher);
      if (!stored || fetcher.waiting) continue;
      hits[i] = hitOf(stored.id, ranked[i].score, parseJson(stored.json) as Document, fields, snippetOf);
      reader.cache.trim();
      reader.checkTime();
    }
  }
  if (ranked[0]?.sort && !fetcher.waiting) for (let i = 0; i < ranked.length; i++) hits[i].sort = ranked[i].sort;
  reader.cache.trim();
  return hits;
}

function hitOf(
  id: string,
  score: number,
  whole: Document,
  fields: string[] | undefined,
  snippetOf: ReturnType<typeof snippeter>,
): Hit {
  const doc = fields ? project(whole, fields) : whole;
  let snippet = snippetOf(whole);
  // Text that matched nothing is shown only from a field that was asked for.
  if (fields && snippet?.matches.length === 0) snippet = snippetOf(doc);
  return snippet ? { id, score, doc, snippet } : { id, score, doc };
}
