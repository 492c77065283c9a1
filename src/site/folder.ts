// The folder of a site:
//
//   site.json    marks the folder as a site, and holds its name
//   index.html   the page, whose other files are in page/
//   index/       an index of one version
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { CLUTTER } from "../catalog/location.ts";
import { PigeonholeError } from "../errors.ts";
import { diskError } from "../storage/file.ts";
import { files } from "./page.generated.ts";

export const INDEX_FOLDER = "index";
const MARKER = "site.json";
const GENERATOR = "pigeonhole";

/** Refuses a folder that is neither empty nor a site, or that holds the index which is to be copied. */
export function checkFolder(output: string, source: string): void {
  const refuse = (message: string): never => {
    throw new PigeonholeError("usage", message);
  };
  if (/^[a-z][a-z0-9+.-]+:\/\//i.test(output)) refuse("A site is written to a folder. Give a path, and upload that.");
  if (!existsSync(output)) return;
  const stranger = namesIn(output).find((name) => name !== ".git" && !CLUTTER.test(name));
  if (stranger !== undefined && !isSite(output)) {
    refuse(
      `${output} is not a site and is not empty: it holds ${JSON.stringify(stranger)}. Choose a new or empty folder.`,
    );
  }
  if (existsSync(source) && (realpathSync(source) + sep).startsWith(realpathSync(output) + sep)) {
    refuse(`The index ${source} lies inside ${output}, so it would be replaced or uploaded. Keep the two apart.`);
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    throw diskError("write a site to", folder, error);
  }
}

function isSite(output: string): boolean {
  try {
    return JSON.parse(readFileSync(join(output, MARKER), "utf8")).generator === GENERATOR;
  } catch {
    return false;
  }
}

export function writeMarker(output: string, name: string): void {
  replaceFile(join(output, MARKER), `${JSON.stringify({ generator: GENERATOR, name })}\n`);
}

/** The marker goes first, so that a run which is cut short leaves a folder that the next will accept. */
export function claimFolder(output: string, name: string): void {
  if (!isSite(output)) writeMarker(output, name);
}

export function writePage(output: string): void {
  for (const [name, base64] of Object.entries(files)) replaceFile(join(output, name), Buffer.from(base64, "base64"));
}

/** A server that is serving the folder sees the old file or the new one. */
export function replaceFile(path: string, contents: string | Uint8Array): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.new`, contents, { flush: true });
    renameSync(`${path}.new`, path);
  } catch (error) {
    throw diskError("write", path, error);
  }
}
