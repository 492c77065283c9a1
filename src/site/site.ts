import { basename, join, resolve } from "node:path";
import { budgetOf, checkResources } from "../build/ingest.ts";
import { mergeSplits } from "../build/merge.ts";
import { checkOptions } from "../build/options.ts";
import { approved, reportOf, type WriteReport } from "../build/report.ts";
import { auditConservation, auditPassages } from "../catalog/audits.ts";
import { readManifest } from "../catalog/manifest.ts";
import { CURRENT, idOf, versionOf } from "../catalog/names.ts";
import { encodeRecord } from "../catalog/record.ts";
import { FORMAT_VERSION, type Manifest, type SplitEntry } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import type { Schema } from "../schema/types.ts";
import { withSnapshot } from "../search/snapshot.ts";
import { Reader } from "../split/reader.ts";
import { randomHex } from "../storage/names.ts";
import { openStorage } from "../storage/open.ts";
import type { Storage, WritableStorage } from "../storage/types.ts";
import { WritableFileStorage } from "../storage/writable-file.ts";
import { checkFolder, claimFolder, INDEX_FOLDER, replaceFile, writeMarker, writePage } from "./folder.ts";

/** Each hit costs a visitor one block of stored text, and each block costs every visitor a row of the footer. */
const BLOCK_BYTES = 4096;

export interface SiteOptions {
  /** The index to copy. It is only read. */
  index: string | Storage;
  /** A new or empty folder, or one that holds an earlier site. */
  output: string;
  /** The page's title. Default: the last part of the index's location. */
  name?: string;
  /** Megabytes for merging. Default 1024. */
  memory?: number;
  signal?: AbortSignal;
}

/** `version` is the one that was copied. The sizes and audits are the copy's. */
export interface SiteReport extends WriteReport {
  output: string;
}

export async function site(options: SiteOptions): Promise<SiteReport> {
  checkOptions("site", options, ["output", "name", "memory", "signal"]);
  checkResources(options);
  const { index, output } = options;
  if (!output) throw new PigeonholeError("usage", 'site needs an "output": the folder to write.');
  const source = typeof index === "string" ? await openStorage(index) : index;
  const target = new WritableFileStorage(join(output, INDEX_FOLDER));
  try {
    checkFolder(output, source.location);
    const original = await readManifest(source);
    const name = options.name || basename(resolve(source.location));
    claimFolder(output, name);
    const earlier: string[] = [];
    for await (const { name } of target.list("")) if (idOf(name) ?? versionOf(name)) earlier.push(name);
    const manifest = await copyLive(source, original, target, options);
    writePage(output);
    writeMarker(output, name);
    const history = { oldest: manifest.version, swept: "", parents: [] };
    replaceFile(join(output, INDEX_FOLDER, CURRENT), encodeRecord({ manifest, history }));
    await target.remove(earlier);
    return { ...reportOf(manifest, true), output };
  } finally {
    await target.close();
    if (source !== index) await source.close();
  }
}

/** The copy's manifest is made afresh: the original names source files, and its audits may name any document. */
async function copyLive(
  source: Storage,
  original: Manifest,
  target: WritableStorage,
  { memory, signal }: SiteOptions,
): Promise<Manifest> {
  const { schema, version, created, next } = original;
  const { memoryBytes } = budgetOf({ threads: 1, memory });
  return withSnapshot(new Reader(source), original, async (snapshot) => {
    const copies = await mergeSplits(snapshot, target, memoryBytes, { blockBytes: BLOCK_BYTES, signal });
    const splits = copies.map(({ entry }) => entry);
    try {
      signal?.throwIfAborted();
      const audits = [auditPassages(copies, snapshot.documents), auditConservation(copies)];
      const contents = approved({
        operation: "merge",
        schema: await inUse(target, schema, splits),
        splits,
        next,
        audits,
      });
      return { format: FORMAT_VERSION, version, commit: randomHex(24), created, ...contents };
    } catch (error) {
      await target.remove(splits.map(({ name }) => name));
      throw error;
    }
  });
}

/** Leaves out the fields that no live document has. A name can tell as much of a deleted document as a value. */
function inUse(storage: Storage, schema: Schema, entries: SplitEntry[]): Promise<Schema> {
  return withSnapshot(new Reader(storage), { schema, splits: entries }, async ({ splits }) => {
    const indexes = splits.flatMap(({ footer }) => footer.indexes).filter(({ documents }) => documents > 0);
    const used = new Set([...indexes.map(({ field }) => field), ...[schema.id ?? []].flat()]);
    return { ...schema, fields: Object.fromEntries(Object.entries(schema.fields).filter(([name]) => used.has(name))) };
  });
}
