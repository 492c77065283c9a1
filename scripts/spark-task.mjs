// Bundles the script that the Python package carries and Spark ships: one file, with its dependencies inside.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { appendNotices } from "./notices.mjs";

const outfile = "python/pigeonhole/pigeonhole-task.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { metafile } = await build({
  entryPoints: ["src/spark/main.ts"],
  outfile,
  metafile: true,
  bundle: true,
  minifyWhitespace: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Dependencies written as CommonJS need a `require` for Node's own modules.
  banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
});

// The script is copied to executors alone, so its notices are part of it.
appendNotices(metafile);
