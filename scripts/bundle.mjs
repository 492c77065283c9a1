// Bundles src/ into dist/. Dependencies stay outside; the kernels are inside.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundleBrowserEntry, bundlePage } from "./browser.mjs";
import { bundleCommand } from "./command.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const outdir = process.argv[2] ?? "dist";
await Promise.all([bundlePage(), bundleBrowserEntry(outdir)]);
await build({
  entryPoints: {
    index: "src/index.ts",
    reader: "src/reader.ts",
    "pigeonhole-worker": "src/build/worker.ts",
    "pigeonhole-hadoop-worker": "src/hadoop/worker.ts",
    "pigeonhole-server": "src/server/worker.ts",
    "pigeonhole-server-thread": "src/server/thread.ts",
    cli: "src/cli/main.ts",
  },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
});
await bundleCommand(outdir);
