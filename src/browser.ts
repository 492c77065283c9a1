// The entry `pigeonhole-search/browser`: the engine, reading an index from static hosting by range requests.
import { PigeonholeError } from "./errors.ts";
import { inflateKernels } from "./kernel/deflated.ts";
import { Index, type IndexOptions } from "./search/open-index.ts";
import type { Document } from "./search/types.ts";
import { openHttp } from "./storage/http.ts";
import type { Storage } from "./storage/types.ts";

export type { AuditResult } from "./catalog/types.ts";
export { type ErrorCode, PigeonholeError } from "./errors.ts";
export { LIMITS } from "./limits.ts";
export { parseJson, stringifyJson } from "./schema/json.ts";
export type { Field, FieldType, Schema } from "./schema/types.ts";
export type { About, ValueSummary } from "./search/about.ts";
export type { IndexInfo, Verification } from "./search/info.ts";
export type { Index, IndexOptions as OpenOptions } from "./search/open-index.ts";
export type * from "./search/types.ts";
export type { Storage } from "./storage/types.ts";

/** A phone closes a tab long before it holds as much as a server's cache. */
const CACHE_MB = 64;

/**
 * Opens the index at an `http(s)://` address, or at one relative to the page. `Doc` is the type of its documents.
 *
 *     const index = await open("/search/index");
 */
export async function open<Doc = Document>(
  location: string | URL | Storage,
  options: IndexOptions = {},
): Promise<Index<Doc>> {
  const storage = typeof location === "string" || location instanceof URL ? openHttp(addressOf(location)) : location;
  await inflateKernels();
  return Index.open(storage, { ...options, cacheMb: options.cacheMb ?? CACHE_MB });
}

function addressOf(location: string | URL): string {
  const base = globalThis.document?.baseURI ?? globalThis.location?.href;
  const url = URL.canParse(location, base) ? new URL(location, base) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url.href;
  throw new PigeonholeError(
    "usage",
    "A browser reads an index only from an http(s):// address. Put its folder on a web server that serves byte ranges.",
  );
}
