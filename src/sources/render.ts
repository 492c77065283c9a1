import { fieldOf, type Schema } from "../schema/types.ts";
import { renderRows } from "./csv/table.ts";
import { kernelOutput, ownCopy, sourcesKernel } from "./kernel.ts";
import type { Batch, FolderField } from "./types.ts";

/** A batch as JSON Lines that end with a newline. */
export function renderBatch(batch: Batch, schema: Schema): Uint8Array | Promise<Uint8Array> {
  const { content, origin, folders } = batch;
  // The kernel's output would be overwritten by any other reading on this thread.
  const finish = (json: Uint8Array): Uint8Array => ownCopy(withFolders(json, folders, schema));
  switch (content.kind) {
    case "json":
      return folders ? finish(content.bytes) : content.bytes;
    case "lines":
      return finish(renderLines(content.bytes));
    case "csv":
      return finish(renderRows(content.bytes, content.table, origin, schema));
    case "parquet":
      return import("./parquet/render.ts").then(async ({ loadCodecs, renderColumns }) => {
        await loadCodecs(content);
        return finish(renderColumns(content, batch.records, origin.file));
      });
  }
}

/** The buffers that can be moved, rather than copied, when the batch is posted to a thread. */
export function transferables({ content }: Batch): ArrayBuffer[] {
  const pieces = content.kind === "parquet" ? content.pieces.flat() : [{ values: content.bytes }];
  return pieces.map((piece) => ("packed" in piece ? piece.packed : piece.values).buffer as ArrayBuffer);
}

function renderLines(bytes: Uint8Array): Uint8Array {
  const kernel = sourcesKernel();
  const length = kernel.stage(bytes);
  kernel.call.renderTextLines(kernel.staged, length);
  return kernelOutput();
}

/** Adds the fields of `key=value` folders to each record that has no such field of its own. */
export function withFolders(json: Uint8Array, folders: FolderField[] | undefined, schema: Schema): Uint8Array {
  if (!folders?.length) return json;
  const members = folders.map(([name, value]) => `${JSON.stringify(name)}:${folderValue(name, value, schema)}\n`);
  const kernel = sourcesKernel();
  const length = kernel.stage(Buffer.concat([json, Buffer.from(members.join(""))]));
  kernel.call.addMembers(kernel.staged, json.length, kernel.staged + json.length, length - json.length);
  return kernelOutput();
}

function folderValue(name: string, value: string | null, schema: Schema): string {
  const type = fieldOf(schema, name)?.type;
  const literal = value !== null && /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(value);
  return literal && type !== "text" && type !== "keyword" ? value : JSON.stringify(value);
}
