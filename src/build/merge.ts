import { groupForMerging } from "../catalog/merge-policy.ts";
import type { Snapshot } from "../search/snapshot.ts";
import type { WrittenSplit } from "../split/draft.ts";
import { type MergeSettings, mergeIntoOne } from "../split/merge.ts";
import type { WritableStorage } from "../storage/types.ts";
import { type CheckedSplit, readBack } from "./task.ts";

/** Writes a snapshot's live documents to any storage, as few splits of one shard as the memory allows. */
export async function mergeSplits(
  snapshot: Snapshot,
  storage: WritableStorage,
  memoryBytes: number,
  settings: MergeSettings = {},
): Promise<CheckedSplit[]> {
  const { schema, splits } = snapshot;
  const written: WrittenSplit[] = [];
  try {
    for (const group of groupForMerging(
      splits.map(({ entry }) => entry),
      memoryBytes,
    )) {
      written.push(
        await mergeIntoOne(
          splits.filter(({ entry }) => group.includes(entry)),
          schema,
          storage,
          settings,
        ),
      );
    }
    return await readBack(storage, schema, written);
  } catch (error) {
    await storage.remove(written.map(({ entry }) => entry.name)).catch(() => {});
    throw error;
  }
}
