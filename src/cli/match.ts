// `match`.
import { type Command, Option } from "commander";
import type { MatchOptions, MatchPlan, MatchReport } from "../match/types.ts";
import { FORMATS } from "../sources/types.ts";
import { names, wholeNumber } from "./arguments.ts";
import { counted, grouped, table } from "./format.ts";
import { interruptible } from "./interrupt.ts";
import { lendStdout, showProgress, warn } from "./output.ts";
import { type CommonFlags, command, show, usageError } from "./program.ts";

type Flags = CommonFlags & Omit<MatchOptions, "index" | "batch">;

export function defineMatch(program: Command): void {
  command(program, "match <location> [batch...]", "find the pairs that rules score highly; with no batch, duplicates", [
    "match people incoming.csv --rules rules.json --output pairs.csv",
    "match people incoming.csv --rules rules.json --output pairs.parquet --best --explain",
    "match people --rules rules.json --output duplicates.csv --clusters clusters.csv",
  ])
    .requiredOption("--rules <file>", "the fields to compare, their weights and the threshold")
    .requiredOption("--output <file>", "for the pairs: .csv, .jsonl or .parquet; - is stdout")
    .addOption(new Option("--output-format <name>", "default: by extension").choices(["csv", "jsonl", "parquet"]))
    .option("--id <field>", "the batch's id field; default: the index's", names)
    .addOption(new Option("--format <name>", "of the batch; default: by extension; - is stdin").choices(FORMATS))
    .option("--encoding <name>", "of files with no byte-order mark; default: UTF-8, else Windows-1252")
    .option("--at <version>", "match against an earlier version", wholeNumber)
    .option("--best", "keep only the best pair of each record")
    .option("--candidates <file>", "also write the narrowed reference, for a scorer of your own")
    .option("--clusters <file>", "with no batch, also write the groups that the pairs link")
    .option("--explain", "print the plan, and write each field's part in each score")
    .option("--scan", "score every pair, without the index's help")
    .option("--parity [records]", "also scan, the whole batch or a sample, and compare the pairs", wholeNumber)
    .action(async (index: string, batch: string[], { json, ...options }: Flags) => {
      const usesStdout = [options.output, options.candidates, options.clusters].includes("-");
      if (usesStdout && json) throw usageError("Rows and --json cannot both go to stdout. Name a file for the rows.");
      if (usesStdout) lendStdout();
      const { match } = await import("../match/match.ts");
      const onProgress: Flags["onProgress"] = ({ records, pairs }) =>
        showProgress(() => `Matching: ${counted(records, "record")}, ${counted(pairs, "pair")}`);
      const report = await interruptible((signal) => {
        // A read that waits on a silent pipe would never see the signal.
        if (batch.includes("-")) signal.addEventListener("abort", () => process.stdin.destroy());
        return match({ ...options, index, batch: batch.length > 0 ? batch : undefined, onProgress, signal });
      });
      warn(report.notes);
      if (usesStdout) warn(reportLines(report, options));
      else show({ json }, report, () => reportLines(report, options));
    });
}

function reportLines(report: MatchReport, options: Flags): string[] {
  const { matches, records, documents, version, candidates, clusters, parity, plan } = report;
  const lines = [
    ...(options.explain ? planLines(plan) : []),
    `Found ${counted(matches, "pair")} for ${counted(records, "record")} among the ${counted(documents, "document")} of version ${version}.`,
  ];
  if (candidates !== undefined) lines.push(`Wrote ${counted(candidates, "candidate")} to ${options.candidates}.`);
  if (clusters !== undefined) lines.push(`Wrote ${counted(clusters, "cluster")} to ${options.clusters}.`);
  if (!parity) return lines;
  return [
    ...lines,
    `Parity: the index and a scan agree on all ${counted(parity.pairs, "pair")} of ${counted(parity.records, "record")}.`,
    `The index took ${grouped(parity.indexMs)} ms and the scan ${grouped(parity.scanMs)} ms: a speed-up of ${parity.speedUp}.`,
  ];
}

function planLines({ scan, fields, allPairs, touchedPairs, checkedPairs, referenceShare }: MatchPlan): string[] {
  const percent = (share: number): string => `${Number((100 * share).toPrecision(2))}%`;
  const useOf = ({ probed, stored }: MatchPlan["fields"][number]): string =>
    (probed === 0 ? "checked" : probed === 1 ? "probed" : `probed for ${percent(probed)} of the job`) +
    (stored ? ", from stored documents" : "");
  return [
    scan ? "Plan: scan every pair." : "Plan: probe some fields in the index, and check the others on the candidates.",
    ...table([["field", "weight", "use"], ...fields.map((field) => [field.name, field.weight, useOf(field)])]),
    `Of ${counted(allPairs, "pair")}, ${grouped(touchedPairs)} (${percent(touchedPairs / (allPairs || 1))}) were touched and ${grouped(checkedPairs)} scored.`,
    `Share of the reference that was scored against any record: ${percent(referenceShare)}.`,
  ];
}
