// The entry of a worker process. It is handed connections, and told which version to serve.
import type { Socket } from "node:net";
import type { Manifest } from "../catalog/types.ts";
import { openStorage } from "../storage/open.ts";
import { Front } from "./front.ts";
import { dispatcher, FIRST } from "./lanes.ts";
import type { Report } from "./metrics.ts";
import type { Settings } from "./options.ts";
import type { PrimaryMethods } from "./pool.ts";
import { type Message, Peer } from "./rpc.ts";
import { Searcher } from "./searcher.ts";

export type WorkerMethods = typeof methods;

let searcher: Searcher;
let front: Front;
let isStale = false;

const methods = {
  async start({ settings, manifest }: { settings: Settings; manifest: Manifest }): Promise<void> {
    searcher = new Searcher(await openStorage(settings.location), settings.cacheBytes * FIRST.share, FIRST.turnMs);
    await searcher.move(manifest);
    const dispatch = dispatcher(searcher, settings, () => primary.call("look"));
    front = new Front(settings, dispatch, {
      health: () => ({ status: isStale ? "stale" : "ok", version: (searcher.manifest as Manifest).version }),
      metrics: () => primary.call("metrics"),
      log: (fault) => void primary.call("log", fault),
    });
  },
  move: (manifest: Manifest): Promise<void> => searcher.move(manifest),
  /** Says whether the last look for a new version failed. */
  mark(stale: boolean): void {
    isStale = stale;
  },
  report: (): Report => ({ counts: front.counts, open: front.open, residentBytes: process.memoryUsage.rss() }),
  drain: (): Promise<void> => front.drain(),
};

const primary = new Peer<PrimaryMethods>((message) => process.send?.(message, () => {}), methods);

process.on("message", (message: Message | "connection", socket) => {
  if (message !== "connection") void primary.receive(message);
  else if (socket) front.accept(socket as Socket);
});
process.on("disconnect", () => process.exit());
// A terminal or a service manager signals the whole group. Stopping is the primary's to arrange.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
