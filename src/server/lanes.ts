// A search is synchronous, so a heavy one would hold up every connection of its worker. It therefore gets a short turn
// where it arrived, and if that is not enough starts again in a lane: a thread, which gives it a longer one.
import { Worker } from "node:worker_threads";
import type { Manifest } from "../catalog/types.ts";
import { answer } from "./answer.ts";
import { badRequest, failureReply, outOfTime, overloaded } from "./failures.ts";
import type { Settings } from "./options.ts";
import { Peer } from "./rpc.ts";
import type { Searcher } from "./searcher.ts";
import type { LaneMethods, LaneSetup } from "./thread.ts";
import { type Call, isNative, now, type Reply } from "./types.ts";

/** The worker's own turn, and its share of the cache. */
export const FIRST = { turnMs: 25, share: 1 / 2 };
/** With two, a query that is merely slow does not wait for one that will time out. */
const LANES = [
  { turnMs: 500, share: 1 / 4 },
  { turnMs: Number.POSITIVE_INFINITY, share: 1 / 4 },
];
/** Parsing cannot be interrupted, so a body longer than this has no first turn. */
const LONG_BODY = 32 * 1024;
const MOST_WAITING = 32;
/** A thread that is still busy this long after the deadline is stopped. */
const OVERRUN_MS = 1000;
/** A thread with nothing to do ends after this long, which gives its cache back. */
const IDLE_MS = 60_000;
const HEAP_MB = 1024;

/** `isWanted` says whether the client is still there. */
export type Dispatch = (call: Call, isWanted: () => boolean) => Promise<Reply>;

/** `look` moves the searcher to a newer version, if there is one. */
export function dispatcher(searcher: Searcher, settings: Settings, look: () => Promise<void>): Dispatch {
  const lanes = LANES.map(
    ({ turnMs, share }) => new Lane({ ...settings, cacheBytes: settings.cacheBytes * share, turnMs }, searcher),
  );
  return async function dispatch(call, isWanted): Promise<Reply> {
    const began = searcher.manifest;
    let reply = call.body.length > LONG_BODY ? undefined : await answer(searcher, call, settings);
    for (let next = 0; !reply && next < lanes.length; next++) reply = await lanes[next].run(call, isWanted);
    if (!reply) throw outOfTime(settings.timeoutMs);
    if (!reply.isDamaged) return reply;
    // A purge or a vacuum may remove a version's files before the next look finds the version after it.
    await look();
    return searcher.manifest === began ? reply : dispatch(call, isWanted);
  };
}

interface Thread {
  worker: Worker;
  peer: Peer<LaneMethods>;
  /** The version that it is on. */
  commit?: string;
}

/** Runs calls one at a time, on a thread that it starts when it needs one. */
class Lane {
  readonly #setup: LaneSetup;
  readonly #leader: Searcher;
  #thread: Thread | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  #idle: NodeJS.Timeout | undefined;

  /** Each call runs on the version that `leader` is on when its turn comes. */
  constructor(setup: LaneSetup, leader: Searcher) {
    this.#setup = setup;
    this.#leader = leader;
  }

  async run(call: Call, isWanted: () => boolean): Promise<Reply | undefined> {
    if (this.#waiting >= MOST_WAITING) throw overloaded("heavy searches waiting");
    this.#waiting++;
    clearTimeout(this.#idle);
    const turn = this.#last.then(() => this.#take(call, isWanted));
    this.#last = turn.then(this.#leave, this.#leave);
    return turn;
  }

  readonly #leave = (): void => {
    if (--this.#waiting === 0) this.#idle = setTimeout(() => this.#stop(new Error("The lane is idle.")), IDLE_MS);
  };

  async #take(call: Call, isWanted: () => boolean): Promise<Reply | undefined> {
    const { timeoutMs } = this.#setup;
    const left = call.arrived + timeoutMs - now();
    if (left <= 0 || !isWanted()) throw outOfTime(timeoutMs);
    this.#thread ??= this.#start();
    const thread = this.#thread;
    const manifest = this.#leader.manifest as Manifest;
    const overrun = setTimeout(() => this.#stop(outOfTime(timeoutMs)), left + OVERRUN_MS);
    try {
      if (thread.commit !== manifest.commit) await thread.peer.call("move", manifest);
      thread.commit = manifest.commit;
      return await thread.peer.call("answer", call);
    } catch (error) {
      return failureReply(error, isNative(call.route));
    } finally {
      clearTimeout(overrun);
    }
  }

  #start(): Thread {
    // The bundle puts the thread's code beside this.
    const worker = new Worker(new URL("./pigeonhole-server-thread.js", import.meta.url), {
      workerData: this.#setup,
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    });
    const peer = new Peer<LaneMethods>((message) => worker.postMessage(message));
    worker.on("message", (message) => peer.receive(message));
    worker.on("error", (error: NodeJS.ErrnoException) => {
      if (this.#thread?.worker !== worker) return;
      const isFull = error.code === "ERR_WORKER_OUT_OF_MEMORY";
      this.#stop(isFull ? badRequest(`The search needs over ${HEAP_MB} MB. Ask for fewer hits or buckets.`) : error);
    });
    return { worker, peer };
  }

  #stop(reason: Error): void {
    this.#thread?.peer.end(reason);
    void this.#thread?.worker.terminate();
    this.#thread = undefined;
  }
}
