// Starts a site's page. Its code comes deflated, because static hosting cannot be relied on to compress.
try {
  const response = await fetch(new URL("app.bin", import.meta.url));
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const code = await new Response(response.body?.pipeThrough(new DecompressionStream("deflate"))).blob();
  await import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));
} catch (error) {
  document.getElementById("summary")?.append(`The page's code did not load: ${(error as Error).message}.`);
}

export {};
