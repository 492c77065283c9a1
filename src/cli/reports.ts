// What a write did, in words.
import type { BlockedError, BuildReport, WriteReport } from "../build/report.ts";
import type { AuditResult } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import type { Field } from "../schema/types.ts";
import type { SourceReport } from "../sources/types.ts";
import { counted, grouped, size, table } from "./format.ts";
import { interruptible } from "./interrupt.ts";
import { type Line, print, styled } from "./output.ts";
import { type CommonFlags, show } from "./program.ts";

/** Files named in one list. `--json` names all. */
const MOST_NAMED = 10;

/** Runs a write and prints its report, also if an audit blocks it. */
export async function showWrite<Report extends WriteReport>(
  flags: CommonFlags,
  write: (signal: AbortSignal) => Promise<Report>,
  render: (report: Report) => Line[],
): Promise<void> {
  try {
    show(flags, await interruptible(write), render);
  } catch (error) {
    const isBlock = error instanceof PigeonholeError && error.code === "blocked" && "report" in error;
    if (!isBlock || flags.json) throw error;
    const { report } = error as BlockedError<Report>;
    print(render(report));
    const audits = report.audits.filter(({ passed }) => !passed).map(({ audit }) => audit);
    throw new PigeonholeError("blocked", `Blocked by ${audits.join(", ")}. Nothing was published.`);
  }
}

export function auditLines(audits: AuditResult[]): Line[] {
  return audits.map(({ audit, passed, detail }) => [
    passed ? styled("good", "PASS ") : styled("bad", "BLOCK"),
    `  ${audit.padEnd("conservation".length)}  ${detail}`,
  ]);
}

/** The audits, and the version if one was published. */
export function writeLines(report: WriteReport): Line[] {
  const { audits, published, version } = report;
  if (!published) return version === undefined ? auditLines(audits) : [];
  return [...auditLines(audits), [styled("bold", `Published version ${version}`), `: ${contentsOf(report)}.`]];
}

export function contentsOf({ documents, splits, bytes }: Pick<WriteReport, "documents" | "splits" | "bytes">): string {
  return `${counted(documents, "document")} in ${counted(splits, "split")}, ${size(bytes)}`;
}

export function typeOf({ type, analyzer, keyword, format }: Field): string {
  const detail = analyzer ?? format;
  return `${type}${detail ? ` (${detail})` : ""}${keyword ? " and keyword" : ""}`;
}

export function fileLines({ skipped, decoded }: Pick<SourceReport, "skipped" | "decoded">): Line[] {
  return [
    ...listed(`Skipped ${counted(skipped.length, "file")}:`, skipped),
    ...listed(
      `${counted(decoded.length, "file")} not in UTF-8:`,
      decoded.map(({ file, encoding }) => `${file}, read as ${encoding}`),
    ),
  ];
}

export function listed(heading: string, items: string[]): Line[] {
  if (items.length === 0) return [];
  const rest = items.length > MOST_NAMED ? [`and ${grouped(items.length - MOST_NAMED)} more, which --json names`] : [];
  return [heading, ...[...items.slice(0, MOST_NAMED), ...rest].map((item) => `  ${item}`)];
}

/** What was found out about the input. */
export function inputLines(report: BuildReport): Line[] {
  const types = table(report.inferred.map((name) => [`  ${name}`, typeOf(report.schema.fields[name])]));
  return [...fileLines(report), ...report.notes, ...(types.length > 0 ? ["Inferred types:", ...types] : [])];
}
