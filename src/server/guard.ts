// Who may ask: the checks on a request's headers.
import { timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { quoted } from "../schema/values.ts";
import { Refusal } from "./failures.ts";

/** A web page can point a name of its own at this machine, and so read the replies. It cannot do that to an address. */
export function checkHost({ host = "" }: IncomingHttpHeaders, hosts: string[]): void {
  const name = host.replace(/:\d*$/, "").toLowerCase();
  if (hosts.includes(name) || isIP(name.replace(/^\[(.*)\]$/, "$1"))) return;
  throw forbidden(`This server does not answer to the name ${quoted(name)}. Start it with --allow-host to add one.`);
}

/** Another site's page cannot read a reply, but it could time one, or load the server. */
export function checkSite({ "sec-fetch-site": site }: IncomingHttpHeaders): void {
  if (site === "cross-site" || site === "same-site") throw forbidden("Pages of other sites may not call this server.");
}

/** `native` is for the search page, over which a `Basic` challenge would open the browser's own dialog. */
export function checkToken({ authorization = "" }: IncomingHttpHeaders, token: Buffer, native: boolean): void {
  const given = tokenIn(authorization);
  const isAsLong = given.length === token.length;
  if (timingSafeEqual(isAsLong ? given : token, token) && isAsLong) return;
  const problem = authorization === "" ? "This server needs a token" : "The token is wrong";
  throw new Refusal(401, "security_exception", `${problem}. Send it as a bearer token or a basic-auth password.`, {
    "www-authenticate": `${native ? "Bearer" : "Basic"} realm="pigeonhole"`,
  });
}

function tokenIn(authorization: string): Buffer {
  const [, scheme = "", value = ""] = /^(bearer|basic) +(\S+)$/i.exec(authorization) ?? [];
  if (scheme.toLowerCase() !== "basic") return Buffer.from(value);
  const pair = Buffer.from(value, "base64");
  return pair.subarray(pair.indexOf(":") + 1);
}

function forbidden(message: string): Refusal {
  return new Refusal(403, "security_exception", message);
}
