// The file that the shell runs, as CommonJS. A one-off search spends most of its time loading code, so `search`
// has a bundle of its own: one function, whose bytecode is kept beside it for each release of Node that has run it.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

/** Given by scripts/command.mjs. The name holds a hash, since V8 tells scripts apart by their length alone. */
declare const SEARCH_SCRIPT: string;

function keepBytecode(script: Script, path: string): void {
  try {
    const draft = `${path}.${process.pid}`;
    // Finding out first whether the folder is writable spares a read-only install the work.
    writeFileSync(draft, "");
    writeFileSync(draft, script.createCachedData(), { flush: true });
    renameSync(draft, path);
  } catch {
    // The next search compiles the script again.
  }
}

if (process.argv[2] === "search") {
  const filename = join(__dirname, SEARCH_SCRIPT);
  const bytecode = `${filename}.${process.version}-${process.platform}-${process.arch}`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
  if (!cachedData) process.on("exit", (status) => status === 0 && keepBytecode(script, bytecode));
  script.runInThisContext()(require);
} else {
  void import(pathToFileURL(join(__dirname, "cli.js")).href);
}
