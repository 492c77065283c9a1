// Writes the package's declarations: those of its entries, and of the rest only what they mention. The others name
// WebAssembly and Parquet types, which a user's compiler may not know.
// Usage: node scripts/types.mjs [dist]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const outdir = join(process.argv[2] ?? "dist", "types");
const entries = JSON.parse(readFileSync("tsconfig.types.json", "utf8")).files;
const emitted = mkdtempSync(join(tmpdir(), "pigeonhole-types-"));

// These rely on how tsc prints declarations: a statement, or the comment above it, starts in the first column.
const STATEMENT = /(?<=[;}]\n)(?=\/\*\*|[a-z])/;
const DECLARED = /^(?:export )?(?:declare )?(?:abstract )?(?:function|class|const|interface|type|enum) (\w+)/;
const LIST = /^(import|export) (?:type )?\{(.*)\}(?: from "(.+)")?;/;
const modules = new Map();

/** A module's statements, with an import or export of several names taken apart into one for each. */
function statementsOf(path) {
  if (!modules.has(path)) {
    const source = readFileSync(join(emitted, path.replace(/\.ts$/, ".d.ts")), "utf8");
    modules.set(path, source.split(STATEMENT).flatMap(parse));
  }
  return modules.get(path);
}

function parse(text) {
  const code = text.replace(/\/\*\*.*?\*\//gs, "").trim();
  const [, verb, list, from] = LIST.exec(code) ?? [];
  if (!verb)
    return {
      text,
      code,
      name: DECLARED.exec(code)?.[1],
      everythingOf: /^export (?:type )?\* from "(.+)"/.exec(code)?.[1],
    };
  return list.split(",").flatMap((item) => {
    const [original, name = original] = item
      .trim()
      .replace(/^type /, "")
      .split(" as ");
    if (original === "") return [];
    const single = code.replace(list, ` ${item.trim()} `);
    return { text: `${single}\n`, code: from ? "" : original, name, from, original, isImport: verb === "import" };
  });
}

/** Marks the statements that give `name`, or all that the module exports, and whatever those mention. */
function keep(path, name) {
  const follow = (specifier, wanted) => specifier.startsWith(".") && keep(join(dirname(path), specifier), wanted);
  for (const statement of statementsOf(path)) {
    const isWanted = name === undefined ? !statement.isImport : statement.name === name || statement.everythingOf;
    if (statement.isKept || !isWanted) continue;
    statement.isKept = true;
    if (statement.everythingOf) follow(statement.everythingOf);
    if (statement.from) follow(statement.from, statement.original);
    for (const [, from, wanted] of statement.code.matchAll(/import\("(.+?)"\)(?:\.(\w+))?/g)) follow(from, wanted);
    // A word before a colon or a parenthesis names a member or a parameter.
    for (const word of new Set(statement.code.match(/\b\w+\b(?!\??[:(])/g))) keep(path, word);
  }
}

try {
  const tsc = ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json", "--outDir", emitted];
  execFileSync(process.execPath, tsc, { stdio: "inherit" });
  for (const entry of entries) keep(join(entry));
} finally {
  rmSync(emitted, { recursive: true });
}

rmSync(outdir, { recursive: true, force: true });
for (const [path, statements] of modules) {
  const text = statements.map(({ text, isKept }) => (isKept ? text : "")).join("");
  const target = join(outdir, path.replace(/^src./, "").replace(/\.ts$/, ".d.ts"));
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, `${text.replace(/("\.[^"]+)\.ts"/g, '$1.js"')}export {};\n`);
}
