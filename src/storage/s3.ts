import type { Readable } from "node:stream";
import {
  GetObjectCommand,
  type GetObjectCommandOutput,
  ListMultipartUploadsCommand,
  ListObjectsV2Command,
  PutObjectCommand,
} from "@aws-sdk/client-s3";
import { conditionsUnsupported, missingFile, PutFailure, shortFile } from "./failures.ts";
import { mapInParallel } from "./parallel.ts";
import { checkRange, type Patience, receive } from "./remote.ts";
import { type Bucket, connect, Refusal, refused } from "./s3-bucket.ts";
import { abortUpload, removeObject, S3Upload } from "./s3-upload.ts";
import type { Condition, ListedFile, WritableStorage } from "./types.ts";

/** Reads and writes an index in a bucket, with the credentials, region and endpoint that the AWS SDK finds. */
export async function openS3(address: string, patience: Patience = {}): Promise<WritableStorage> {
  const bucket = await connect(address, patience);
  return {
    location: bucket.location,
    read: (name, start, end) => read(bucket, name, start, end),
    get: (name) => get(bucket, name),
    create: async (name) => new S3Upload(bucket, name),
    put: (name, bytes, condition) => put(bucket, name, bytes, condition),
    list: (prefix) => list(bucket, prefix),
    // One request a file, since not every store has bulk delete.
    remove: async (names) => void (await mapInParallel(names, (name) => removeObject(bucket, name))),
    unfinished: () => unfinished(bucket),
    close: async () => bucket.client.destroy(),
  };
}

function download(
  bucket: Bucket,
  name: string,
  Range?: string,
  check?: (reply: GetObjectCommandOutput) => void,
): Promise<{ bytes: Uint8Array; tag: string }> {
  return bucket.call("read", name, async (object, attempt) => {
    const reply = await bucket.client.send(new GetObjectCommand({ ...object, Range }), { abortSignal: attempt.signal });
    const body = reply.Body as Readable;
    attempt.signal.addEventListener("abort", () => body.destroy());
    try {
      check?.(reply);
      return { bytes: await receive(body, attempt, reply.ContentLength), tag: reply.ETag ?? "" };
    } finally {
      body.destroy();
    }
  });
}

async function read(bucket: Bucket, name: string, start: number, end: number): Promise<Uint8Array> {
  if (start === end) return new Uint8Array(0);
  const { location } = bucket;
  const { bytes } = await download(bucket, name, `bytes=${start}-${end - 1}`, (reply) =>
    checkRange(location, name, start, end, {
      status: reply.$metadata.httpStatusCode,
      range: reply.ContentRange,
      length: reply.ContentLength,
    }),
  ).catch((error) => {
    if (refused(error, "NoSuchKey")) throw missingFile(location, name);
    throw refused(error, 416) ? shortFile(location, name, end) : error;
  });
  if (bytes.length !== end - start) throw shortFile(location, name, end);
  return bytes;
}

function get(bucket: Bucket, name: string): ReturnType<WritableStorage["get"]> {
  return download(bucket, name).catch((error) => {
    if (refused(error, "NoSuchKey")) return undefined;
    throw error;
  });
}

async function put(bucket: Bucket, name: string, Body: Uint8Array, condition?: Condition): Promise<boolean> {
  const headers = condition && ("tag" in condition ? { IfMatch: condition.tag } : { IfNoneMatch: "*" });
  let attempts = 0;
  try {
    await bucket.call(
      "write",
      name,
      (object, { signal }) => {
        attempts++;
        // The header keeps a CDN in front of the bucket from serving a stale CURRENT.
        const command = new PutObjectCommand({ ...object, ...headers, Body, CacheControl: "no-cache" });
        return bucket.client.send(command, { abortSignal: signal });
      },
      Body.length,
    );
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (condition && (refused(error, 412) || refused(error, "NoSuchKey"))) return false;
    const failure =
      condition && refused(error, 501) ? conditionsUnsupported(bucket.location, "does not support") : error;
    // An earlier attempt may have succeeded unheard.
    throw attempts === 1 ? new PutFailure("none", failure) : failure;
  }
}

async function* list(bucket: Bucket, prefix: string): AsyncIterable<ListedFile> {
  let ContinuationToken: string | undefined;
  do {
    const page = await bucket.call("list", prefix, ({ Bucket, Key }, { signal }) =>
      bucket.client.send(new ListObjectsV2Command({ Bucket, Prefix: Key, ContinuationToken }), { abortSignal: signal }),
    );
    for (const { Key = "", Size = 0, LastModified = new Date() } of page.Contents ?? []) {
      // Consoles and Hadoop mark a folder with an empty object.
      if (Key.endsWith("/") && Size === 0) continue;
      yield { name: Key.slice(bucket.prefix.length), bytes: Size, modifiedMs: LastModified.getTime() };
    }
    ContinuationToken = page.NextContinuationToken;
  } while (ContinuationToken);
}

async function* unfinished(bucket: Bucket): ReturnType<NonNullable<WritableStorage["unfinished"]>> {
  let after: { KeyMarker?: string; UploadIdMarker?: string } | undefined = {};
  while (after) {
    const markers: object = after;
    const page = await bucket
      .call("list", "", ({ Bucket, Key }, { signal }) =>
        bucket.client.send(new ListMultipartUploadsCommand({ Bucket, Prefix: Key, ...markers }), {
          abortSignal: signal,
        }),
      )
      .catch((error) => {
        // This listing needs a permission of its own. Without it, a lifecycle rule must do the job.
        if (refused(error, 403) || refused(error, 501)) return undefined;
        throw error;
      });
    for (const { Key = "", UploadId = "", Initiated = new Date() } of page?.Uploads ?? []) {
      const name = Key.slice(bucket.prefix.length);
      yield { name, modifiedMs: Initiated.getTime(), abort: () => abortUpload(bucket, name, UploadId) };
    }
    after = page?.IsTruncated ? { KeyMarker: page.NextKeyMarker, UploadIdMarker: page.NextUploadIdMarker } : undefined;
  }
}
