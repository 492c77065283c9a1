// Compiles each entry in kernel/modules to src/kernel/<name>.generated.ts: its WebAssembly and the types of its exports.
// Usage: node scripts/kernel.mjs [--debug] [name...]    (--debug keeps function names, for profiles)
import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import asc from "assemblyscript/asc";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { values, positionals } = parseArgs({ options: { debug: { type: "boolean" } }, allowPositionals: true });
const names = positionals.length > 0 ? positionals : readdirSync("kernel/modules").map((file) => basename(file, ".ts"));

for (const name of names) {
  const output = new Map();
  const flags =
    "-O3 --enable simd --runtime minimal --use abort=kernel/memory/trap --disableWarning 112 --disableWarning 201 --bindings raw --outFile out.wasm";
  const { error, stderr } = await asc.main(
    [
      `kernel/modules/${name}.ts`,
      "kernel/memory.ts",
      ...flags.split(" "),
      "--noAssert",
      ...(values.debug ? ["--debug"] : []),
    ],
    { writeFile: (file, contents) => void output.set(file, contents) },
  );
  if (error) {
    console.error(stderr.toString() || error);
    process.exit(1);
  }
  const types = output.get("out.d.ts").match(/^declare namespace __AdaptedExports \{.*?^\}/ms)[0];
  const target = `src/kernel/${name}.generated.ts`;
  writeFileSync(
    `${target}.${process.pid}`,
    `// Generated from kernel/modules/${name}.ts by scripts/kernel.mjs.
${types.replace(/__(Internref|Record)\d+(<\w+>)?( \| null)?/g, "number")}
export type Exports = typeof __AdaptedExports;
export const binary: string = "${Buffer.from(output.get("out.wasm")).toString("base64")}";
`,
  );
  renameSync(`${target}.${process.pid}`, target);
}
