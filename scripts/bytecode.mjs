// Runs one search through dist/search/script.js, and keeps the bytecode that V8 made on the way, for src/cli/bin.ts.
// Usage: node scripts/bytecode.mjs [dist]
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { devNull, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

const dist = resolve(process.argv[2] ?? "dist");
const { build } = await import(pathToFileURL(join(dist, "index.js")));
const index = mkdtempSync(join(tmpdir(), "pigeonhole-"));
const filename = join(dist, "search", "script.js");
const script = new Script(readFileSync(filename, "utf8"), { filename });

process.on("exit", (status) => {
  rmSync(index, { recursive: true, force: true });
  const cache = join(dist, "search", `${process.version}-${process.platform}-${process.arch}.cache`);
  if (status === 0) writeFileSync(cache, script.createCachedData());
});

const input = Array.from({ length: 300 }, (_, n) => ({
  title: `Note ${n}`,
  text: "a grey owl, a red fox. ".repeat(n),
  n,
}));
await build({ index, input, threads: 1 });
process.argv = [process.execPath, filename, "search", index, 'owl "red fox" +text:grey', "--top", "2"];
// The hits are of no interest.
closeSync(1);
openSync(devNull, "w");
script.runInThisContext()(createRequire(filename));
