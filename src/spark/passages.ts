// The steps of writing a reading list: tasks count the books' passages, and then each writes one part.
import { Workspace } from "../build/workspace.ts";
import { PigeonholeError } from "../errors.ts";
import { bookOf } from "../sources/books.ts";
import type { InputFile } from "../sources/inputs.ts";
import { openInputs } from "../sources/open.ts";
import {
  earlierList,
  finishList,
  numberOfParts,
  type PassagesOptions,
  type PassagesResult,
  partRange,
  passageRows,
  takeRows,
  writePart,
} from "../sources/passages.ts";
import type { Source, SourceReport } from "../sources/types.ts";
import type { Upload, WritableStorage } from "../storage/types.ts";
import { type Sealed, seal, unseal } from "./frames.ts";
import { readOptions, sharedLocation } from "./options.ts";
import { divide, findFiles, inputsOf, numberOfShares, type Share, uniteReports } from "./shares.ts";

interface Job {
  index: string;
  parts: number;
  encoding?: string;
  skipped: string[];
}

interface Counted {
  books: { file: InputFile; passages: number }[];
  titles: Map<string, string>;
  report: SourceReport;
}

/** A part holds `passages` of these books, after the first `skipped`. */
interface Part {
  number: number;
  books: Share;
  skipped: number;
  passages: number;
}

const NO_SCHEMA = { fields: {} };

export async function plan(request: {
  input: string[];
  output: string;
  options: object;
  cores: number;
}): Promise<{ job: Sealed<Job>; shares: Sealed<Share>[] }> {
  type Options = Pick<PassagesOptions, "parts" | "encoding">;
  const { parts, encoding } = readOptions<Options>(request.options, { parts: "number", encoding: "text" });
  const index = sharedLocation(request.output);
  await Workspace.use({ index }, ({ storage }) => earlierList(storage, index));
  const { files, skipped } = await findFiles(request.input, { format: "books", index });
  const job = { index, parts: numberOfParts(parts), encoding, skipped };
  await openBooks(job, files);
  return { job: seal(job), shares: (await divide(files, numberOfShares(files, request.cores))).map(seal) };
}

export async function count(request: { job: Sealed<Job>; share: Sealed<Share> }): Promise<Sealed<Counted>> {
  const files = unseal(request.share);
  const source = await openBooks(unseal(request.job), files);
  const titles = new Map<string, string>();
  const counts = new Map<unknown, number>();
  for await (const { book, n } of passageRows(source, NO_SCHEMA, titles)) counts.set(book, n as number);
  const books = files.map((file) => ({ file, passages: counts.get(bookOf(file)) ?? 0 }));
  return seal({ books, titles, report: source.report() });
}

/** Removes any earlier list, now that the books are known to be readable. */
export async function layOut(request: { job: Sealed<Job>; counts: Sealed<Counted>[] }): Promise<Sealed<Part>[]> {
  const job = unseal(request.job);
  let total = 0;
  const books = request.counts
    .flatMap((counted) => unseal(counted).books)
    .map(({ file, passages }) => {
      total += passages;
      return { file, start: total - passages, end: total };
    });
  if (total === 0) throw new PigeonholeError("input", `${books[0].file.path} is empty, as is any other book.`);
  await Workspace.use(job, async ({ storage }) => {
    for (const names of await earlierList(storage, job.index)) await storage.remove(names);
  });
  return Array.from({ length: job.parts }, (_, number) => {
    const [from, to] = partRange(number, job.parts, total);
    const own = books.filter(({ start, end }) => end > from && start <= to);
    const skipped = from - (own[0]?.start ?? from);
    return seal({
      number,
      books: own.length > 0 ? own.map(({ file }) => file) : [books[0].file],
      skipped,
      passages: to - from,
    });
  });
}

export async function write(request: { job: Sealed<Job>; part: Sealed<Part> }): Promise<void> {
  const job = unseal(request.job);
  const { number, books, skipped, passages } = unseal(request.part);
  const rows = passageRows(await openBooks(job, books), NO_SCHEMA, new Map());
  for await (const _ of takeRows(rows, skipped));
  await Workspace.use(job, ({ storage }) =>
    writePart({ create: async (name) => atomicUpload(storage, name) }, number, takeRows(rows, passages)),
  );
}

export function finish(request: { job: Sealed<Job>; counts: Sealed<Counted>[] }): Promise<PassagesResult> {
  const job = unseal(request.job);
  const counts = request.counts.map(unseal);
  const passages = counts.flatMap(({ books }) => books).reduce((sum, book) => sum + book.passages, 0);
  const titles = new Map(counts.flatMap((counted) => [...counted.titles]));
  const reports = counts.map(({ report }) => report);
  return Workspace.use(job, ({ storage }) =>
    finishList(storage, { ...job, passages }, titles, uniteReports(job, reports)),
  );
}

async function openBooks({ encoding }: Job, files: Share): Promise<Source> {
  return openInputs(await inputsOf(files), { format: "books", encoding });
}

/** Two attempts at a part write the same bytes under the same name, so each must appear whole or not at all. */
function atomicUpload(storage: WritableStorage, name: string): Upload {
  const chunks: Uint8Array[] = [];
  return {
    write: async (bytes) => void chunks.push(bytes.slice()),
    finish: async () => void (await storage.put(name, Buffer.concat(chunks))),
    abort: async () => {},
  };
}
