import { PigeonholeError } from "../errors.ts";
import type { Storage } from "../storage/types.ts";
import { CURRENT, versionName } from "./names.ts";
import { decodeRecord, type VersionRecord } from "./record.ts";
import type { Manifest } from "./types.ts";

/** `CURRENT` as it was read, with the tag on which replacing it is conditional. */
export interface Head extends VersionRecord {
  tag: string;
}

/** The current version, in one request, or an earlier one, in two. */
export async function readManifest(storage: Storage, version?: number): Promise<Manifest> {
  const head = await readHead(storage);
  return version === undefined ? head.manifest : readVersion(storage, head, version);
}

/** The current version, or nothing if none has been published. */
export async function findManifest(storage: Storage): Promise<Manifest | undefined> {
  return (await findHead(storage))?.manifest;
}

export async function findHead(storage: Storage): Promise<Head | undefined> {
  const file = await storage.get(CURRENT);
  return file && { ...decodeRecord(file.bytes, `${storage.location}/${CURRENT}`), tag: file.tag };
}

export async function readHead(storage: Storage): Promise<Head> {
  const head = await findHead(storage);
  if (!head) throw noIndex(storage);
  return head;
}

export function noIndex(storage: Storage): PigeonholeError {
  return new PigeonholeError(
    "not-found",
    `There is no index at ${storage.location}: it has no ${CURRENT} file. Check the location, or build an index there.`,
  );
}

/** A version that `head` still offers. */
export async function readVersion(storage: Storage, head: Head, version: number): Promise<Manifest> {
  const newest = head.manifest.version;
  if (version === newest) return head.manifest;
  const existed = Number.isInteger(version) && version >= 1 && version < newest;
  const manifest = existed && version >= head.history.oldest ? await findSuperseded(storage, version) : undefined;
  if (manifest) return manifest;
  throw new PigeonholeError(
    "not-found",
    `${storage.location} has no version ${version}${existed ? " any more: a vacuum or purge removed it" : ""}. ` +
      `The newest is ${newest}; \`pigeonhole versions\` lists them all.`,
  );
}

/** A superseded version's own record, which can outlive the files that it names. */
export async function findSuperseded(storage: Storage, version: number): Promise<Manifest | undefined> {
  const name = versionName(version);
  const file = await storage.get(name);
  if (!file) return undefined;
  const advice = "Restore the file, or delete it to give up that version";
  const { manifest } = decodeRecord(file.bytes, `${storage.location}/${name}`, advice);
  if (manifest.version === version) return manifest;
  throw new PigeonholeError("damaged", `${storage.location}/${name} holds version ${manifest.version}. ${advice}.`);
}
