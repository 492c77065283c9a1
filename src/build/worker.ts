// The entry of an indexing thread: it runs one task, and answers each command in order.
import { parentPort, workerData } from "node:worker_threads";
import { openWritableStorage } from "../storage/open.ts";
import { type Command, encodeFailure, type Reply, type WorkerData } from "./messages.ts";
import { Task } from "./task.ts";

const { location, options }: WorkerData = workerData;
const started = openWritableStorage(location).then((storage) => Task.start(storage, options));
let previous: Promise<unknown> = started.catch(() => {});
let hasFailed = false;

async function obey(command: Command): Promise<Reply> {
  try {
    const task = await started;
    if (command.kind === "abort") await task.abort();
    else if (hasFailed) return {};
    else if (command.kind === "add") await task.add(command.numbered);
    else return { result: await task.finish() };
    return {};
  } catch (error) {
    hasFailed = true;
    return { failure: encodeFailure(error) };
  }
}

parentPort?.on("message", (command: Command) => {
  previous = previous.then(async () => parentPort?.postMessage(await obey(command)));
});
