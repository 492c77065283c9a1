// The primary: it listens, deals connections to the workers, and watches for new versions. It never searches.
import { once } from "node:events";
import { type AddressInfo, createServer, isIPv6, type Server as Listener } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { readManifest } from "../catalog/manifest.ts";
import { PigeonholeError } from "../errors.ts";
import { openStorage } from "../storage/open.ts";
import type { Storage } from "../storage/types.ts";
import { checkServeOptions, type Plan, planOf, type ServeOptions } from "./options.ts";
import { Pool } from "./pool.ts";

const ADVICE: Record<string, string> = {
  EADDRINUSE: "another program has that port. Choose another with --port",
  EACCES: "this user may not use that port. Choose another with --port",
  EADDRNOTAVAIL: "this machine has no such address. Check --host",
};

export interface Server {
  /** Such as `http://127.0.0.1:9200`. */
  readonly url: string;
  /** The index's name in URLs. */
  readonly name: string;
  readonly workers: number;
  /** The version that it serves. */
  readonly version: number;
  /** Takes no more connections, answers the requests under way, and resolves once the workers have ended. */
  close(): Promise<void>;
}

export async function serve(options: ServeOptions): Promise<Server> {
  checkServeOptions(options);
  const { onVersion, onError = (error) => console.error(error.message) } = options;
  const storage = await openStorage(options.index);
  let pool: Pool | undefined;
  try {
    const plan = planOf(options, storage.location);
    const workers = new Pool(plan.settings, await readManifest(storage), onError);
    pool = workers;
    await Promise.all(Array.from({ length: plan.workers }, () => workers.grow()));
    const listener = await listen(plan, workers);
    listener.on("error", onError);
    const stop = new AbortController();
    const following = follow(storage, workers, plan.refreshMs, stop.signal, { onVersion, onError });
    const shutDown = async (): Promise<void> => {
      stop.abort();
      listener.close();
      await workers.close();
      await storage.close();
      await following;
    };
    let closing: Promise<void> | undefined;
    return {
      url: urlOf(listener.address() as AddressInfo),
      name: plan.settings.name,
      workers: plan.workers,
      get version() {
        return workers.manifest.version;
      },
      close() {
        closing ??= shutDown();
        return closing;
      },
    };
  } catch (error) {
    await pool?.close();
    await storage.close();
    throw error;
  }
}

async function listen({ host, port }: Plan, pool: Pool): Promise<Listener> {
  const listener = createServer({ pauseOnConnect: true }, (socket) => pool.deal(socket));
  try {
    await once(listener.listen({ host, port, backlog: 4096 }), "listening");
    return listener;
  } catch (cause) {
    const { code = "", message } = cause as NodeJS.ErrnoException;
    throw new PigeonholeError("usage", `Cannot listen on ${host}:${port}: ${ADVICE[code] ?? message}.`, { cause });
  }
}

function urlOf({ address, port }: AddressInfo): string {
  const host = address === "0.0.0.0" || address === "::" ? "localhost" : address;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** Reads `CURRENT` for all the workers, so that they move together. While that fails they stay where they are. */
async function follow(
  storage: Storage,
  pool: Pool,
  refreshMs: number,
  signal: AbortSignal,
  { onVersion, onError }: Pick<ServeOptions, "onVersion" | "onError">,
): Promise<void> {
  let complaint: string | undefined;
  while (await sleep(refreshMs, true, { signal }).catch(() => false)) {
    const before = pool.manifest;
    try {
      await pool.move(await readManifest(storage));
      complaint = undefined;
    } catch (error) {
      const { message } = error as Error;
      if (message !== complaint && !signal.aborted) onError?.(error as Error);
      complaint = message;
    }
    await pool.mark(complaint !== undefined);
    if (pool.manifest.commit !== before.commit) onVersion?.(pool.manifest.version);
  }
}
