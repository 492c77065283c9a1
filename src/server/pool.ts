import { type ChildProcess, fork } from "node:child_process";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Manifest } from "../catalog/types.ts";
import { type Counts, metricsText, type Standing, sum } from "./metrics.ts";
import type { Settings } from "./options.ts";
import { type Message, Peer } from "./rpc.ts";
import type { WorkerMethods } from "./worker.ts";

const RETRY_MS = 1000;
/** How long after the last search's deadline a worker may take to write its replies, when the server stops. */
const GRACE_MS = 2000;
/** Connections that may wait while no worker runs. */
const MOST_UNCLAIMED = 1024;

export type PrimaryMethods = { metrics(): Promise<string>; log(fault: string): void; look(): Promise<void> };

interface Member {
  child: ChildProcess;
  peer: Peer<WorkerMethods>;
  ended: Promise<void>;
  commit: string;
  /** As it last reported them. */
  counts: Counts;
}

/** The worker processes. It deals connections out in turn, and replaces a worker that ends unasked. */
export class Pool {
  readonly #settings: Settings;
  readonly #onError: (error: Error) => void;
  readonly #look: () => Promise<void>;
  readonly #standing: Standing;
  readonly #all = new Set<Member>();
  /** The next to get a connection is first. */
  #ready: Member[] = [];
  readonly #unclaimed: Socket[] = [];
  #isClosing = false;

  /** `look` is how a worker asks for a look for a new version. */
  constructor(settings: Settings, manifest: Manifest, onError: (error: Error) => void, look: () => Promise<void>) {
    this.#settings = settings;
    this.#onError = onError;
    this.#look = look;
    this.#standing = { manifest, isStale: false, restarts: 0, retired: {} };
  }

  get manifest(): Manifest {
    return this.#standing.manifest;
  }

  /** Starts one more worker, and resolves once it takes connections. */
  async grow(): Promise<void> {
    const { manifest } = this;
    const member = this.#fork(manifest);
    try {
      await member.peer.call("start", { settings: this.#settings, manifest });
    } catch (error) {
      member.child.kill("SIGKILL");
      throw error;
    }
    this.#ready.push(member);
    for (const socket of this.#unclaimed.splice(0)) this.deal(socket);
  }

  deal(socket: Socket): void {
    const member = this.#ready.shift();
    if (member) {
      this.#ready.push(member);
      member.child.send("connection", socket, (error) => error && socket.destroy());
    } else if (this.#unclaimed.length < MOST_UNCLAIMED) this.#unclaimed.push(socket);
    else socket.destroy();
  }

  /** Moves each worker that is on another version. Await it before the next call. */
  async move(manifest: Manifest): Promise<void> {
    const behind = this.#ready.filter(({ commit }) => commit !== manifest.commit);
    const moves = behind.map(async (member) => {
      await member.peer.call("move", manifest);
      member.commit = manifest.commit;
    });
    await Promise.allSettled(moves);
    await Promise.all(moves);
    this.#standing.manifest = manifest;
  }

  async mark(isStale: boolean): Promise<void> {
    if (!isStale && !this.#standing.isStale) return;
    this.#standing.isStale = isStale;
    await Promise.allSettled(this.#ready.map(({ peer }) => peer.call("mark", isStale)));
  }

  /** Lets the workers finish their requests, and resolves when all have ended. */
  async close(): Promise<void> {
    this.#isClosing = true;
    for (const socket of this.#unclaimed.splice(0)) socket.destroy();
    const drained = Promise.allSettled(this.#ready.map(({ peer }) => peer.call("drain")));
    await Promise.race([drained, sleep(this.#settings.timeoutMs + GRACE_MS, undefined, { ref: false })]);
    for (const { child } of this.#all) child.kill("SIGKILL");
    await Promise.all(Array.from(this.#all, ({ ended }) => ended));
  }

  #fork({ commit }: Manifest): Member {
    // The bundle puts the worker beside this code. Flags such as --input-type would keep it from starting.
    const child = fork(fileURLToPath(new URL("./pigeonhole-server.js", import.meta.url)), {
      execArgv: [],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    const near: PrimaryMethods = {
      metrics: () => this.#metrics(),
      log: (fault) => this.#onError(new Error(fault)),
      look: this.#look,
    };
    const peer = new Peer<WorkerMethods>((message) => child.send(message, () => {}), near);
    child.on("message", (message) => peer.receive(message as Message));
    const ended = new Promise<Error>((resolve) => {
      child.on("error", resolve).on("exit", (code, signal) => resolve(Error(`A worker ended (${signal ?? code}).`)));
    }).then((cause) => this.#retire(member, cause));
    const member: Member = { child, peer, ended, commit, counts: {} };
    this.#all.add(member);
    return member;
  }

  #retire(member: Member, cause: Error): void {
    const wasReady = this.#ready.includes(member);
    member.peer.end(cause);
    this.#all.delete(member);
    this.#ready = this.#ready.filter((other) => other !== member);
    if (!wasReady || this.#isClosing) return;
    this.#standing.retired = sum([this.#standing.retired, member.counts]);
    this.#standing.restarts++;
    void this.#replace(cause);
  }

  async #replace(cause: Error): Promise<void> {
    this.#onError(new Error(`${cause.message} Starting another.`));
    while (!this.#isClosing) {
      try {
        return await this.grow();
      } catch (error) {
        if (!this.#isClosing) this.#onError(error as Error);
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }

  async #metrics(): Promise<string> {
    const reports = await Promise.allSettled(
      this.#ready.map(async (member) => {
        const report = await member.peer.call("report");
        member.counts = report.counts;
        return report;
      }),
    );
    const heard = reports.flatMap((report) => (report.status === "fulfilled" ? report.value : []));
    return metricsText(heard, this.#standing);
  }
}
