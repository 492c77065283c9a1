// Servers for tests. Workers are files of the bundle, so these come from dist/.
import { request } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { build, serve } from "../../dist/index.js";
import { testFolder } from "./indexes.ts";

export const SHOP = [
  { id: "a", title: "Oak table", brand: "Acme", price: 120 },
  { id: "b/1 é", title: "Oak chair", brand: "Acme", price: 45 },
  { id: "c", title: "Glass table", brand: "Birch", price: 200 },
  { id: "d", title: "Oak shelf", brand: "Birch", price: 80 },
  { id: "e", title: "Wool blanket", brand: "Acme", price: 60 },
];

export async function builtShop(input = SHOP) {
  const index = join(testFolder(), "shop");
  await build({ index, input, threads: 1 });
  return index;
}

/** Serves an index named `shop` on loopback, for the length of the running test. */
export async function served(options = {}, input = SHOP) {
  const index = options.index ?? (await builtShop(input));
  const errors = [];
  const onError = (error) => errors.push(error.message);
  const server = await serve({ index, port: 0, workers: 1, refreshMs: 10, onError, ...options });
  onTestFinished(() => server.close());
  return { server, index, errors, ask: (path, more) => ask(server.url + path, more) };
}

/** Unlike `fetch`, it can send any header. A body that is no string or buffer goes as JSON. */
export function ask(url, { body, method = body === undefined ? "GET" : "POST", ...options } = {}) {
  return new Promise((resolve, reject) => {
    const sent = request(url, { method, agent: false, ...options }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      const { statusCode: status, headers } = response;
      resolve({ status, headers, text, json: text && /json/.test(headers["content-type"]) && JSON.parse(text) });
    });
    sent.on("error", reject);
    sent.end(typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
  });
}

export function lines(...objects) {
  return objects.map((object) => `${JSON.stringify(object)}\n`).join("");
}
