import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { quoted } from "../schema/values.ts";
import { badRequest, Refusal } from "./failures.ts";

const UTF8 = new TextDecoder("utf-8", { fatal: true });

/**
 * A request's body, of at most `most` bytes both as it is sent and unpacked.
 * `reserve` is told of bytes before they are kept, and may throw.
 */
export function readBody(request: IncomingMessage, most: number, reserve: (bytes: number) => void): Promise<string> {
  return new Promise((resolve, reject) => {
    const { "content-length": length, "content-encoding": encoding = "identity" } = request.headers;
    if (Number(length) > most) throw tooLarge(most);
    const isPacked = encoding.toLowerCase() === "gzip";
    if (!isPacked && encoding !== "identity") {
      throw badRequest(`The Content-Encoding ${quoted(encoding)} is not supported. Send gzip, or the plain body.`);
    }
    const chunks: Buffer[] = [];
    let bytes = 0;
    const fail = (error: unknown): void => {
      chunks.length = 0;
      request.off("data", take).off("end", finish);
      reject(error);
    };
    const take = (chunk: Buffer): void => {
      try {
        bytes += chunk.length;
        if (bytes > most) throw tooLarge(most);
        reserve(chunk.length);
        chunks.push(chunk);
      } catch (error) {
        fail(error);
      }
    };
    const finish = (): void => {
      try {
        const whole = chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
        resolve(isPacked && bytes > 0 ? unpack(whole, most, reserve) : decode(whole));
      } catch (error) {
        reject(error);
      }
    };
    request.on("data", take).on("end", finish);
    request.on("error", () => fail(badRequest("The body was cut short.")));
  });
}

/** Bodies are unpacked one at a time, so that only one is ever held before it is reserved. */
let unpacking: Promise<unknown> = Promise.resolve();

async function unpack(packed: Buffer, most: number, reserve: (bytes: number) => void): Promise<string> {
  const turn = unpacking.then(() => promisify(gunzip)(packed, { maxOutputLength: most }));
  unpacking = turn.then(ignore, ignore);
  const bytes = await turn.catch((error) => {
    throw error.code === "ERR_BUFFER_TOO_LARGE" ? tooLarge(most) : badRequest("The body is not valid gzip.");
  });
  reserve(bytes.length);
  return decode(bytes);
}

function ignore(): void {}

function decode(bytes: Buffer): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    throw badRequest("The body is not valid UTF-8.");
  }
}

function tooLarge(most: number): Refusal {
  const message = `The body is past the limit of ${most / 2 ** 20} MB. Split it, or raise the server's --max-body.`;
  return new Refusal(413, "content_too_long_exception", message);
}
