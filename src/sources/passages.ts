// Writes the reading list: the passages of some books as Parquet, a table of the books, and last of all a manifest.
import { ByteWriter, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import { PigeonholeError } from "../errors.ts";
import type { Schema } from "../schema/types.ts";
import { openWritableStorage } from "../storage/open.ts";
import type { WritableStorage } from "../storage/types.ts";
import { absolutePath } from "./access.ts";
import { UTF_8 } from "./encoding.ts";
import { BOOKS_TABLE, MANIFEST, type Manifest, PASSAGES_FOLDER } from "./manifest.ts";
import { openSource } from "./open.ts";
import { renderBatch } from "./render.ts";
import type { Source, SourceReport } from "./types.ts";

export interface PassagesOptions {
  /** Books, or folders of them. */
  input: string | string[];
  /** A folder or an `s3://` prefix that is empty, or holds an earlier reading list. */
  output: string;
  /** Files to divide the passages among. Default: 7. */
  parts?: number;
  encoding?: string;
}

export interface PassagesResult extends Pick<SourceReport, "skipped" | "decoded"> {
  passages: number;
  books: number;
  parts: number;
}

type Row = Record<string, string | number>;

const MOST_PARTS = 10_000;
const GROUP_CHARACTERS = 16 * 1024 * 1024;
const PART = new RegExp(`^${PASSAGES_FOLDER}/part-\\d{5}\\.parquet$`);

export async function writePassages({
  input,
  output,
  parts: given,
  encoding,
}: PassagesOptions): Promise<PassagesResult> {
  const parts = numberOfParts(given);
  const storage = await openWritableStorage(output);
  let source: Source | undefined;
  try {
    const earlier = await earlierList(storage, output);
    source = await openSource(input, { format: "books", encoding, index: output });
    const { schema } = await source.infer("whole");
    // Counting first divides the passages evenly, and finds bad input before anything is removed.
    let passages = 0;
    for await (const batch of source.batches(schema)) passages += batch.records;
    for (const names of earlier) await storage.remove(names);

    const titles = new Map<string, string>();
    const rows = passageRows(source, schema, titles);
    for (let part = 0; part < parts; part++) {
      const [from, to] = partRange(part, parts, passages);
      await writePart(storage, part, takeRows(rows, to - from));
    }
    if (!(await rows.next()).done) throw changed();
    return await finishList(storage, { passages, parts }, titles, source.report());
  } finally {
    await source?.close();
    await storage.close();
  }
}

export function numberOfParts(parts = 7): number {
  if (Number.isInteger(parts) && parts >= 1 && parts <= MOST_PARTS) return parts;
  throw new PigeonholeError("usage", `The number of parts must be a whole number from 1 to ${MOST_PARTS}.`);
}

export function partRange(part: number, parts: number, passages: number): [from: number, to: number] {
  return [Math.ceil((passages * part) / parts), Math.ceil((passages * (part + 1)) / parts)];
}

export function writePart(
  storage: Pick<WritableStorage, "create">,
  part: number,
  rows: AsyncIterable<Row>,
): Promise<void> {
  const name = `${PASSAGES_FOLDER}/part-${String(part).padStart(5, "0")}.parquet`;
  return writeTable(storage, name, ["passage_id", "book", "n", "text"], rows);
}

/** Writes the table of books and the manifest, once every part is written. */
export async function finishList(
  storage: WritableStorage,
  { passages, parts }: Pick<PassagesResult, "passages" | "parts">,
  titles: Map<string, string>,
  { skipped, decoded, books: files = {} }: SourceReport,
): Promise<PassagesResult> {
  const encodings = new Map(decoded.map(({ file, encoding }) => [absolutePath(file), encoding]));
  const books = [...titles].map(([book, title]) => ({ book, title, encoding: encodings.get(files[book]) ?? UTF_8 }));
  await writeTable(storage, BOOKS_TABLE, ["book", "title", "encoding"], books);
  const manifest: Manifest = { passages, books: books.length, decoded };
  await storage.put(MANIFEST, Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`));
  return { passages, books: books.length, parts, skipped, decoded };
}

/** The files of the list that is to be replaced, in an order of removal that never leaves a list looking whole. */
export async function earlierList(storage: WritableStorage, output: string): Promise<string[][]> {
  const names: string[] = [];
  for await (const { name } of storage.list("")) if (!/(^|\/)\./.test(name)) names.push(name);
  const parts = names.filter((name) => PART.test(name));
  const other = names.find((name) => !PART.test(name) && !(parts.length > 0 && [MANIFEST, BOOKS_TABLE].includes(name)));
  if (other === undefined) return names.length > 0 ? [[MANIFEST], [BOOKS_TABLE], parts] : [];
  throw new PigeonholeError(
    "usage",
    `${output} holds ${other}, so it is not a reading list. Choose a new or empty folder.`,
  );
}

export async function* passageRows(source: Source, schema: Schema, titles: Map<string, string>): AsyncGenerator<Row> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  for await (const batch of source.batches(schema)) {
    const json = await renderBatch(batch, schema);
    let lines: string[];
    try {
      lines = decoder.decode(json).split("\n", batch.lines);
    } catch (cause) {
      throw new PigeonholeError("input", `${batch.origin.file} is not UTF-8. Pass --encoding.`, { cause });
    }
    for (const line of lines) {
      const { book, title, n, text } = JSON.parse(line);
      titles.set(book, title);
      yield { passage_id: `${book}:${n}`, book, n, text };
    }
  }
}

export async function* takeRows(rows: AsyncIterator<Row>, count: number): AsyncGenerator<Row> {
  for (let taken = 0; taken < count; taken++) {
    const { done, value } = await rows.next();
    if (done) throw changed();
    yield value;
  }
}

function changed(): PigeonholeError {
  return new PigeonholeError("input", "The books changed while they were being read. Write the reading list again.");
}

async function writeTable(
  storage: Pick<WritableStorage, "create">,
  name: string,
  columns: string[],
  rows: AsyncIterable<Row> | Row[],
): Promise<void> {
  const elements = columns.map(
    (name): SchemaElement =>
      name === "n"
        ? { name, type: "INT32", repetition_type: "REQUIRED" }
        : { name, type: "BYTE_ARRAY", converted_type: "UTF8", repetition_type: "REQUIRED" },
  );
  const writer = new ByteWriter();
  const parquet = new ParquetWriter({ writer, schema: [{ name: "root", num_children: columns.length }, ...elements] });
  const upload = await storage.create(name);
  let group: Row[] = [];
  let characters = 0;
  const flush = async (last: boolean): Promise<void> => {
    const columnData = columns.map((name) => ({ name, data: group.map((row) => row[name]) }));
    if (group.length > 0) await parquet.write({ columnData, rowGroupSize: group.length });
    if (last) await parquet.finish();
    await upload.write(new Uint8Array(writer.buffer, 0, writer.index));
    writer.index = characters = 0;
    group = [];
  };
  try {
    for await (const row of rows) {
      group.push(row);
      characters += String(row.text).length + 64;
      if (characters >= GROUP_CHARACTERS) await flush(false);
    }
    await flush(true);
    await upload.finish();
  } catch (error) {
    await upload.abort();
    throw error;
  }
}
