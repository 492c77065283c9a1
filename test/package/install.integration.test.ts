// The package as its users get it: from a fresh clone that has nothing beside it, a tarball and a git address.
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { commandFolder, jsonLines, ROOT, writeFiles } from "../support/command.ts";
import { awsEnvironment, startMoto } from "../support/moto.ts";

const NOBODY = 65534;
const { folder, remove } = commandFolder();
const clone = join(folder, "clone");
const NOTES = jsonLines([
  { id: "a", text: "running foxes" },
  { id: "b", text: "a grey owl" },
]);

/** Builds on two threads if it can, and prints how many it started and what it finds. */
const WRITER = `
import { build, open, PigeonholeError } from "pigeonhole-search";
import { open as openToRead } from "pigeonhole-search/reader";
let threads = 0;
process.on("worker", () => threads++);
async function main() {
  const input = Array.from({ length: 20000 }, (_, n) => ({ text: "a white whale ".repeat(50) + n }));
  await build({ index: "threaded", input, shards: 2, threads: 2 });
  const { total } = await (await open("threaded")).search({ query: "whale" });
  const isOurs = await openToRead("absent").catch((error) => error instanceof PigeonholeError);
  console.log(JSON.stringify({ threads, total, isOurs }));
}
main();`;

const READER = `
import { open } from "pigeonhole-search/reader";
open(process.argv[2]).then(async (index) => {
  const { hits } = await index.search({ query: "runs fox" });
  console.log(hits.map((hit) => hit.id + " " + hit.snippet.text).join());
  await index.close();
});`;

const TYPED_READER = `
import { open, type SearchRequest } from "pigeonhole-search/reader";
const request: SearchRequest = { query: "tea", top: 1 };
const { hits } = await (await open<{ price: number }>("shop")).search(request);
export const price: number | undefined = hits[0].doc?.price;
// @ts-expect-error: the documents have no such field.
hits[0].doc?.cost;`;

const TYPED_WRITER = `
import { add, BlockedError, build } from "pigeonhole-search";
export const documents: number = (await build({ index: "lake", input: ["books"], shards: 2 })).documents;
export const auditsOf = (error: unknown) => error instanceof BlockedError && error.report.audits;
// @ts-expect-error: shards are a number.
await add({ index: "lake", input: [], shards: "2" });`;

