// Small indexes for tests, and the comparison of their answers with the model's.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { build, open } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { naiveSearch } from "./model.ts";
import { scratch } from "./stand-ins.ts";

/** A folder that lasts as long as the running test. */
export function testFolder() {
  const { folder, remove } = scratch();
  onTestFinished(remove);
  return folder;
}

/** Opens an index for the length of the running test. */
export async function opened(location, options?) {
  const index = await open(location, options);
  onTestFinished(() => index.close());
  return index;
}

/** Builds in memory, unless the options name an index, and opens the result. */
export async function indexOf(input, options = {}, openOptions?) {
  const { index = new MemoryStorage() } = options;
  await build({ threads: 1, ...options, index, input });
  return opened(index, openOptions);
}

export async function idsOf(index, query, more = {}) {
  const { hits } = await index.search({ query, top: index.documents, fields: [], ...more });
  return hits.map(({ id }) => id);
}

/**
 * Asserts that an index finds what the model finds, with its scores, best first and ties in input order.
 * Returns the whole ranking, which every page and every other layout must equal to the last bit.
 */
export async function checkedRanking(index, model, request) {
  const { total, hits } = await index.search({ ...request, top: model.ids.length + 1, fields: [] });
  const expected = new Map(naiveSearch(model, request.query, request.filter).map(({ id, score }) => [id, score]));
  const places = new Map(model.ids.map((id, place) => [id, place]));
  const isBefore = (a, b) => a.score > b.score || (a.score === b.score && places.get(a.id) < places.get(b.id));
  const isClose = ({ id, score }) => Math.abs(score - expected.get(id)) <= 1e-12 * expected.get(id);
  const faults = {
    total,
    hits: hits.length,
    misscored: hits.flatMap((hit) => (isClose(hit) ? [] : { ...hit, expected: expected.get(hit.id) })).slice(0, 3),
    misplaced: hits.filter((hit, i) => i > 0 && !isBefore(hits[i - 1], hit)).slice(0, 3),
  };
  const none = { total: expected.size, hits: expected.size, misscored: [], misplaced: [] };
  expect(faults, JSON.stringify(request)).toEqual(none);
  return hits;
}

/** Asserts that a request gives exactly its part of a whole ranking. */
export async function checkPage(index, ranking, request, label = "") {
  const { top = 10, offset = 0, count = true } = request;
  const { total, hits } = await index.search({ fields: [], ...request });
  const expected = ranking.slice(offset, offset + top);
  const isSame =
    hits.length === expected.length &&
    hits.every(({ id, score }, i) => id === expected[i].id && score === expected[i].score);
  if (isSame && total === (count ? ranking.length : undefined)) return;
  const found = { total, hits: hits.map(({ id, score }) => ({ id, score })) };
  expect(found, `${label} ${JSON.stringify(request)}`).toEqual({
    total: count ? ranking.length : undefined,
    hits: expected,
  });
}

/** Writes lines to a new file, and returns its path. */
export function linesFile(lines, name = "records.jsonl") {
  const path = join(testFolder(), name);
  writeFileSync(path, lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join(""));
  return path;
}

/** `storage` as a reader meets it over a network, noting each request in `reads` and the round trip that it was part of. */
export function counting(storage) {
  const reads = [];
  let finished = 0;
  async function noted(name, start, read) {
    const entry = { name, start, bytes: 0, roundTrip: finished + 1 };
    reads.push(entry);
    const result = await read;
    await setImmediate();
    entry.bytes = (result?.bytes ?? result)?.length ?? 0;
    finished = Math.max(finished, entry.roundTrip);
    return result;
  }
  return {
    reads,
    location: storage.location,
    read: (name, start, end) => noted(name, start, storage.read(name, start, end)),
    get: (name) => noted(name, 0, storage.get(name)),
    close: () => storage.close(),
  };
}
