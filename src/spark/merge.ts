// With shards, every task writes a split for each shard. A second round of tasks joins each shard's splits.
import { budgetOf } from "../build/ingest.ts";
import { mergeSplits } from "../build/merge.ts";
import type { CheckedSplit } from "../build/task.ts";
import { Workspace } from "../build/workspace.ts";
import { everything } from "../catalog/merge-policy.ts";
import { type SnapshotContents, withSnapshot } from "../search/snapshot.ts";
import { type Sealed, seal, unseal } from "./frames.ts";
import type { Job } from "./plan.ts";

export interface Merged {
  /** The names of the splits that these take the place of. */
  replaced: string[];
  splits: CheckedSplit[];
}

/** For each shard that has any, the splits worth joining. */
export function groupsOf(job: Job, { schema, splits }: SnapshotContents): SnapshotContents[] {
  return [...new Set(splits.map(({ shard }) => shard))].flatMap((shard) => {
    const own = splits.filter((split) => split.shard === shard);
    const chosen = everything(own, memoryOf(job));
    return chosen.length > 0 ? [{ schema, splits: chosen }] : [];
  });
}

/** Its sources stay for another attempt, until the driver commits. */
export function join(request: { job: Sealed<Job>; groups: Sealed<SnapshotContents>[] }): Promise<Sealed<Merged>> {
  const job = unseal(request.job);
  return Workspace.use(job, async ({ reader, storage }) => {
    const merged: Merged = { replaced: [], splits: [] };
    for (const group of request.groups.map(unseal)) {
      const [{ shard }] = group.splits;
      const made = await withSnapshot(reader, group, (snapshot) =>
        mergeSplits(snapshot, storage, memoryOf(job), { shard }),
      );
      merged.splits.push(...made);
      merged.replaced.push(...group.splits.map(({ name }) => name));
    }
    return seal(merged);
  });
}

function memoryOf({ publishing: { memory } }: Job): number {
  return budgetOf({ memory, threads: 1 }).memoryBytes;
}
