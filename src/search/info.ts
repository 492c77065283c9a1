import { bytesOf } from "../catalog/figures.ts";
import type { AuditResult, Manifest } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import type { Schema } from "../schema/types.ts";
import { inspect, uniteTerms } from "../split/inspect.ts";
import type { Snapshot } from "./snapshot.ts";

export interface IndexInfo {
  version: number;
  /** ISO 8601. */
  created: string;
  documents: number;
  bytes: number;
  schema: Schema;
  /** In shard order. `documents` are the live ones. */
  splits: { name: string; shard: number; documents: number; deleted: number; bytes: number }[];
  /** By text field. `terms` and `postings` include those of deleted documents until a merge removes them. */
  fields: Record<string, { tokens: number; terms: number; postings: number }>;
  audits: AuditResult[];
}

export interface Verification {
  version: number;
  splits: number;
  documents: number;
  bytes: number;
}

export async function infoOf(snapshot: Snapshot, { version, created, schema, audits }: Manifest): Promise<IndexInfo> {
  const fields: [string, IndexInfo["fields"][string]][] = [];
  for (const [field, { type }] of Object.entries(schema.fields)) {
    if (type !== "text") continue;
    const indexes = snapshot.splits.flatMap(({ words }) => words.get(field) ?? []);
    const { distinct: terms } = await uniteTerms(indexes, false);
    const postings = indexes.reduce((sum, { footer }) => sum + footer.postingCount, 0);
    fields.push([field, { tokens: snapshot.totals.get(field)?.tokens ?? 0, terms, postings }]);
  }
  const splits = snapshot.splits.map(({ name, live, entry }) => ({
    name,
    shard: entry.shard,
    documents: live,
    deleted: entry.documents - live,
    bytes: entry.bytes,
  }));
  const { documents } = snapshot;
  return structuredClone({
    version,
    created,
    documents,
    bytes: bytesOf(snapshot.splits.map(({ entry }) => entry)),
    schema,
    splits,
    fields: Object.fromEntries(fields),
    audits,
  });
}

export async function verifyAll(snapshot: Snapshot): Promise<Verification> {
  const faults: string[] = [];
  for (const split of snapshot.splits) {
    try {
      const { documents } = await inspect(split);
      if (documents === split.documents) continue;
      throw snapshot.reader.damage(split.name, `it holds ${documents} documents, and CURRENT says ${split.documents}`);
    } catch (error) {
      if (!(error instanceof PigeonholeError) || error.code !== "damaged") throw error;
      faults.push(error.message);
    }
  }
  if (faults.length > 0) throw new PigeonholeError("damaged", faults.join("\n"));
  return {
    version: snapshot.version,
    splits: snapshot.splits.length,
    documents: snapshot.documents,
    bytes: bytesOf(snapshot.splits.map(({ entry }) => entry)),
  };
}
