// `--spark`, for the commands that can run their job on a cluster.
import type { Command } from "commander";
import type { Job } from "../spark/submit.ts";
import { repeated } from "./arguments.ts";
import { showProgress } from "./output.ts";
import { type CommonFlags, usageError } from "./program.ts";

export interface SparkFlags {
  spark?: string;
  sparkConf?: string[];
}

export function withSparkOptions(parent: Command): Command {
  return parent
    .option("--spark <master>", "run through spark-submit, on a master such as local[*], spark://host:7077 or yarn")
    .option("--spark-conf <key=value>", "a setting for Spark; may be given several times", repeated)
    .hook("preAction", (command) => {
      const { spark, sparkConf } = command.opts<SparkFlags>();
      if (spark === "" || (sparkConf && !spark)) throw usageError("--spark needs a master, such as local[*].");
    });
}

/** Runs a job whose options are the command's other flags. */
export async function onSpark<Result>(
  job: Job,
  flags: CommonFlags & SparkFlags & { input?: unknown; queries?: string[] },
  signal?: AbortSignal,
): Promise<Result> {
  const { json: _, spark, sparkConf, ...options } = flags;
  const { submit } = await import("../spark/submit.ts");
  showProgress(() => `Running on Spark at ${spark}`);
  return submit(job, options, { master: spark as string, settings: sparkConf ?? [], signal });
}
