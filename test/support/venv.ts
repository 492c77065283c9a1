import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** A Python that has these packages, kept in .cache/ under a name. Delete its folder to have it installed again. */
export function pythonWith(name, packages) {
  const venv = fileURLToPath(new URL(`../../.cache/${name}`, import.meta.url));
  if (!existsSync(venv)) install(venv, packages);
  return join(venv, "bin/python");
}

/** Installed aside and then moved, so that test files that start at once never see half of it. */
function install(venv, packages) {
  mkdirSync(dirname(venv), { recursive: true });
  const draft = mkdtempSync(`${venv}-`);
  try {
    execFileSync("python3", ["-m", "venv", draft]);
    execFileSync(join(draft, "bin/python"), ["-m", "pip", "install", "--quiet", ...packages]);
    if (!existsSync(venv)) renameSync(draft, venv);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
