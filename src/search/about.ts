import type { AuditResult, Manifest } from "../catalog/types.ts";
import type { Schema } from "../schema/types.ts";
import type { TermIndexFooter } from "../split/footer.ts";
import { hasValues } from "../split/keys.ts";
import type { Snapshot } from "./snapshot.ts";

/** The whole values of one field. Deleted documents count here until a merge removes them. */
export interface ValueSummary {
  /** Documents with a value. */
  documents: number;
  /** Bounds on the number of distinct values. They are equal in an index of one split. */
  distinct: [atLeast: number, atMost: number];
  /** The most that sorting or aggregating by the field reads: its columns and dictionaries. */
  bytes: number;
}

/** What an open index knows of its version without reading anything. */
export interface About {
  version: number;
  /** ISO 8601. */
  created: string;
  documents: number;
  schema: Schema;
  audits: AuditResult[];
  /** By field, for those that have values to sort and aggregate by. */
  values: Record<string, ValueSummary>;
}

export function aboutOf({ splits, documents }: Snapshot, { version, created, schema, audits }: Manifest): About {
  const values = Object.entries(schema.fields).flatMap(([name, field]) => {
    const footers = splits.flatMap((split) => split.values.get(name)?.footer ?? []);
    return footers.length > 0 && hasValues(field) ? [[name, summarize(footers)]] : [];
  });
  return structuredClone({ version, created, documents, schema, audits, values: Object.fromEntries(values) });
}

// The footers' least and greatest values are left out, as they may be those of deleted documents.
function summarize(footers: TermIndexFooter[]): ValueSummary {
  const summary: ValueSummary = { documents: 0, distinct: [0, 0], bytes: 0 };
  for (const { documents, terms, perDocument, dictionary } of footers) {
    summary.documents += documents;
    summary.distinct = [Math.max(summary.distinct[0], terms), summary.distinct[1] + terms];
    summary.bytes += perDocument[1] + dictionary.section[1];
  }
  const only = footers[0].min;
  if (only !== undefined && footers.every(({ min, max }) => min === only && max === only)) summary.distinct = [1, 1];
  return summary;
}
