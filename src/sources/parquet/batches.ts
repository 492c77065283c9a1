import { parquetMetadataAsync, parquetSchema } from "hyparquet/src/metadata.js";
import type { FileMetaData, RowGroup } from "hyparquet/src/types.js";
import { PigeonholeError } from "../../errors.ts";
import { isInBucket, type OpenFile, openFile } from "../access.ts";
import type { Meter } from "../chunks.ts";
import type { InputFile } from "../inputs.ts";
import { ownCopy } from "../kernel.ts";
import type { Batch } from "../types.ts";
import { ColumnReader, type Piece } from "./column.ts";
import { Refusal, unreadable } from "./page.ts";
import { type Shape, shapeOf } from "./shape.ts";

/** Rows of a Parquet file: for each column of the shape, its pieces. */
export interface Columns {
  shape: Shape;
  pieces: Piece[][];
}

/** What all columns together read ahead from a bucket, where each request takes long. */
const BUCKET_AHEAD_BYTES = 32 * 1024 * 1024;
const DISK_AHEAD_BYTES = 32 * 1024;
/** A guess at what a value adds to its record, beyond its name and its stored bytes. */
const VALUE_BYTES = 8;

/** Columns named in `unpacked` come as runs, never as pages. */
export async function* parquetBatches(
  { path, data, range }: Pick<InputFile, "path" | "data" | "range">,
  batchBytes: number,
  meter: Meter,
  unpacked: string[] = [],
): AsyncGenerator<Batch> {
  if (typeof data !== "number" || /\.gz$/i.test(path)) {
    const advice = "Save it as a plain .parquet file first.";
    throw new PigeonholeError(
      "input",
      `${path} can be read only from its start, and Parquet is read from its end. ${advice}`,
    );
  }
  const file = await openFile(path);
  try {
    const metadata = await readMetadata(file, data);
    const shape = shapeOf(parquetSchema(metadata), path);
    const total = metadata.row_groups.reduce((sum, group) => sum + Number(group.num_rows), 0);
    const blockBytes = isInBucket(path) ? Math.ceil(BUCKET_AHEAD_BYTES / shape.leaves.length) : DISK_AHEAD_BYTES;
    const metered = (rows: number): number => Math.floor((data * rows) / total);
    let done = 0;
    for (const group of metadata.row_groups) {
      if (range && !(metered(done) >= range[0] && metered(done) < range[1])) {
        done += Number(group.num_rows);
        continue;
      }
      const readers = shape.leaves.map((leaf, index) => {
        const { meta_data, file_path, crypto_metadata } = group.columns[index];
        if (!meta_data || crypto_metadata) throw new Refusal("encrypted columns are not supported");
        if (file_path) throw new Refusal("columns kept in other files are not supported");
        return new ColumnReader(file, leaf, meta_data, blockBytes);
      });
      try {
        for await (const { rows, pieces } of cutGroup(group, shape, readers, batchBytes, unpacked)) {
          const origin = { file: path, unit: "row", first: done + 1 } as const;
          meter.bytes += metered(done + rows) - metered(done);
          done += rows;
          yield { origin, lines: rows, records: rows, inputBytes: 0, content: { kind: "parquet", shape, pieces } };
        }
      } finally {
        for (const reader of readers) reader.release();
      }
    }
  } catch (error) {
    throw unreadable(path, error);
  } finally {
    await file.close();
  }
}

async function readMetadata(file: OpenFile, bytes: number): Promise<FileMetaData> {
  const magic = bytes < 12 ? "" : Buffer.from(await file.read(bytes - 4, bytes)).toString("latin1");
  if (magic === "PARE") throw new Refusal("encrypted files are not supported");
  if (magic !== "PAR1") throw new Refusal("it does not end as Parquet does, so it is cut short or in another format");
  const slice = async (start: number, end = bytes) => ownCopy(await file.read(start, end)).buffer as ArrayBuffer;
  return parquetMetadataAsync({ byteLength: bytes, slice }, { initialFetchSize: 64 * 1024, geoparquet: false });
}

/** Batches end where the pages of the largest column do, if they can, so that this thread need not unpack those. */
async function* cutGroup(
  group: RowGroup,
  { leaves }: Shape,
  readers: ColumnReader[],
  batchBytes: number,
  unpacked: string[],
): AsyncGenerator<{ rows: number; pieces: Piece[][] }> {
  const metas = group.columns.map(({ meta_data }) => meta_data);
  const sizes = metas.map((meta) => Number(meta?.total_uncompressed_size));
  const largest = sizes.indexOf(Math.max(...sizes));
  const entriesInRow = metas.map((meta) => Number(meta?.num_values) / Number(group.num_rows));
  for (let left = Number(group.num_rows); left > 0; ) {
    const pieces: Piece[][] = leaves.map(() => []);
    let rows = 0;
    for (let room = batchBytes; left > 0 && room > batchBytes / 4; ) {
      const pages = await Promise.all(readers.map((reader) => reader.peek()));
      const rowBytes = pages.reduce(
        (sum, { entryBytes }, index) =>
          sum + (entryBytes + leaves[index].name.length + VALUE_BYTES) * entriesInRow[index],
        0,
      );
      const inPage = Math.ceil(pages[largest].entries / entriesInRow[largest]);
      const step = Math.min(left, inPage * rowBytes <= 4 * batchBytes ? inPage : Math.ceil(room / rowBytes));
      const taken = await Promise.all(
        readers.map((reader, index) => reader.take(step, !unpacked.includes(leaves[index].name))),
      );
      for (const [index, more] of taken.entries()) pieces[index].push(...more);
      rows += step;
      left -= step;
      room -= step * rowBytes;
    }
    yield { rows, pieces };
  }
}
