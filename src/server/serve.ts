// The primary: it listens, deals connections to the workers, and watches for new versions. It never searches.
import { once } from "node:events";
import { type AddressInfo, createServer, isIPv6, type Server as Listener } from "node:net";
import { readManifest } from "../catalog/manifest.ts";
import { PigeonholeError } from "../errors.ts";
import { openStorage } from "../storage/open.ts";
import { Follower } from "./follow.ts";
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
    const workers = new Pool(plan.settings, await readManifest(storage), onError, () => follower.look());
    const follower: Follower = new Follower(storage, workers, { onVersion, onError });
    pool = workers;
    await Promise.all(Array.from({ length: plan.workers }, () => workers.grow()));
    const listener = await listen(plan, workers);
    listener.on("error", onError);
    void follower.keepLooking(plan.refreshMs);
    const shutDown = async (): Promise<void> => {
      const stopped = follower.stop();
      listener.close();
      await workers.close();
      await storage.close();
      await stopped;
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
