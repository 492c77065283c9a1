// `build` and `add`.
import { type Command, Option } from "commander";
import type { BuildOptions } from "../build/build.ts";
import type { Progress } from "../build/deal.ts";
import type { BuildReport } from "../build/report.ts";
import { FORMATS } from "../sources/types.ts";
import { names, wholeNumber } from "./arguments.ts";
import { counted, grouped, size } from "./format.ts";
import { showProgress } from "./output.ts";
import { type CommonFlags, command } from "./program.ts";
import { inputLines, showWrite, writeLines } from "./reports.ts";
import { onSpark, type SparkFlags, withSparkOptions } from "./spark.ts";

type Flags = CommonFlags & SparkFlags & Omit<BuildOptions, "input" | "id"> & { id?: string[] };

export function defineBuild(program: Command): void {
  withInputOptions(
    command(program, "build <input...>", "publish a new version that holds just these inputs", [
      "build books/ --index lake --shards 4",
      "build orders.csv --index orders --id order_no",
      "build events.jsonl.gz --index s3://bucket/events --schema schema.json",
      "build - --format jsonl --index notes < notes.jsonl",
    ]),
  )
    .option("--allow-shrink", "accept a version with no documents, or over 10% fewer than the one before")
    .option("--rules <file>", "match rules: keep the fields that they compare as whole strings, as written")
    .action(async (input: string[], flags: Flags) => {
      const { build } = await import("../build/build.ts");
      await showWrite(
        flags,
        (signal) =>
          flags.spark
            ? onSpark<BuildReport>("build", { ...flags, input }, signal)
            : build(optionsOf(input, flags, signal)),
        (report) => [...inputLines(report), ...writeLines(report)],
      );
    });

  withInputOptions(
    command(program, "add <input...>", "append; a known id is replaced; creates the index if absent", [
      "add new-orders.csv --index orders",
    ]),
  ).action(async (input: string[], flags: Flags) => {
    const { add } = await import("../build/add.ts");
    await showWrite(
      flags,
      (signal) =>
        flags.spark ? onSpark<BuildReport>("add", { ...flags, input }, signal) : add(optionsOf(input, flags, signal)),
      (report) => [...inputLines(report), ...addedLines(report), ...writeLines(report)],
    );
  });
}

function addedLines({ version, added, replaced }: BuildReport): string[] {
  if (version === undefined) return [];
  return [`Added ${counted(added, "document")}${replaced > 0 ? `, replacing ${grouped(replaced)}` : ""}.`];
}

function withInputOptions(writer: Command): Command {
  return withSparkOptions(writer)
    .requiredOption("--index <location>", "a folder or s3://bucket/prefix")
    .addOption(new Option("--format <name>", "default: by extension; .gz is unpacked; - is stdin").choices(FORMATS))
    .option("--schema <file>", "the fields' types; those it leaves out are inferred")
    .option("--id <field>", 'the field that holds the id; default: "id", else a running number', names)
    .option("--analyzer <name>", "for text fields that name none: standard (default), english, bespin...")
    .option("--encoding <name>", "of files with no byte-order mark; default: UTF-8, else Windows-1252")
    .option("--canaries <file>", 'queries that must find their documents: [{"query": "...", "id": "..."}]')
    .option("--allow-garbled <n>", "accept so many documents with garbled text", wholeNumber)
    .option("--shards <n>", "route documents by the hash of their id; default: splits in input order", wholeNumber)
    .option("--threads <n>", "default: one for each core", wholeNumber)
    .option("--memory <mb>", "for indexing, over all threads; default: 1024 a thread", wholeNumber);
}

function optionsOf(input: string[], { json: _, id, ...options }: Flags, signal: AbortSignal): BuildOptions {
  const onProgress = (progress: Progress): void => showProgress(() => describe(progress));
  return { ...options, input, id: id?.length === 1 ? id[0] : id, onProgress, signal };
}

function describe({ documents, bytes, totalBytes }: Progress): string {
  const share = totalBytes ? ` (${Math.floor((100 * bytes) / totalBytes)}%)` : "";
  return `Indexing: ${counted(documents, "document")}, ${size(bytes)}${share}`;
}
