// Matching as a stream, and what every form of it starts with.
import { PigeonholeError } from "../errors.ts";
import { open } from "../reader.ts";
import { parseJson } from "../schema/json.ts";
import type { Snapshot } from "../search/snapshot.ts";
import type { Document } from "../search/types.ts";
import { type BatchRecord, batchRecords, ownRecords } from "./batch.ts";
import { bySplit, type Found, Matcher } from "./matcher.ts";
import { loadRules } from "./rules.ts";
import { respelledFields } from "./spelling.ts";
import { storedJson } from "./stored.ts";
import type { MatchCandidate, MatchPair, MatchRequest } from "./types.ts";

export const REQUEST_OPTIONS = [
  "at",
  "rules",
  "batch",
  "id",
  "format",
  "encoding",
  "best",
  "scan",
  "explain",
  "signal",
];
const SWITCHES = ["best", "scan", "explain"];
/** Only ids and sequence numbers pass through the reader's cache. */
const CACHE_MB = 64;
const CANDIDATES_PER_READ = 16_384;

export function checkRequest(call: string, request: MatchRequest, known: string[]): void {
  const refuse = (message: string): never => {
    throw new PigeonholeError("usage", message);
  };
  const { index, ...others } = request ?? {};
  const isIndex = typeof index === "string" ? index !== "" : "withSnapshot" in Object(index) || "read" in Object(index);
  if (!isIndex) refuse(`${call} needs an "index": a location, or an open index.`);
  for (const [name, value] of Object.entries(others)) {
    if (!known.includes(name)) refuse(`${call} has no option "${name}". It takes index, ${known.join(", ")}.`);
    if (SWITCHES.includes(name) && typeof (value ?? false) !== "boolean") refuse(`"${name}" must be true or false.`);
  }
  const { rules, batch } = request;
  if (rules === undefined) refuse(`${call} needs "rules": an object, or the path of its file.`);
  if (batch === undefined || Symbol.iterator in Object(batch) || Symbol.asyncIterator in Object(batch)) return;
  refuse('The "batch" must be paths, or an iterable of records. Put a single record in a list.');
}

/** The version to match against, which stays as it is until `close`, even if the index is refreshed. */
export async function openReference({
  index,
  at,
}: MatchRequest): Promise<{ snapshot: Snapshot; close(): Promise<void> }> {
  const isOpen = typeof index === "object" && "withSnapshot" in index;
  if (isOpen && at !== undefined)
    throw new PigeonholeError("usage", 'An open index is at its version already, so it takes no "at".');
  const opened = isOpen ? index : await open(index, { at, cacheMb: CACHE_MB });
  const snapshot = await opened.withSnapshot(async (current) => current.hold());
  return { snapshot, close: async () => (isOpen ? snapshot.release() : opened.close()) };
}

export async function* recordsOf(
  request: MatchRequest,
  snapshot: Snapshot,
  matcher: Matcher,
): AsyncGenerator<BatchRecord[]> {
  const respelled = await respelledFields(snapshot, matcher.rules);
  yield* request.batch === undefined
    ? ownRecords(snapshot, matcher.rules)
    : batchRecords(request.batch, request, matcher, respelled);
}

export function pairOf({ referenceId, batchId, score, parts }: Found): MatchPair {
  return parts ? { referenceId, batchId, score, parts } : { referenceId, batchId, score };
}

async function* chunksOf(call: string, request: MatchRequest): AsyncGenerator<Found[]> {
  checkRequest(call, request, REQUEST_OPTIONS);
  const rules = await loadRules(request.rules);
  const { snapshot, close } = await openReference(request);
  try {
    const matcher = new Matcher(snapshot, rules, request);
    yield* matcher.pairs(recordsOf(request, snapshot, matcher));
  } finally {
    await close();
  }
}

export async function* matchPairs(request: MatchRequest): AsyncGenerator<MatchPair> {
  for await (const found of chunksOf("matchPairs", request)) yield* found.map(pairOf);
}

export async function* matchCandidates<Doc = Document>(request: MatchRequest): AsyncGenerator<MatchCandidate<Doc>> {
  for await (const found of chunksOf("matchCandidates", request)) {
    for (let next = 0; next < found.length; next += CANDIDATES_PER_READ) {
      const pairs = found.slice(next, next + CANDIDATES_PER_READ);
      const texts = new Map<Found, string>();
      for (const [split, own] of bySplit(pairs)) {
        const stored = new Map<number, string>();
        for await (const stretch of storedJson(split, Uint32Array.from(new Set(own.map(({ doc }) => doc))).sort())) {
          for (const [doc, json] of stretch) stored.set(doc, json);
        }
        for (const pair of own) texts.set(pair, stored.get(pair.doc) as string);
      }
      for (const pair of pairs) yield { ...pairOf(pair), doc: parseJson(texts.get(pair) as string) as Doc };
    }
  }
}
