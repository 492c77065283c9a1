// The flags of `search` and `export`, and the request and the open index that they stand for.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Index } from "../search/open-index.ts";
import type { Dsl, SearchRequest, SortInput } from "../search/types.ts";
import { json, names, wholeNumber } from "./arguments.ts";
import { type CommonFlags, usageError } from "./program.ts";

const DEFAULT_DISK_CACHE_MB = 1024;

export interface OpenFlags extends CommonFlags {
  at?: number;
  cache?: number;
  diskCache?: string;
  diskCacheMb?: number;
}

export interface QueryFlags extends OpenFlags, Pick<SearchRequest, "syntax" | "searchFields" | "prefix" | "fields"> {
  dsl?: Dsl;
  filter?: Dsl[];
  sort?: SortInput[];
}

export function withVersionOption(reader: Command): Command {
  return reader.option("--at <version>", "default: the current version", wholeNumber);
}

export function withQueryOptions(reader: Command): Command {
  reader
    .optionsGroup("Query:")
    .addOption(new Option("--syntax <name>", "default: query").choices(["query", "plain", "postfix"]))
    .option("--dsl <json>", "a query in the OpenSearch DSL, in place of a string", json)
    .option("--filter <filter>", "FIELD=VALUE, or DSL as JSON; may be repeated", filters)
    .option("--search-fields <fields>", "the only fields that the query may reach", names)
    .option("--prefix", "the last word is unfinished")
    .optionsGroup("Reading:");
  return withVersionOption(reader)
    .option("--cache <mb>", "memory for what has been read; default: up to 1536", wholeNumber)
    .option("--disk-cache <folder>", "keep what is read from S3 or HTTP there, for later commands")
    .option("--disk-cache-mb <mb>", `the size of that folder; default: ${DEFAULT_DISK_CACHE_MB}`, wholeNumber)
    .optionsGroup("Hits:")
    .option("--fields <fields>", "the stored fields to give, between commas; '' gives ids and scores", names)
    .option("--sort <fields>", "FIELD, FIELD:desc or -FIELD, between commas, or JSON", sorts);
}

function filters(text: string, earlier: Dsl[] = []): Dsl[] {
  if (/^\s*[[{]/.test(text)) return earlier.concat(json(text) as Dsl | Dsl[]);
  const [, field, value] = /^([^=]*[^=<>!])=(.*)$/s.exec(text) ?? [];
  if (field === undefined) throw new InvalidArgumentError("It must be FIELD=VALUE, or DSL as JSON.");
  return [...earlier, { term: { [field]: value } }];
}

function sorts(text: string, earlier: SortInput[] = []): SortInput[] {
  if (/^\s*[[{]/.test(text)) return earlier.concat(json(text) as SortInput | SortInput[]);
  return [...earlier, ...names(text).map(sortOf)];
}

function sortOf(key: string): SortInput {
  const [, field, order] = /^(.+):(asc|desc)$/s.exec(key) ?? [];
  if (order) return { [field]: order as "asc" | "desc" };
  return key.startsWith("-") ? { [key.slice(1)]: "desc" } : key;
}

/** A query may be several arguments, which are its words. */
export function requestOf(words: string[], flags: QueryFlags): SearchRequest {
  const { dsl, syntax, searchFields, prefix, filter, fields, sort } = flags;
  if (dsl !== undefined && words.length > 0) throw usageError("Give a query or --dsl, not both.");
  const query = words.length > 0 ? words.join(" ") : dsl;
  return withoutUndefined({ query, syntax, searchFields, prefix, filter, fields, sort });
}

export function withoutUndefined(request: SearchRequest): SearchRequest {
  return Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined));
}

export async function withIndex<Result>(
  location: string,
  { at, cache, diskCache: folder, diskCacheMb }: OpenFlags,
  work: (index: Index) => Promise<Result>,
): Promise<Result> {
  if (diskCacheMb !== undefined && folder === undefined) throw usageError("--disk-cache-mb needs --disk-cache.");
  const diskCache = folder === undefined ? undefined : { folder, mb: diskCacheMb ?? DEFAULT_DISK_CACHE_MB };
  const { open } = await import("../reader.ts");
  const index = await open(location, { at, cacheMb: cache, diskCache });
  try {
    return await work(index);
  } finally {
    await index.close();
  }
}
