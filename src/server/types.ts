/** The routes that need the index. */
export type Route = "search" | "count" | "msearch" | "doc" | "mapping" | "native" | "about";

/** The page's routes, which speak the library's language and not OpenSearch's. */
export function isNative(route: Route): boolean {
  return route === "native" || route === "about";
}

/** A request, once it is admitted and read. It is plain data, since it may cross to a thread. */
export interface Call {
  route: Route;
  /** The id of a `doc`. */
  id?: string;
  /** The URL's query string. */
  parameters: string;
  body: string;
  /** On the clock of `now`. */
  arrived: number;
}

export interface Reply {
  status: number;
  /** JSON, unless the headers say otherwise. */
  body: string | Uint8Array;
  headers?: Record<string, string>;
  /** The version that it was read from. */
  version?: number;
  /** Causes for the server's log, which the client is not shown. */
  faults?: string[];
  /** Whether a file was missing or damaged. */
  isDamaged?: boolean;
}

const ORIGIN = performance.timeOrigin;

/** Milliseconds on a steady clock that a worker's threads share. */
export function now(): number {
  return ORIGIN + performance.now();
}
