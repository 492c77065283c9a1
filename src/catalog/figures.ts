// A version's figures, and how reports spell them. Not with `Intl`, which takes longer to start than a search does.
import type { SplitEntry } from "./types.ts";

export function liveDocuments(splits: SplitEntry[]): number {
  return splits.reduce((sum, { documents, deletes }) => sum + documents - (deletes?.documents ?? 0), 0);
}

export function bytesOf(splits: SplitEntry[]): number {
  return splits.reduce((sum, { bytes, deletes }) => sum + bytes + (deletes?.bytes ?? 0), 0);
}

/** `49,037` */
export function grouped(number: number | bigint): string {
  return String(number).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** `1 split`, `4 splits` */
export function counted(number: number, noun: string): string {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}
