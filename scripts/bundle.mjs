// Bundles src/ into dist/. Dependencies stay outside; the kernels are inside.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundleBrowserEntry, bundlePage } from "./browser.mjs";
import { bundleCommand } from "./command.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const outdir = process.argv[2] ?? "dist";

const builtinsForTheSdk = {
  name: "builtins-for-the-sdk",
  setup(bundler) {
    bundler.onLoad({ filter: /src.storage.s3[\w-]*\.ts$/ }, ({ path }) => ({
      contents: `import "../../scripts/builtins.cjs";${readFileSync(path, "utf8")}`,
      loader: "ts",
    }));
  },
};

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
  loader: { ".cjs": "copy" },
  plugins: [builtinsForTheSdk],
});
await bundleCommand(outdir);
