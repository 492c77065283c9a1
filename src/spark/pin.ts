// One version of an index, as the driver fixes it for all the tasks of a read.
import { readManifest } from "../catalog/manifest.ts";
import { Snapshot, type SnapshotContents } from "../search/snapshot.ts";
import { Reader } from "../split/reader.ts";
import { openStorage } from "../storage/open.ts";
import { sharedLocation } from "./options.ts";

export interface Pinned extends SnapshotContents {
  index: string;
  version: number;
  /** For date math. */
  now: number;
}

export async function pin(location: string | undefined, at: number | undefined): Promise<Pinned> {
  const index = sharedLocation(location);
  const { schema, splits, version } = await readManifest(await openStorage(index), at);
  return { index, schema, splits, version, now: Date.now() };
}

/** It stays open until the process ends, with its one step. */
export async function openPinned(pinned: Pinned): Promise<Snapshot> {
  return Snapshot.open(new Reader(await openStorage(pinned.index)), pinned);
}
