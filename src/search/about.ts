import type { AuditResult, Manifest } from "../catalog/types.ts";
import type { Field, Schema } from "../schema/types.ts";
import { fromKey } from "../schema/values.ts";
import type { TermIndexFooter } from "../split/footer.ts";
import type { Snapshot } from "./snapshot.ts";

/** The whole values of one field. Deleted documents count here until a merge removes them. */
export interface ValueSummary {
  /** Documents with a value. */
  documents: number;
  /** Bounds on the number of distinct values. They are equal in an index of one split. */
  distinct: [atLeast: number, atMost: number];
  /** On a number, rounded to a double, or on a date, in milliseconds. */
  min?: number;
  max?: number;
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
    const aggregates = footers.length > 0 && (field.type !== "text" || field.keyword);
    return aggregates ? [[name, summarize(field, footers)]] : [];
  });
  return structuredClone({ version, created, documents, schema, audits, values: Object.fromEntries(values) });
}

function summarize(field: Field, footers: TermIndexFooter[]): ValueSummary {
  const summary: ValueSummary = { documents: 0, distinct: [0, 0] };
  const isOrdered = field.type === "long" || field.type === "double" || field.type === "date";
  const numberOf = (key: string): number => Number(fromKey(field, BigInt(key)));
  for (const { documents, terms, min, max } of footers) {
    summary.documents += documents;
    summary.distinct = [Math.max(summary.distinct[0], terms), summary.distinct[1] + terms];
    if (!isOrdered || !min || !max) continue;
    summary.min = Math.min(numberOf(min), summary.min ?? Number.POSITIVE_INFINITY);
    summary.max = Math.max(numberOf(max), summary.max ?? Number.NEGATIVE_INFINITY);
  }
  return summary;
}
