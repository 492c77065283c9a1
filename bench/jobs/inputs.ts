// Builds from other formats, and from inputs that are large in one way.
import { type Chosen, chooseCorpus } from "../command.ts";
import { bundle } from "../install.ts";
import { type Context, duration, execute, expectEqual, type Row, timed } from "./context.ts";

/** DuckDB writes the files, so that they are not shaped to suit our reader. */
async function convert(source: string, target: string): Promise<void> {
  const { DuckDBInstance } = await import("@duckdb/node-api");
  const database = await DuckDBInstance.create();
  const connection = await database.connect();
  const [from, to] = [source, target].map((path) => `'${path.replaceAll("'", "''")}'`);
  await connection.run(`COPY (FROM read_json(${from})) TO ${to}`);
  connection.closeSync();
  database.closeSync();
}

async function* ratesOf(context: Context, { corpus, about }: Chosen): AsyncIterable<Row> {
  const options = { schema: corpus.setup.schema };
  const lines = await context.bestBuild(corpus.file, options);
  for (const format of ["CSV", "Parquet"]) {
    const file = context.path(`records.${format.toLowerCase()}`);
    await convert(corpus.file, file);
    const { seconds, documents } = await context.bestBuild(file, options);
    expectEqual(`Documents from ${format}`, documents, lines.documents);
    const share = lines.seconds / seconds;
    const text = `${(100 * share).toFixed(0)}%: ${duration(seconds)} against ${duration(lines.seconds)}`;
    yield [`Build rate from ${format} against JSON Lines, ${about.name}`, text, "at least 80%", share >= 0.8];
  }
}

export async function* formats(context: Context): AsyncIterable<Row> {
  yield* ratesOf(context, context.chosen);
  yield* ratesOf(context, await chooseCorpus({ corpus: "logs", documents: context.options.documents }));
}

export async function* large(context: Context): AsyncIterable<Row> {
  const count = Math.ceil(context.size(600_000) / 1000);
  const prose = context
    .records()
    .slice(0, 50_000)
    .map((record) => Object.values(record).join(" "));
  const filler = prose.join(" ").replace(/zebra|[^ -~]/gi, " ");
  const text = filler.repeat(Math.ceil(2e6 / filler.length));
  function* input(): Iterable<object> {
    for (let id = 1; id <= count; id++) {
      const start = (id * 7919) % (text.length - 1e6);
      yield { id, text: `${text.slice(start, start + 1e6)}${id === count ? " zebra" : ""}` };
    }
  }
  const index = context.path("index");
  const [seconds] = await timed(() => context.library.build({ index, input: input() }));
  const reader = await context.library.open(index);
  const { hits } = await reader.search({ query: "zebra" });
  expectEqual("Documents", reader.documents, count);
  expectEqual("Hits of zebra", hits.map(({ id }) => id).join(), String(count));
  await reader.close();
  yield [`${count} documents of 1 MB`, duration(seconds), "`zebra` is found in the last", true];
}

export async function* titles(context: Context): AsyncIterable<Row> {
  const [count, index] = [context.size(6_000_000), context.path("index")];
  const command = [process.execPath, "--max-old-space-size=512", bundle("bench/jobs/titles.ts", "titles.mjs")];
  const [seconds] = await timed(() => execute([...command, index, String(count)]));
  const reader = await context.library.open(index);
  expectEqual("Hits of entry", (await reader.search({ query: "entry", top: 0 })).total, count);
  await reader.close();
  const work = `${count.toLocaleString("en")} streamed titles, under a 512 MB heap`;
  yield [work, duration(seconds), "`entry` counts them all", true];
}
