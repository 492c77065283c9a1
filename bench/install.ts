import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";

export const CACHE = resolve(".cache/bench");

const JDKS = "/usr/lib/jvm";
const OLDEST_JDK = 21;

export interface EngineKind {
  /** Fetches and compiles what is missing, and gives the command that starts the engine. */
  install(): string[];
  /** How long to run the queries before timing them, for a compiler that works while the program runs. */
  warmSeconds: number;
  /** Whether its build leaves segments to merge. */
  merges?: boolean;
  /** Whether top hits with a count are also tried as two searches, the faster way being kept. */
  triesApart?: boolean;
  /** Whether an open index keeps what searches read, so that a query is fresh only after opening it anew. */
  caches?: boolean;
}

export const OURS = "pigeonhole";

export const ENGINES: Record<string, EngineKind> = {
  [OURS]: { install: installPigeonhole, warmSeconds: 3, caches: true },
  lucene: { install: installLucene, warmSeconds: 15, merges: true, triesApart: true },
  tantivy: { install: installTantivy, warmSeconds: 0, triesApart: true },
};

/** Runs a tool with its output on stderr, since stdout is for the tables. */
export function run(command: string, args: string[], env: Record<string, string> = {}): void {
  execFileSync(command, args, { stdio: ["ignore", 2, 2], env: { ...process.env, ...env } });
}

export function bundle(entry: string, name: string): string {
  const outfile = join(CACHE, name);
  const options = { bundle: true, platform: "node", target: "node20", format: "esm", packages: "external" } as const;
  buildSync({ ...options, entryPoints: [entry], outfile });
  return outfile;
}

/** A file of the built package. It is built once, unless `BENCH_DIST` names a build, as it then does for children. */
export function built(name: string): string {
  if (!process.env.BENCH_DIST) {
    run("npm", ["run", "-s", "build"]);
    process.env.BENCH_DIST = "dist";
  }
  return resolve(process.env.BENCH_DIST, name);
}

export type Library = typeof import("../src/index.ts");

export function loadLibrary(): Promise<Library> {
  return import(pathToFileURL(built("index.js")).href);
}

function installPigeonhole(): string[] {
  return [process.execPath, bundle("bench/pigeonhole.ts", "pigeonhole.mjs"), built("index.js")];
}

function installLucene(): string[] {
  const [jars, classes] = [join(CACHE, "lucene/lib"), join(CACHE, "lucene/classes")];
  const [pomFile, installed] = ["bench/lucene/pom.xml", join(jars, "pom.xml")];
  const pom = readFileSync(pomFile, "utf8");
  if (!existsSync(installed) || readFileSync(installed, "utf8") !== pom) {
    rmSync(jars, { recursive: true, force: true });
    run("mvn", ["-q", "-B", "-f", pomFile, "dependency:copy-dependencies", `-DoutputDirectory=${jars}`]);
    writeFileSync(installed, pom);
  }
  const bin = join(newestJdk(), "bin");
  const path = [classes, join(jars, "*")].join(delimiter);
  const sources = readdirSync("bench/lucene").filter((name) => name.endsWith(".java"));
  run(join(bin, "javac"), ["-proc:none", "-cp", path, "-d", classes, ...sources.map((name) => `bench/lucene/${name}`)]);
  const vectors = ["--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"];
  const heap = ["-XX:+UseParallelGC", "-Xms4g", "-Xmx4g", "-XX:+AlwaysPreTouch"];
  return [join(bin, "java"), ...vectors, ...heap, "-cp", path, "Peer"];
}

function newestJdk(): string {
  const installed = existsSync(JDKS) ? readdirSync(JDKS).map((name) => join(JDKS, name)) : [];
  const [newest] = [process.env.JAVA_HOME ?? [], installed]
    .flat()
    .filter((home) => existsSync(join(home, "bin/javac")) && existsSync(join(home, "release")))
    .map((home) => ({
      home,
      version: Number(/JAVA_VERSION="(\d+)/.exec(readFileSync(join(home, "release"), "utf8"))?.[1]),
    }))
    .filter(({ version }) => version >= OLDEST_JDK)
    .sort((a, b) => b.version - a.version);
  if (!newest)
    throw new Error(`Lucene needs JDK ${OLDEST_JDK} or later, and ${JDKS} holds none. Set JAVA_HOME to one.`);
  return newest.home;
}

function installTantivy(): string[] {
  const target = join(CACHE, "tantivy");
  const build = [
    "build",
    "--release",
    "-j",
    "1",
    "--manifest-path",
    "bench/tantivy/Cargo.toml",
    "--target-dir",
    target,
  ];
  run("nice", ["cargo", ...build], { RUSTFLAGS: "-C target-cpu=native" });
  return [join(target, "release/tantivy-peer")];
}
