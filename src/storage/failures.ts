import { PigeonholeError } from "../errors.ts";

/** A failed `put` whose effect is known. After any other failure, the write may have happened or may yet happen. */
export class PutFailure extends PigeonholeError {
  /** `unsynced`: readers see the new file, but a power cut could take it back. */
  readonly effect: "none" | "unsynced";

  constructor(effect: "none" | "unsynced", cause: Error) {
    super(cause instanceof PigeonholeError ? cause.code : "storage", cause.message, { cause });
    this.effect = effect;
  }
}

export function missingFile(location: string, name: string): PigeonholeError {
  return new PigeonholeError(
    "damaged",
    `${location}/${name} is missing. If a vacuum or purge removed this version, open the index again; ` +
      "otherwise restore the file, roll back or rebuild.",
  );
}

export function shortFile(location: string, name: string, end: number): PigeonholeError {
  return new PigeonholeError(
    "damaged",
    `${location}/${name} is truncated: it ends before byte ${end}. Restore the file, roll back or rebuild.`,
  );
}

export function conditionsUnsupported(location: string, behaviour: string): PigeonholeError {
  return new PigeonholeError(
    "storage",
    `The store at ${location} ${behaviour} conditional writes (If-Match and If-None-Match), without which writers ` +
      "could lose each other's commits. Use a store that honours them, or build on a disk and copy the folder.",
  );
}

export function removedWhileWriting(path: string): PigeonholeError {
  return new PigeonholeError(
    "conflict",
    `${path} was removed while it was being written, perhaps by a vacuum with a short retention. Try again.`,
  );
}
