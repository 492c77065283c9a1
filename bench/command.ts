// What the benchmark's commands share: their options for a corpus, and their way to fail.
import { basename, join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { type Corpus, prepareCorpus } from "./corpus.ts";
import { type CorpusFiles, GENERATORS, generate, PROSE } from "./generate.ts";
import { CACHE } from "./install.ts";
import type { Report } from "./report.ts";

export interface CorpusOptions {
  corpus: string;
  schema?: string;
  queries?: string[];
  documents?: number;
}

export interface Chosen {
  corpus: Corpus;
  queryFiles: string[];
  about: Report["corpus"];
}

export function someOf(known: string[]): (text: string) => string[] {
  return (text) => {
    const names = text === "all" ? known : [...new Set(text.split(","))];
    if (names.every((name) => known.includes(name))) return names;
    throw new InvalidArgumentError(`Choose from ${known.join(", ")}.`);
  };
}

export function positive(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number above 0.");
}

export function corpusCommand(name: string): Command {
  return new Command(name)
    .option("--corpus <name or file>", `prose, ${Object.keys(GENERATORS).join(", ")}, or JSON Lines`, "prose")
    .option("--schema <file>", "for a file: a schema that names every field of it")
    .option("--queries <files...>", 'lines of {"query": "...", "tags": ["class"]}')
    .option("--documents <n>", "take only the first n documents", positive);
}

async function filesOf({ corpus, schema, queries, documents }: CorpusOptions): Promise<CorpusFiles> {
  if (corpus === "prose") return PROSE;
  if (Object.hasOwn(GENERATORS, corpus)) return generate(corpus, PROSE.source, join(CACHE, "generated"), documents);
  if (schema && queries) return { source: corpus, schema, queries };
  throw new Error(`The corpus "${corpus}" is not a built-in one, so it needs --schema and --queries.`);
}

export async function chooseCorpus(options: CorpusOptions, times = 1): Promise<Chosen> {
  const files = await filesOf(options);
  const schema = options.schema ?? files.schema;
  const corpus = await prepareCorpus(files.source, schema, times, join(CACHE, "corpora"), options.documents);
  const about = { name: basename(options.corpus), times, documents: corpus.documents, bytes: corpus.bytes };
  return { corpus, queryFiles: options.queries ?? files.queries, about };
}

export async function runMain(main: () => Promise<void>): Promise<void> {
  try {
    await main();
  } catch (error) {
    // Idle children hold the process open, so it has to be ended, but only once the message is out.
    process.stderr.write(`${(error as Error).message}\n`, () => process.exit(1));
  }
}
