import { auditConservation, auditPassages } from "../catalog/audits.ts";
import { liveDocuments } from "../catalog/figures.ts";
import type { MergePolicy } from "../catalog/merge-policy.ts";
import type { AuditResult, SplitEntry } from "../catalog/types.ts";
import { type SnapshotContents, withSnapshot } from "../search/snapshot.ts";
import { budgetOf, type Resources } from "./ingest.ts";
import { mergeSplits } from "./merge.ts";
import type { CheckedSplit } from "./task.ts";
import type { Workspace } from "./workspace.ts";

export interface Compacted {
  splits: SplitEntry[];
  /** Empty if nothing was merged. */
  audits: AuditResult[];
}

/** Merges splits for one write. A commit that lost a race runs it again, and then reuses the merges that still hold. */
export class Compactor {
  readonly #workspace: Workspace;
  readonly #memoryBytes: number;
  readonly #done = new Map<string, CheckedSplit[]>();

  constructor(workspace: Workspace, { memory }: Resources) {
    this.#workspace = workspace;
    this.#memoryBytes = budgetOf({ memory, threads: 1 }).memoryBytes;
  }

  async run({ schema, splits }: SnapshotContents, policy: MergePolicy): Promise<Compacted> {
    const workspace = this.#workspace;
    const replaced = new Set<SplitEntry>();
    const merged: CheckedSplit[] = [];
    for (const shard of new Set(splits.map((split) => split.shard))) {
      const chosen = policy(
        splits.filter((split) => split.shard === shard),
        this.#memoryBytes,
      );
      if (chosen.length === 0) continue;
      const key = JSON.stringify(chosen);
      const made =
        this.#done.get(key) ??
        (await withSnapshot(workspace.reader, { schema, splits: chosen }, (snapshot) =>
          mergeSplits(snapshot, workspace.storage, this.#memoryBytes, { shard, signal: workspace.signal }),
        ));
      this.#done.set(key, made);
      workspace.own(made.map(({ entry }) => entry.name));
      merged.push(...made);
      for (const split of chosen) replaced.add(split);
    }
    return {
      splits: [...splits.filter((split) => !replaced.has(split)), ...merged.map(({ entry }) => entry)],
      audits: replaced.size > 0 ? [auditPassages(merged, liveDocuments([...replaced])), auditConservation(merged)] : [],
    };
  }
}
