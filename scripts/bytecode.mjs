// Runs the command's first search, after which src/cli/bin.ts keeps its bytecode. An install may be read-only.
// Usage: node scripts/bytecode.mjs [dist]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const bin = join(process.argv[2] ?? "dist", "pigeonhole.cjs");
const pigeonhole = (args, lines) => execFileSync(process.execPath, [bin, ...args], { input: lines.join("\n") });
const index = mkdtempSync(join(tmpdir(), "pigeonhole-"));
try {
  const note = (_, n) => JSON.stringify({ title: `Note ${n}`, text: "a grey owl, a red fox. ".repeat(n), n });
  pigeonhole(["build", "-", "--index", index], Array.from({ length: 300 }, note));
  pigeonhole(["search", index, "--top", "5"], ["owl", 'owl "red fox" +text:grey', "gray"]);
} finally {
  rmSync(index, { recursive: true });
}
