import { PigeonholeError } from "../errors.ts";
import type { Timing } from "../storage/backoff.ts";
import { conditionsUnsupported } from "../storage/failures.ts";
import { temporaryName } from "../storage/names.ts";
import type { WritableStorage } from "../storage/types.ts";
import { findManifest } from "./manifest.ts";
import { CURRENT, isWorkingFile, versionOf } from "./names.ts";
import type { Manifest } from "./types.ts";

/** What desktops and version control put in a folder that its owner thinks of as empty. */
export const CLUTTER = /(^|\/)(\.DS_Store|Thumbs\.db|desktop\.ini|\.gitkeep|\.gitignore)$/;

const trusted = new WeakSet<WritableStorage>();

/** Checks, before any file is written, that an index may be written here. Returns the current version, if any. */
export async function prepareLocation(storage: WritableStorage, timing?: Timing): Promise<Manifest | undefined> {
  const manifest = (await findManifest(storage)) ?? (await requireVacant(storage));
  await requireConditions(storage, timing);
  return manifest;
}

/** Accepts only what a first build leaves behind. If such a build commits meanwhile, returns its version. */
async function requireVacant(storage: WritableStorage): Promise<Manifest | undefined> {
  for await (const { name } of storage.list("")) {
    if (isWorkingFile(name) || CLUTTER.test(name)) continue;
    const manifest = await findManifest(storage);
    if (manifest) return manifest;
    if (versionOf(name) !== undefined) {
      throw new PigeonholeError(
        "damaged",
        `The index at ${storage.location} has lost its ${CURRENT} file. Restore it, or copy the last file in versions/ ` +
          "to that name to go back one version.",
      );
    }
    throw new PigeonholeError(
      "usage",
      `${storage.location} is not an index and is not empty: it holds ${JSON.stringify(name)}. Choose a new or empty location.`,
    );
  }
  return undefined;
}

/** Refuses a store that accepts a write whose condition is false. Asks each storage once. */
export async function requireConditions(storage: WritableStorage, timing?: Timing): Promise<void> {
  if (storage.enforcesConditions || trusted.has(storage)) return;
  const name = temporaryName("probe", timing);
  const bytes = new Uint8Array(1);
  try {
    await storage.put(name, bytes);
    const wrongTag = `"${"0".repeat(32)}"`;
    if ((await storage.put(name, bytes, { absent: true })) || (await storage.put(name, bytes, { tag: wrongTag }))) {
      throw conditionsUnsupported(storage.location, "ignores");
    }
  } finally {
    // A writer need not be allowed to delete. Vacuum removes a probe that stays.
    await storage.remove([name]).catch(() => {});
  }
  trusted.add(storage);
}
