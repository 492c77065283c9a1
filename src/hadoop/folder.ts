// A folder of part files, as a Hadoop job leaves it.
import { PigeonholeError } from "../errors.ts";
import { SUCCESS } from "../sources/manifest.ts";
import type { ListedFile, WritableStorage } from "../storage/types.ts";
import type { PartSummary } from "./part.ts";

/** Part numbers have five digits. */
export const MOST_PARTS = 100_000;

/** MapReduce's newer API writes `part-r-00000`. */
const PART = /^part-(?:[mr]-)?(\d+)$/;

export function partName(number: number): string {
  return `part-${String(number).padStart(5, "0")}`;
}

export async function listFiles(storage: WritableStorage): Promise<ListedFile[]> {
  const files: ListedFile[] = [];
  for await (const file of storage.list("")) files.push(file);
  return files;
}

/** The part files in order, which must be numbered from 0 with none missing, and anything to warn of. */
export function findParts<File extends { name: string }>(
  folder: string,
  files: File[],
): { parts: File[]; warnings: string[] } {
  const numberOf = ({ name }: File): number => Number(PART.exec(name)?.[1]);
  const parts = files.filter(({ name }) => PART.test(name)).sort((a, b) => numberOf(a) - numberOf(b));
  if (parts.length === 0) {
    throw new PigeonholeError("not-found", `${folder} holds no part files. Write them with "pigeonhole hadoop build".`);
  }
  const missing = parts.findIndex((part, number) => numberOf(part) !== number);
  if (missing >= 0) {
    const message = `${folder} has ${parts[missing].name} where ${partName(missing)} should be. Build it again.`;
    throw new PigeonholeError("damaged", message);
  }
  const isFinished = files.some(({ name }) => name === SUCCESS);
  return { parts, warnings: isFinished ? [] : [`${folder} has no ${SUCCESS}: its job may not have finished.`] };
}

/** Says so if two parts share ids, as they do when a job divides by term. Neither could then answer a query alone. */
export function findOverlap(parts: PartSummary[]): string | undefined {
  const ranges = parts.filter(({ terms }) => terms > 0).sort((a, b) => a.firstId - b.firstId);
  const at = ranges.findIndex(({ firstId }, i) => i > 0 && firstId <= ranges[i - 1].lastId);
  if (at < 0) return undefined;
  const [a, b] = [ranges[at - 1], ranges[at]].map((part) => `${part.path} (${part.firstId} to ${part.lastId})`);
  return `The ids of ${a} and ${b} overlap. To be searched, each part must hold a range of ids of its own.`;
}
