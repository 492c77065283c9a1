// The file that the shell runs, as CommonJS. A one-off search spends most of its time loading code, so `search`
// has a bundle of its own: one function, with V8's bytecode for it if the package was built by this release of Node.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

if (process.argv[2] === "search") {
  const filename = join(__dirname, "search", "script.js");
  const cache = join(__dirname, "search", "bytecode", `${process.version}-${process.platform}-${process.arch}`);
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(require);
} else {
  void import(pathToFileURL(join(__dirname, "cli.js")).href);
}
