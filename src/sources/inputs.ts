// From what the user named to the files to read.
import { createReadStream } from "node:fs";
import { posix } from "node:path";
import { PigeonholeError } from "../errors.ts";
import { absolutePath, childPath, type Entry, findPath, isHidden } from "./access.ts";
import {
  findReadingList,
  MANIFEST,
  type Manifest,
  outerMarker,
  PASSAGES_FOLDER,
  type ReadingList,
  readManifest,
  SUCCESS,
} from "./manifest.ts";
import { recordChunks } from "./records.ts";
import { Spool } from "./spool.ts";
import { FORMATS, type FolderField, type Format, type Input, type SourceOptions } from "./types.ts";

export interface InputFile {
  /** As messages name it. */
  path: string;
  /** Its path under the given folder. */
  name: string;
  format: Format;
  /** Its size, or the stream that it is. */
  data: number | Spool;
  /** The only bytes to read: whole lines of JSON Lines, or the row groups of Parquet that start about there. */
  range?: [start: number, end: number];
  folders: FolderField[];
  /** Whether a manifest promises its records. */
  promised?: boolean;
  /** The reading list whose passages it holds. */
  list?: ReadingList;
  /** Whether it stands for a program's records. */
  records?: boolean;
}

export interface Inputs {
  files: InputFile[];
  skipped: string[];
  /** The sum of the manifests' promises. */
  promised?: number;
  /** Whether it is one task's share of a larger input, and so may be empty. */
  isShare?: boolean;
}

const EXTENSIONS: Record<Format, string[]> = {
  books: ["txt", "md"],
  lines: ["txt", "md", "log"],
  jsonl: ["jsonl", "ndjson", "json"],
  csv: ["csv", "tsv"],
  parquet: ["parquet"],
};

export async function findInputs(input: Input, options: SourceOptions): Promise<Inputs> {
  if (options.format !== undefined && !FORMATS.includes(options.format)) {
    throw new PigeonholeError("usage", `There is no format "${options.format}". Use one of ${FORMATS.join(", ")}.`);
  }
  const inputs: Inputs = { files: [], skipped: [] };
  const paths = typeof input === "string" ? [input] : input;
  if (!Array.isArray(paths) || typeof paths[0] !== "string") {
    inputs.files.push(recordsFile(paths, options));
    return inputs;
  }
  for (const path of paths) await addPath(inputs, path, options);
  const seen = new Set<string>();
  for (const { path } of inputs.files) {
    if (seen.has(absolutePath(path))) throw new PigeonholeError("usage", `${path} is among the inputs twice.`);
    seen.add(absolutePath(path));
  }
  return inputs;
}

function recordsFile(records: Iterable<unknown> | AsyncIterable<unknown>, options: SourceOptions): InputFile {
  if (!(Symbol.iterator in Object(records) || Symbol.asyncIterator in Object(records))) {
    throw new PigeonholeError("usage", "The input must be a path, a list of paths, or an iterable of records.");
  }
  if ((options.format ?? "jsonl") !== "jsonl" || options.encoding !== undefined) {
    throw new PigeonholeError("usage", "A format and an encoding apply to files, and this input is records.");
  }
  const data = new Spool(() => recordChunks(records, "input"));
  return { path: "input", name: "input", format: "jsonl", data, folders: [], records: true };
}

async function addPath(inputs: Inputs, path: unknown, options: SourceOptions): Promise<void> {
  if (typeof path !== "string" || path === "") {
    throw new PigeonholeError("usage", "Each input in a list of paths must be a path, and not empty.");
  }
  const found = path === "-" ? ({ kind: "stream" } as const) : await findPath(path);
  if (!found) throw new PigeonholeError("input", `${path} does not exist.`);
  if (found.kind === "folder") {
    for (const name of found.unreadable) inputs.skipped.push(childPath(path, name));
    return addFolder(inputs, path, found.entries, options);
  }
  const name = path === "-" ? "stdin" : posix.basename(absolutePath(path));
  const format = options.format ?? formatOf(name) ?? (found.kind === "stream" ? "jsonl" : undefined);
  if (!format) {
    const advice = `Pass --format with one of ${FORMATS.join(", ")}, or convert the file to one.`;
    throw new PigeonholeError("input", `The name of ${path} does not tell its format. ${advice}`);
  }
  const data =
    found.kind === "file" ? found.bytes : new Spool(() => (path === "-" ? process.stdin : createReadStream(path)));
  inputs.files.push({ path: path === "-" ? name : path, name, format, data, folders: [] });
}

