import { backOff, type Timing } from "./backoff.ts";
import { PutFailure } from "./failures.ts";
import { TEMPORARY_FOLDER, temporaryName } from "./names.ts";
import type { Condition } from "./types.ts";

/** The steps of a file system that `swap` is made of. */
export interface Disk {
  /** Makes a new file with durable contents. */
  write(name: string, bytes: Uint8Array): Promise<void>;
  /** Atomic, and replaces `to`. Resolves to false if `from` is gone. */
  rename(from: string, to: string): Promise<boolean>;
  /** Atomic. A name that does not exist is not an error. */
  unlink(name: string): Promise<void>;
  /** At least the full names of the files that are in the folder from the start of the call to its end. */
  names(folder: string): Promise<string[]>;
  tag(name: string): Promise<string | undefined>;
  /** Makes a rename to `name` durable. */
  sync(name: string): Promise<void>;
}

export function holds(condition: Condition | undefined, tag: string | undefined): boolean {
  return condition === undefined || tag === ("tag" in condition ? condition.tag : undefined);
}

/**
 * Compare-and-swap on a disk, without a lock. A writer announces its new file as a claim, deletes every rival claim,
 * checks the condition and renames its claim into place. Of two writers that overlap, the later to announce sees the
 * other's claim, and a deleted claim cannot be renamed, however long its owner has stalled. So no other swap can land
 * between a writer's check and its rename. docs/commits.md has the full argument.
 */
export async function swap(
  disk: Disk,
  name: string,
  bytes: Uint8Array,
  condition?: Condition,
  timing?: Timing,
): Promise<boolean> {
  const target = `.${encodeURIComponent(name)}`;
  for (let attempt = 0; ; attempt++) {
    const draft = temporaryName("draft", timing);
    const claim = temporaryName("claim", timing) + target;
    let renaming = false;
    try {
      // Checked early as well, so that a writer that has already lost disturbs nobody.
      if (!holds(condition, await disk.tag(name))) return false;
      // The slow write happens under another name, so that the claim is exposed to rivals only briefly.
      await disk.write(draft, bytes);
      await disk.rename(draft, claim);
      for (const other of await disk.names(TEMPORARY_FOLDER)) {
        if (other !== claim && other.endsWith(`.claim${target}`)) await disk.unlink(other);
      }
      if (!holds(condition, await disk.tag(name))) {
        await disk.unlink(claim);
        return false;
      }
      renaming = true;
      if (await disk.rename(claim, name)) break;
    } catch (error) {
      await Promise.allSettled([disk.unlink(draft), disk.unlink(claim)]);
      throw renaming ? error : new PutFailure("none", error as Error);
    }
    await backOff(attempt, 2, timing);
  }
  await disk.sync(name).catch((error) => {
    throw new PutFailure("unsynced", error);
  });
  return true;
}
