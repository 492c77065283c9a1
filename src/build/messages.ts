// What passes between a build and its threads.
import { type ErrorCode, PigeonholeError } from "../errors.ts";
import { BadRecord } from "../split/problems.ts";
import type { NumberedBatch, TaskOptions, TaskResult } from "./task.ts";

export interface WorkerData {
  location: string;
  options: TaskOptions;
}

export type Command = { kind: "add"; numbered: NumberedBatch } | { kind: "finish" } | { kind: "abort" };

/** An error, with what posting it would strip. */
interface Failure {
  error: Error;
  code?: ErrorCode;
  record?: Pick<BadRecord, "line" | "details">;
}

export interface Reply {
  result?: TaskResult;
  failure?: Failure;
}

export function encodeFailure(thrown: unknown): Failure {
  const { message, stack } = thrown as Error;
  const error = Object.assign(new Error(message), { stack });
  if (thrown instanceof BadRecord) return { error, record: { line: thrown.line, details: thrown.details } };
  return { error, code: thrown instanceof PigeonholeError ? thrown.code : undefined };
}

export function decodeFailure({ error, code, record }: Failure): Error {
  if (record) return new BadRecord(record.line, error.message, record.details);
  return code ? new PigeonholeError(code, error.message) : error;
}
