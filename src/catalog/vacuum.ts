import { PigeonholeError } from "../errors.ts";
import type { Timing } from "../storage/backoff.ts";
import { isProbe } from "../storage/names.ts";
import { mapInParallel } from "../storage/parallel.ts";
import type { ListedFile, WritableStorage } from "../storage/types.ts";
import { yieldToRivals } from "./commit.ts";
import { requireConditions } from "./location.ts";
import { findSuperseded, type Head, readHead } from "./manifest.ts";
import { CURRENT, filesOf, idOf, isWorkingFile, namedAtMs, versionName, versionOf } from "./names.ts";
import { encodeRecord, type History } from "./record.ts";
import type { Manifest } from "./types.ts";

export const DEFAULT_RETAIN_MS = 7 * 24 * 60 * 60 * 1000;
/** Removing a probe that is in use would make the store seem to ignore conditions. It holds no data. */
const PROBE_RETAIN_MS = 60 * 60 * 1000;

export interface VacuumOptions extends Omit<Timing, "clock"> {
  /** How long a superseded version, and a file that no version names, is kept. */
  retainMs?: number;
  /** Only reports. */
  dryRun?: boolean;
  /** Milliseconds since 1970. */
  now?: number;
}

export interface VacuumReport {
  /** The versions removed. */
  versions: number[];
  /** The files removed, and their size. */
  files: string[];
  bytes: number;
  /** Splits and deletes that stay although no version names them: an unfinished write's, or a killed one's. */
  unnamed: string[];
}

/** As much of a version as vacuum needs. */
interface Outline {
  version: number;
  createdMs: number;
  files: string[];
}

interface Policy extends VacuumOptions {
  now: number;
  /** The first version to keep, given all that are on record, oldest first. */
  oldest(versions: Outline[], head: Head): number;
  /** A file that no version names is removed if it was last written by this time. */
  unnamedUntilMs: number;
  /** Whether removing a published file also bars older files that are not yet published. */
  sweepsPublished: boolean;
}

/** Removes the versions superseded longer ago than the retention, and the index's files that no other version names. */
export async function vacuum(storage: WritableStorage, options: VacuumOptions = {}): Promise<VacuumReport> {
  const { retainMs = DEFAULT_RETAIN_MS, now = Date.now() } = options;
  if (!(typeof retainMs === "number" && retainMs >= 0)) {
    throw new PigeonholeError("usage", `The retention must be zero or more milliseconds, not ${retainMs}.`);
  }
  const cutoff = now - retainMs;
  return collect(storage, {
    ...options,
    now,
    unnamedUntilMs: cutoff,
    sweepsPublished: true,
    oldest(versions) {
      // A version is superseded when the next one is created.
      const young = versions.findIndex(({ createdMs }, i) => i > 0 && createdMs > cutoff);
      return versions[(young < 0 ? versions.length : young) - 1].version;
    },
  });
}

/**
 * Removes at once every version before `manifest`, and every file that only those name. With `unnamed`, it also removes
 * what killed writers left, which may hold copies of the same documents; a write under way then fails with a conflict.
 */
export function forgetHistory(
  storage: WritableStorage,
  manifest: Manifest,
  options: Omit<VacuumOptions, "retainMs" | "dryRun"> & { unnamed?: boolean } = {},
): Promise<VacuumReport> {
  return collect(storage, {
    ...options,
    now: options.now ?? Date.now(),
    unnamedUntilMs: options.unnamed ? Number.POSITIVE_INFINITY : Number.NEGATIVE_INFINITY,
    sweepsPublished: false,
    oldest(versions, head) {
      const own = new Set(filesOf(manifest));
      const earlier = new Set(versions.flatMap(({ version, files }) => (version < manifest.version ? files : [])));
      const revives = ({ version, files }: Outline) =>
        version > manifest.version && files.some((name) => earlier.has(name) && !own.has(name));
      if (manifest.version <= head.manifest.version && !versions.some(revives)) return manifest.version;
      throw new PigeonholeError(
        "conflict",
        `${storage.location} was rolled back or replaced after version ${manifest.version}, so what that version ` +
          "removed may be back. Nothing was erased. Purge again.",
      );
    },
  });
}

