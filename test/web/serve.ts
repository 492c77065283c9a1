/** The real server, on a free loopback port. Its workers are processes, so it comes from the build. */
export async function serveIndex(index, token?) {
  const { serve } = await import("../../dist/index.js");
  const server = await serve({ index, token, port: 0, workers: 1, timeoutMs: 60_000 });
  return { url: `${server.url}/`, close: () => server.close() };
}
