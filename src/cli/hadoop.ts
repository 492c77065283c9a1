// `hadoop build`, `hadoop search` and `hadoop check`.
import { type Command, Option } from "commander";
import { PigeonholeError } from "../errors.ts";
import type { PartsOptions, PartsReport } from "../hadoop/build.ts";
import type { LineHits, PartsCheck, SearchPartsOptions } from "../hadoop/search.ts";
import { wholeNumber } from "./arguments.ts";
import { counted, table } from "./format.ts";
import { interruptible } from "./interrupt.ts";
import { clean, type Line, print, printJson, printJsonLines, warn } from "./output.ts";
import { type CommonFlags, command, show, usageError } from "./program.ts";
import { fileLines } from "./reports.ts";
import { onSpark, type SparkFlags, withSparkOptions } from "./spark.ts";

type Flags<Options> = CommonFlags & SparkFlags & Options;
type Refusal = { error: string };
/** A query, or why its line holds none. */
type Question = string | Refusal;

export function defineHadoop(program: Command): void {
  const hadoop = program.command("hadoop").description("write, search and check postings in Hadoop's SequenceFiles");
  withCollectionOptions(
    command(hadoop, "build", "write the postings of a file of lines as part files", [
      "hadoop build --input Shakespeare.txt --output postings --partitions 4",
      "hadoop build --input hdfs:///data/lines.txt --output hdfs:///postings --partitions 64 --spark yarn",
    ])
      .requiredOption("--input <file>", "one document on each line; ids count from 0")
      .requiredOption("--output <folder>", "new or empty")
      .requiredOption("--partitions <n>", "the number of part files, each with a range of ids", wholeNumber)
      .option("--memory <mb>", "for indexing, over all threads; default: 1024 a thread", wholeNumber),
  ).action(build);
  withCollectionOptions(
    command(hadoop, "search", "answer postfix queries, one on each line of stdin", [
      "hadoop search --index postings --collection Shakespeare.txt <<< 'outrageous fortune AND'",
    ])
      .requiredOption("--index <folder>", "of part files")
      .requiredOption("--collection <file>", "the lines that it was built from"),
  ).action(search);
  command(hadoop, "check <folder>", "validate every record of some part files", ["hadoop check postings --term slings"])
    .option("--term <term>", "also print this term's postings and bytes")
    .action(async (folder: string, flags: CommonFlags & { term?: string }) => {
      const { checkParts } = await import("../hadoop/search.ts");
      const check = await checkParts(folder, flags.term);
      warn(check.warnings);
      show(flags, check, checkLines);
    });
}

function withCollectionOptions(parent: Command): Command {
  const encoding = new Option(
    "--encoding <name>",
    "of a file with no byte-order mark; default: UTF-8, else Windows-1252",
  );
  const threads = new Option("--threads <n>", "default: one for each core").argParser(wholeNumber);
  return withSparkOptions(parent.addOption(encoding.conflicts("spark")).addOption(threads.conflicts("spark")));
}

async function build(flags: Flags<PartsOptions>): Promise<void> {
  const report = flags.spark
    ? await onSpark<PartsReport>("hadoop-build", flags)
    : await interruptible(async (signal) => (await import("../hadoop/build.ts")).buildParts({ ...flags, signal }));
  show(flags, report, ({ documents, partitions }) => [
    ...fileLines(report),
    `Wrote ${counted(documents, "document")} as ${counted(partitions, "part file")} in ${flags.output}.`,
  ]);
}

async function search(flags: Flags<SearchPartsOptions>): Promise<void> {
  if (flags.collection === "-") throw usageError("The queries come from stdin, so --collection must name a file.");
  const showAnswer = (answer: LineHits | Refusal): void => {
    if (flags.json) printJson(answer);
    else if ("error" in answer) {
      warn([answer.error]);
      if (!process.stdin.isTTY) process.exitCode = 1;
    } else {
      print([counted(answer.total, "hit")]);
      printJsonLines(answer.hits.map(({ id, doc }) => `${id}\t${clean(doc.text)}\n`).join(""));
    }
  };
  if (flags.spark) {
    const questions: Question[] = [];
    for await (const question of readQuestions(flags)) questions.push(question);
    const queries = questions.filter((question) => typeof question === "string");
    const done = await onSpark<{ answers: LineHits[]; warnings: string[] }>("hadoop-search", { ...flags, queries });
    warn(done.warnings);
    let next = 0;
    for (const question of questions) showAnswer(typeof question === "string" ? done.answers[next++] : question);
    return;
  }
  const { searchParts } = await import("../hadoop/search.ts");
  await searchParts(flags, async (answer, warnings) => {
    warn(warnings);
    for await (const question of readQuestions(flags)) {
      showAnswer(typeof question === "string" ? await answer(question).catch(refusalOf) : question);
    }
  });
}

function refusalOf(error: unknown): Refusal {
  if (error instanceof PigeonholeError && error.code === "query") return { error: error.message };
  throw error;
}

async function* readQuestions({ json }: CommonFlags): AsyncGenerator<Question> {
  const { createInterface } = await import("node:readline");
  const output = !json && process.stdin.isTTY ? process.stderr : undefined;
  const lines = createInterface({ input: process.stdin, output, crlfDelay: Number.POSITIVE_INFINITY });
  let isOpen = true;
  lines.once("close", () => {
    isOpen = false;
  });
  try {
    if (output) lines.prompt();
    for await (const line of lines) {
      if (json) yield line.trimStart().startsWith("{") ? queryIn(line) : line;
      else if (line.trim() !== "") yield line;
      if (output && isOpen) lines.prompt();
    }
  } finally {
    lines.close();
  }
}

function queryIn(request: string): Question {
  try {
    const { query, syntax = "postfix", ...others } = JSON.parse(request);
    if (typeof query === "string" && syntax === "postfix" && Object.keys(others).length === 0) return query;
  } catch {}
  return { error: 'A request to part files is JSON with a postfix query alone, as in {"query": "red rose AND"}.' };
}

function checkLines({ parts, term }: PartsCheck): Line[] {
  const rows = parts.map(({ path, terms, postings, tokens, firstId, lastId }) => [
    ...[path, terms, postings, tokens],
    terms > 0 ? `${firstId} to ${lastId}` : "none",
  ]);
  const found = (term ?? []).flatMap(({ path, postings, hex }) => [
    `${path}: df ${postings.length}`,
    `  postings  ${postings.map(([id, tf]) => `(${id}, ${tf})`).join(" ")}`,
    `  bytes     ${hex}`,
  ]);
  return [
    ...table([["part", "terms", "postings", "tokens", "ids"], ...rows]),
    `${counted(parts.length, "part file")}, all valid.`,
    ...(term?.length === 0 ? ["No part holds that term."] : found),
  ];
}
