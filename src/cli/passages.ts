// `passages`.
import type { Command } from "commander";
import type { PassagesOptions, PassagesResult } from "../sources/passages.ts";
import { wholeNumber } from "./arguments.ts";
import { counted } from "./format.ts";
import { showProgress } from "./output.ts";
import { type CommonFlags, command, show } from "./program.ts";
import { fileLines } from "./reports.ts";
import { onSpark, type SparkFlags, withSparkOptions } from "./spark.ts";

export function definePassages(program: Command): void {
  withSparkOptions(
    command(program, "passages <books...>", "write the books' passages as Parquet: the reading list", [
      "passages books/ --output list",
    ]),
  )
    .requiredOption("--output <folder>", "new, empty or an earlier reading list")
    .option("--parts <n>", "files to divide the passages among; default: 7", wholeNumber)
    .option("--encoding <name>", "of books with no byte-order mark; default: UTF-8, else Windows-1252")
    .action(
      async (input: string[], { json, ...options }: CommonFlags & SparkFlags & Omit<PassagesOptions, "input">) => {
        const { writePassages } = await import("../sources/passages.ts");
        showProgress(() => "Writing passages");
        const written = options.spark
          ? onSpark<PassagesResult>("passages", { ...options, input })
          : writePassages({ ...options, input });
        show({ json }, await written, ({ passages, books, parts, ...files }) => [
          ...fileLines(files),
          `Wrote ${counted(passages, "passage")} of ${counted(books, "book")} to ${options.output}, in ${counted(parts, "part")}.`,
        ]);
      },
    );
}
