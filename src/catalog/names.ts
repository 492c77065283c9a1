import type { Timing } from "../storage/backoff.ts";
import { isTemporary, randomHex } from "../storage/names.ts";
import type { Contents } from "./types.ts";

export const CURRENT = "CURRENT";

/** Hexadecimal digits at the start of a file's id that give the millisecond at which it was named. */
const TIME_DIGITS = 12;

let lastMs = 0;
let namedInLastMs = 0;

/** A name that was never used. Ids sort by the time of naming, which lets one id stand for all that vacuum removed. */
export function newFileName(kind: "split" | "deletes", timing: Timing = {}): string {
  const ms = Math.floor((timing.clock ?? Date.now)());
  namedInLastMs = ms === lastMs ? (namedInLastMs + 1) & 0xffff : 0;
  lastMs = ms;
  const order = ms.toString(16).padStart(TIME_DIGITS, "0") + namedInLastMs.toString(16).padStart(4, "0");
  return `${kind === "split" ? "splits" : "deletes"}/${order}${randomHex(16, timing)}.${kind}`;
}

/** The id in a name from `newFileName`. Any other name has none. */
export function idOf(name: string): string | undefined {
  const match = /^(?:splits\/([0-9a-f]{32})\.split|deletes\/([0-9a-f]{32})\.deletes)$/.exec(name);
  return match?.[1] ?? match?.[2];
}

export function namedAtMs(id: string): number {
  return Number.parseInt(id.slice(0, TIME_DIGITS), 16);
}

/** Where a version is kept once it is superseded. */
export function versionName(version: number): string {
  return `versions/${String(version).padStart(10, "0")}.json`;
}

export function versionOf(name: string): number | undefined {
  const match = /^versions\/(\d{10})\.json$/.exec(name);
  return match ? Number(match[1]) : undefined;
}

/** Whether a writer can have made a file of this name before committing. */
export function isWorkingFile(name: string): boolean {
  return idOf(name) !== undefined || isTemporary(name);
}

/** The names of the splits and deletes of a version. */
export function filesOf({ splits }: Pick<Contents, "splits">): string[] {
  return splits.flatMap((split) => (split.deletes ? [split.name, split.deletes.name] : [split.name]));
}
