// An executor's steps of a write. Its input is a share of files, or a DataFrame's partition as a Parquet file.
import { statSync } from "node:fs";
import { type Ingested, writeSplits } from "../build/ingest.ts";
import type { Places } from "../build/places.ts";
import { Workspace } from "../build/workspace.ts";
import { PigeonholeError } from "../errors.ts";
import type { Evidence } from "../schema/infer.ts";
import type { Inputs } from "../sources/inputs.ts";
import { openInputs } from "../sources/open.ts";
import type { Source } from "../sources/types.ts";
import { type Sealed, seal, unseal } from "./frames.ts";
import { type Job, sourceOf } from "./plan.ts";
import { continuedFile, inputsOf, renumbered, type Share } from "./shares.ts";

/** What a task wrote. Its sequence numbers count from 0. */
export interface Written extends Omit<Ingested, "places"> {
  /** Where each of its files starts. A file that an earlier task began is left to that one. */
  starts: Places["starts"];
}

interface Request {
  job: Sealed<Job>;
  share: Sealed<Share>;
}

export interface Partition {
  /** Its rows, as Parquet. */
  file: string;
  number: number;
}

export function count(request: Request): Promise<number> {
  return withShare(request, async (job, source) => {
    let records = 0;
    for await (const batch of source.batches(job.guess.schema)) records += batch.records;
    return records;
  });
}

export function survey(request: Request): Promise<Sealed<Evidence>> {
  return withShare(request, async (_, source) => seal(await source.survey()));
}

/** `before` is the number of records in the earlier shares, if the ids depend on it. */
export function files(request: Request & { before: number }): Promise<Sealed<Written>> {
  return withShare(request, async (job, source, inputs) => {
    // All tasks must write one schema, so it is the driver that guesses again.
    source.infer = async () => job.guess;
    const { starts, ...written } = await write(job, source, request.before);
    return seal({ ...written, starts: starts.filter(({ origin }) => origin.file !== continuedFile(inputs)?.path) });
  });
}

export function rows(request: { job: Sealed<Job>; partition: Partition; before: number }): Promise<Sealed<Written>> {
  const job = unseal(request.job);
  return withPartition(request.partition, async (inputs, name) => {
    const written = await write(job, await sourceOf(job, inputs, job.columns), request.before);
    for (const { origin } of written.starts) origin.file = name;
    return seal(written);
  });
}

/** Messages name the partition, as its file is gone before anyone reads them. */
export async function withPartition<Result>(
  { file: path, number }: Partition,
  work: (inputs: Inputs, name: string) => Promise<Result>,
): Promise<Result> {
  const name = `partition ${number}`;
  const data = statSync(path).size;
  try {
    return await work(
      { files: [{ path, name, format: "parquet", data, folders: [] }], skipped: [], isShare: true },
      name,
    );
  } catch (error) {
    if (!(error instanceof PigeonholeError)) throw error;
    throw new PigeonholeError(error.code, error.message.replaceAll(path, name));
  }
}

async function withShare<Result>(
  request: Request,
  work: (job: Job, source: Source, inputs: Inputs) => Promise<Result>,
): Promise<Result> {
  const job = unseal(request.job);
  const inputs = await inputsOf(unseal(request.share));
  try {
    return await work(job, await openInputs(inputs, job.source), inputs);
  } catch (error) {
    throw await renumbered(error, inputs);
  }
}

async function write(job: Job, source: Source, before: number): Promise<Written> {
  const { shards, memory } = job.publishing;
  const firstRunningId = before + (job.overwrites ? 0 : (job.before?.next.id ?? 0));
  const { places, ...ingested } = await Workspace.use(job, ({ storage }) =>
    writeSplits(storage, source, { shards, memory, threads: 1, firstRunningId }),
  );
  const starts = places.starts.filter(({ sequence, origin }, i, all) => {
    const previous = all[i - 1];
    return (
      previous?.origin.file !== origin.file || origin.first - previous.origin.first !== sequence - previous.sequence
    );
  });
  return { ...ingested, starts };
}
