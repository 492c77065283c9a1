import { readFile } from "node:fs/promises";
import { auditCanaries } from "../catalog/audits.ts";
import type { AuditResult } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import { parseJson, stringifyJson } from "../schema/json.ts";
import { quoted } from "../schema/values.ts";
import { search } from "../search/search.ts";
import { type Snapshot, type SnapshotContents, withSnapshot } from "../search/snapshot.ts";
import type { Dsl } from "../search/types.ts";
import type { Workspace } from "./workspace.ts";

/** A query that must find a document, at any rank, for a version to be published. */
export interface Canary {
  query: string | Dsl;
  id: string;
}

/** Takes canaries, or the path of a JSON file of them, and checks their shape before any work is done. */
export async function loadCanaries(given: Canary[] | string = []): Promise<Canary[]> {
  const source = typeof given === "string" ? given : "The canaries";
  const refuse = (cause: string): never => {
    throw new PigeonholeError("input", `${source}: ${cause}. Write [{ "query": "bondmaid", "id": "bible-kjv:2636" }].`);
  };
  const read = async (path: string): Promise<unknown> => parseJson(new TextDecoder().decode(await readFile(path)));
  const canaries = typeof given === "string" ? await read(given).catch((error) => refuse(error.message)) : given;
  if (!Array.isArray(canaries)) return refuse("this is not a list");
  return canaries.map((canary, i) => {
    const { query, id, ...others } = canary ?? {};
    const isWhole =
      query && ["string", "object"].includes(typeof query) && ["string", "number", "bigint"].includes(typeof id);
    if (!isWhole || Object.keys(others).length > 0)
      refuse(`entry ${i + 1} must have a "query", an "id" and nothing else`);
    return { query, id: String(id) };
  });
}

export async function runCanaries(
  workspace: Workspace,
  contents: SnapshotContents,
  canaries: Canary[],
): Promise<AuditResult> {
  const missed: string[] = [];
  if (canaries.length === 0) return auditCanaries(0, missed);
  await withSnapshot(workspace.reader, contents, async (snapshot) => {
    for (const { query, id } of canaries) {
      const cause = await whyMissed(snapshot, query, id);
      if (cause !== undefined) missed.push(`${stringifyJson(query)} does not find ${quoted(id)}${cause}`);
    }
  });
  return auditCanaries(canaries.length, missed);
}

/** Nothing if the query finds the document. A query that the version refuses, say for a field that is gone, misses. */
async function whyMissed(snapshot: Snapshot, query: Canary["query"], id: string): Promise<string | undefined> {
  const filter = { ids: { values: [id] } };
  try {
    if ((await search(snapshot, { query, filter, top: 0 })).total === 1) return undefined;
  } catch (error) {
    if (error instanceof PigeonholeError && error.code === "query") return ` (${error.message})`;
    throw error;
  }
  return (await search(snapshot, { filter, top: 0 })).total ? "" : ", which is not in the index";
}
