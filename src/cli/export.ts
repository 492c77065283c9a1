// `export`.
import { type Command, Option } from "commander";
import type { ExportFile } from "../output/export-hits.ts";
import { counted } from "./format.ts";
import { interruptible } from "./interrupt.ts";
import { lendStdout, showProgress } from "./output.ts";
import { command, show, usageError } from "./program.ts";
import { type QueryFlags, requestOf, withIndex, withQueryOptions } from "./request.ts";

export function defineExport(program: Command): void {
  const exporter = command(program, "export <location> [query...]", "write every hit, or every document, to a file", [
    "export lake whale --output whales.jsonl",
    "export orders 'status:open' --fields order_no,total --sort total:desc --output open.csv",
    "export orders --output - | gzip > orders.jsonl.gz",
  ])
    .requiredOption("--output <file>", ".jsonl, .csv or .parquet; - is stdout")
    .addOption(
      new Option("--format <name>", "default: by extension, and jsonl for stdout").choices(["jsonl", "csv", "parquet"]),
    );
  withQueryOptions(exporter).action(runExport);
}

async function runExport(location: string, words: string[], flags: QueryFlags & ExportFile): Promise<void> {
  const { output, format } = flags;
  const isToStdout = output === "-";
  if (isToStdout && flags.json) throw usageError("With --output -, stdout holds the hits. Leave out --json.");
  const request = requestOf(words, flags);
  const { exportHits } = await import("../output/export-hits.ts");
  if (isToStdout) lendStdout();
  else showProgress(() => "Exporting");
  const exported = await withIndex(location, flags, (index) =>
    interruptible((signal) => exportHits(index, request, { output, format, signal })),
  );
  if (!isToStdout)
    show(flags, exported, ({ documents }) => [`Exported ${counted(documents, "document")} to ${output}.`]);
}
