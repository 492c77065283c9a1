// Which splits to merge. Each function sees one shard, and returns the splits that become one, if any.
import { LARGEST_SPLIT, type SplitEntry } from "./types.ts";

/** A split is merged once all the smaller ones add up to this share of it. So sizes stay about five times apart. */
const ABSORBED_FROM = 1 / 4;
/** Rewriting a split this small costs less than searching it apart. */
const TINY_BYTES = 256 * 1024;
/** A split is rewritten once this share of it is deleted. */
const MOST_DELETED = 0.3;

export type MergePolicy = (splits: SplitEntry[], memoryBytes: number) => SplitEntry[];

function deletedShare({ documents, deletes }: SplitEntry): number {
  return (deletes?.documents ?? 0) / documents;
}

function liveBytes(split: SplitEntry): number {
  return split.bytes * (1 - deletedShare(split));
}

/** A merge holds one field's lists twice over, which is at most about the size of its splits, and mostly half that. */
function shareOfLargest(split: SplitEntry, memoryBytes: number): number {
  return Math.max(split.bytes / Math.min(memoryBytes, LARGEST_SPLIT.bytes), split.documents / LARGEST_SPLIT.documents);
}

/** A merge could not make it much larger. */
function isFull(split: SplitEntry, memoryBytes: number): boolean {
  return shareOfLargest(split, memoryBytes) > 1 / 2;
}

/** Divides splits, in their order, into groups that can each become one. */
export function groupForMerging(splits: SplitEntry[], memoryBytes: number): SplitEntry[][] {
  const groups: { splits: SplitEntry[]; share: number }[] = [];
  for (const split of splits) {
    const share = shareOfLargest(split, memoryBytes);
    const group =
      groups.find((candidate) => candidate.share + share <= 1) ?? groups[groups.push({ splits: [], share: 0 }) - 1];
    group.splits.push(split);
    group.share += share;
  }
  return groups.map((group) => group.splits);
}

function ifWorthwhile(chosen: SplitEntry[]): SplitEntry[] {
  return chosen.length > 1 || chosen[0]?.deletes ? chosen : [];
}

/**
 * After a write: its new splits take in the older ones that are not much larger, so that a small write stays cheap
 * and the number of splits grows with the logarithm of the index. Splits that are largely deleted join them.
 */
export function afterWrite(added: Set<string>): MergePolicy {
  return (splits, memoryBytes) => {
    const open = splits.filter((split) => !isFull(split, memoryBytes));
    const fresh = open.filter(({ name }) => added.has(name));
    const older = new Set(splits.filter((split) => deletedShare(split) > MOST_DELETED));
    let bytes = [...fresh, ...older].reduce((sum, split) => sum + liveBytes(split), 0);
    for (const split of open.toSorted((a, b) => liveBytes(a) - liveBytes(b))) {
      if (added.has(split.name) || older.has(split) || bytes === 0) continue;
      if (liveBytes(split) > Math.max(TINY_BYTES, bytes / ABSORBED_FROM)) break;
      older.add(split);
      bytes += liveBytes(split);
    }
    return older.size > 0 ? ifWorthwhile([...fresh, ...older]) : [];
  };
}

/** On request: all that can be made larger or cleaner. */
export const everything: MergePolicy = (splits, memoryBytes) =>
  groupForMerging(splits, memoryBytes).flatMap(ifWorthwhile);

/** For a purge: whatever still holds a deleted document. */
export const withDeletes: MergePolicy = (splits) => splits.filter(({ deletes }) => deletes);
