// What a client is told when its request fails.
import { PigeonholeError } from "../errors.ts";
import { describe } from "./rpc.ts";
import type { Reply } from "./types.ts";

/** A failure whose message is fit for the client. `type` is OpenSearch's name for its kind. */
export class Refusal extends Error {
  readonly status: number;
  readonly type: string;
  readonly headers: Record<string, string> | undefined;

  constructor(status: number, type: string, message: string, headers?: Record<string, string>) {
    super(message);
    this.status = status;
    this.type = type;
    this.headers = headers;
  }
}

export function badRequest(message: string): Refusal {
  return new Refusal(400, "illegal_argument_exception", message);
}

export function overloaded(what: string): Refusal {
  const message = `The server has too many ${what}. Try again shortly.`;
  return new Refusal(429, "rejected_execution_exception", message, { "retry-after": "1" });
}

export function outOfTime(ms: number): Refusal {
  return new Refusal(504, "timeout_exception", `The search ran out of its ${ms} ms. Narrow the query.`);
}

/** In OpenSearch's shape, or with `native` in the library's. The server's own faults name paths, so they are logged. */
export function failureReply(error: unknown, native = false): Reply & { body: string } {
  const shown = shownAsItIs(error, native);
  const { status, type, message: reason, headers } = shown ?? inGeneralWords(error);
  const body = native ? { error: reason } : { error: { root_cause: [{ type, reason }], type, reason }, status };
  const isDamaged = error instanceof PigeonholeError && error.code === "damaged";
  return { status, body: JSON.stringify(body), headers, faults: shown ? undefined : [describe(error)], isDamaged };
}

function shownAsItIs(error: unknown, native: boolean): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (!(error instanceof PigeonholeError && error.code === "query")) return undefined;
  return new Refusal(400, "parsing_exception", native ? error.message : inOpenSearchWords(error.message));
}

function inOpenSearchWords(message: string): string {
  return message.replaceAll('"searchAfter"', '"search_after"').replace('"offset" plus "top"', '"from" plus "size"');
}

function inGeneralWords(error: unknown): Refusal {
  const code = error instanceof PigeonholeError ? error.code : undefined;
  const advice = "The server's log has the cause.";
  if (code === "storage") return new Refusal(503, "io_exception", `The index cannot be read just now. ${advice}`);
  if (code === "damaged") return new Refusal(500, "corrupt_index_exception", `The index is damaged. ${advice}`);
  return new Refusal(500, "exception", `The server failed. ${advice}`);
}
