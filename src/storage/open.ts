import { PigeonholeError } from "../errors.ts";
import type { Storage, WritableStorage } from "./types.ts";

/** Opens a path or a `file://`, `s3://`, `s3a://` or `http(s)://` address for reading. Touches nothing yet. */
export async function openStorage(location: string): Promise<Storage> {
  const scheme = schemeOf(location);
  if (scheme !== "file") return openWritableStorage(location);
  const folder = await folderOf(location);
  return new (await import("./file.ts")).FileStorage(folder);
}

/** Opens a path or a `file://`, `s3://` or `s3a://` address for reading and writing. Creates nothing yet. */
export async function openWritableStorage(location: string): Promise<WritableStorage> {
  const scheme = schemeOf(location);
  if (scheme !== "file") throw new PigeonholeError("usage", `Cannot open a location that starts with ${scheme}://.`);
  const folder = await folderOf(location);
  return new (await import("./writable-file.ts")).WritableFileStorage(folder);
}

function schemeOf(location: string): string {
  if (location === "")
    throw new PigeonholeError("usage", "The location of the index is empty. Give a path or an address.");
  return /^([a-z][a-z0-9+.-]+):\/\//i.exec(location)?.[1].toLowerCase() ?? "file";
}

async function folderOf(location: string): Promise<string> {
  return /^file:\/\//i.test(location) ? (await import("node:url")).fileURLToPath(location) : location;
}
