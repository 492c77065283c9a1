// Whole commands, from the start of the process to its end.

import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { quantile, ratio } from "../figures.ts";
import { sample } from "../queries.ts";
import { type Context, duration, execute, expectEqual, pigeonhole, type Row, timed } from "./context.ts";

const BOOKS = resolve("../shared/data/gutenberg/books");
const SPARK_BASELINE = resolve("../shared/tools/spark_baseline.py");

async function secondsOf(command: string[]): Promise<number> {
  return (await timed(() => execute(command)))[0];
}

export async function* startup(context: Context): AsyncIterable<Row> {
  const { index } = await context.base();
  const [bare, searches]: number[][] = [[], []];
  for (const query of sample(context.queries("union"), 21)) {
    bare.push(await secondsOf([process.execPath, "-e", "0"]));
    searches.push(await secondsOf(pigeonhole("search", index, query)));
  }
  const [node, ours] = [quantile(bare, 0.5), quantile(searches, 0.5)];
  const text = `${ratio(ours / node)}: ${duration(ours)} against ${duration(node)}`;
  yield ["A one-off search, against `node -e 0`", text, "at most 2.5x", ours <= 2.5 * node];
}

async function buildBooks(context: Context): Promise<{ seconds: number; documents: number }> {
  const times: number[] = [];
  let documents = 0;
  for (let run = 0; run < 3; run++) {
    const command = pigeonhole("build", BOOKS, "--index", context.path("lake"), "--shards", "4", "--json");
    const [seconds, { stdout }] = await timed(() => execute(command));
    times.push(seconds);
    documents = JSON.parse(stdout).documents;
  }
  return { seconds: quantile(times, 0.5), documents };
}

export async function* books(context: Context): AsyncIterable<Row> {
  const { seconds, documents } = await buildBooks(context);
  yield [`Building the books: ${documents.toLocaleString("en")} passages, 4 shards`, duration(seconds)];
}

export async function* spark(context: Context): AsyncIterable<Row> {
  const ours = await buildBooks(context);
  const python = ["scripts/python.sh", "python", SPARK_BASELINE];
  const { stdout } = execute([...python, BOOKS, context.path("spark"), String(availableParallelism())]);
  // Its own figure includes starting Spark, and leaves out the checks that follow the build.
  const { buildSeconds, passages } = JSON.parse(stdout.slice(stdout.lastIndexOf('{"spark"')));
  expectEqual("Passages", ours.documents, passages);
  const text = `${ratio(buildSeconds / ours.seconds)}: ${duration(ours.seconds)} against ${duration(buildSeconds)}`;
  yield ["Building the books, against PySpark", text, "at least 30x", buildSeconds >= 30 * ours.seconds];
}
