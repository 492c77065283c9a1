import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Replies, Requests, Setup } from "./protocol.ts";

export interface Child {
  ask<Op extends keyof Requests>(op: Op, request: Requests[Op]): Promise<Replies[Op]>;
  stop(): Promise<void>;
}

/** Starts an engine. Its stderr is shown only if it fails. It also ends with the driver, when its stdin closes. */
export function startChild(name: string, [command, ...args]: string[], setup: Setup): Child {
  const child = spawn(command, [...args, JSON.stringify(setup)]);
  const closed = once(child, "close");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let errors = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    errors += text;
  });
  // A write to an engine that has died is reported by `ask`, with the cause.
  child.stdin.on("error", () => {});
  return {
    async ask(op, request) {
      child.stdin.write(`${JSON.stringify({ op, ...request })}\n`);
      const { done, value } = await lines.next();
      if (!done) return JSON.parse(value);
      const [status, signal] = await closed;
      throw new Error(`${name} ended (${signal ?? status}) during "${op}":\n${errors}`);
    },
    async stop() {
      child.stdin.end();
      await closed;
    },
  };
}
