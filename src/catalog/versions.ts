import { PigeonholeError } from "../errors.ts";
import type { Timing } from "../storage/backoff.ts";
import { mapInParallel } from "../storage/parallel.ts";
import type { Storage, WritableStorage } from "../storage/types.ts";
import { publish } from "./commit.ts";
import { findSuperseded, type Head, noIndex, readHead, readVersion } from "./manifest.ts";
import { filesOf } from "./names.ts";
import type { Manifest } from "./types.ts";

/** Every version that can still be searched or rolled back to, oldest first. The last is current. */
export async function listVersions(storage: Storage): Promise<Manifest[]> {
  const { manifest, history } = await readHead(storage);
  const numbers = Array.from({ length: manifest.version - history.oldest }, (_, i) => history.oldest + i);
  const superseded = await mapInParallel(numbers, (version) => findSuperseded(storage, version));
  return [...superseded.filter((found) => found !== undefined), manifest];
}

/** Publishes the contents of `version` again, as a new version. */
export async function rollback(storage: WritableStorage, version: number, timing: Timing = {}): Promise<Manifest> {
  const published = await publish(storage, timing, async (head) => {
    if (!head) throw noIndex(storage);
    // Vacuum gives a version up in CURRENT before it removes any file, so then either this fails or the commit does.
    const old = await readVersion(storage, head, version);
    await requireFiles(storage, head, old);
    const latest = head.manifest.next;
    // A version that never had a document leaves the choice of the id open, and a count of 0 says so.
    const id = old.next.id === 0 ? 0 : Math.max(old.next.id, latest.id);
    const next = { sequence: Math.max(old.next.sequence, latest.sequence), id };
    return {
      ...old,
      operation: "rollback",
      next: { sequence: Math.max(old.next.sequence, next.sequence), id: Math.max(old.next.id, next.id) },
    };
  });
  return published as Manifest;
}

/** A file that is missing or cut short must not become current. */
async function requireFiles(storage: Storage, head: Head, old: Manifest): Promise<void> {
  const current = new Set(filesOf(head.manifest));
  const files = old.splits.flatMap((split) => (split.deletes ? [split, split.deletes] : [split]));
  try {
    await mapInParallel(
      files.filter(({ name }) => !current.has(name)),
      ({ name, bytes }) => storage.read(name, Math.max(0, bytes - 1), bytes),
    );
  } catch (error) {
    // If a vacuum is the cause, this says so.
    if (error instanceof PigeonholeError && error.code === "damaged") {
      await readVersion(storage, await readHead(storage), old.version);
    }
    throw error;
  }
}
