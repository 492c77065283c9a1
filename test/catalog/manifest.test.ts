import { expect, test, vi } from "vitest";
import { findManifest, readManifest } from "../../src/catalog/manifest.ts";
import { versionName } from "../../src/catalog/names.ts";
import { decodeRecord, encodeRecord } from "../../src/catalog/record.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { failsWith } from "../support/failure.ts";
import { append, bytesOf, replace, textOf } from "../support/stand-ins.ts";

async function withCurrent(edit) {
  const storage = new MemoryStorage();
  await append(storage);
  const record = decodeRecord((await storage.get("CURRENT")).bytes, "CURRENT");
  edit(record.manifest);
  await storage.put("CURRENT", encodeRecord(record));
  return storage;
}

test("the current version takes one request, and CURRENT is plain JSON", async () => {
  const storage = new MemoryStorage();
  const manifest = await replace(storage, {}, { books: JSON.parse('{"__proto__":"café 図.txt"}') });
  const get = vi.spyOn(storage, "get");
  expect(await readManifest(storage)).toEqual(manifest);
  expect(get).toHaveBeenCalledTimes(1);
  expect(Object.entries(manifest.books)).toEqual([["__proto__", "café 図.txt"]]);
  expect(JSON.parse(textOf((await storage.get("CURRENT")).bytes)).version).toBe(1);
});

test("a version is read by its number, and any other number is not found", async () => {
  const storage = new MemoryStorage();
  const versions = [await append(storage), await append(storage)];
  expect([await readManifest(storage, 1), await readManifest(storage, 2)]).toEqual(versions);
  for (const version of [0, -1, 1.5, 3, Number.NaN])
    await failsWith(readManifest(storage, version), "not-found", /newest is 2/);
});

test("an empty location, another program's CURRENT and a web page are no index", async () => {
  const storage = new MemoryStorage();
  expect(await findManifest(storage)).toBeUndefined();
  await failsWith(readManifest(storage), "not-found", /no index at memory:/);
  for (const text of ["MANIFEST-000004\n", "<!doctype html><p>Hello"]) {
    await storage.put("CURRENT", bytesOf(text));
    await failsWith(readManifest(storage), "not-found", /does not belong/);
  }
});

test("every flipped bit and every truncation of CURRENT is an error", async () => {
  const { bytes } = await (await withCurrent(() => {})).get("CURRENT");
  for (let at = 0; at < bytes.length; at++) {
    expect(() => decodeRecord(bytes.subarray(0, at), "CURRENT")).toThrow(/CURRENT is damaged/);
    for (let bit = 0; bit < 8; bit++) {
      const flipped = bytes.with(at, bytes[at] ^ (1 << bit));
      expect(() => decodeRecord(flipped, "CURRENT")).toThrow(/CURRENT (is damaged|has format)/);
    }
  }
});

test("a newer format asks for an upgrade", async () => {
  const storage = await withCurrent((manifest) => Object.assign(manifest, { format: 2 }));
  await failsWith(readManifest(storage), "newer-format", /format 2.*Upgrade/);
});

test.each(["../a.split", "/splits/a.split", "splits/../../a.split", "splits/..\\a.split", "CURRENT", 7])(
  "the name %s is refused for a split and for its deletes",
  async (name) => {
    for (const change of [{ name }, { deletes: { name } }]) {
      const storage = await withCurrent((manifest) => Object.assign(manifest.splits[0], change));
      await failsWith(readManifest(storage), "damaged", /names a file/);
    }
  },
);

test("a version's record under another's name is damage", async () => {
  const storage = new MemoryStorage();
  for (let i = 0; i < 3; i++) await append(storage);
  await storage.put(versionName(1), (await storage.get(versionName(2))).bytes);
  await failsWith(readManifest(storage, 1), "damaged", /holds version 2/);
});
