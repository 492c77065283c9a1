import type { Timing } from "./backoff.ts";

/** The folder of an index that holds files which live only as long as one write. */
export const TEMPORARY_FOLDER = "tmp";

export function randomHex(digits: number, { randomness }: Timing = {}): string {
  const bytes = randomness
    ? Uint8Array.from({ length: digits }, () => randomness() * 256)
    : crypto.getRandomValues(new Uint8Array(digits));
  return Array.from(bytes, (byte) => (byte & 15).toString(16)).join("");
}

export function temporaryName(kind: "draft" | "claim" | "probe", timing?: Timing): string {
  return `${TEMPORARY_FOLDER}/${randomHex(32, timing)}.${kind}`;
}

/** A claim's name goes on with the name of the file that it is to replace. */
export function isTemporary(name: string): boolean {
  return /^tmp\/[0-9a-f]{32}\.(draft|probe|claim\.[^/]+)$/.test(name);
}

/** A probe finds out whether a store honours conditions. */
export function isProbe(name: string): boolean {
  return isTemporary(name) && name.endsWith(".probe");
}
