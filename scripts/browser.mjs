// Bundles what runs in a browser: the entry `pigeonhole-search/browser`, and the search page in its two forms.
// Usage: node scripts/browser.mjs    (makes just the page's generated modules; bundle.mjs makes everything)
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";
import { build } from "esbuild";
import { noticesOf } from "./notices.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => readFileSync(root + path, "utf8");
const deflate = (bytes) => deflateSync(bytes, { level: 9 });

const STEMMERS = ["porter2", "snowball-stemmers"];
/** Their licences ask that every copy of the stemmers carry these. */
const NOTICES = noticesOf(
  "Pigeonhole is under the Apache License 2.0: https://www.apache.org/licenses/LICENSE-2.0\n" +
    "The stemmers beside this file are the work of others, under the licences below.",
  STEMMERS.map((name) => `node_modules/${name}`),
);

/** A site's own policy, as static hosting sends none. Its code is inflated to a blob, and holds WebAssembly. */
const SITE_POLICY =
  "default-src 'none'; script-src 'self' blob: 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; " +
  "connect-src 'self'; base-uri 'none'; form-action 'none'";

const deflateKernels = {
  name: "deflate-kernels",
  setup(bundler) {
    bundler.onLoad({ filter: /kernel.\w+\.generated\.ts$/ }, ({ path }) => {
      const [, base64] = readFileSync(path, "utf8").match(/binary: string = "(.*)"/);
      const packed = deflate(Buffer.from(base64, "base64")).toString("base64");
      return { contents: `import { deflated } from "./deflated.ts"; export const binary = deflated("${packed}");` };
    });
  },
};

/** A CommonJS package that is split off keeps only a default export, so each is reached through a module of ours. */
const wrapStemmers = {
  name: "wrap-stemmers",
  setup(bundler) {
    bundler.onResolve({ filter: new RegExp(`^(${STEMMERS.join("|")})$`) }, ({ path, kind }) =>
      kind === "dynamic-import" ? { path: join(root, `web/stemmers/${path}.ts`) } : undefined,
    );
  },
};

const common = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome120", "firefox120", "safari17"],
  plugins: [deflateKernels],
  logLevel: "warning",
};

/** The text of each entry's bundle, by file name. */
async function bundle(entryPoints, options = {}) {
  const { outputFiles } = await build({ ...common, entryPoints, outdir: "page", write: false, ...options });
  return Object.fromEntries(outputFiles.map(({ path, text }) => [basename(path), text]));
}

function writeModule(path, files) {
  const draft = `${root}${path}.${process.pid}`;
  const declaration = `export const files: Record<string, string> = ${JSON.stringify(files, undefined, 2)};`;
  writeFileSync(draft, `// Generated from web/ by scripts/browser.mjs.\n${declaration}\n`);
  renameSync(draft, root + path);
}

/** Writes the page's files as modules, for `serve` as text and for `site` in base64. */
export async function bundlePage() {
  const [{ "style.css": style }, served, loader, { "app.js": app }, stemmers] = await Promise.all([
    bundle(["web/style.css"], { external: ["icon.svg"] }),
    bundle({ main: "web/served.ts" }),
    bundle({ main: "web/loader.ts" }),
    bundle({ app: "web/static.ts" }, { external: STEMMERS }),
    bundle(STEMMERS.map((name) => `web/stemmers/${name}.ts`)),
  ]);
  const html = read("web/index.html").replace(/\n\s+/g, "\n");
  const shared = { "style.css": style, "icon.svg": read("web/icon.svg") };
  writeModule("src/server/page.generated.ts", { "index.html": html, ...shared, ...served });

  // A module in a blob has no address of its own for an import to be relative to.
  const stemmerImport = new RegExp(`import\\("(${STEMMERS.join("|")})"\\)`, "g");
  const packed = deflate(app.replace(stemmerImport, 'import(new URL("page/$1.js",document.baseURI))'));
  const policy = `<meta http-equiv="Content-Security-Policy" content="${SITE_POLICY}">\n<title>`;
  const page = Object.entries({ ...shared, ...loader, ...stemmers, "notices.txt": NOTICES, "app.bin": packed });
  const site = [
    ...page.map(([name, body]) => [`page/${name}`, body]),
    // Some hosts hide a folder whose name starts with an underscore.
    ["index.html", html.replaceAll("_pigeonhole/", "page/").replace("<title>", policy)],
  ];
  const encoded = site.map(([name, body]) => [name, Buffer.from(body).toString("base64")]);
  writeModule("src/site/page.generated.ts", Object.fromEntries(encoded));
}

/** Writes `browser.js`, which needs no bundler, and beside it the stemmers that it imports when a schema names them. */
export async function bundleBrowserEntry(outdir) {
  const entryPoints = { browser: "src/browser.ts" };
  const plugins = [deflateKernels, wrapStemmers];
  await build({ ...common, entryPoints, plugins, outdir, splitting: true, chunkNames: "browser/[name]-[hash]" });
  writeFileSync(resolve(root, outdir, "browser/notices.txt"), NOTICES);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await bundlePage();
