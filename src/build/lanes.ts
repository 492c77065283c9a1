import { existsSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { transferables } from "../sources/render.ts";
import { type Command, decodeFailure, type Reply, type WorkerData } from "./messages.ts";
import type { NumberedBatch, TaskResult } from "./task.ts";

/** The package has it beside this code. A program that has bundled the package does not, and indexes on one thread. */
function workerFile(): URL {
  return new URL("./pigeonhole-worker.js", import.meta.url);
}

export function canStartThreads(): boolean {
  return import.meta.url !== undefined && existsSync(workerFile());
}

/** A task on this thread or on another. */
export interface Lane {
  /** If `isLastUse`, the batch's buffers may be taken from the caller. */
  add(numbered: NumberedBatch, isLastUse: boolean): Promise<void>;
  finish(): Promise<TaskResult>;
  abort(): Promise<void>;
  close?(): void;
}

/** A task on a thread of its own. Unlike a `Task`, it takes further calls before the earlier ones have ended. */
export class ThreadLane implements Lane {
  readonly #worker: Worker;
  readonly #waiting: ((reply: Reply) => void)[] = [];
  #death: Error | undefined;

  constructor(workerData: WorkerData) {
    // Inherited flags such as --input-type would keep the thread from starting.
    this.#worker = new Worker(workerFile(), { workerData, execArgv: [] });
    this.#worker.on("message", (reply: Reply) => this.#waiting.shift()?.(reply));
    this.#worker.on("error", (error: Error) => this.#die(error));
    this.#worker.on("exit", () => this.#die(new Error("An indexing thread stopped.")));
  }

  #die(error: Error): void {
    this.#death ??= error;
    for (const answer of this.#waiting.splice(0)) answer({ failure: { error: this.#death } });
  }

  async #send(command: Command, moved: ArrayBuffer[] = []): Promise<Reply> {
    if (this.#death) throw this.#death;
    this.#worker.postMessage(command, moved);
    const reply = await new Promise<Reply>((answer) => this.#waiting.push(answer));
    if (reply.failure) throw decodeFailure(reply.failure);
    return reply;
  }

  async add(numbered: NumberedBatch, isLastUse: boolean): Promise<void> {
    await this.#send({ kind: "add", numbered }, isLastUse ? transferables(numbered.batch) : []);
  }

  async finish(): Promise<TaskResult> {
    return (await this.#send({ kind: "finish" })).result as TaskResult;
  }

  async abort(): Promise<void> {
    await this.#send({ kind: "abort" }).catch(() => {});
  }

  close(): void {
    this.#worker.unref();
    void this.#worker.terminate();
  }
}
