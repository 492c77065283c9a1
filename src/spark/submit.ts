// Runs one of the Python package's jobs through spark-submit.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { BlockedError } from "../build/report.ts";
import { PigeonholeError } from "../errors.ts";

export type Job = "build" | "add" | "passages" | "hadoop-build" | "hadoop-search";

export interface Cluster {
  master: string;
  /** Each `key=value`. */
  settings: string[];
  signal?: AbortSignal;
}

/** A job on one machine listens to no other. */
const LOOPBACK = ["spark.driver.bindAddress=127.0.0.1", "spark.driver.host=127.0.0.1", "spark.ui.enabled=false"];
const LOG_LINES = 15;

export async function submit<Result>(job: Job, options: object, cluster: Cluster): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), "pigeonhole-spark-"));
  const [request, reply, log] = ["request.json", "reply.json", "spark.log"].map((name) => join(folder, name));
  let keepsLog = false;
  try {
    writeFileSync(request, JSON.stringify({ job, options }));
    await runSparkSubmit([request, reply], log, cluster);
    if (existsSync(reply)) {
      const { result, error, code, report } = JSON.parse(readFileSync(reply, "utf8"));
      if (error === undefined) return result;
      throw report ? new BlockedError(report) : new PigeonholeError(code, error);
    }
    cluster.signal?.throwIfAborted();
    keepsLog = true;
    const lines = readFileSync(log, "utf8").split("\n");
    const end = lines.filter((line) => !/^\s+at |^$| INFO /.test(line)).slice(-LOG_LINES);
    throw new PigeonholeError("storage", [`The Spark job failed. Its log, ${log}, ends:`, ...end].join("\n"));
  } finally {
    if (!keepsLog) rmSync(folder, { recursive: true, force: true });
  }
}

async function runSparkSubmit(files: string[], log: string, { master, settings, signal }: Cluster): Promise<void> {
  // The package has python/ beside the folder of this code.
  const python = fileURLToPath(new URL("../python", import.meta.url));
  const isLocal = master.startsWith("local");
  const { SPARK_HOME, PYTHONPATH } = process.env;
  const env = {
    PIGEONHOLE_NODE: process.execPath,
    ...(isLocal && { SPARK_LOCAL_IP: "127.0.0.1" }),
    ...process.env,
    PYTHONPATH: PYTHONPATH ? python + delimiter + PYTHONPATH : python,
  };
  const flags = [...(isLocal ? LOOPBACK : []), ...settings].flatMap((setting) => ["--conf", setting]);
  const output = openSync(log, "w");
  const child = spawn(
    SPARK_HOME ? join(SPARK_HOME, "bin", "spark-submit") : "spark-submit",
    ["--master", master, "--deploy-mode", "client", ...flags, join(python, "submit.py"), ...files],
    { env, stdio: ["ignore", output, output] },
  );
  closeSync(output);
  const stop = (): void => void child.kill();
  signal?.addEventListener("abort", stop);
  try {
    await once(child, "exit");
  } catch (cause) {
    const advice = 'Install Spark 4, as with "pip install pyspark", or set SPARK_HOME.';
    throw new PigeonholeError("usage", `--spark cannot run spark-submit: ${(cause as Error).message}. ${advice}`);
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}
