// Rows on their way to a DataFrame. Each data frame is a small Parquet file, which Python reads as Arrow.
import { parquetFile } from "../output/parquet.ts";
import type { Row, RowColumn } from "../output/types.ts";
import type { Channel } from "./frames.ts";

export async function sendRows(channel: Channel, columns: RowColumn[], rows: Row[]): Promise<void> {
  if (rows.length === 0) return;
  const chunks: Uint8Array[] = [];
  const sink = {
    write: async (bytes: string | Uint8Array) => void chunks.push(Buffer.from(bytes)),
    finish: () => channel.send(Buffer.concat(chunks)),
    abort: async () => {},
  };
  // Users' names stay out of the file: Python takes its columns by position.
  const file = parquetFile(
    sink,
    columns.map((column, number) => ({ ...column, name: `column${number}` })),
  );
  await file.write(rows);
  await file.finish();
}