async function addFolder(inputs: Inputs, folder: string, entries: Entry[], options: SourceOptions): Promise<void> {
  const names = new Set(entries.map((entry) => entry.name));
  const root = absolutePath(folder);
  const own = [options.index, options.schema].filter((path) => typeof path === "string").map(absolutePath);
  const isOwn = (name: string): boolean =>
    own.some((path) => path !== root && `${root}/${name}/`.startsWith(`${path}/`));
  const inIndex = (name: string): boolean => parentsOf(name).some((parent) => names.has(`${parent}CURRENT`));
  if (names.has("CURRENT")) throw new PigeonholeError("input", `${folder} is an index, not a folder of inputs.`);
  const visible = entries
    .filter(({ name }) => !name.split("/").some(isHidden) && !inIndex(name) && !isOwn(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const { format, chosen } = chooseFiles(visible, options.format);
  if (!format || chosen.size === 0) {
    const advice = visible.length > 0 ? ` of a known format, only such as ${visible[0].name}. Pass --format` : "";
    throw new PigeonholeError("input", `${folder} holds no files${advice}.`);
  }
  const outer = await outerMarker(root);
  const manifests = new Map<string, Manifest & { list?: ReadingList }>();
  for (const entry of visible) {
    const { name, bytes } = entry;
    const path = childPath(folder, name);
    if (!chosen.has(entry)) {
      inputs.skipped.push(path);
      continue;
    }
    const markers = parentsOf(name).flatMap((parent) => [parent + MANIFEST, parent + SUCCESS]);
    const inner = markers.filter((marker) => names.has(marker)).map((marker) => childPath(folder, marker));
    const all = outer ? [...inner, outer] : inner;
    if (all.length === 0 && /^part-\d/.test(posix.basename(name))) {
      throw new PigeonholeError(
        "input",
        `${folder} holds part files but no ${MANIFEST} or ${SUCCESS}, so the job that wrote it may not have finished. ` +
          "Run that job again, or name the files themselves.",
      );
    }
    const marker = all.find((marker) => marker.endsWith(MANIFEST));
    if (marker && !manifests.has(marker)) {
      const manifest = await readManifest(marker);
      const list =
        format === "parquet" ? await findReadingList(posix.dirname(absolutePath(marker)), manifest) : undefined;
      manifests.set(marker, { ...manifest, list });
      if (manifest.passages !== undefined) inputs.promised = (inputs.promised ?? 0) + manifest.passages;
    }
    const { passages, list } = manifests.get(marker ?? "") ?? {};
    if (!list || `${root}/${name}`.startsWith(`${list.folder}/${PASSAGES_FOLDER}/`)) {
      const folders = list ? [] : folderFields(name);
      inputs.files.push({ path, name, format, data: bytes, folders, promised: passages !== undefined, list });
    } else if (!list.tables.some((table) => absolutePath(table.path) === `${root}/${name}`)) inputs.skipped.push(path);
  }
  if (inputs.files.length === 0)
    throw new PigeonholeError("input", `The reading list ${folder} has lost its passages.`);
}

/** A folder is read in one format: the given one, or that of most of its bytes. */
function chooseFiles(entries: Entry[], given: Format | undefined): { format?: Format; chosen: Set<Entry> } {
  const weight = (format: Format): number =>
    filesOf(format, entries).reduce((sum, { name, bytes }) => sum + (isNotice(name) ? 1 : 2 + bytes), 0);
  const candidates = FORMATS.filter((format) => format !== "lines" && weight(format) > 0);
  const format = given ?? candidates.sort((a, b) => weight(b) - weight(a))[0];
  if (!format) return { chosen: new Set() };
  const bare = entries.filter(({ name }) => given && extensionOf(name) === "" && !isNotice(name));
  const chosen = [...filesOf(format, entries), ...bare];
  return { format, chosen: new Set(chosen.length > 0 ? chosen : entries) };
}

function filesOf(format: Format, entries: Entry[]): Entry[] {
  const files = entries.filter(({ name }) => EXTENSIONS[format].includes(extensionOf(name)));
  // Beside files that say they are JSON Lines, a .json file is a schema or some setting.
  const explicit = files.filter(({ name }) => extensionOf(name) !== "json");
  return explicit.length > 0 ? explicit : files;
}

function isNotice(name: string): boolean {
  return /^(readme|licen[cs]e|changelog)\b/i.test(posix.basename(name));
}

export function extensionOf(name: string): string {
  return posix.extname(name.replace(/\.gz$/i, "")).slice(1).toLowerCase();
}

function formatOf(name: string): Format | undefined {
  return FORMATS.find((format) => EXTENSIONS[format].includes(extensionOf(name)));
}

/** The folders above a name, innermost first, each ready to have a name appended. */
function parentsOf(name: string): string[] {
  const parents = [""];
  for (let at = name.indexOf("/"); at >= 0; at = name.indexOf("/", at + 1)) parents.unshift(name.slice(0, at + 1));
  return parents;
}

/** Hive's layout, with its escapes and its name for null. */
function folderFields(name: string): FolderField[] {
  const unescaped = (text: string): string =>
    new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get("") as string;
  const fields = new Map<string, string | null>();
  for (const folder of name.split("/").slice(0, -1)) {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(folder) ?? [];
    if (key) fields.set(unescaped(key), value === "__HIVE_DEFAULT_PARTITION__" ? null : unescaped(value));
  }
  return [...fields];
}
