import {
  closeSync,
  createReadStream,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { createGunzip } from "node:zlib";
import type { SchemaInput } from "../src/schema/types.ts";
import type { Kind, Setup } from "./protocol.ts";
import { digest, seeded } from "./random.ts";

/** How many documents in a row count as near one another. */
const NEARBY = 100;

export type JsonRecord = Record<string, unknown>;

export interface Corpus {
  /** Holds all that is made from this corpus. */
  folder: string;
  /** Uncompressed JSON Lines. */
  file: string;
  documents: number;
  bytes: number;
  setup: Omit<Setup, "characters">;
}

/** Unpacks the corpus, or its first `most` documents, `times` as large, into a folder under `cache`, unless it is there already. */
export async function prepareCorpus(
  source: string,
  schemaFile: string,
  times: number,
  cache: string,
  most?: number,
): Promise<Corpus> {
  const schema: SchemaInput = JSON.parse(readFileSync(schemaFile, "utf8"));
  const { size, mtimeMs } = statSync(source);
  const folder = join(
    cache,
    digest([resolve(source), size, mtimeMs, resolve(schemaFile), schema, times, ...(most ? [most] : [])]),
  );
  const description = join(folder, "corpus.json");
  if (existsSync(description)) return JSON.parse(readFileSync(description, "utf8"));

  const fields = kindsOf(schema);
  const named = (wanted: Kind): string[] => fields.filter(([, kind]) => kind === wanted).map(([name]) => name);
  const [keywordField, longField] = [named("keyword")[0], named("long")[0]];
  const file = join(folder, "corpus.jsonl");
  mkdirSync(folder, { recursive: true });
  const output = openSync(file, "w");
  const random = seeded(1);
  const longs: number[] = [];
  let [documents, bytes] = [0, 0];
  for (let copy = 0; copy < times; copy++) {
    for await (const batch of batches(source, most)) {
      const lines = copy === 0 ? batch : splice(batch, named("id")[0], named("text"), copy, random);
      const text = Buffer.from(`${lines.join("\n")}\n`);
      writeFileSync(output, text);
      bytes += text.length;
      documents += lines.length;
      if (longField) longs.push(Number(lookUp(JSON.parse(lines[random(lines.length)]), longField)));
    }
  }
  closeSync(output);
  const setup = { schema: resolve(schemaFile), fields, keywordField, longField, range: middleHalf(longs) };
  const corpus: Corpus = { folder, file, documents, bytes, setup };
  writeFileSync(description, JSON.stringify(corpus));
  return corpus;
}

/** The peers index dates and Booleans as keywords, which are listed last so that no aggregation picks them. */
function kindsOf(schema: SchemaInput): [string, Kind][] {
  const id = schema.id ?? "id";
  if (typeof id !== "string") throw new Error("The schema's id is made of several fields. Name one.");
  const fields: [string, Kind][] = [[id, "id"]];
  const asKeywords: [string, Kind][] = [];
  for (const [name, input] of Object.entries(schema.fields ?? {})) {
    const { type, analyzer = "standard" } = typeof input === "string" ? { type: input } : input;
    if (analyzer !== "standard") throw new Error(`Field "${name}": the peers have only the standard analyzer.`);
    if (name === id) continue;
    if (type === "date" || type === "boolean") asKeywords.push([name, "keyword"]);
    else fields.push([name, type]);
  }
  if (!fields.some(([, kind]) => kind === "text")) throw new Error("The schema has no text field to search.");
  return [...fields, ...asKeywords];
}

/** The lines of a file, plain or gzipped, a few at a time. */
export async function* batches(source: string, most = Number.POSITIVE_INFINITY): AsyncGenerator<string[]> {
  const file = createReadStream(source);
  const input = source.endsWith(".gz") ? file.pipe(createGunzip()) : file;
  let batch: string[] = [];
  let taken = 0;
  for await (const line of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) {
    if (line.trim() === "") continue;
    if (taken++ === most) break;
    batch.push(line);
    if (batch.length < NEARBY) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

/** Joins each document's first half to a neighbour's second. Plain copies would tie, and ties flatter pruning. */
export function splice(
  lines: string[],
  id: string,
  texts: string[],
  copy: number,
  random: (below: number) => number,
): string[] {
  const records: JsonRecord[] = lines.map((line) => JSON.parse(line));
  return records.map((record, at) => {
    const other = records[(at + 1 + random(records.length - 1)) % records.length];
    const spliced = { ...record };
    if (Object.hasOwn(record, id)) spliced[id] = idOfCopy(record[id], copy);
    for (const name of texts) {
      const [first, second] = [record[name], other[name]];
      if (typeof first === "string" && typeof second === "string")
        spliced[name] = `${halves(first)[0]} ${halves(second)[1]}`;
    }
    return JSON.stringify(spliced);
  });
}

export function idOfCopy(id: unknown, copy: number): string {
  return copy === 0 ? String(id) : `${id}~${copy}`;
}

/** Cuts at the first space past the middle, or in text without one at the middle character. */
function halves(text: string): [string, string] {
  const space = text.indexOf(" ", text.length >> 1);
  if (space >= 0) return [text.slice(0, space), text.slice(space + 1)];
  const characters = [...text];
  const middle = characters.length >> 1;
  return [characters.slice(0, middle).join(""), characters.slice(middle).join("")];
}

function lookUp(record: JsonRecord, name: string): unknown {
  return (
    record[name] ?? name.split(".").reduce<unknown>((value, key) => (value as JsonRecord | undefined)?.[key], record)
  );
}

function middleHalf(values: number[]): [number, number] {
  const sorted = values.filter(Number.isSafeInteger).sort((a, b) => a - b);
  return [sorted[sorted.length >> 2] ?? 0, sorted[(3 * sorted.length) >> 2] ?? 0];
}
