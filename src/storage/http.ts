import { PigeonholeError } from "../errors.ts";
import { missingFile, shortFile } from "./failures.ts";
import { randomHex } from "./names.ts";
import { type Attempt, checkRange, Hiccup, mayPass, type Patience, persist, receive } from "./remote.ts";
import type { Storage } from "./types.ts";

/** Reads an index from any server that serves byte ranges. The address's password and query go to that server alone. */
export function openHttp(address: string, patience: Patience = {}): Storage {
  if (!URL.canParse(address)) {
    throw new PigeonholeError(
      "usage",
      "The location is not a valid http(s) address. Percent-encode any special characters in it.",
    );
  }
  const url = new URL(address);
  const location = url.origin + url.pathname.replace(/\/+$/, "");
  const login: Record<string, string> = url.username || url.password ? { authorization: basicLogin(url) } : {};

  function request<T>(
    name: string,
    query: string,
    headers: Record<string, string>,
    use: (response: Response, attempt: Attempt) => Promise<T>,
  ): Promise<T> {
    const target = `${location}/${name.split("/").map(encodeURIComponent).join("/")}${query}`;
    return persist(`read ${location}/${name}`, patience, async (attempt) => {
      // A browser's cache could give a stale CURRENT, or keep a purged record.
      const init = { headers: { ...login, ...headers }, cache: "no-store", signal: attempt.signal } as const;
      const response = await fetch(target, init);
      try {
        return await use(response, attempt);
      } finally {
        await response.body?.cancel().catch(() => {});
      }
    });
  }

  function requireSuccess(name: string, { ok, status }: Response): void {
    if (ok) return;
    if (mayPass(status)) throw new Hiccup(`the server answered ${status}`);
    throw new PigeonholeError(
      "storage",
      status === 401 || status === 403
        ? `Access to ${location}/${name} is denied (${status}). Check the address, and any password or signature in it.`
        : `Cannot read ${location}/${name}: the server answered ${status}. Check the address.`,
    );
  }

  return {
    location,
    async read(name, start, end) {
      if (start === end) return new Uint8Array(0);
      return request(name, url.search, { range: `bytes=${start}-${end - 1}` }, async (response, attempt) => {
        if (isGone(response)) throw missingFile(location, name);
        if (response.status === 416) throw shortFile(location, name, end);
        requireSuccess(name, response);
        checkRange(location, name, start, end, {
          status: response.status,
          range: response.headers.get("content-range"),
          encoding: response.headers.get("content-encoding"),
          length: Number(response.headers.get("content-length")),
        });
        return receive(chunksOf(response), attempt, end - start);
      });
    },
    get(name) {
      // Shared caches may ignore a request's headers, but rarely its address. A signed query must stay as it is.
      return request(name, url.search || `?fresh=${randomHex(12)}`, {}, async (response, attempt) => {
        if (isGone(response)) return undefined;
        requireSuccess(name, response);
        const bytes = await receive(chunksOf(response), attempt);
        return { bytes, tag: response.headers.get("etag") ?? new TextDecoder("latin1").decode(bytes) };
      });
    },
    async close() {},
  };
}

function isGone({ status }: Response): boolean {
  return status === 404 || status === 410;
}

/** `fetch` refuses an address that holds a password. A URL's parts are ASCII, with other bytes percent-encoded. */
function basicLogin({ username, password }: URL): string {
  const toByte = (_: string, hex: string) => String.fromCharCode(Number.parseInt(hex, 16));
  return `Basic ${btoa(`${username}:${password}`.replace(/%([0-9a-f]{2})/gi, toByte))}`;
}

/** Not every browser can iterate over a stream. */
async function* chunksOf(response: Response): AsyncIterable<Uint8Array> {
  const reader = response.body?.getReader();
  if (!reader) return;
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.releaseLock();
  }
}
