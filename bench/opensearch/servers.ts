// Starts a real OpenSearch, and our own server, on loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chownSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseJson, stringifyJson } from "../../src/schema/json.ts";

export const CACHE = resolve(".cache/opensearch");
export const RELEASE = "3.5.0";

const ENVIRONMENT = join(CACHE, "env");
const HOME = join(ENVIRONMENT, "libexec/opensearch");
const START_MS = 180_000;
/** OpenSearch does not run as root, so root runs it as the user `nobody`. */
const USER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

export interface Running {
  url: string;
  close(): Promise<void>;
}

// biome-ignore lint/suspicious/noExplicitAny: replies are compared, whatever they hold.
export type Json = any;

/** A string is sent as it is. */
export async function send(method: string, url: string, body?: unknown): Promise<{ status: number; body: Json }> {
  const response = await fetch(url, {
    method,
    headers: { "content-type": "application/json" },
    body: typeof body === "string" || body === undefined ? body : stringifyJson(body),
  });
  const text = await response.text();
  return { status: response.status, body: text === "" ? undefined : parseJson(text) };
}

export async function must(method: string, url: string, body?: unknown): Promise<Json> {
  const reply = await send(method, url, body);
  if (reply.status < 300 && !reply.body?.errors) return reply.body;
  throw new Error(`${method} ${url}: ${stringifyJson(reply.body).slice(0, 1000)}`);
}

/** One node, whose data lasts until it is closed. The first call installs it from conda-forge. */
export async function startOpenSearch(heapMb: number): Promise<Running> {
  if (!existsSync(HOME)) {
    const create = ["create", "-y", "-q", "-p", ENVIRONMENT, "-c", "conda-forge", `opensearch=${RELEASE}`];
    execFileSync("micromamba", create, { stdio: ["ignore", 2, 2] });
  }
  // The package leaves out the release's empty folders.
  for (const name of ["plugins", "extensions"]) mkdirSync(join(HOME, name), { recursive: true });
  const folder = mkdtempSync(join(tmpdir(), "opensearch-"));
  const child = spawn(join(HOME, "bin/opensearch"), {
    ...USER,
    env: {
      PATH: process.env.PATH,
      OPENSEARCH_JAVA_HOME: join(ENVIRONMENT, "lib/jvm"),
      OPENSEARCH_PATH_CONF: configure(folder),
      OPENSEARCH_TMPDIR: folder,
      OPENSEARCH_JAVA_OPTS: `-Xms${heapMb}m -Xmx${heapMb}m`,
    },
  });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log = (log + text).slice(-4000)));
  const ended = once(child, "close");
  const kill = (): void => {
    child.kill("SIGKILL");
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  process.once("exit", kill);
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
  const ports = join(folder, "logs/http.ports");
  for (const start = Date.now(); !existsSync(ports); await sleep(250)) {
    if (child.exitCode !== null || Date.now() - start > START_MS) throw new Error(`OpenSearch did not start:\n${log}`);
  }
  const url = `http://${readFileSync(ports, "utf8").trim()}`;
  await must("GET", `${url}/_cluster/health?wait_for_status=green`);
  return {
    url,
    async close() {
      kill();
      await ended;
    },
  };
}

/** The release's own settings, except that it keeps to loopback and writes only to `folder`. */
function configure(folder: string): string {
  const config = join(folder, "config");
  cpSync(join(HOME, "config"), config, { recursive: true });
  const options = readFileSync(join(config, "jvm.options"), "utf8").split("\n");
  writeFileSync(join(config, "jvm.options"), options.filter((line) => !/logs\/|HeapDump/.test(line)).join("\n"));
  const settings = [
    "network.host: 127.0.0.1",
    "http.port: 0",
    "transport.port: 0",
    "discovery.type: single-node",
    "node.portsfile: true",
    "cluster.routing.allocation.disk.threshold_enabled: false",
    `path.data: ${join(folder, "data")}`,
    `path.logs: ${join(folder, "logs")}`,
  ];
  writeFileSync(join(config, "opensearch.yml"), settings.join("\n"));
  const entries = ["", ...readdirSync(folder, { recursive: true, encoding: "utf8" })];
  if (USER) for (const entry of entries) chownSync(join(folder, entry), USER.uid, USER.gid);
  return config;
}

/** Makes an index of one shard in OpenSearch, with the mapping that our server reports. */
export async function createLike(ours: string, theirs: string, name: string): Promise<void> {
  const { mappings } = (await must("GET", `${ours}/${name}/_mapping`))[name];
  const settings = { number_of_replicas: 0, refresh_interval: -1, "requests.cache.enable": false };
  await must("PUT", `${theirs}/${name}`, { settings, mappings });
}

/** `records` are pairs of an id and a document's JSON. */
export async function bulk(url: string, name: string, records: [string, string][]): Promise<void> {
  const lines = records.map(([id, json]) => `${JSON.stringify({ index: { _id: id } })}\n${json}\n`);
  await must("POST", `${url}/${name}/_bulk?filter_path=errors,items.*.error`, lines.join(""));
}
