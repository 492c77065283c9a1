import { PigeonholeError } from "../errors.ts";
import { FORMAT_VERSION, type Manifest, type SplitEntry } from "./types.ts";

/** What writers and vacuum tell each other through `CURRENT`. */
export interface History {
  /** Versions before this one are given up: their files may be gone. */
  oldest: number;
  /** Vacuum may have removed any file with an id up to this one that no kept version names. */
  swept: string;
  /** The commits of the last few versions before this one, newest first. */
  parents: string[];
}

/** The contents of `CURRENT`, and of each file in `versions/`. */
export interface VersionRecord {
  manifest: Manifest;
  history: History;
}

// One line of JSON:  {"checksum":"1a2b3c4d","format":1,...,"history":{...}}
//                    |------ opening ------|----- covered by the checksum ---|
const opening = (checksum: number) => `{"checksum":"${checksum.toString(16).padStart(8, "0")}",`;
const OPENING_BYTES = 23;

/** FNV-1a. Each step is reversible, so any one changed byte changes the result; and it needs no table at start-up. */
function checksumOf(bytes: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < bytes.length; i++) hash = Math.imul(hash ^ bytes[i], 0x01000193);
  return hash >>> 0;
}

export function encodeRecord({ manifest, history }: VersionRecord): Uint8Array {
  const encoder = new TextEncoder();
  const bytes = encoder.encode(`${opening(0)}${JSON.stringify({ ...manifest, history }).slice(1)}\n`);
  encoder.encodeInto(opening(checksumOf(bytes.subarray(OPENING_BYTES))), bytes);
  return bytes;
}

export function decodeRecord(
  bytes: Uint8Array,
  path: string,
  advice = "Restore it from a copy, or build in a new location",
): VersionRecord {
  const text = new TextDecoder().decode(bytes);
  const damaged = (cause: string) => new PigeonholeError("damaged", `${path} is damaged: ${cause}. ${advice}.`);
  // Other programs have a file called CURRENT too, and some web servers answer every address with a page.
  if (/^\s*[\w<]/.test(text) && !text.includes('"checksum"')) {
    throw new PigeonholeError("not-found", `${path} does not belong to a Pigeonhole index. Check the location.`);
  }
  const fields = parseObject(text);
  if (!fields) throw damaged("it is cut short or is not JSON");
  const { checksum: _, history, ...manifest } = fields;
  if (manifest.format > FORMAT_VERSION) {
    throw new PigeonholeError(
      "newer-format",
      `${path} has format ${Number(manifest.format)}, and this release reads format ${FORMAT_VERSION}. Upgrade Pigeonhole.`,
    );
  }
  if (!text.startsWith(opening(checksumOf(bytes.subarray(OPENING_BYTES)))))
    throw damaged("its checksum does not match");
  if (!isVersion(manifest, history)) throw damaged("it does not describe a version");
  if (!manifest.splits.every(staysInside))
    throw damaged("it names a file that is not a split or deletes of this index");
  return { manifest, history };
}

function parseObject(text: string): (Manifest & { checksum: string; history: History }) | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isVersion({ format, version, commit, schema, next, splits }: Manifest, history?: History): boolean {
  return (
    format === FORMAT_VERSION &&
    Number.isSafeInteger(version) &&
    typeof commit === "string" &&
    Boolean(schema && next) &&
    Array.isArray(splits) &&
    Number.isSafeInteger(history?.oldest) &&
    Array.isArray(history?.parents)
  );
}

function staysInside(split: SplitEntry): boolean {
  return (
    /^splits\/[\w-]+\.split$/.test(split?.name) &&
    (!split.deletes || /^deletes\/[\w-]+\.deletes$/.test(split.deletes.name))
  );
}
