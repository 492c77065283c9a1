import { fieldOf, type Schema } from "../schema/types.ts";
import { kernelOutput, sourcesKernel } from "./kernel.ts";
import type { Batch, Content, FolderField } from "./types.ts";

/** A batch as JSON Lines that end with a newline. The bytes are valid until the next call into src/sources. */
export function renderBatch(batch: Batch, schema: Schema): Uint8Array | Promise<Uint8Array> {
  return withFolders(renderContent(batch.content), batch.folders, schema);
}

/** The buffers that can be moved, rather than copied, when the batch is posted to a thread. */
export function transferables({ content }: Batch): ArrayBuffer[] {
  return [content.bytes.buffer as ArrayBuffer];
}

function renderContent(content: Content): Uint8Array {
  if (content.kind === "json") return content.bytes;
  const kernel = sourcesKernel();
  const length = kernel.stage(content.bytes);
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
