import { files } from "./page.generated.ts";

const TYPES: Record<string, string> = {
  html: "text/html; charset=utf-8",
  css: "text/css; charset=utf-8",
  js: "text/javascript; charset=utf-8",
  svg: "image/svg+xml",
};

/**
 * The search page's files, by the path at which to serve them: `/` and others under `/_pigeonhole/`. They hold nothing
 * of the index, so they need no token. They load only from their own origin, and have no inline script or style.
 */
export function pageAssets(): Map<string, { type: string; body: Uint8Array | string }> {
  return new Map(
    Object.entries(files).map(([name, body]) => [
      name === "index.html" ? "/" : `/_pigeonhole/${name}`,
      { type: TYPES[name.slice(name.lastIndexOf(".") + 1)], body },
    ]),
  );
}
