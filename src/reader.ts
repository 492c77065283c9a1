// The entry `pigeonhole-search/reader`: all that reads an index. It starts no thread and writes nothing.
import { Index, type IndexOptions } from "./search/open-index.ts";
import type { Document } from "./search/types.ts";
import { openStorage } from "./storage/open.ts";
import type { Storage } from "./storage/types.ts";

export type { AuditResult } from "./catalog/types.ts";
export { type ErrorCode, PigeonholeError } from "./errors.ts";
export { LIMITS } from "./limits.ts";
export { parseJson, stringifyJson } from "./schema/json.ts";
export type { Field, FieldType, Schema, SchemaInput } from "./schema/types.ts";
export type { About, ValueSummary } from "./search/about.ts";
export type { ExportRequest } from "./search/export.ts";
export type { IndexInfo, Verification } from "./search/info.ts";
export type { Index } from "./search/open-index.ts";
export type { Suggestion } from "./search/suggest.ts";
export type * from "./search/types.ts";
export type { Storage } from "./storage/types.ts";

export interface OpenOptions extends IndexOptions {
  /** Keeps what is read from S3 or HTTP in a folder as well, up to so many megabytes, for later processes. */
  diskCache?: { folder: string; mb: number };
}

/**
 * Opens the index at a path, or at an `s3://` or `http(s)://` address. `Doc` is the type of its documents.
 *
 *     const index = await open("lake");
 */
export async function open<Doc = Document>(location: string | Storage, options: OpenOptions = {}): Promise<Index<Doc>> {
  const { diskCache, ...others } = options;
  const storage = typeof location === "string" ? await openStorage(location) : location;
  if (!diskCache || storage.readInto) return Index.open(storage, others);
  const { withDiskCache } = await import("./storage/disk-cache.ts");
  return Index.open(withDiskCache(storage, { folder: diskCache.folder, bytes: diskCache.mb * 1024 * 1024 }), others);
}
