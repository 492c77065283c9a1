// The page as `pigeonhole serve` gives it.
import { parseJson, stringifyJson } from "../src/schema/json.ts";
import { start } from "./app.ts";
import { askForToken, savedToken } from "./token.ts";

async function call<Reply>(path: string, init: RequestInit = {}): Promise<Reply> {
  for (;;) {
    const token = savedToken();
    const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
    const response = await fetch(`_pigeonhole/${path}`, { ...init, headers }).catch(() => {
      throw new Error("The server cannot be reached. Check that it is running, and the network.");
    });
    if (response.status === 401) {
      if (token === savedToken()) await askForToken();
      continue;
    }
    // A proxy in between may answer with a page of its own.
    const isJson = response.headers.get("content-type")?.includes("json");
    const reply = isJson ? (parseJson(await response.text()) as Reply & { error?: unknown }) : undefined;
    if (response.ok && reply) return reply;
    throw new Error(typeof reply?.error === "string" ? reply.error : `The server answered ${response.status}.`);
  }
}

start({
  about: () => call("about"),
  search: (request, signal) => call("search", { method: "POST", body: stringifyJson(request), signal }),
  pauseMs: 50,
  spareBytes: Number.POSITIVE_INFINITY,
});
