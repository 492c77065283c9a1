import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { canStartThreads } from "../build/lanes.ts";
import { decodeFailure } from "../build/messages.ts";
import { Share } from "./share.ts";

/** Another thread costs its start, which takes this much input to repay. */
const BYTES_PER_THREAD = 2 * 1024 * 1024;

/** A `Share` on this thread or on another. Await each call before the next. */
export type Thread = Pick<Share, keyof Share>;

export interface Call {
  method: keyof Share;
  argument?: unknown;
}

/** Divides the parts into runs, each with a thread. The first has the calling thread. */
export function divide<Item>(parts: Item[], threads: number, bytes: number): { thread: Thread; parts: Item[] }[] {
  const repaid = canStartThreads() ? Math.ceil(bytes / BYTES_PER_THREAD) : 1;
  const count = Math.max(1, Math.min(threads, parts.length, repaid));
  return Array.from({ length: count }, (_, number) => ({
    thread: number === 0 ? new Share() : startThread(),
    parts: parts.slice(...[number, number + 1].map((edge) => Math.floor((edge * parts.length) / count))),
  }));
}

/** As `Promise.all`, but it leaves nothing running, and the failure is the first in order, not in time. */
export async function allEnded<Result>(calls: Promise<Result>[]): Promise<Result[]> {
  return (await Promise.allSettled(calls)).map((outcome) => {
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  });
}

function startThread(): Thread {
  // The bundle puts the worker beside this code.
  const worker = new Worker(new URL("./pigeonhole-hadoop-worker.js", import.meta.url), { execArgv: [] });
  const died = once(worker, "exit").then(() => Promise.reject(new Error("A thread stopped.")));
  died.catch(() => {});
  const send = async (method: keyof Share, argument?: unknown) => {
    worker.postMessage({ method, argument } satisfies Call);
    const [{ result, failure }] = await Promise.race([once(worker, "message"), died]);
    if (failure) throw decodeFailure(failure);
    return result;
  };
  return {
    write: (writing) => send("write", writing),
    open: (files) => send("open", files),
    find: (term) => send("find", term),
    answer: (query) => send("answer", query),
    close: async () => void (await worker.terminate()),
  };
}
