import { PigeonholeError } from "../errors.ts";
import { backOff, type Timing } from "./backoff.ts";
import { joinChunks } from "./chunks.ts";
import { shortFile } from "./failures.ts";

/** How long to keep trying a bucket or server. */
export interface Patience extends Timing {
  attempts?: number;
  /** An attempt is dropped after so long without a sign of life. */
  idleMs?: number;
}

const ATTEMPTS = 8;
const IDLE_MS = 15_000;
const FIRST_WAIT_MS = 100;
/** Sending gives no sign of life, so it is allowed the time that this many bytes a millisecond would take. */
const SLOWEST_UPLOAD = 32;

export interface Attempt {
  signal: AbortSignal;
  /** Puts off the time-out. */
  alive(): void;
}

/** A failure that may pass. Its message is our own: a server's or a library's can hold a key or a signed address. */
export class Hiccup extends Error {}

/** Runs a request until it succeeds, fails with a `PigeonholeError` or has had all its attempts. */
export async function persist<T>(
  action: string,
  patience: Patience,
  request: (attempt: Attempt) => Promise<T>,
  sentBytes = 0,
): Promise<T> {
  const { attempts = ATTEMPTS, idleMs = IDLE_MS } = patience;
  const allowedMs = idleMs + sentBytes / SLOWEST_UPLOAD;
  for (let attempt = 0; ; attempt++) {
    const controller = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const alive = () => {
      clearTimeout(timer);
      timer = setTimeout(() => controller.abort(), allowedMs);
    };
    try {
      alive();
      return await request({ signal: controller.signal, alive });
    } catch (error) {
      if (error instanceof PigeonholeError) throw error;
      if (attempt + 1 >= attempts) {
        const cause = controller.signal.aborted ? `no answer within ${Math.round(allowedMs)} ms` : describe(error);
        throw new PigeonholeError(
          "storage",
          `Cannot ${action} after ${attempts} attempts: ${cause}. Check the address and the network, or try again later.`,
        );
      }
    } finally {
      clearTimeout(timer);
    }
    await backOff(attempt, FIRST_WAIT_MS, patience);
  }
}

function describe(error: unknown): string {
  if (error instanceof Hiccup) return error.message;
  const { code, cause } = error as { code?: unknown; cause?: { code?: unknown } };
  const name = cause?.code ?? code;
  return typeof name === "string" ? `the connection failed (${name})` : "the connection failed";
}

export function mayPass(status: number): boolean {
  return status === 408 || status === 429 || (status >= 500 && status !== 501);
}

/** A response's whole body, which must have the expected length if one is known. */
export async function receive(
  body: AsyncIterable<Uint8Array>,
  attempt: Attempt,
  expected?: number,
): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of body) {
    attempt.alive();
    chunks.push(chunk);
    length += chunk.length;
    if (expected !== undefined && length > expected) break;
  }
  if (expected !== undefined && length !== expected) throw new Hiccup(`the reply had ${length} bytes, not ${expected}`);
  return joinChunks(chunks);
}

export interface RangeReply {
  status: number | undefined;
  /** A browser hides this from another origin unless the server exposes it. */
  range?: string | null;
  encoding?: string | null;
  length?: number;
}

/** Refuses a reply to a range request whose body would be other bytes than those asked for. */
export function checkRange(location: string, name: string, start: number, end: number, reply: RangeReply): void {
  const unfit = (fault: string, advice: string) =>
    new PigeonholeError("storage", `The server of ${location}/${name} ${fault}. ${advice}.`);
  if (reply.encoding && reply.encoding !== "identity") {
    throw unfit("compresses byte ranges, which moves every offset", "Turn compression off for the index's files");
  }
  if (reply.status !== 206) {
    // A server may answer a request for all of a file with just the file.
    if (start === 0 && reply.length === end) return;
    throw unfit("ignores Range requests and sends whole files", "Use a server that supports byte ranges");
  }
  const range = /^bytes (\d+)-(\d+)\/(\d+|\*)$/.exec(reply.range ?? "");
  if (!range) return;
  if (Number(range[3]) < end) throw shortFile(location, name, end);
  if (Number(range[1]) !== start || Number(range[2]) !== end - 1) {
    throw unfit("answers a Range request with other bytes", "Use a server that supports byte ranges");
  }
}
