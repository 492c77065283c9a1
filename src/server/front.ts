// One worker's HTTP server: it admits a request, finds who answers it, and writes the reply.
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from "node:http";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { quoted } from "../schema/values.ts";
import { readBody } from "./body.ts";
import { badRequest, failureReply, overloaded } from "./failures.ts";
import { checkHost, checkSite, checkToken } from "./guard.ts";
import type { Dispatch } from "./lanes.ts";
import { type Counts, record } from "./metrics.ts";
import type { Settings } from "./options.ts";
import { destinationOf, takesBody } from "./routes.ts";
import { answerService, assetReply, type Services } from "./services.ts";
import { now, type Reply, type Route } from "./types.ts";

/** A worker refuses requests past so many unanswered ones, or past bodies of so many times the largest. */
const MOST_OPEN = 1024;
const MOST_BODIES = 8;
/** Longer than the minute for which load balancers keep an idle connection, so that they close it first. */
const KEEP_ALIVE_MS = 75_000;
const ARRIVAL_MS = 30_000;
const DRAIN_STEP_MS = 50;

/** What is known of a request so far. */
interface Exchange {
  label: string;
  arrived: number;
  heldBytes: number;
}

export class Front {
  readonly counts: Counts = {};
  /** Requests whose replies are not yet written out. */
  open = 0;
  readonly #settings: Settings;
  readonly #token: Buffer | undefined;
  readonly #dispatch: Dispatch;
  readonly #services: Services;
  readonly #server: Server;
  #heldBytes = 0;
  #isDraining = false;

  constructor(settings: Settings, dispatch: Dispatch, services: Services) {
    this.#settings = settings;
    this.#token = settings.token === undefined ? undefined : Buffer.from(settings.token);
    this.#dispatch = dispatch;
    this.#services = services;
    this.#server = createServer(
      { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: ARRIVAL_MS, connectionsCheckingInterval: ARRIVAL_MS / 10 },
      (request, response) => this.#handle(request, response),
    );
    // A client that stops reading its reply is cut off.
    this.#server.timeout = settings.timeoutMs + KEEP_ALIVE_MS;
    // It is handed its connections, and only once it hears this does it keep track of them and their time-outs.
    this.#server.emit("listening");
  }

  accept(socket: Socket): void {
    this.#server.emit("connection", socket.setNoDelay());
  }

  /** Answers what has come or is on its way, telling each client to hang up, and then closes the connections. */
  async drain(): Promise<void> {
    this.#isDraining = true;
    do await sleep(DRAIN_STEP_MS);
    while (this.open > 0);
    this.#server.closeAllConnections();
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const exchange: Exchange = { label: "other", arrived: now(), heldBytes: 0 };
    const { url = "/", socket } = request;
    this.open++;
    let reply: Reply;
    try {
      reply = await this.#replyTo(request, url, exchange);
    } catch (error) {
      reply = failureReply(error, url.startsWith("/_pigeonhole/"));
    }
    this.#heldBytes -= exchange.heldBytes;
    for (const fault of reply.faults ?? []) this.#services.log(fault);
    record(this.counts, exchange.label, reply.status, (now() - exchange.arrived) / 1000);
    this.#writeHead(response, reply);
    const isEarly = !request.complete && hasBody(request.headers);
    if (isEarly) endOnceHeard(request, response, reply);
    else response.end(reply.body);
    if (isEarly || response.writableFinished || socket.destroyed) this.open--;
    else this.#closeWhenWritten(response, socket);
  }

  /** A reply that is queued behind another on its connection hears nothing if that closes. */
  #closeWhenWritten(response: ServerResponse, socket: Socket): void {
    const done = (): void => {
      response.off("finish", done);
      socket.off("close", done);
      this.open--;
    };
    response.on("finish", done);
    socket.setMaxListeners(0).on("close", done);
  }

  #replyTo(request: IncomingMessage, url: string, exchange: Exchange): Reply | Promise<Reply> {
    const { method = "GET", headers } = request;
    const { name, hosts, bodyBytes } = this.#settings;
    const mark = url.indexOf("?");
    const path = mark < 0 ? url : url.slice(0, mark);
    const parameters = mark < 0 ? "" : url.slice(mark + 1);
    const reads = method === "GET" || method === "HEAD";
    // Probes carry no token and any host name, and learn nothing of the documents.
    if (!(reads && path === "/health")) {
      checkHost(headers, hosts);
      const asset = reads ? assetReply(path, headers) : undefined;
      if (asset) {
        exchange.label = "page";
        return asset;
      }
      checkSite(headers);
      if (this.#token) checkToken(headers, this.#token, path.startsWith("/_pigeonhole/"));
    }
    const { route, id } = destinationOf(method, path, name);
    exchange.label = route;
    if (!takesBody(route) && hasBody(headers)) throw badRequest(`${quoted(path)} takes no body. Leave it out.`);
    const served = answerService(route, parameters, name, this.#services);
    if (served) return served;
    if (this.open > MOST_OPEN) throw overloaded("requests under way");
    const run = (body: string): Promise<Reply> => {
      // The time that a client takes to send is not the search's.
      const call = { route: route as Route, id, parameters, body, arrived: now() };
      return this.#dispatch(call, () => !request.socket.destroyed);
    };
    if (!takesBody(route)) return run("");
    const reserve = (bytes: number): void => {
      if (this.#heldBytes + bytes > MOST_BODIES * bodyBytes) throw overloaded("large requests under way");
      this.#heldBytes += bytes;
      exchange.heldBytes += bytes;
    };
    return readBody(request, bodyBytes, reserve).then(run);
  }

  #writeHead(response: ServerResponse, { status, body, headers, version }: Reply): void {
    const lines = ["content-length", String(Buffer.byteLength(body)), "x-content-type-options", "nosniff"];
    if (!headers?.["content-type"]) lines.push("content-type", "application/json; charset=UTF-8");
    if (version !== undefined) lines.push("x-pigeonhole-version", String(version));
    if (headers) lines.push(...Object.entries(headers).flat());
    if (this.#isDraining) lines.push("connection", "close");
    response.writeHead(status, lines);
  }
}

function hasBody(headers: IncomingHttpHeaders): boolean {
  return Number(headers["content-length"]) > 0 || "transfer-encoding" in headers;
}

/** Closing a connection on a client that is still sending resets it, and the client may never see why. */
function endOnceHeard(request: IncomingMessage, response: ServerResponse, { body }: Reply): void {
  response.write(body);
  request.on("end", () => response.end()).resume();
}
