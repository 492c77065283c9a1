// The entry of a lane's thread.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Manifest } from "../catalog/types.ts";
import { openStorage } from "../storage/open.ts";
import { answer } from "./answer.ts";
import type { Settings } from "./options.ts";
import { Peer } from "./rpc.ts";
import { Searcher } from "./searcher.ts";
import type { Call } from "./types.ts";

export type LaneSetup = Settings & { turnMs: number };
export type LaneMethods = typeof methods;

const setup: LaneSetup = workerData;
const port = parentPort as MessagePort;
const searcher = new Searcher(await openStorage(setup.location), setup.cacheBytes, setup.turnMs);
const methods = {
  move: (manifest: Manifest) => searcher.move(manifest),
  answer: (call: Call) => answer(searcher, call, setup),
};
const peer = new Peer((message) => port.postMessage(message), methods);
port.on("message", (message) => peer.receive(message));
