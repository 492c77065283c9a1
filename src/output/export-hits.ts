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

/** A column for each field, under its dotted name. */
async function openTable(
  { schema, splits }: Snapshot,
  fields: string[] | undefined,
  path: string,
  format: RowFormat,
): Promise<Output<StoredDocument[]>> {
  const names = Object.keys(schema.fields).filter((name) => name !== ID_FIELD && isChosen(name, fields));
  const columns = names.map((name): RowColumn => {
    const list = splits.some(({ footer }) => footer.indexes.some(({ field, lists }) => field === name && lists > 0));
    return { name, type: schema.fields[name].type, list };
  });
  const hasIdColumn = schema.id !== ID_FIELD && holdsId(schema, fields);
  if (!hasIdColumn) columns.unshift({ name: ID_FIELD, type: "keyword" });
  function rowOf({ id, json }: StoredDocument): Row {
    const doc = names.length > 0 ? parseJsonAsWritten(json) : undefined;
    return columns.map(({ name, list }) => {
      if (name === ID_FIELD) return id;
      const values = textsAt(doc, name).map((text) => typed(fieldOf(schema, name) as Field, text));
      return values.length > 1 || (list && format === "parquet" && values.length > 0) ? values : values[0];
    });
  }
  const file = await openRowFile(path, columns, format);
  return { ...file, write: (hits) => file.write(hits.map(rowOf)) };
}

function typed(field: Field, text: string): unknown {
  if (field.type === "double") return Number(text);
  return isNumeric(field) ? fromKey(field, toKey(field, text)) : text;
}
