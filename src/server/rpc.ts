// Calls between the server's processes, and between a worker and its threads.
import { type ErrorCode, PigeonholeError } from "../errors.ts";

type Methods = Record<string, (argument: never) => unknown>;

export type Message =
  | { id: number; method: string; argument: unknown }
  | { id: number; result?: unknown; failure?: { code?: ErrorCode; message: string } };

/** One end of a channel. `Far` is what the other end offers. */
export class Peer<Far extends Methods> {
  readonly #send: (message: Message) => void;
  readonly #near: Methods;
  readonly #waiting = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  #calls = 0;
  #ended: Error | undefined;

  constructor(send: (message: Message) => void, near: Methods = {}) {
    this.#send = send;
    this.#near = near;
  }

  call<Name extends keyof Far & string>(
    method: Name,
    ...[argument]: Parameters<Far[Name]>
  ): Promise<Awaited<ReturnType<Far[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      this.#waiting.set(++this.#calls, { resolve, reject });
      this.#send({ id: this.#calls, method, argument });
    });
  }

  async receive(message: Message): Promise<void> {
    const { id } = message;
    if ("method" in message) {
      try {
        this.#send({ id, result: await this.#near[message.method](message.argument as never) });
      } catch (error) {
        const code = error instanceof PigeonholeError ? error.code : undefined;
        this.#send({ id, failure: { code, message: describe(error) } });
      }
      return;
    }
    const { result, failure } = message;
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (!failure) waiting?.resolve(result as never);
    else waiting?.reject(failure.code ? new PigeonholeError(failure.code, failure.message) : Error(failure.message));
  }

  /** Fails every call that is unanswered, and every later one. */
  end(error: Error): void {
    this.#ended ??= error;
    for (const { reject } of this.#waiting.values()) reject(this.#ended);
    this.#waiting.clear();
  }
}

/** An expected failure's message, and the stack of any other. */
export function describe(error: unknown): string {
  return error instanceof PigeonholeError ? error.message : String((error as Error)?.stack ?? error);
}
