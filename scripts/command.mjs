// Bundles what src/cli/bin.ts starts: itself, and the script that is the `search` command.
import { chmodSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { appendNotices } from "./notices.mjs";

const common = { bundle: true, format: "cjs", platform: "node", target: "node20" };

/** Commander runs subcommands that are programs with it. We have none, and it takes a tenth of a search to load. */
const withoutChildProcess = {
  name: "without-child-process",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes("commander") ? { path, namespace: "empty" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: "" }));
  },
};

export async function bundleCommand(outdir) {
  const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const { metafile } = await build({
    ...common,
    entryPoints: ["src/cli/search-main.ts"],
    outdir,
    entryNames: "search-script-[hash]",
    metafile: true,
    external: Object.keys(dependencies).filter((name) => name !== "commander"),
    plugins: [withoutChildProcess],
    // A script that comes from cached bytecode cannot import, so it requires.
    supported: { "dynamic-import": false },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 400,
    banner: { js: '(function (require) {"use strict";' },
    footer: { js: "})" },
  });
  appendNotices(metafile);
  const outfile = `${outdir}/pigeonhole.cjs`;
  await build({
    ...common,
    entryPoints: ["src/cli/bin.ts"],
    outfile,
    define: { SEARCH_SCRIPT: JSON.stringify(basename(Object.keys(metafile.outputs)[0])) },
    banner: { js: "#!/usr/bin/env node" },
  });
  chmodSync(outfile, 0o755);
}
