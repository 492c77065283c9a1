import { PigeonholeError } from "../errors.ts";
import type { Storage, WritableStorage } from "./types.ts";

/** Opens a path or a `file://`, `s3://`, `s3a://` or `http(s)://` address for reading. Touches nothing yet. */
export async function openStorage(location: string): Promise<Storage> {
  const kind = kindOf(location);
  if (kind === "s3") return (await import("./s3.ts")).openS3(location);
  if (kind === "http") return (await import("./http.ts")).openHttp(location);
  const folder = await folderOf(location);
  return new (await import("./file.ts")).FileStorage(folder);
}

/** Opens a path or a `file://`, `s3://` or `s3a://` address for reading and writing. Creates nothing yet. */
export async function openWritableStorage(location: string): Promise<WritableStorage> {
  const kind = kindOf(location);
  if (kind === "s3") return (await import("./s3.ts")).openS3(location);
  if (kind === "http") {
    throw new PigeonholeError("usage", "An http(s):// location is read-only. Write to the folder or bucket behind it.");
  }
  const folder = await folderOf(location);
  return new (await import("./writable-file.ts")).WritableFileStorage(folder);
}

// No message here repeats the location, which may hold a password.
function kindOf(location: string): "file" | "s3" | "http" {
  const advice = "Give a path, or a file://, s3://, s3a:// or http(s):// address.";
  if (location === "") throw new PigeonholeError("usage", `The location of the index is empty. ${advice}`);
  const scheme = /^([a-z][a-z0-9+.-]+):\/\//i.exec(location)?.[1].toLowerCase() ?? "file";
  if (scheme === "file") return "file";
  if (scheme === "s3" || scheme === "s3a") return "s3";
  if (scheme === "http" || scheme === "https") return "http";
  throw new PigeonholeError("usage", `A location cannot start with ${scheme}://. ${advice}`);
}

async function folderOf(location: string): Promise<string> {
  if (!/^file:\/\//i.test(location)) return location;
  const { fileURLToPath } = await import("node:url");
  try {
    return fileURLToPath(location);
  } catch {
    throw new PigeonholeError(
      "usage",
      "The location is not a valid file address. Write file:///folder, or just the path.",
    );
  }
}