async function collect(storage: WritableStorage, policy: Policy): Promise<VacuumReport> {
  const outlines = new Map<number, Outline | undefined>();
  let head = await readHead(storage);
  if (!policy.dryRun) await requireConditions(storage, policy);
  const { listed, uploads } = await inventory(storage);
  for (let attempt = 0; ; attempt++) {
    const versions = await outlineVersions(storage, head, listed, outlines);
    const { history, report } = plan(head, versions, listed, policy);
    if (policy.dryRun || report.files.length + report.versions.length === 0) return report;
    // Written even if it is unchanged: success proves that no commit or rollback has outdated the plan.
    if (await storage.put(CURRENT, encodeRecord({ manifest: head.manifest, history }), { tag: head.tag })) {
      // Records go last, so that after a crash the next run still knows which files were theirs.
      const isRecord = (name: string) => versionOf(name) !== undefined;
      await mapInParallel(report.files, async (name) => uploads.get(name)?.());
      await storage.remove(report.files.filter((name) => !isRecord(name)));
      await storage.remove([...new Set([...report.files.filter(isRecord), ...report.versions.map(versionName)])]);
      return report;
    }
    await yieldToRivals(storage, attempt, policy);
    head = await readHead(storage);
  }
}

/** The files at the location, unfinished uploads among them, and how to end each of those. */
async function inventory(storage: WritableStorage) {
  const listed = new Map<string, ListedFile>();
  const uploads = new Map<string, () => Promise<unknown>>();
  for await (const { name, modifiedMs, abort } of storage.unfinished?.() ?? []) {
    const earlier = uploads.get(name);
    uploads.set(name, () => Promise.all([earlier?.(), abort()]));
    listed.set(name, { name, bytes: 0, modifiedMs });
  }
  for await (const file of storage.list("")) listed.set(file.name, file);
  return { listed: [...listed.values()], uploads };
}

/** Every version on record, oldest first: those that `head` offers, and any that an interrupted run left. */
async function outlineVersions(
  storage: WritableStorage,
  { manifest, history }: Head,
  listed: ListedFile[],
  known: Map<number, Outline | undefined>,
): Promise<Outline[]> {
  const numbers = listed.map(({ name }) => versionOf(name) ?? history.oldest).filter((n) => n < history.oldest);
  for (let version = history.oldest; version < manifest.version; version++) numbers.push(version);
  numbers.sort((a, b) => a - b);
  await mapInParallel(
    numbers.filter((version) => !known.has(version)),
    async (version) => {
      const found = await findSuperseded(storage, version);
      known.set(version, found && outlineOf(found));
    },
  );
  return [...numbers.flatMap((version) => known.get(version) ?? []), outlineOf(manifest)];
}

function outlineOf(manifest: Manifest): Outline {
  return { version: manifest.version, createdMs: Date.parse(manifest.created), files: filesOf(manifest) };
}

function plan(
  head: Head,
  versions: Outline[],
  listed: ListedFile[],
  policy: Policy,
): { history: History; report: VacuumReport } {
  const history = { ...head.history, oldest: Math.max(head.history.oldest, policy.oldest(versions, head)) };
  const expired = versions.filter(({ version }) => version < history.oldest);
  const kept = new Set(versions.slice(expired.length).flatMap(({ files }) => files));
  const published = new Set(expired.flatMap(({ files }) => files));
  const report: VacuumReport = { versions: expired.map(({ version }) => version), files: [], bytes: 0, unnamed: [] };
  for (const file of listed) {
    if (kept.has(file.name)) continue;
    const id = idOf(file.name);
    // An id from a clock that runs ahead would, as the mark, bar the files of every other writer.
    const markable = id !== undefined && namedAtMs(id) <= policy.now;
    const isPublished = published.has(file.name);
    const isExpiredRecord = (versionOf(file.name) ?? history.oldest) < history.oldest;
    if (isPublished || isExpiredRecord || (isAbandoned(file, policy) && (markable || id === undefined))) {
      report.files.push(file.name);
      report.bytes += file.bytes;
      if (markable && id > history.swept && (policy.sweepsPublished || !isPublished)) history.swept = id;
    } else if (id !== undefined) {
      report.unnamed.push(file.name);
    }
  }
  report.files.sort();
  return { history, report };
}

function isAbandoned({ name, modifiedMs }: ListedFile, { now, unnamedUntilMs }: Policy): boolean {
  return isWorkingFile(name) && modifiedMs <= unnamedUntilMs && !(isProbe(name) && modifiedMs > now - PROBE_RETAIN_MS);
}
