// A whole match: its checks, its files and its report.
import { resolve } from "node:path";
import { PigeonholeError } from "../errors.ts";
import { openHitFile } from "../output/export-hits.ts";
import { openRowFile, type RowColumn, type RowFile, rowFormatOf } from "../output/row-file.ts";
import type { Snapshot } from "../search/snapshot.ts";
import { Clusters } from "./clusters.ts";
import { Matcher } from "./matcher.ts";
import { Parity } from "./parity.ts";
import { loadRules, type Rules } from "./rules.ts";
import { recordsInOrder } from "./stored.ts";
import { checkRequest, openReference, pairOf, REQUEST_OPTIONS, recordsOf } from "./stream.ts";
import type { MatchOptions, MatchPair, MatchReport } from "./types.ts";

const FILES = ["output", "candidates", "clusters"] as const;

interface Files {
  output?: RowFile;
  candidates?: Awaited<ReturnType<typeof openHitFile>>;
  clusters?: RowFile;
}

export async function match(options: MatchOptions): Promise<MatchReport> {
  checkRequest("match", options, [...REQUEST_OPTIONS, ...FILES, "outputFormat", "parity", "onProgress"]);
  checkChoices(options);
  const rules = await loadRules(options.rules);
  const { snapshot, close } = await openReference(options);
  const files: Files = {};
  try {
    const { output, candidates, clusters, outputFormat: format } = options;
    if (output !== undefined) files.output = await openRowFile(output, pairColumns(rules, options), format);
    if (candidates !== undefined)
      files.candidates = await openHitFile(snapshot, undefined, candidates, rowFormatOf(candidates, format));
    if (clusters !== undefined) files.clusters = await openRowFile(clusters, ["cluster_id", "id"].map(keyword), format);
    const report = await run(snapshot, rules, options, files);
    for (const file of Object.values(files).reverse()) await file.finish();
    return report;
  } catch (error) {
    await Promise.all(Object.values(files).map((file) => file.abort()));
    throw error;
  } finally {
    await close();
  }
}

function checkChoices(options: MatchOptions): void {
  const { batch, candidates, clusters, parity, scan, rules } = options;
  const refuse = (message: string): never => {
    throw new PigeonholeError("usage", message);
  };
  if (clusters !== undefined && batch !== undefined)
    refuse("Clusters are made of an index's own duplicates. Leave out the batch.");
  if (candidates !== undefined && batch === undefined)
    refuse("Candidates are the documents that a batch narrows the index to. Name a batch, or ask for clusters.");
  if (parity && scan) refuse('"parity" compares the index with a scan, so it takes no "scan".');
  if (parity !== undefined && typeof parity !== "boolean" && !(Number.isInteger(parity) && parity >= 1)) {
    refuse(`The sample for "parity" must be a whole number of records, 1 or more, not ${parity}.`);
  }
  const inputs = [rules, ...(Array.isArray(batch) ? batch : [batch])].filter(
    (path) => typeof path === "string" && path !== "-",
  );
  const taken = new Set(inputs.map((path) => resolve(path as string)));
  for (const path of FILES.flatMap((name) => options[name] ?? [])) {
    if (taken.has(resolve(path)))
      refuse(`${path} is named twice, and would be overwritten. Give each file a path of its own.`);
    taken.add(resolve(path));
  }
}

function keyword(name: string): RowColumn {
  return { name, type: "keyword" };
}

function pairColumns({ fields }: Rules, { explain }: MatchOptions): RowColumn[] {
  const parts = fields.map(
    ({ name }, index) =>
      `score_${name}${fields.findIndex((other) => other.name === name) < index ? `_${index + 1}` : ""}`,
  );
  const scores = ["score", ...(explain ? parts : [])].map((name): RowColumn => ({ name, type: "double" }));
  return [keyword("reference_id"), keyword("batch_id"), ...scores];
}

async function run(snapshot: Snapshot, rules: Rules, options: MatchOptions, files: Files): Promise<MatchReport> {
  const clusters = new Clusters();
  const matcher = new Matcher(snapshot, rules, options);
  const { candidates } = matcher;
  const sample = typeof options.parity === "number" ? options.parity : undefined;
  const parity = options.parity ? new Parity(snapshot, rules, options, sample) : undefined;
  const records = recordsOf(options, snapshot, matcher);
  const pairs: MatchPair[] = [];
  let matches = 0;
  for await (const found of matcher.pairs(parity?.watch(records) ?? records)) {
    matches += found.length;
    if (files.output)
      await files.output.write(
        found.map(({ referenceId, batchId, score, parts = [] }) => [referenceId, batchId, score, ...parts]),
      );
    else for (const pair of found) pairs.push(pairOf(pair));
    if (files.clusters) for (const pair of found) clusters.add(pair);
    options.onProgress?.({ records: matcher.records, pairs: matches });
  }
  if (files.candidates) {
    for await (const stretch of recordsInOrder(snapshot, (place) => candidates.has(place)))
      await files.candidates.write(stretch);
  }
  await files.clusters?.write(clusters.rows());
  const report = {
    version: snapshot.version,
    documents: snapshot.documents,
    records: matcher.records,
    matches,
    ...(!files.output && { pairs }),
    ...(files.candidates && { candidates: candidates.size }),
    ...(files.clusters && { clusters: clusters.size }),
    plan: matcher.plan,
    ...(parity && { parity: await parity.finish() }),
    notes: [...matcher.notes],
  };
  options.signal?.throwIfAborted();
  return report;
}
