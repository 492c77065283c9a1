// The replies that need no search: the page's files, health, metrics, and what clients ask before they begin.
import { createHash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import metadata from "../../package.json" with { type: "json" };
import { UrlParameters } from "./opensearch/url.ts";
import { pageAssets } from "./page.ts";
import type { Service } from "./routes.ts";
import type { Reply, Route } from "./types.ts";

/** The release whose API this one follows. Clients choose their requests by it. */
const OPENSEARCH_VERSION = "3.5.0";

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** What a worker gets from the rest of the server. */
export interface Services {
  health(): { status: "ok" | "stale"; version: number };
  metrics(): Promise<string>;
  log(fault: string): void;
}

let assets: Map<string, Reply & { headers: Record<string, string> }> | undefined;

/** At `/`, only a browser gets the page. */
export function assetReply(path: string, { accept, "if-none-match": known }: IncomingHttpHeaders): Reply | undefined {
  if (path === "/" && !accept?.includes("text/html")) return undefined;
  assets ??= new Map(
    Array.from(pageAssets(), ([at, { type, body }]) => {
      const headers = {
        "content-type": type,
        "content-security-policy": POLICY,
        "referrer-policy": "no-referrer",
        "cache-control": "no-cache",
        etag: `"${createHash("sha256").update(body).digest("base64url")}"`,
        vary: "accept",
      };
      return [at, { status: 200, body, headers }];
    }),
  );
  const asset = assets.get(path);
  return asset && asset.headers.etag === known ? { ...asset, status: 304 } : asset;
}

/** Nothing, for a route that needs the index. */
export function answerService(
  route: Route | Service,
  parameters: string,
  name: string,
  services: Services,
): Reply | Promise<Reply> | undefined {
  const json = (value: object): Reply => {
    const url = new UrlParameters(parameters);
    // One node that answers is all that there is to wait for.
    if (route === "cluster") url.accept("wait_for_status", "timeout");
    url.finish();
    return { status: 200, body: url.format(JSON.stringify(value)), headers: { vary: "accept" } };
  };
  switch (route) {
    case "health":
      return json(services.health());
    case "exists":
      return json({});
    case "cluster":
      return json({ cluster_name: name, status: "green", timed_out: false, number_of_nodes: 1 });
    case "info":
      return json({
        name: "pigeonhole",
        cluster_name: name,
        version: { distribution: "opensearch", number: OPENSEARCH_VERSION, pigeonhole: metadata.version },
        tagline: metadata.description,
      });
    case "metrics":
      new UrlParameters(parameters).finish();
      return services
        .metrics()
        .then((body) => ({ status: 200, body, headers: { "content-type": "text/plain; version=0.0.4" } }));
    default:
      return undefined;
  }
}
