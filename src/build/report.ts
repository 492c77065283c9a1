import { bytesOf, liveDocuments } from "../catalog/figures.ts";
import type { AuditResult, Contents, Manifest, SplitEntry } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import type { Schema } from "../schema/types.ts";
import type { SourceReport } from "../sources/types.ts";

/** What a write did. */
export interface WriteReport {
  /** The version that is current after it. Absent if an audit blocked it. */
  version?: number;
  /** Whether it made that version. False if it was blocked, a dry run, or had nothing to do. */
  published: boolean;
  /** The live documents, splits and bytes of the version. */
  documents: number;
  splits: number;
  bytes: number;
  audits: AuditResult[];
}

export interface BuildReport extends WriteReport, Pick<SourceReport, "skipped" | "decoded" | "notes"> {
  /** Documents read from the input, and the index's earlier ones that they replaced. */
  added: number;
  replaced: number;
  schema: Schema;
  /** The fields whose types were inferred. */
  inferred: string[];
}

/** An audit stopped a write. Nothing was published, and readers keep the last good version. */
export class BlockedError<Report extends WriteReport = WriteReport> extends PigeonholeError {
  override readonly name: string = "BlockedError";
  readonly report: Report;

  constructor(report: Report) {
    const reasons = report.audits.filter(({ passed }) => !passed).map(({ audit, detail }) => `${audit}: ${detail}`);
    super("blocked", `Nothing was published. Blocked by the audit of ${reasons.join(" And of ")}`);
    this.report = report;
  }
}

export function reportOf({ splits, audits, version }: Contents & Partial<Manifest>, published: boolean): WriteReport {
  return {
    version,
    published,
    documents: liveDocuments(splits),
    splits: splits.length,
    bytes: bytesOf(splits),
    audits,
  };
}

/** Returns the contents, with their splits in shard order and then input order, unless an audit blocks them. */
export function approved(contents: Contents, details: object = {}): Contents {
  if (contents.audits.some(({ passed }) => !passed)) {
    throw new BlockedError({ ...reportOf(contents, false), ...details, version: undefined });
  }
  const start = ({ sequence }: SplitEntry): number => sequence.base + sequence.first;
  return { ...contents, splits: contents.splits.toSorted((a, b) => a.shard - b.shard || start(a) - start(b)) };
}
