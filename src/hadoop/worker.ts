// The entry of a thread that holds one `Share`.
import { parentPort } from "node:worker_threads";
import { encodeFailure } from "../build/messages.ts";
import { Share } from "./share.ts";
import type { Call } from "./threads.ts";

const share = new Share();

parentPort?.on("message", ({ method, argument }: Call) => {
  share[method](argument as never).then(
    (result) => parentPort?.postMessage({ result }),
    (error) => parentPort?.postMessage({ failure: encodeFailure(error) }),
  );
});
