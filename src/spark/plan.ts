// The driver's steps before a write: it checks the options, settles what all tasks must agree on, and divides the files.
import { shardsFor } from "../build/add.ts";
import type { BuildOptions, Publishing } from "../build/build.ts";
import { loadCanaries } from "../build/canaries.ts";
import { checkResources } from "../build/ingest.ts";
import { Workspace } from "../build/workspace.ts";
import { prepareLocation } from "../catalog/commit.ts";
import type { Manifest } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import { prepared } from "../match/prepare.ts";
import type { MatchRules } from "../match/rules.ts";
import { type Evidence, observe } from "../schema/infer.ts";
import { findInputs, type Inputs } from "../sources/inputs.ts";
import { loadSchema, openInputs } from "../sources/open.ts";
import type { SchemaGuess, Source, SourceOptions } from "../sources/types.ts";
import { evidenceOf, type SparkType } from "./columns.ts";
import { type Sealed, seal, unseal } from "./frames.ts";
import { readOptions, readRules, sharedLocation } from "./options.ts";
import { divide, findFiles, inputsOf, numberOfShares, type Share } from "./shares.ts";

type Options = Omit<BuildOptions, "index" | "input" | "onProgress" | "signal">;

const OPTIONS = {
  rules: "json" as const,
  ...({ format: "text", encoding: "text", schema: "json", id: "list", analyzer: "text", canaries: "json" } as const),
  ...({ shards: "number", threads: "number", memory: "number", allowGarbled: "number", allowShrink: "flag" } as const),
};

/** One write, as every step of it knows it. */
export interface Job {
  index: string;
  overwrites: boolean;
  /** The version that was current when it began. */
  before: Manifest | undefined;
  source: SourceOptions;
  rules?: MatchRules;
  publishing: Publishing;
  listing: Omit<Inputs, "files">;
  guess: SchemaGuess;
  /** For a DataFrame: what its column types say. Each task then infers the rest from its own rows. */
  columns?: Evidence;
}

interface Plan {
  job: Sealed<Job>;
  /** Whether the ids are running numbers, so that each task must be told how many records come before its own. */
  isNumbered: boolean;
  /** Whether the schema rests on a sample. */
  isGuess: boolean;
  isSharded: boolean;
}

interface Request {
  index: string;
  overwrites: boolean;
  options: object;
}

export async function forFiles(
  request: Request & { input: string[]; cores: number },
): Promise<Plan & { shares: Sealed<Share>[] }> {
  const { threads, ...begun } = await begin(request);
  const { files, ...listing } = await findFiles(request.input, begun.source);
  const guess = await (await sourceOf(begun, { files, ...listing })).infer("sample");
  const shares = await divide(files, threads ?? numberOfShares(files, request.cores), begun.source.encoding);
  return { ...planOf({ ...begun, listing, guess }), shares: shares.map(seal) };
}

export async function forRows(request: Request & { columns: SparkType }): Promise<Plan> {
  const { threads, ...begun } = await begin(request);
  if (threads !== undefined) {
    throw new PigeonholeError(
      "usage",
      'A DataFrame has a task for each partition. Repartition it, and omit "threads".',
    );
  }
  const columns = evidenceOf(request.columns);
  const inputs = await findInputs([], begun.source);
  inputs.files[0].path = "The DataFrame";
  const guess = await (await sourceOf(begun, inputs, columns)).infer("whole");
  return planOf({ ...begun, listing: { skipped: [] }, guess, columns });
}

/** The plan with the schema that fits what the tasks have surveyed, unless that is the schema which has failed. */
export async function again(request: {
  job: Sealed<Job>;
  share: Sealed<Share>;
  surveys: Sealed<Evidence>[];
}): Promise<Plan | undefined> {
  const job = unseal(request.job);
  const whole: Evidence = new Map();
  for (const survey of request.surveys) {
    for (const [name, { kinds, doubt }] of unseal(survey)) observe(whole, name, kinds, doubt?.file ?? "", doubt?.value);
  }
  const source = await sourceOf(job, await inputsOf(unseal(request.share)), whole);
  const guess = { ...(await source.infer("sample")), final: true };
  return JSON.stringify(guess.schema) === JSON.stringify(job.guess.schema) ? undefined : planOf({ ...job, guess });
}

/** For inferring the job's schema. */
export async function sourceOf(job: Pick<Job, "source" | "rules">, inputs: Inputs, known?: Evidence): Promise<Source> {
  const source = await openInputs(inputs, job.source, known);
  return job.rules ? prepared(source, job.rules) : source;
}

async function begin(request: Request): Promise<Omit<Job, "listing" | "guess"> & { threads?: number }> {
  const { overwrites } = request;
  const index = sharedLocation(request.index);
  const options = readOptions<Options>(request.options, OPTIONS);
  const { format, encoding, id, analyzer, threads, memory, allowGarbled, allowShrink } = options;
  checkResources(options);
  const canaries = await loadCanaries(options.canaries);
  const schema = options.schema === undefined ? undefined : await loadSchema(options.schema);
  if (options.rules !== undefined && !overwrites) {
    throw new PigeonholeError("usage", 'An append keeps the recorded types, so it takes no "rules".');
  }
  const rules = options.rules === undefined ? undefined : await readRules(options.rules);
  const before = await Workspace.use({ index }, ({ storage }) => prepareLocation(storage));
  const shards = overwrites ? options.shards : shardsFor(before, options.shards);
  return {
    ...{ index, overwrites, before, threads, rules },
    source: { format, encoding, schema, id, analyzer, index, recorded: overwrites ? undefined : before?.schema },
    publishing: { shards, memory, allowGarbled, allowShrink, canaries },
  };
}

function planOf(job: Job): Plan {
  return {
    job: seal(job),
    isNumbered: job.guess.schema.id === undefined,
    isSharded: job.publishing.shards !== undefined,
    isGuess: !job.guess.final,
  };
}