function run(cwd, command, args, options = {}) {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, encoding: "utf8", ...options });
  expect(status, `${command} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

function install(name, source) {
  const project = join(folder, name);
  writeFiles(project, { "package.json": '{ "private": true, "type": "module" }', "notes.jsonl": NOTES });
  writeFiles(project, {
    "writer.js": WRITER,
    "reader.js": READER,
    "reads.ts": TYPED_READER,
    "writes.ts": TYPED_WRITER,
  });
  run(project, "npm", ["install", "--no-audit", "--no-fund", source]);
  return project;
}

const pigeonhole = (project, args, options?) =>
  run(project, join(project, "node_modules/.bin/pigeonhole"), args, options);

const projects = {};

beforeAll(() => {
  // What is tested is the working tree, so it is committed to a repository of its own.
  const files = run(ROOT, "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).split("\0");
  for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(clone, file));
  run(clone, "git", ["init", "-q"]);
  run(clone, "git", ["add", "."]);
  run(clone, "git", ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Copy"]);
  run(clone, "npm", ["ci", "--no-audit", "--no-fund"]);
  writeFiles(clone, { "dist/stale.js": "" });
  const tarball = run(clone, "npm", ["pack", "--silent"]).trim();
  projects["a tarball"] = install("packed", join(clone, tarball));
  projects.git = install("cloned", `git+${pathToFileURL(clone)}`);
  for (const project of Object.values(projects)) {
    pigeonhole(project, ["build", "notes.jsonl", "--index", "notes", "--analyzer", "english"]);
  }
});

afterAll(remove);

test("the demo builds, audits and searches Moby Dick in a fresh clone", () => {
  expect(run(clone, "npm", ["run", "demo"])).toMatch(/PASS +conservation.*moby-dick:\d+ +Moby Dick.*White Whale/s);
});

test("the tarball holds no source, test or file of an earlier build", () => {
  const installed = join(projects["a tarball"], "node_modules/pigeonhole-search");
  expect(readdirSync(installed)).toEqual(expect.arrayContaining(["LICENSE", "README.md", "dist", "docs"]));
  expect(["src", "test", "dist/stale.js"].filter((name) => existsSync(join(installed, name)))).toEqual([]);
});

describe.each(["a tarball", "git"])("installed from %s", (source) => {
  test("the command searches", () => {
    expect(pigeonhole(projects[source], ["search", "notes", "owls"])).toMatch(
      /^ \d\.\d\d {2}b\n +a grey owl\n1 hit\n$/,
    );
  });

  test("the library builds on threads, and both entries throw the same class of error", () => {
    expect(JSON.parse(run(projects[source], "node", ["writer.js"]))).toEqual({
      threads: 1,
      total: 20000,
      isOurs: true,
    });
  });

  test.each([
    ["nodenext with Node's types", "reads.ts writes.ts --module nodenext --lib es2022 --types node"],
    ["a bundler with the DOM's", "reads.ts writes.ts --module preserve --moduleResolution bundler --lib es2022,dom"],
    ["the reader with neither", "reads.ts --module nodenext --lib es2022"],
  ])("the types hold for %s", (_, flags) => {
    const roots = flags.includes("--types") ? ["--typeRoots", join(ROOT, "node_modules/@types")] : [];
    const args = [...flags.split(" "), ...roots, "--strict", "--noEmit", "--target", "es2022"];
    expect(run(projects[source], join(ROOT, "node_modules/.bin/tsc"), args)).toBe("");
  });
});

describe.each([
  ["esm", "mjs"],
  ["cjs", "cjs"],
])("bundled by esbuild as %s", (format, extension) => {
  function bundle(entry) {
    const home = join(folder, `${entry}-${format}`);
    const outfile = join(home, `main.${extension}`);
    const entryPoints = [join(projects["a tarball"], `${entry}.js`)];
    buildSync({ entryPoints, outfile, bundle: true, platform: "node", format, logLevel: "error" });
    return { home, outfile };
  }

  test("the reader works alone on a read-only disk", () => {
    const { home, outfile } = bundle("reader");
    cpSync(join(projects["a tarball"], "notes"), join(home, "notes"), { recursive: true });
    chmodSync(folder, 0o755);
    run(home, "chmod", ["-R", "a=rX", "."]);
    // Root may write anywhere, so it runs the reader as somebody else.
    const user = process.getuid?.() === 0 ? `process.setuid(${NOBODY});` : "";
    const args = ["--import", `data:text/javascript,${user}`, outfile, "notes"];
    try {
      expect(run(home, "node", args, { env: { ...process.env, TMPDIR: home } })).toBe("a running foxes\n");
    } finally {
      run(home, "chmod", ["-R", "u+w", "."]);
    }
  });

  test("the reader holds no thread, and none of the code that indexes or publishes", () => {
    const marks = (entry) => {
      const code = readFileSync(bundle(entry).outfile, "utf8");
      const ofWriters = [
        "worker_threads",
        "kernel/write.generated",
        "src/split/writer",
        "src/catalog/commit",
        "writable-file",
      ];
      return ofWriters.filter((mark) => code.includes(mark));
    };
    expect(marks("reader")).toEqual([]);
    expect(marks("writer")).toEqual(expect.arrayContaining(["worker_threads", "writable-file"]));
  });

  test("the reader searches a bucket", async () => {
    const moto = await startMoto();
    try {
      const env = { ...process.env, ...awsEnvironment(moto.endpoint) };
      await moto.createBucket("notes");
      const args = ["build", "notes.jsonl", "--index", "s3://notes/index", "--analyzer", "english"];
      pigeonhole(projects["a tarball"], args, { env });
      expect(pigeonhole(projects["a tarball"], ["search", "s3://notes/index", "fox"], { env })).toContain("1 hit");
      const { home, outfile } = bundle("reader");
      expect(run(home, "node", [outfile, "s3://notes/index"], { env })).toBe("a running foxes\n");
    } finally {
      await moto.stop();
    }
  });

  test("the main entry builds on one thread, since its worker is left behind", () => {
    const { home, outfile } = bundle("writer");
    expect(JSON.parse(run(home, "node", [outfile]))).toEqual({ threads: 0, total: 20000, isOurs: true });
  });
});
