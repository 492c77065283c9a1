import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** The built command, which `npm test` and `npm run build` make. */
export const BIN = join(ROOT, "dist/pigeonhole.cjs");

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export function writeFiles(folder, files) {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
}

/** A scratch folder with some files in it, and ways to run the command there. */
export function commandFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "pigeonhole-"));
  writeFiles(folder, files);
  const run = (args, options = {}) =>
    spawnSync(process.execPath, [BIN, ...args], { cwd: folder, encoding: "utf8", input: "", ...options });
  return {
    folder,
    run,
    json: (args, options?) => JSON.parse(run([...args, "--json"], options).stdout),
    start: (args) => spawn(process.execPath, [BIN, ...args], { cwd: folder }),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
