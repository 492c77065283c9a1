import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { chromium } from "playwright-core";

const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };

/** Starts the Chromium that CHROMIUM names, or the one on the PATH. */
export function launchChromium() {
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error("These tests need Chromium. Put it on the PATH, or set CHROMIUM to its path.");
  const quiet = ["quic", "background-networking", "component-update", "sync", "gpu"].map((name) => `--disable-${name}`);
  return chromium.launch({ executablePath, args: [...quiet, "--no-first-run"] });
}

/**
 * Serves a folder on loopback as the plainest static hosting would: byte ranges, no compression, no caching.
 * `sent` counts every byte on the wire, headers too, and `log` lists each reply's path and body size.
 */
export async function hostFolder(folder, { ranges = true } = {}) {
  const log = [];
  const sockets = new Set();
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    const file = await open(join(folder, path)).catch(() => undefined);
    if (!file) return response.writeHead(404).end();
    const { size } = await file.stat();
    const range = ranges && /^bytes=(\d+)-(\d+)$/.exec(request.headers.range ?? "");
    const [start, end] = range ? [Number(range[1]), Math.min(Number(range[2]), size - 1)] : [0, size - 1];
    log.push({ path, start, bytes: end + 1 - start });
    response.writeHead(range ? 206 : 200, {
      "content-type": TYPES[extname(path)] ?? "application/octet-stream",
      "content-length": end + 1 - start,
      ...(range && { "content-range": `bytes ${start}-${end}/${size}` }),
    });
    const stream = file.createReadStream({ start, end });
    response.on("close", () => stream.destroy());
    stream.pipe(response);
  });
  server.on("connection", (socket) => sockets.add(socket));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    log,
    sent: () => [...sockets].reduce((sum, socket) => sum + socket.bytesWritten, 0),
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

/** Waits until the page has drawn all that its state calls for. */
export function settled(page) {
  return page.waitForSelector('#results[aria-busy="false"]', { state: "attached" });
}
