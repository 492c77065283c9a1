// Divides the files of an input among tasks, in order.
import { PigeonholeError } from "../errors.ts";
import { openFile } from "../sources/access.ts";
import { findInputs, type InputFile, type Inputs } from "../sources/inputs.ts";
import type { SourceOptions, SourceReport } from "../sources/types.ts";
import { sharedLocation } from "./options.ts";

const MB = 1024 * 1024;
/** A task costs a process and at least one split. One that fails is done again whole. */
const LEAST_SHARE_BYTES = 2 * MB;
const MOST_SHARE_BYTES = 1024 * MB;
const WINDOW_BYTES = 64 * 1024;
const LF = 0x0a;
/** How gzip and UTF-16 start, which cannot be read from the middle. */
const SEALED_STARTS = ["1f8b", "fffe", "feff"];

export type Share = InputFile[];

export async function findFiles(input: string | string[] | undefined, options: SourceOptions): Promise<Inputs> {
  const paths = [input ?? []].flat();
  if (paths.length === 0) throw new PigeonholeError("usage", "The input is missing: give files or folders.");
  const inputs = await findInputs(
    paths.map((path) => (path === "-" ? path : sharedLocation(path))),
    options,
  );
  const stream = inputs.files.find(({ data }) => typeof data !== "number");
  if (!stream) return inputs;
  throw new PigeonholeError("usage", `Executors cannot read ${stream.path}, which is a stream. Save it as a file.`);
}

/** One for each core of the cluster, as far as the input repays it, or whole rounds of that. */
export function numberOfShares(files: InputFile[], cores: number): number {
  const bytes = bytesOf(files);
  return Math.min(Math.ceil(bytes / LEAST_SHARE_BYTES), cores * Math.ceil(bytes / MOST_SHARE_BYTES / cores)) || 1;
}

/** At most `count` shares of near-equal size. Only JSON Lines and Parquet are cut within a file. */
export async function divide(files: InputFile[], count: number, encoding?: string): Promise<Share[]> {
  const shareBytes = Math.max(1, Math.ceil(bytesOf(files) / count));
  const shares: Share[] = Array.from({ length: count }, () => []);
  const shareAt = (position: number): Share => shares[Math.min(count - 1, Math.floor(position / shareBytes))];
  let position = 0;
  for (const file of files) {
    const bytes = file.data as number;
    const firstCut = shareBytes - (position % shareBytes);
    if (firstCut < bytes && (await canCut(file, encoding))) {
      for (let start = 0, end = firstCut; start < bytes; start = end, end += shareBytes) {
        shareAt(position + start).push({ ...file, range: [start, Math.min(end, bytes)] });
      }
    } else shareAt(position + bytes / 2).push(file);
    position += bytes;
  }
  return shares.filter((share) => share.length > 0);
}

function bytesOf(files: InputFile[]): number {
  return files.reduce((sum, { data }) => sum + (data as number), 0);
}

async function canCut({ path, format }: InputFile, encoding: string | undefined): Promise<boolean> {
  if (format !== "jsonl" || encoding !== undefined) return format === "parquet";
  const file = await openFile(path);
  const start = await file.read(0, 2).finally(() => file.close());
  return !SEALED_STARTS.includes(Buffer.from(start).toString("hex"));
}

/** A share as its task reads it: a line belongs to the range in which it starts. */
export async function inputsOf(share: Share): Promise<Inputs> {
  const files: InputFile[] = [];
  for (const file of share) {
    if (!file.range || file.format !== "jsonl") files.push(file);
    else files.push({ ...file, range: [await lineStart(file, file.range[0]), await lineStart(file, file.range[1])] });
  }
  return { files, skipped: [], promised: 0, isShare: true };
}

async function lineStart(file: InputFile, from: number): Promise<number> {
  if (from === 0) return 0;
  for await (const [start, bytes] of windows(file, from - 1, file.data as number, WINDOW_BYTES)) {
    if (bytes.includes(LF)) return start + bytes.indexOf(LF) + 1;
  }
  return file.data as number;
}

/** The file, if a share starts in the middle of its lines, and so numbers them from there. */
export function continuedFile({ files: [first] }: Inputs): InputFile | undefined {
  return first.format === "jsonl" && first.range?.[0] ? first : undefined;
}

/** Makes an error name lines by their numbers in the whole file. Only a task that has failed counts them. */
export async function renumbered(error: unknown, inputs: Inputs): Promise<unknown> {
  const file = continuedFile(inputs);
  if (!file?.range || !(error instanceof PigeonholeError) || error.code !== "input") return error;
  let before = 0;
  for await (const [, bytes] of windows(file, 0, file.range[0], 8 * MB)) {
    for (let at = bytes.indexOf(LF); at >= 0; at = bytes.indexOf(LF, at + 1)) before++;
  }
  const place = `${file.path} line `;
  const [head, ...tails] = error.message.split(place);
  const shifted = tails.map((tail) => tail.replace(/^\d+/, (line) => String(Number(line) + before)));
  return new PigeonholeError("input", [head, ...shifted].join(place));
}

async function* windows(
  { path }: InputFile,
  from: number,
  to: number,
  bytes: number,
): AsyncGenerator<[start: number, bytes: Uint8Array]> {
  const file = await openFile(path);
  try {
    for (let start = from; start < to; start += bytes) {
      yield [start, await file.read(start, Math.min(to, start + bytes))];
    }
  } finally {
    await file.close();
  }
}

/** The report of the whole input, from the driver's listing and the tasks' reports. */
export function uniteReports(listing: Omit<Inputs, "files">, reports: SourceReport[]): SourceReport {
  const decoded = new Map(reports.flatMap((report) => report.decoded).map((entry) => [entry.file, entry]));
  const books = reports.flatMap((report) => Object.entries(report.books ?? {}));
  const { skipped, promised } = listing;
  return {
    skipped,
    decoded: [...decoded.values()],
    notes: reports.flatMap(({ notes }) => notes),
    ...(promised !== undefined && { promised: reports.reduce((sum, r) => sum + (r.promised ?? 0), promised) }),
    ...(books.length > 0 && { books: Object.fromEntries(books) }),
  };
}
