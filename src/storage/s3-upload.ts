import {
  AbortMultipartUploadCommand,
  type CompletedPart,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  DeleteObjectCommand,
  HeadObjectCommand,
  PutObjectCommand,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import { joinChunks } from "./chunks.ts";
import { removedWhileWriting } from "./failures.ts";
import { type Bucket, refused } from "./s3-bucket.ts";
import type { Upload } from "./types.ts";

const PART_BYTES = 8 * 1024 * 1024;
const PARTS_IN_FLIGHT = 3;

/** S3 takes 10,000 parts, so those of a very large file must grow. Some stores want them equal, so they do so late. */
function partBytes(partsSent: number): number {
  return PART_BYTES * 2 ** Math.max(0, Math.floor(partsSent / 1000) - 3);
}

/** Sends a file as it is written, holding a few parts at most. A file smaller than a part takes one request. */
export class S3Upload implements Upload {
  private readonly bucket: Bucket;
  private readonly name: string;
  private readonly chunks: Uint8Array[] = [];
  private buffered = 0;
  private uploadId: string | undefined;
  private readonly parts: Promise<CompletedPart>[] = [];
  private mayExist = false;

  constructor(bucket: Bucket, name: string) {
    this.bucket = bucket;
    this.name = name;
  }

  write(bytes: Uint8Array): Promise<void> {
    const copy = new Uint8Array(bytes);
    return this.orAbort(async () => {
      for (let rest = copy; rest.length > 0; ) {
        const room = partBytes(this.parts.length) - this.buffered;
        const taken = rest.subarray(0, room);
        this.chunks.push(taken);
        this.buffered += taken.length;
        rest = rest.subarray(room);
        if (taken.length === room) await this.sendPart();
      }
    });
  }

  finish(): Promise<void> {
    return this.orAbort(() => (this.uploadId === undefined ? this.sendWhole() : this.complete()));
  }

  async abort(): Promise<void> {
    this.take();
    await Promise.allSettled(this.parts);
    const { bucket, name, uploadId, mayExist } = this;
    this.uploadId = undefined;
    this.mayExist = false;
    if (uploadId !== undefined) await abortUpload(bucket, name, uploadId).catch(() => {});
    if (mayExist) await removeObject(bucket, name).catch(() => {});
  }

  private async orAbort(step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      await this.abort();
      throw refused(error, "NoSuchUpload") ? removedWhileWriting(`${this.bucket.location}/${this.name}`) : error;
    }
  }

  private take(): Uint8Array {
    this.buffered = 0;
    return joinChunks(this.chunks.splice(0));
  }

  private async sendWhole(): Promise<void> {
    const { bucket, name } = this;
    const Body = this.take();
    this.mayExist = true;
    await bucket.call(
      "write",
      name,
      (object, { signal }) => bucket.client.send(new PutObjectCommand({ ...object, Body }), { abortSignal: signal }),
      Body.length,
    );
  }

  private async sendPart(): Promise<void> {
    const { bucket, name } = this;
    this.uploadId ??= await bucket.call("write", name, async (object, { signal }) => {
      return (await bucket.client.send(new CreateMultipartUploadCommand(object), { abortSignal: signal })).UploadId;
    });
    await this.parts.at(-PARTS_IN_FLIGHT);
    const part = { UploadId: this.uploadId, PartNumber: this.parts.length + 1, Body: this.take() };
    const sent = bucket.call(
      "write",
      name,
      async (object, { signal }) => {
        const { ETag } = await bucket.client.send(new UploadPartCommand({ ...object, ...part }), {
          abortSignal: signal,
        });
        return { ETag, PartNumber: part.PartNumber };
      },
      part.Body.length,
    );
    // Its failure is thrown where it is awaited, by a later part or by `finish`.
    sent.catch(() => {});
    this.parts.push(sent);
  }

  private async complete(): Promise<void> {
    const { bucket, name } = this;
    if (this.buffered > 0) await this.sendPart();
    const upload = { UploadId: this.uploadId, MultipartUpload: { Parts: await Promise.all(this.parts) } };
    this.mayExist = true;
    try {
      await bucket.call(
        "write",
        name,
        (object, { signal }) =>
          bucket.client.send(new CompleteMultipartUploadCommand({ ...object, ...upload }), { abortSignal: signal }),
        // Joining the parts can take the store minutes.
        PART_BYTES,
      );
    } catch (error) {
      if (!refused(error, "NoSuchUpload")) throw error;
      // An attempt whose reply was lost may have completed it. Nobody else writes this name.
      await bucket
        .call("write", name, (object, { signal }) =>
          bucket.client.send(new HeadObjectCommand(object), { abortSignal: signal }),
        )
        .catch((failure) => {
          throw refused(failure, 404) ? error : failure;
        });
    }
    this.uploadId = undefined;
  }
}

export async function abortUpload(bucket: Bucket, name: string, UploadId: string): Promise<void> {
  try {
    await bucket.call("abandon", name, (object, { signal }) =>
      bucket.client.send(new AbortMultipartUploadCommand({ ...object, UploadId }), { abortSignal: signal }),
    );
  } catch (error) {
    if (!refused(error, "NoSuchUpload")) throw error;
  }
}

export async function removeObject(bucket: Bucket, name: string): Promise<void> {
  try {
    await bucket.call("remove", name, (object, { signal }) =>
      bucket.client.send(new DeleteObjectCommand(object), { abortSignal: signal }),
    );
  } catch (error) {
    if (!refused(error, "NoSuchKey")) throw error;
  }
}
