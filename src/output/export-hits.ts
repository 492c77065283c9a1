// Every hit of a request, written to a file.
import { PigeonholeError } from "../errors.ts";
import { parseJson, parseJsonAsWritten, stringifyJson } from "../schema/json.ts";
import { project, textsAt } from "../schema/paths.ts";
import { type Field, fieldOf, ID_FIELD, type Schema } from "../schema/types.ts";
import { fromKey, quoted, toKey } from "../schema/values.ts";
import { type ExportRequest, exportBatches } from "../search/export.ts";
import type { Index } from "../search/open-index.ts";
import type { Snapshot } from "../search/snapshot.ts";
import type { Document } from "../search/types.ts";
import type { StoredDocument } from "../split/documents.ts";
import { isNumeric } from "../split/keys.ts";
import { openRowFile, rowFormatOf } from "./row-file.ts";
import { openSink, writeWhole } from "./sink.ts";
import type { Output, Row, RowColumn, RowFormat } from "./types.ts";

export interface ExportFile {
  /** A path, or `-` for stdout. */
  output: string;
  /** Default: by the extension. */
  format?: RowFormat;
  /** Stops the export, which then leaves no file. */
  signal?: AbortSignal;
}

export async function exportHits(
  index: Index<unknown>,
  request: ExportRequest,
  options: ExportFile,
): Promise<{ documents: number }> {
  const { output, format: given, signal, ...others } = options ?? {};
  const [unknown] = Object.keys(others);
  if (unknown)
    throw new PigeonholeError(
      "usage",
      `An export has no option ${quoted(unknown)}. It takes output, format and signal.`,
    );
  if (typeof output !== "string" || output === "")
    throw new PigeonholeError("usage", 'An export needs an "output": a path, or - for stdout.');
  const format = rowFormatOf(output, given);
  return index.withSnapshot(async (snapshot) => {
    const batches = exportBatches(snapshot, request);
    const file = await openHitFile(snapshot, request.fields, output, format);
    return writeWhole(file, async () => {
      let documents = 0;
      for await (const batch of batches) {
        await file.write(batch);
        documents += batch.length;
        // Writes may never wait, and a signal needs a turn of the event loop.
        if (signal) await new Promise(setImmediate);
        signal?.throwIfAborted();
      }
      return { documents };
    });
  });
}

/** Opens a file for stored documents of a snapshot, or for these fields of them. */
export function openHitFile(
  snapshot: Snapshot,
  fields: string[] | undefined,
  path: string,
  format: RowFormat,
): Promise<Output<StoredDocument[]>> {
  return format === "jsonl" ? openDocuments(snapshot.schema, fields, path) : openTable(snapshot, fields, path, format);
}

function isChosen(name: string, fields: string[] | undefined): boolean {
  return !fields || fields.some((wanted) => name === wanted || name.startsWith(`${wanted}.`));
}

/** Whether the id is among what is exported, without being added. */
function holdsId({ id }: Schema, fields: string[] | undefined): boolean {
  return typeof id === "string" && isChosen(id, fields);
}

async function openDocuments(
  schema: Schema,
  fields: string[] | undefined,
  path: string,
): Promise<Output<StoredDocument[]>> {
  const addsId = !holdsId(schema, fields);
  function lineOf({ id, json }: StoredDocument): string {
    const text = !fields
      ? json
      : fields.length > 0
        ? stringifyJson(project(parseJson(json) as Document, fields))
        : "{}";
    if (!addsId) return `${text}\n`;
    const members = text.slice(text.indexOf("{") + 1).trimStart();
    return `{"${ID_FIELD}":${JSON.stringify(id)}${members[0] === "}" ? "" : ","}${members}\n`;
  }
  const sink = await openSink(path);
  return { ...sink, write: (hits) => sink.write(hits.map(lineOf).join("")) };
}

/** A column for each field, under its dotted name. It holds lists if any document of the version has one there. */
export function fieldColumns({ schema, splits }: Snapshot, fields?: string[]): RowColumn[] {
  return Object.keys(schema.fields)
    .filter((name) => name !== ID_FIELD && isChosen(name, fields))
    .map((name) => ({
      name,
      type: schema.fields[name].type,
      list: splits.some(({ footer }) => footer.indexes.some(({ field, lists }) => field === name && lists > 0)),
    }));
}

/** A stored document's cells. Where `wraps`, a single value in a column of lists is a list of one. */
export function fieldCells(schema: Schema, columns: RowColumn[], json: string, wraps = true): Row {
  const doc = columns.length > 0 ? parseJsonAsWritten(json) : undefined;
  return columns.map(({ name, list }) => {
    const values = textsAt(doc, name).map((text) => typed(fieldOf(schema, name) as Field, text));
    return values.length > 1 || (list && wraps && values.length > 0) ? values : values[0];
  });
}

async function openTable(
  snapshot: Snapshot,
  fields: string[] | undefined,
  path: string,
  format: RowFormat,
): Promise<Output<StoredDocument[]>> {
  const { schema } = snapshot;
  const columns = fieldColumns(snapshot, fields);
  const hasIdColumn = schema.id !== ID_FIELD && holdsId(schema, fields);
  function rowOf({ id, json }: StoredDocument): Row {
    const cells = fieldCells(schema, columns, json, format === "parquet");
    return hasIdColumn ? cells : [id, ...cells];
  }
  const file = await openRowFile(
    path,
    hasIdColumn ? columns : [{ name: ID_FIELD, type: "keyword" }, ...columns],
    format,
  );
  return { ...file, write: (hits) => file.write(hits.map(rowOf)) };
}

function typed(field: Field, text: string): unknown {
  if (field.type === "double") return Number(text);
  return isNumeric(field) ? fromKey(field, toKey(field, text)) : text;
}
