// Rows on their way to a DataFrame. Each data frame is a small Parquet file, which Python reads as Arrow.
import { parquetFile } from "../output/parquet.ts";
import type { Row, RowColumn } from "../output/types.ts";
import { parseJsonAsWritten } from "../schema/json.ts";
import { textsAt } from "../schema/paths.ts";
import { ID_FIELD, type Schema } from "../schema/types.ts";
import { fromKey, toKey } from "../schema/values.ts";
import type { Snapshot } from "../search/snapshot.ts";
import { isNumeric } from "../split/keys.ts";
import type { Channel } from "./frames.ts";

/** A column for each field, under its dotted name. It holds lists if any document of the version has one there. */
export function fieldColumns({ schema, splits }: Snapshot, fields?: string[]): RowColumn[] {
  const all = Object.keys(schema.fields).filter((name) => name !== ID_FIELD);
  const names = fields?.flatMap((wanted) => all.filter((name) => `${name}.`.startsWith(`${wanted}.`))) ?? all;
  return [...new Set(names)].map((name) => ({
    name,
    type: schema.fields[name].type,
    list: splits.some(({ footer }) => footer.indexes.some(({ field, lists }) => field === name && lists > 0)),
  }));
}

export function fieldCells(schema: Schema, columns: RowColumn[], json: string): Row {
  const doc = columns.length > 0 ? parseJsonAsWritten(json) : undefined;
  return columns.map(({ name, list }) => {
    const field = schema.fields[name];
    const values = textsAt(doc, name).map((text) => (isNumeric(field) ? fromKey(field, toKey(field, text)) : text));
    return list && values.length > 0 ? values : values[0];
  });
}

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
