import { PigeonholeError } from "../errors.ts";
import { isInBucket, openFile } from "./access.ts";
import type { InputFile } from "./inputs.ts";

/** Counts the bytes of a file that have been read, before unpacking. */
export interface Meter {
  bytes: number;
}

const GZIP_MAGIC = [0x1f, 0x8b];
/** Enough for any file's signature, and to tell text from what is not. */
const HEAD_BYTES = 512;
const BUCKET_CHUNK_BYTES = 8 * 1024 * 1024;

/**
 * A file's bytes, unpacked if it is gzip. The first chunk has `HEAD_BYTES`, if the file has.
 * A chunk is valid until the next is asked for.
 */
export async function* fileChunks(file: InputFile, chunkBytes: number, meter: Meter): AsyncGenerator<Uint8Array> {
  const chunks = withHead(storedChunks(file, chunkBytes, meter));
  try {
    const { value: head } = await chunks.next();
    if (!head) return;
    if (GZIP_MAGIC.every((byte, at) => head[at] === byte)) {
      yield* withHead(unpacked(file, head, chunks, chunkBytes));
    } else {
      yield head;
      yield* chunks;
    }
  } finally {
    await chunks.return(undefined);
  }
}

async function* storedChunks(input: InputFile, chunkBytes: number, meter: Meter): AsyncGenerator<Uint8Array> {
  const { path, data, range } = input;
  if (typeof data !== "number") return yield* data.chunks(chunkBytes);
  const file = await openFile(path);
  try {
    const spare = Buffer.allocUnsafe(Math.min(data, chunkBytes));
    for (let [start, last] = range ?? [0, data]; start < last; ) {
      const end = Math.min(last, start + (start > 0 && isInBucket(path) ? BUCKET_CHUNK_BYTES : chunkBytes));
      const bytes = await file.read(start, end, spare);
      for (let at = 0; at < bytes.length; at += chunkBytes) {
        const chunk = bytes.subarray(at, at + chunkBytes);
        meter.bytes += chunk.length;
        yield chunk;
      }
      start = end;
    }
  } finally {
    await file.close();
  }
}

async function* withHead(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array, undefined> {
  let head: Uint8Array | undefined = new Uint8Array(0);
  for await (const chunk of chunks) {
    if (head && head.length + chunk.length < HEAD_BYTES) {
      head = Buffer.concat([head, chunk]);
      continue;
    }
    yield head?.length ? Buffer.concat([head, chunk]) : chunk;
    head = undefined;
  }
  if (head?.length) yield head;
}

async function* unpacked(
  file: InputFile,
  head: Uint8Array,
  rest: AsyncIterable<Uint8Array>,
  chunkBytes: number,
): AsyncGenerator<Uint8Array> {
  const [{ createGunzip }, { pipeline }] = await Promise.all([import("node:zlib"), import("node:stream")]);
  async function* copies(): AsyncGenerator<Uint8Array> {
    yield Buffer.from(head);
    for await (const chunk of rest) yield Buffer.from(chunk);
  }
  // Room for a few chunks lets zlib's thread work ahead while this one indexes.
  const options = { chunkSize: chunkBytes, readableHighWaterMark: 4 * chunkBytes };
  try {
    yield* pipeline(copies, createGunzip(options), () => {});
  } catch (cause) {
    if (!(cause as NodeJS.ErrnoException).code?.startsWith("Z_")) throw cause;
    const message = `${file.path} is damaged or cut short, and cannot be unpacked: ${(cause as Error).message}.`;
    throw new PigeonholeError("input", message, { cause });
  }
}
