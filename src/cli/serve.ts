// `serve`.
import { once } from "node:events";
import { type Command, Option } from "commander";
import type { ServeOptions } from "../server/options.ts";
import { names, wholeNumber } from "./arguments.ts";
import { counted } from "./format.ts";
import { interruptible } from "./interrupt.ts";
import { warn } from "./output.ts";
import { type CommonFlags, command, show } from "./program.ts";

type Flags = CommonFlags &
  Pick<ServeOptions, "port" | "name" | "host" | "token" | "public" | "workers"> &
  Partial<Record<"cache" | "timeout" | "maxBody" | "refresh", number>> & { allowHost?: string[] };

export function defineServe(program: Command): void {
  command(program, "serve <location>", "answer OpenSearch clients, and show a search page", [
    "serve lake",
    "serve s3://bucket/events --name events --port 8080",
    "serve lake --host 0.0.0.0 --public --allow-host search.example.com",
  ])
    .option("--port <n>", "default: 9200; 0 picks a free one", wholeNumber)
    .option("--name <name>", "the index's name in URLs; default: the location's last part")
    .option("--host <address>", "default: 127.0.0.1; any but loopback needs a token or --public")
    .addOption(
      new Option("--token <secret>", "clients must send it; the variable hides it from ps").env("PIGEONHOLE_TOKEN"),
    )
    .option("--public", "let whoever can reach the address read the whole index")
    .option("--allow-host <names>", "names that clients may use, beside localhost and IP addresses", names)
    .option("--workers <n>", "default: one for each core", wholeNumber)
    .option("--cache <mb>", "over all workers; default: 1024 a worker, at most a quarter of the memory", wholeNumber)
    .option("--timeout <ms>", "the longest that a request may take; default: 10000", wholeNumber)
    .option("--max-body <mb>", "the largest request body; default: 10", wholeNumber)
    .option("--refresh <ms>", "how often to look for a new version; default: 1000", wholeNumber)
    .action((index: string, flags: Flags) => interruptible((signal) => serveUntil(signal, index, flags)));
}

async function serveUntil(signal: AbortSignal, index: string, flags: Flags): Promise<void> {
  const { json, allowHost, cache, timeout, maxBody, refresh, ...options } = flags;
  const { serve } = await import("../server/serve.ts");
  const server = await serve({
    ...options,
    index,
    allowHosts: allowHost,
    timeoutMs: timeout,
    refreshMs: refresh,
    cacheMb: cache,
    bodyMb: maxBody,
    onVersion: (version) => warn([`Serving version ${version}.`]),
    onError: (error) => warn(`pigeonhole: ${error.message}`.split("\n")),
  });
  const { url, name, version, workers } = server;
  show({ json }, { url, name, version, workers }, () => [
    `Serving version ${version} of ${name} with ${counted(workers, "worker")}.`,
    `  Search page  ${url}/`,
    `  OpenSearch   ${url}/${encodeURIComponent(name)}/_search`,
  ]);
  if (!signal.aborted) await once(signal, "abort");
  await server.close();
}
