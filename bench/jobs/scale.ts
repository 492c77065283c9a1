// Memory and time on a corpus several times as large.
import { rmSync } from "node:fs";
import { chooseCorpus } from "../command.ts";
import { type Corpus, idOfCopy } from "../corpus.ts";
import { ratio } from "../figures.ts";
import { sample } from "../queries.ts";
import { type Context, duration, execute, expectEqual, pigeonhole, type Row, timed } from "./context.ts";

const MB = 1024 * 1024;
const BUILD_MB = 256;
const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

/** A process starts with its parent's peak, so a small shell stands between. */
function withPeak([node, ...args]: string[], input?: string): { stdout: string; peakMb: number } {
  const { stdout, stderr } = execute(["sh", "-c", '"$@"; exit', "sh", node, "--import", REPORT_PEAK, ...args], input);
  const kilobytes = [...stderr.matchAll(/^peak (\d+)$/gm)].at(-1)?.[1];
  return { stdout, peakMb: Math.round(Number(kilobytes) / 1024) };
}

export async function* memory(context: Context): AsyncIterable<Row> {
  const { corpus } = await chooseCorpus(context.options, context.options.times);
  const index = context.path("index");
  const limits = ["--schema", corpus.setup.schema, "--memory", String(BUILD_MB), "--json"];
  const build = withPeak(pigeonhole("build", corpus.file, "--index", index, ...limits));
  const { bytes, documents } = JSON.parse(build.stdout);
  expectEqual("Documents", documents, corpus.documents);
  const row = (work: string, peakMb: number, mostMb: number): Row => [
    `Peak memory of ${work}`,
    `${peakMb} MB`,
    `at most ${mostMb} MB`,
    peakMb <= mostMb,
  ];
  yield row(
    `a build of ${Math.round(corpus.bytes / MB)} MB under \`--memory ${BUILD_MB}\``,
    build.peakMb,
    BUILD_MB + 200,
  );

  const [cacheMb, queries] = [Math.floor(bytes / MB / 10), context.queries()];
  const reader = withPeak(pigeonhole("search", index, "--json", "--cache", String(cacheMb)), queries.join("\n"));
  expectEqual("Queries answered", reader.stdout.match(/^\{"total"/gm)?.length, queries.length);
  yield row(`a reader of ${Math.round(bytes / MB)} MB under \`--cache ${cacheMb}\``, reader.peakMb, cacheMb + 100);
  rmSync(index, { recursive: true });
}

/** Seconds for each step. `doomed` are deleted from all over the index, so that the merge has to rewrite it all. */
async function lifeOf(context: Context, corpus: Corpus, doomed: string[]): Promise<Record<string, number>> {
  const { library } = context;
  const { index, seconds: build } = await context.build(corpus.file);
  await library.remove({ index, ids: doomed });
  const [merge, { published }] = await timed(() => library.merge({ index }));
  expectEqual("The merge made a version", published, true);
  const [reader, output] = [await library.open(index), context.path("all.jsonl")];
  const [verify] = await timed(() => reader.verify());
  const [exporting, { documents }] = await timed(() => library.exportHits(reader, {}, { output }));
  expectEqual("Documents exported", documents, corpus.documents - doomed.length);
  await reader.close();
  for (const path of [index, output]) rmSync(path, { recursive: true });
  return { build, merge, verify, export: exporting };
}

export async function* growth(context: Context): AsyncIterable<Row> {
  const { times } = context.options;
  const { corpus } = await chooseCorpus(context.options, times);
  const ids = sample(context.records(), 100).map((record) => String(record[context.idField]));
  // The first run warms up, since compiling would weigh on the small corpus and flatter the ratio.
  await lifeOf(context, context.chosen.corpus, ids);
  const small = await lifeOf(context, context.chosen.corpus, ids);
  const copies = Array.from({ length: times }, (_, copy) => ids.map((id) => idOfCopy(id, copy)));
  for (const [step, seconds] of Object.entries(await lifeOf(context, corpus, copies.flat()))) {
    const [grown, most] = [seconds / small[step], (11 * times) / 10];
    const text = `${ratio(grown)}: ${duration(seconds)} against ${duration(small[step])}`;
    yield [`Growth of ${step}, at ${times} times the input`, text, `at most ${most}x`, grown <= most];
  }
}
