// Runs some searches through dist/search/script.js, and keeps the bytecode that V8 made on the way, for src/cli/bin.ts.
// Usage: node scripts/bytecode.mjs [dist]
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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
  if (status !== 0) return;
  const folder = join(dist, "search", "bytecode");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${process.version}-${process.platform}-${process.arch}`), script.createCachedData());
});

const input = Array.from({ length: 300 }, (_, n) => ({
  title: `Note ${n}`,
  text: "a grey owl, a red fox. ".repeat(n),
  n,
}));
await build({ index, input, threads: 1 });
// The hits are of no interest.
closeSync(1);
openSync(devNull, "w");
const command = script.runInThisContext();
for (const args of [['owl "red fox" +text:grey'], ["gray"], ["owl fox", "--json", "--top", "2"]]) {
  process.argv = [process.execPath, filename, "search", index, ...args];
  command(createRequire(filename));
}
