// Bundles the script that the Python package carries and Spark ships: one file, with its dependencies inside.
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const outfile = "python/pigeonhole/pigeonhole-task.mjs";

/** A package's name, version and licence, and the licence and notice files that it has. */
function noticeOf(folder) {
  const read = (name) => readFileSync(`${folder}/${name}`, "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  return [`${name} ${version} (${license ?? "see its licence"})`, ...files.map(read)].join("\n\n");
}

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
const folders = Object.keys(metafile.outputs[outfile].inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const notices = ["This script holds code from these packages.", ...[...new Set(folders)].sort().map(noticeOf)];
appendFileSync(outfile, `\n/*\n${notices.join("\n\n----\n\n").replaceAll("*/", "* /")}\n*/\n`);
