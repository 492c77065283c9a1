import { PigeonholeError } from "../errors.ts";
import { backOff, type Timing } from "../storage/backoff.ts";
import { conditionsUnsupported, PutFailure } from "../storage/failures.ts";
import { randomHex } from "../storage/names.ts";
import type { WritableStorage } from "../storage/types.ts";
import { requireConditions } from "./location.ts";
import { findHead, findSuperseded, type Head } from "./manifest.ts";
import { CURRENT, filesOf, idOf, versionName } from "./names.ts";
import { decodeRecord, encodeRecord, type VersionRecord } from "./record.ts";
import { type Contents, FORMAT_VERSION, type Manifest } from "./types.ts";

export { prepareLocation } from "./location.ts";
export { newFileName } from "./names.ts";

/** Every lost race is another writer's progress, so this is reached only after minutes of unbroken contention. */
const ATTEMPTS = 200;
const FIRST_WAIT_MS = 10;
/** How many commits may land on top of one whose reply was lost before recognising it takes `versions/`. */
const PARENTS = 32;

/** A failure after which the write may be, or may yet become, published. So its new files must be kept. */
export class MayHaveLanded extends PigeonholeError {
  constructor(message: string, cause: unknown) {
    super("storage", message, { cause });
  }
}

function unknownOutcome(location: string, version: number, cause: unknown): MayHaveLanded {
  return new MayHaveLanded(
    `Version ${version} of ${location} may or may not have been published. ${(cause as Error).message} ` +
      "Look at `pigeonhole versions` before trying again.",
    cause,
  );
}

export function mayHaveLanded(error: unknown): boolean {
  return error instanceof MayHaveLanded;
}

/**
 * Publishes what `change` makes of the current version as the next one. After losing a race it calls `change` again
 * with the winner. `change` may name files of the version that it is given and new files, and no others; it returns
 * nothing if there is nothing to do, and then so does `commit`.
 */
export function commit(
  storage: WritableStorage,
  change: (current: Manifest | undefined) => Promise<Contents | undefined>,
  timing: Timing = {},
): Promise<Manifest | undefined> {
  let made: { base: string | undefined; contents: Contents | undefined } | undefined;
  return publish(storage, timing, async (head) => {
    // Vacuum rewrites CURRENT without making a version, which is no reason to work the change out again.
    if (!made || made.base !== head?.manifest.commit) {
      made = { base: head?.manifest.commit, contents: await change(structuredClone(head?.manifest)) };
    }
    if (head && made.contents) requireUnswept(storage, head, made.contents);
    return made.contents;
  });
}

function requireUnswept(storage: WritableStorage, head: Head, contents: Contents): void {
  const published = new Set(filesOf(head.manifest));
  for (const name of filesOf(contents)) {
    const id = idOf(name);
    if (id === undefined || id > head.history.swept || published.has(name)) continue;
    throw new PigeonholeError(
      "conflict",
      `A vacuum of ${storage.location} gave up ${name} before it could be published. Nothing was changed. ` +
        "Try again, and give vacuum a retention longer than a write takes.",
    );
  }
}

/** The loop under every commit. `decide` answers for the files that it names being safe from vacuum as of `head`. */
export async function publish(
  storage: WritableStorage,
  timing: Timing,
  decide: (head: Head | undefined) => Promise<Contents | undefined>,
): Promise<Manifest | undefined> {
  await requireConditions(storage, timing);
  for (let attempt = 0; ; attempt++) {
    const head = await findHead(storage);
    const contents = await decide(head);
    if (!contents) return undefined;
    const bytes = encodeRecord(successor(head, contents, timing));
    // Decoded as a reader will, so that nothing unreadable is ever published.
    const { manifest } = decodeRecord(bytes, `The new ${storage.location}/${CURRENT}`);
    // Only a version that has been current is ever copied, so all writers that race here write the same version.
    if (head) await storage.put(versionName(head.manifest.version), encodeRecord(head));
    if (await replaceHead(storage, head, manifest, bytes)) return manifest;
    await yieldToRivals(storage, attempt, timing);
  }
}

/** Waits after a lost race for `CURRENT`, or gives up. */
export async function yieldToRivals(storage: WritableStorage, attempt: number, timing: Timing): Promise<void> {
  if (attempt + 1 < ATTEMPTS) return backOff(attempt, FIRST_WAIT_MS, timing);
  throw new PigeonholeError(
    "conflict",
    `Other writers got to ${storage.location} first ${ATTEMPTS} times in a row. Nothing was changed. Try again.`,
  );
}

function successor(head: Head | undefined, contents: Contents, timing: Timing): VersionRecord {
  const stamp = {
    format: FORMAT_VERSION,
    version: (head?.manifest.version ?? 0) + 1,
    commit: randomHex(24, timing),
    created: new Date((timing.clock ?? Date.now)()).toISOString(),
  };
  // The stamp leads the file, and wins over that of a manifest from which the contents were copied.
  const manifest = Object.assign({ ...stamp }, contents, stamp);
  if (!head) return { manifest, history: { oldest: 1, swept: "", parents: [] } };
  const parents = [head.manifest.commit, ...head.history.parents].slice(0, PARENTS);
  return { manifest, history: { ...head.history, parents } };
}

/** True if `mine` is published, and false if it never can be. */
async function replaceHead(
  storage: WritableStorage,
  base: Head | undefined,
  mine: Manifest,
  bytes: Uint8Array,
): Promise<boolean> {
  let failure: unknown;
  try {
    if (await storage.put(CURRENT, bytes, base ? { tag: base.tag } : { absent: true })) return true;
  } catch (error) {
    if (error instanceof PutFailure) {
      throw error.effect === "none" ? error : unknownOutcome(storage.location, mine.version, error);
    }
    failure = error;
  }
  // A refusal proves nothing: it may answer the retry of a write that succeeded.
  try {
    const head = await findHead(storage);
    if (head?.tag !== base?.tag) return head !== undefined && (await descendsFrom(storage, head, mine));
    // The condition still holds, so a request that got no answer may yet arrive.
    if (failure) throw failure;
  } catch (error) {
    throw unknownOutcome(storage.location, mine.version, failure ?? error);
  }
  throw conditionsUnsupported(storage.location, "refuses valid");
}

async function descendsFrom(storage: WritableStorage, head: Head, mine: Manifest): Promise<boolean> {
  const since = head.manifest.version - mine.version;
  if (since < 0) return false;
  const winner =
    [head.manifest.commit, ...head.history.parents][since] ?? (await findSuperseded(storage, mine.version))?.commit;
  if (winner === undefined) throw new Error("Later commits and a vacuum have erased the record of who wrote it.");
  return winner === mine.commit;
}
