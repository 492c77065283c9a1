import { BlockList, isIPv6 } from "node:net";
import { availableParallelism, totalmem } from "node:os";
import { checkOptions } from "../build/options.ts";
import { PigeonholeError } from "../errors.ts";
import { quoted } from "../schema/values.ts";

const MB = 1024 * 1024;
const CACHE_MB_A_WORKER = 1024;
/** Half of it is the largest cache of one kernel, whose memory is at most 4 GB. */
const MOST_CACHE_MB_A_WORKER = 6000;

export interface ServeOptions {
  /** A path, or an `s3://` or `http(s)://` address. */
  index: string;
  /** The index's name in URLs. Default: the location's last part. */
  name?: string;
  /** Default 9200. With 0, the system picks one. */
  port?: number;
  /** The address to listen on. Default 127.0.0.1. Any but a loopback address needs `token` or `public`. */
  host?: string;
  /** Clients must send it as `Authorization: Bearer`, or as a basic-auth password. */
  token?: string;
  /** Lets whoever can reach `host` read the whole index. */
  public?: boolean;
  /** Names that clients may call the server by, beside `localhost`, `host` and IP addresses. */
  allowHosts?: string[];
  /** Processes that answer requests. Default: one for each core. */
  workers?: number;
  /** Megabytes of cache, over all workers. Default: 1024 a worker, or a quarter of the memory if that is less. */
  cacheMb?: number;
  /** The longest that a request may take. Default 10,000. */
  timeoutMs?: number;
  /** The largest body, once unpacked. Default 10. */
  bodyMb?: number;
  /** How often to look for a new version. Default 1000. */
  refreshMs?: number;
  /** Told of each version that all workers have moved to, after the first. */
  onVersion?(version: number): void;
  /** Told the cause of each fault that is the server's own, which clients are not shown. Default: to stderr. */
  onError?(error: Error): void;
}

/** What a worker is told. It is plain data, since it crosses to processes and threads. */
export interface Settings {
  location: string;
  name: string;
  token?: string;
  hosts: string[];
  /** For this worker and its threads. */
  cacheBytes: number;
  timeoutMs: number;
  bodyBytes: number;
}

export interface Plan {
  host: string;
  port: number;
  workers: number;
  refreshMs: number;
  settings: Settings;
}

const OPTIONS = [
  ...["name", "port", "host", "token", "public", "allowHosts", "workers", "cacheMb"],
  ...["timeoutMs", "bodyMb", "refreshMs", "onVersion", "onError"],
];

/** `location` is the storage's own spelling, which is absolute and holds no credential. */
export function planOf(options: ServeOptions, location: string): Plan {
  const { host = "127.0.0.1", token, allowHosts = [] } = options;
  const name = options.name ?? location.split(/[/\\]/).findLast(Boolean) ?? "";
  if (!/^[^_.,*/\\\p{Cc}][^,*/\\\p{Cc}]*$/u.test(name)) {
    refuse(`${quoted(name)} cannot be an index's name in a URL. Give a name without , * / or a leading _ or dot.`);
  }
  if (token !== undefined && !(typeof token === "string" && /^[!-~]+$/.test(token))) {
    refuse("The token is empty, or holds a space or a character outside ASCII. Give another, or none.");
  }
  if (typeof host !== "string" || host === "") refuse("The host is empty. Give an address, such as 127.0.0.1.");
  if (!isLoopback(host) && token === undefined && options.public !== true) {
    refuse(`On ${quoted(host)}, other machines could read the whole index. Set a token, or accept that with --public.`);
  }
  if (!Array.isArray(allowHosts) || !allowHosts.every((allowed) => /^[\w.-]+$/.test(allowed))) {
    refuse("The allowed hosts must be a list of names with no scheme or port, such as search.example.com.");
  }
  const workers = whole("workers", options.workers ?? availableParallelism(), 1, 1024);
  const memoryMb = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY) / MB;
  const usual = Math.floor(Math.min(workers * CACHE_MB_A_WORKER, memoryMb / 4));
  return {
    host,
    port: whole("port", options.port ?? 9200, 0, 65535),
    workers,
    refreshMs: whole("refreshMs", options.refreshMs ?? 1000, 1, 2 ** 30),
    settings: {
      location: options.index,
      name,
      token,
      hosts: ["localhost", host, ...allowHosts].map((allowed) => allowed.toLowerCase()),
      cacheBytes: (whole("cacheMb", options.cacheMb ?? usual, 0, workers * MOST_CACHE_MB_A_WORKER) * MB) / workers,
      timeoutMs: whole("timeoutMs", options.timeoutMs ?? 10_000, 1, 2 ** 30),
      bodyBytes: whole("bodyMb", options.bodyMb ?? 10, 1, 256) * MB,
    },
  };
}

export function checkServeOptions(options: ServeOptions): void {
  checkOptions("serve", options, OPTIONS);
  if (typeof options.index !== "string") refuse("serve needs a path or an address, which each worker opens.");
}

function isLoopback(host: string): boolean {
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  return host === "localhost" || loopback.check(host, isIPv6(host) ? "ipv6" : "ipv4");
}

function whole(name: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  return refuse(`"${name}" must be a whole number from ${least} to ${most}, not ${quoted(value)}.`);
}

function refuse(message: string): never {
  throw new PigeonholeError("usage", message);
}
