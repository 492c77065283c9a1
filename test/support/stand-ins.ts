import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { commit, newFileName } from "../../src/catalog/commit.ts";

/** A scratch folder, and the function that removes it. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "pigeonhole-"));
  return { folder, remove: () => rmSync(folder, { recursive: true, force: true }) };
}

export const bytesOf = (text) => new TextEncoder().encode(text);
export const textOf = (bytes) => new TextDecoder().decode(bytes);

export async function writeFile(storage, name, bytes) {
  const upload = await storage.create(name);
  await upload.write(bytes);
  await upload.finish();
}

export async function namesIn(storage, prefix = "") {
  const names = [];
  for await (const { name } of storage.list(prefix)) names.push(name);
  return names.sort();
}

/** A file that stands in for a split or its deletes. It holds its own name. */
export async function standIn(storage, timing?, kind = "split") {
  const name = newFileName(kind, timing);
  await writeFile(storage, name, bytesOf(name));
  return { name, bytes: name.length, footerBytes: 1, documents: 1, shard: 0, totals: {} };
}

export function contentsOf(splits, more = {}) {
  return { operation: "add", schema: { fields: {} }, splits, next: { sequence: 0, id: 0 }, audits: [], ...more };
}

export function appendSplit(storage, split, timing?) {
  return commit(storage, async (current) => contentsOf([...(current?.splits ?? []), split]), timing);
}

export async function append(storage, timing?) {
  return appendSplit(storage, await standIn(storage, timing), timing);
}

/** Publishes a version that shares no file with the one before. */
export async function replace(storage, timing?, more = {}) {
  const split = await standIn(storage, timing);
  return commit(storage, async () => contentsOf([split], more), timing);
}

/** `storage` with some of its methods replaced. */
export function overriding(storage, methods) {
  const methodOf = (key) => (typeof storage[key] === "function" ? storage[key].bind(storage) : storage[key]);
  return new Proxy({}, { get: (_, key) => methods[key] ?? methodOf(key) });
}

/** `storage`, but its first write of CURRENT goes through `intercept`, which is given the real write. */
export function atFirstCommit(storage, intercept) {
  let done = false;
  return overriding(storage, {
    put(name, bytes, condition) {
      const put = () => storage.put(name, bytes, condition);
      if (name !== "CURRENT" || done) return put();
      done = true;
      return intercept(put);
    },
  });
}
