import { auditConservation, auditEncoding, auditPassages, auditShrink } from "../catalog/audits.ts";
import { prepareLocation } from "../catalog/commit.ts";
import { liveDocuments } from "../catalog/figures.ts";
import type { AuditResult, Manifest } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import type { MatchRules } from "../match/rules.ts";
import type { Schema } from "../schema/types.ts";
import { openSource } from "../sources/open.ts";
import type { Input, Source, SourceOptions } from "../sources/types.ts";
import { type Canary, loadCanaries, runCanaries } from "./canaries.ts";
import type { Progress } from "./deal.ts";
import { checkResources, type Ingested, ingest, type Resources } from "./ingest.ts";
import { checkOptions } from "./options.ts";
import { approved, type BuildReport, reportOf, type WriteReport } from "./report.ts";
import { Workspace, type WriteOptions } from "./workspace.ts";

export interface AddOptions extends WriteOptions, Resources, Omit<SourceOptions, "recorded" | "index"> {
  /** Files and folders, `-` for stdin, or any iterable or async iterable of records. */
  input: Input;
  /** Routes each document to one of so many shards by the hash of its id. Default: splits in input order. */
  shards?: number;
  /** Canaries, or the path of their file. */
  canaries?: Canary[] | string;
  /** How many documents with garbled text to accept. Default 0. */
  allowGarbled?: number;
  onProgress?(progress: Progress): void;
}

export interface BuildOptions extends AddOptions {
  /** Accepts a version with no documents, or with over 10% fewer than the one before. */
  allowShrink?: boolean;
  /** Match rules, or the path of their file. The fields that they compare as text are kept as whole strings. */
  rules?: MatchRules | string;
}

export const ADD_OPTIONS = [
  ...["input", "format", "encoding", "schema", "id", "analyzer", "shards"],
  ...["threads", "memory", "canaries", "allowGarbled", "onProgress", "signal"],
];

/**
 * Publishes a new version that holds just this input. Throws a `BlockedError` if an audit stops it.
 *
 *     await build({ index: "lake", input: ["books/"] });
 */
export async function build(options: BuildOptions): Promise<BuildReport> {
  checkOptions("build", options, [...ADD_OPTIONS, "allowShrink", "rules"]);
  checkResources(options);
  const canaries = await loadCanaries(options.canaries);
  return Workspace.use(options, async (workspace) => {
    const before = await prepareLocation(workspace.storage);
    return withSource(workspace, options, undefined, async (source) => {
      const ingested = await ingest(workspace, source, { ...options, firstRunningId: 0 });
      return publishBuild(workspace, before, ingested, { ...options, canaries });
    });
  });
}

/** The options that count once the splits are written. */
export interface Publishing extends Pick<BuildOptions, "shards" | "memory" | "allowGarbled" | "allowShrink"> {
  canaries: Canary[];
  /** False keeps an add from merging, for a caller that must not handle documents. */
  merges?: boolean;
}

/** Audits new splits, and makes them the version after `before`. */
export async function publishBuild(
  workspace: Workspace,
  before: Manifest | undefined,
  ingested: Ingested,
  options: Publishing,
): Promise<BuildReport> {
  const { schema, records, lines, report } = ingested;
  const splits = ingested.splits.map(({ entry }) => entry);
  const [passages, ...others] = auditInput(ingested, options);
  const shrink = auditShrink(
    liveDocuments(splits),
    before && liveDocuments(before.splits),
    options.allowShrink ?? false,
  );
  const audits = [passages, shrink, ...others, await runCanaries(workspace, { schema, splits }, options.canaries)];
  const details = detailsOf(ingested, 0);
  const next = { sequence: lines, id: records };
  const contents = approved(
    { operation: "build", schema, splits, shards: options.shards, next, books: report.books, audits },
    details,
  );
  const manifest = await workspace.commit(async (current) => {
    if (current?.commit === before?.commit) return contents;
    throw new PigeonholeError(
      "conflict",
      `Version ${current?.version} of ${workspace.storage.location} was published while this build ran, and ` +
        "would have been lost. Nothing was changed. Build again if it is to be replaced.",
    );
  });
  return { ...reportOf(manifest as Manifest, true), ...details };
}

export async function withSource<Result>(
  workspace: Workspace,
  { input, format, encoding, schema, id, analyzer, rules }: BuildOptions,
  recorded: Schema | undefined,
  work: (source: Source) => Promise<Result>,
): Promise<Result> {
  const index = workspace.storage.location;
  const source = await openSource(input, { format, encoding, schema, id, analyzer, recorded, index });
  try {
    return await work(
      rules === undefined ? source : await (await import("../match/prepare.ts")).prepared(source, rules),
    );
  } finally {
    await source.close();
  }
}

/** The audits of new splits against their input. */
export function auditInput(
  { splits, records, garbled, report }: Ingested,
  { allowGarbled = 0 }: Publishing,
): AuditResult[] {
  return [
    auditPassages(splits, records, report.promised),
    auditEncoding(garbled, report.decoded, allowGarbled),
    auditConservation(splits),
  ];
}

export function detailsOf(
  { records, schema, inferred, report }: Ingested,
  replaced: number,
): Omit<BuildReport, keyof WriteReport> {
  const { skipped, decoded, notes } = report;
  return { added: records, replaced, schema, inferred, skipped, decoded, notes };
}
