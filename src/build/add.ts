import { prepareLocation } from "../catalog/commit.ts";
import { findManifest } from "../catalog/manifest.ts";
import { afterWrite } from "../catalog/merge-policy.ts";
import type { Manifest, SplitEntry } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import { values } from "../query/nodes.ts";
import { fieldOf, ID_FIELD, type RecordedSchema, type Schema } from "../schema/types.ts";
import { type Snapshot, withSnapshot } from "../search/snapshot.ts";
import { backOff } from "../storage/backoff.ts";
import { markBooks } from "./books.ts";
import { ADD_OPTIONS, type AddOptions, auditInput, detailsOf, type Publishing, withSource } from "./build.ts";
import { loadCanaries, runCanaries } from "./canaries.ts";
import { Compactor } from "./compact.ts";
import { Deletion } from "./deletes.ts";
import { checkResources, type Ingested, ingest } from "./ingest.ts";
import { checkOptions } from "./options.ts";
import { approved, type BuildReport, reportOf } from "./report.ts";
import { Workspace } from "./workspace.ts";

/** Each further attempt follows another writer's success. */
const ATTEMPTS = 100;
const FIRST_WAIT_MS = 10;
/** A commit that has lost so many races stops merging, which a later write can do. */
const RACES_WITH_MERGING = 3;
const IDS_AT_ONCE = 65536;

/** The new splits no longer fit the index: another writer took their running ids, or changed its schema or shards. */
class Outdated extends PigeonholeError {
  constructor(location: string) {
    super(
      "conflict",
      `Another writer changed the ids, schema or shards of ${location} meanwhile. Nothing was added. Try again.`,
    );
  }
}

/**
 * Appends documents. One whose id the index has replaces the earlier one. Creates the index if there is none.
 *
 *     await add({ index: "shop", input: [{ id: "sku-1", name: "Green tea" }] });
 */
export async function add(options: AddOptions): Promise<BuildReport> {
  checkOptions("add", options, ADD_OPTIONS);
  checkResources(options);
  const canaries = await loadCanaries(options.canaries);
  return Workspace.use(options, async (workspace) => {
    let before = await prepareLocation(workspace.storage);
    return withSource(workspace, options, recordedSchema(before), async (source) => {
      for (let attempt = 0; ; attempt++) {
        const shards = shardsFor(before, options.shards);
        const ingested = await ingest(workspace, source, { ...options, shards, firstRunningId: before?.next.id ?? 0 });
        try {
          return await publishAdd(workspace, before, ingested, { ...options, shards, canaries });
        } catch (error) {
          if (!(error instanceof Outdated) || attempt === ATTEMPTS) throw error;
        }
        await workspace.discard();
        await backOff(attempt, FIRST_WAIT_MS, {});
        before = await findManifest(workspace.storage);
        source.redeclare(recordedSchema(before));
      }
    });
  });
}

export function recordedSchema(index: Manifest | undefined): RecordedSchema | undefined {
  return index && { ...index.schema, isIdOpen: index.schema.id === undefined && index.next.id === 0 };
}

/** The number of shards to add with. */
export function shardsFor(index: Manifest | undefined, wanted: number | undefined): number | undefined {
  if (!index || wanted === undefined || wanted === (index.shards ?? 1)) return index ? index.shards : wanted;
  throw new PigeonholeError(
    "usage",
    `The index has ${index.shards ?? "no"} shards, and an add cannot make that ${wanted}. Leave --shards out, or build again.`,
  );
}

/** Audits splits that were written for `before`, and commits them on whatever is current. May throw `Outdated`. */
export async function publishAdd(
  workspace: Workspace,
  before: Manifest | undefined,
  ingested: Ingested,
  options: Publishing,
): Promise<BuildReport> {
  const compactor = new Compactor(workspace, options);
  const { records, lines, report } = ingested;
  const { shards } = options;
  let replaced = 0;
  let races = 0;
  const manifest = await workspace.commit(async (current) => {
    const schema = unitedSchema(recordedSchema(current), ingested.schema);
    const next = current?.next ?? { sequence: 0, id: 0 };
    const hasLostIds = schema?.id === undefined && next.id !== (before?.next.id ?? 0);
    if (!schema || hasLostIds || (current && current.shards !== shards)) throw new Outdated(workspace.storage.location);
    const added = ingested.splits.map(({ entry }) => ({
      ...entry,
      sequence: { ...entry.sequence, base: next.sequence + entry.sequence.base },
    }));
    const kept = await withSnapshot(workspace.reader, { schema, splits: current?.splits ?? [] }, async (snapshot) => {
      const deletion = new Deletion(snapshot);
      if (current && schema.id !== undefined) await markIds(deletion, snapshot, added);
      await markBooks(deletion, snapshot, current?.books ?? {}, report.books ?? {});
      replaced = deletion.documents;
      return deletion.write(workspace);
    });
    const merges = options.merges !== false && races++ < RACES_WITH_MERGING;
    const policy = merges ? afterWrite(new Set(added.map(({ name }) => name))) : () => [];
    const { splits, audits: merging } = await compactor.run({ schema, splits: [...kept, ...added] }, policy);
    const audits = [
      ...auditInput(ingested, options),
      ...merging.filter(({ passed }) => !passed),
      await runCanaries(workspace, { schema, splits }, options.canaries),
    ];
    const books = current?.books || report.books ? { ...current?.books, ...report.books } : undefined;
    const after = { sequence: next.sequence + lines, id: next.id + records };
    return approved(
      { operation: "add", schema, splits, shards, next: after, books, audits },
      detailsOf(ingested, replaced),
    );
  });
  return { ...reportOf(manifest as Manifest, true), ...detailsOf(ingested, replaced) };
}

/** The index's schema with the new fields, or nothing if the two disagree. */
function unitedSchema(recorded: RecordedSchema | undefined, added: Schema): Schema | undefined {
  if (!recorded) return added;
  const agrees = Object.entries(recorded.fields).every(([name, field]) => {
    // A field that becomes the id becomes a keyword.
    if (name === added.id || name === ID_FIELD) return true;
    const { type, analyzer, keyword, format } = fieldOf(added, name) ?? field;
    return (
      type === field.type &&
      analyzer === field.analyzer &&
      keyword === field.keyword &&
      (field.format ?? format) === format
    );
  });
  if (!agrees || !(recorded.isIdOpen || JSON.stringify(recorded.id) === JSON.stringify(added.id))) return undefined;
  return { ...added, fields: { ...recorded.fields, ...added.fields } };
}

async function markIds(deletion: Deletion, snapshot: Snapshot, added: SplitEntry[]): Promise<void> {
  const { reader, schema } = snapshot;
  await withSnapshot(reader, { schema, splits: added }, async ({ splits }) => {
    for (const split of splits) {
      const dictionary = split.values.get(ID_FIELD)?.dictionary;
      for (let from = 0; dictionary && from < dictionary.size; from += IDS_AT_ONCE) {
        const fetcher = reader.fetcher();
        const to = Math.min(dictionary.size, from + IDS_AT_ONCE);
        await deletion.mark(values(ID_FIELD, await fetcher.until(() => dictionary.keys(from, to, fetcher))));
      }
    }
  });
}
