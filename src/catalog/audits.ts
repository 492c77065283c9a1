// The checks that stand between new files and `CURRENT`. Each gives its figures, whether it passes or not.
import { quoted } from "../schema/values.ts";
import type { SourceReport } from "../sources/types.ts";
import type { Inspection, WordCount } from "../split/inspect.ts";
import { counted } from "./figures.ts";
import type { AuditResult, SplitEntry } from "./types.ts";

/** A build may have this share fewer documents than the version that it replaces. */
const ALLOWED_SHRINK = 0.1;
const EXAMPLES = 5;

function listed(examples: string[], total: number): string {
  return examples.slice(0, EXAMPLES).join(", ") + (total > Math.min(EXAMPLES, examples.length) ? ", ..." : "");
}

export function auditPassages(splits: { found: Inspection }[], read: number, promised?: number): AuditResult {
  const written = splits.reduce((sum, { found }) => sum + found.documents, 0);
  const figures = `${counted(written, "document")} written, ${counted(read, "record")} read`;
  const detail =
    promised === undefined ? figures : `${figures}, ${counted(promised, "record")} promised by _manifest.json`;
  if (written !== read) return { audit: "passages", passed: false, detail: `${detail}. Write again.` };
  if (promised === undefined || promised === written) return { audit: "passages", passed: true, detail };
  return { audit: "passages", passed: false, detail: `${detail}. Look for a missing or stray part file.` };
}

export function auditShrink(documents: number, before: number | undefined, isAllowed: boolean): AuditResult {
  const figures = `${counted(documents, "document")}, ${before === undefined ? "in the first version" : `after ${counted(before, "document")}`}`;
  const hasShrunk = documents === 0 || (before ?? 0) - documents > ALLOWED_SHRINK * (before ?? 0);
  if (!hasShrunk) return { audit: "shrink", passed: true, detail: figures };
  const verdict = isAllowed ? "; allowed by --allow-shrink" : ". If that is meant, pass --allow-shrink.";
  return { audit: "shrink", passed: isAllowed, detail: figures + verdict };
}

export function auditEncoding(
  replaced: { documents: number; examples: string[] },
  decoded: SourceReport["decoded"],
  allowed: number,
): AuditResult {
  const findings = decoded.flatMap(({ file, encoding, suspect }) =>
    suspect
      ? `${file} was read as ${encoding}, but ${suspect.reason}: ${counted(suspect.records, "document")} (${listed(suspect.examples, suspect.records)})`
      : [],
  );
  if (replaced.documents > 0) {
    findings.unshift(
      `U+FFFD stands in ${counted(replaced.documents, "document")} (${listed(replaced.examples.map(quoted), replaced.documents)})`,
    );
  }
  const garbled = decoded.reduce((sum, { suspect }) => sum + (suspect?.records ?? 0), replaced.documents);
  if (garbled === 0) {
    return {
      audit: "encoding",
      passed: true,
      detail: `no garbled text; ${counted(decoded.length, "file")} not in UTF-8`,
    };
  }
  const verdict =
    garbled <= allowed
      ? "; allowed by --allow-garbled"
      : `. Name the right encoding with --encoding, or accept the text with --allow-garbled ${garbled}.`;
  return { audit: "encoding", passed: garbled <= allowed, detail: findings.join("; ") + verdict };
}

export function auditConservation(
  splits: { entry: SplitEntry; analysed: Map<string, WordCount>; found: Inspection }[],
): AuditResult {
  let analysedWords = 0;
  let foundWords = 0;
  const faults: string[] = [];
  for (const { entry, analysed, found } of splits) {
    for (const field of new Set([...analysed.keys(), ...found.words.keys()])) {
      const [before, after] = [analysed, found.words].map(
        (counts) => counts.get(field) ?? { words: 0, fingerprint: 0 },
      );
      analysedWords += before.words;
      foundWords += after.words;
      if (before.words !== after.words || before.fingerprint !== after.fingerprint) {
        faults.push(`${quoted(field)} in ${entry.name}`);
      }
    }
  }
  const figures = `${counted(foundWords, "word")} in the postings, ${counted(analysedWords, "word")} analysed`;
  if (faults.length === 0) return { audit: "conservation", passed: true, detail: figures };
  return {
    audit: "conservation",
    passed: false,
    detail: `${figures}. The counts by word differ for ${listed(faults, faults.length)}. Write again.`,
  };
}

/** `missed` describes each canary that did not find its document. */
export function auditCanaries(canaries: number, missed: string[]): AuditResult {
  if (canaries === 0) return { audit: "canaries", passed: true, detail: "none given" };
  const figures = `${canaries - missed.length} of ${canaries} found`;
  if (missed.length === 0) return { audit: "canaries", passed: true, detail: figures };
  return { audit: "canaries", passed: false, detail: `${figures}. ${listed(missed, missed.length)}.` };
}
