// Bundles what src/cli/bin.ts starts: itself, and the script that is the `search` command.
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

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
  const licence = readFileSync("node_modules/commander/LICENSE", "utf8");
  // Bytecode must not outlive its script: V8 tells scripts apart by their length alone.
  rmSync(`${outdir}/search/bytecode`, { recursive: true, force: true });
  await Promise.all([
    build({
      ...common,
      entryPoints: ["src/cli/bin.ts"],
      outfile: `${outdir}/pigeonhole.cjs`,
      banner: { js: "#!/usr/bin/env node" },
    }),
    build({
      ...common,
      entryPoints: ["src/cli/search-main.ts"],
      outfile: `${outdir}/search/script.js`,
      external: Object.keys(dependencies).filter((name) => name !== "commander"),
      plugins: [withoutChildProcess],
      // A script that comes from cached bytecode cannot import, so it requires.
      supported: { "dynamic-import": false },
      minifyWhitespace: true,
      minifySyntax: true,
      lineLimit: 400,
      banner: { js: `/* This file includes commander.\n\n${licence}*/\n(function (require) {` },
      footer: { js: "})" },
    }),
  ]);
  chmodSync(`${outdir}/pigeonhole.cjs`, 0o755);
}
