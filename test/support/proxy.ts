import { once } from "node:events";
import { createServer, request as send } from "node:http";
import { buffer } from "node:stream/consumers";

/** Starts an HTTP server on loopback. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    async stop() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}

/**
 * A proxy to `upstream` that records requests and injects faults. A fault is given the request, which it may change,
 * `forward`, which fetches the real reply, and the response; it returns the reply to send, or nothing to send none.
 */
export async function startProxy(upstream) {
  const requests = [];
  const rules = [];
  const server = await listen(async (incoming, response) => {
    try {
      const { method, url, headers } = incoming;
      const request = { method, url, headers, body: await buffer(incoming) };
      requests.push(request);
      const forward = async () => {
        const [real] = await once(send(upstream + request.url, { method, headers }).end(request.body), "response");
        return { status: real.statusCode, headers: real.headers, body: await buffer(real) };
      };
      const rule = rules.find(({ pattern, times }) => times > 0 && pattern.test(`${method} ${url}`));
      if (rule) rule.times--;
      const reply = await (rule ? rule.fault({ request, forward, response }) : forward());
      if (reply) response.writeHead(reply.status, reply.headers).end(reply.body);
    } catch {
      response.destroy();
    }
  });
  return {
    ...server,
    requests,
    /** Applies `fault` to the next `times` requests whose "METHOD /path?query" matches. */
    inject: (pattern, fault, times = Number.POSITIVE_INFINITY) => rules.push({ pattern, fault, times }),
    reset() {
      rules.length = 0;
      requests.length = 0;
    },
  };
}

export const faults = {
  /** An S3 error that, like real ones, repeats the caller's key. */
  answer:
    (status, code = "Error") =>
    ({ request }) => ({
      status,
      body: `<Error><Code>${code}</Code><Message>${request.headers.authorization}</Message></Error>`,
    }),
  without:
    (...names) =>
    ({ request, forward }) => {
      for (const name of names) delete request.headers[name];
      return forward();
    },
  delay:
    (ms) =>
    ({ forward }) =>
      new Promise((resolve) => setTimeout(resolve, ms)).then(forward),
  silence() {},
  async loseReply({ forward, response }) {
    await forward();
    response.destroy();
  },
  async cutBody({ forward, response }) {
    const { status, headers, body } = await forward();
    response.writeHead(status, headers).write(body.subarray(0, body.length >> 1), () => response.destroy());
  },
  async stallBody({ forward, response }) {
    const { status, headers, body } = await forward();
    response.writeHead(status, headers).write(body.subarray(0, body.length >> 1));
  },
};
