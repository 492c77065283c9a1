// In a bundle for browsers, scripts/browser.mjs deflates each kernel and passes it through `deflated`.
import { fromBase64, precompile } from "./kernel.ts";

const binaries: string[] = [];
let ready: Promise<unknown> | undefined;

export function deflated(binary: string): string {
  binaries.push(binary);
  return binary;
}

/** Must end before the first `Kernel` is made. A browser compiles off its main thread only when it may take its time. */
export function inflateKernels(): Promise<unknown> {
  ready ??= Promise.all(
    binaries.map(async (binary) => {
      const stream = new Blob([fromBase64(binary)]).stream().pipeThrough(new DecompressionStream("deflate"));
      await precompile(binary, await new Response(stream).arrayBuffer());
    }),
  );
  return ready;
}
