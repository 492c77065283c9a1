import * as fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { mayHaveLanded, prepareLocation } from "../../src/catalog/commit.ts";
import { readManifest } from "../../src/catalog/manifest.ts";
import { openStorage, openWritableStorage } from "../../src/storage/open.ts";
import type { WritableStorage } from "../../src/storage/types.ts";
import { failsWith } from "../support/failure.ts";
import { append, bytesOf, namesIn, scratch, textOf, writeFile } from "../support/stand-ins.ts";
import { storageContract } from "./contract.ts";

vi.mock("node:fs", async (original) => {
  const real = await original();
  const watched = ["writeFileSync", "openSync", "closeSync", "readSync"].map((name) => [name, vi.fn(real[name])]);
  return { ...real, ...Object.fromEntries(watched) };
});

let place: ReturnType<typeof scratch>;
let location: string;
let storage: WritableStorage;
beforeEach(async () => {
  place = scratch();
  location = join(place.folder, "an index");
  storage = await openWritableStorage(location);
  vi.resetAllMocks();
});
afterEach(async () => {
  await storage.close();
  place.remove();
});

storageContract(() => storage);

test("opening, reading and preparing create nothing", async () => {
  await failsWith(readManifest(await openStorage(location)), "not-found");
  await prepareLocation(storage);
  expect(fs.readdirSync(place.folder)).toEqual([]);
});

test("a path is made absolute, and a file address is a path", async () => {
  expect((await openStorage("lake/")).location).toBe(join(process.cwd(), "lake"));
  expect((await openStorage(pathToFileURL(location).href)).location).toBe(location);
});

test("a location that cannot be used says why", async () => {
  await failsWith(openStorage(""), "usage", /empty/);
  await failsWith(openStorage("gs://bucket/x"), "usage", /cannot start with gs:/);
  await failsWith(openStorage("file://host/x"), "usage", /file address/);
  await failsWith(openWritableStorage("http://127.0.0.1/x"), "usage", /read-only/);
  fs.writeFileSync(location, "a file");
  await failsWith(readManifest(storage), "not-found");
  await failsWith(prepareLocation(storage), "storage", /is a file, not a folder/);
});

test("a read into memory is one system call once the file is open", async () => {
  await writeFile(storage, "splits/a", bytesOf("abcdef"));
  const target = bytesOf("......");
  storage.readInto("splits/a", 4, target, 0, 2);
  storage.readInto("splits/a", 0, target, 3, 3);
  expect(textOf(target)).toBe("ef.abc");
  expect([fs.openSync.mock.calls.length, fs.readSync.mock.calls.length]).toEqual([1, 2]);
});

test("a bounded number of files stay open, and closing closes them", async () => {
  fs.mkdirSync(location);
  const names = Array.from({ length: 300 }, (_, i) => String(1000 + i));
  for (const name of names) fs.writeFileSync(join(location, name), name);
  for (const name of [...names, ...names]) expect(textOf(await storage.read(name, 0, 4))).toBe(name);
  const stillOpen = () => fs.openSync.mock.calls.length - fs.closeSync.mock.calls.length;
  expect(stillOpen()).toBe(256);
  await storage.close();
  expect(stillOpen()).toBe(0);
});

test.each([0, 1, 2])("a disk that fills at write %i says so, and leaves no partial file or version", async (writes) => {
  const first = await append(storage);
  const real = await vi.importActual("node:fs");
  let left = writes;
  fs.writeFileSync.mockImplementation((file, bytes) => {
    if (left-- > 0) return real.writeFileSync(file, bytes);
    real.writeFileSync(file, bytes.subarray(0, 3));
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  });
  const error = await failsWith(append(storage), "storage", /^Cannot write .*an index.*: the disk is full/);
  expect(mayHaveLanded(error)).toBe(false);
  expect(await readManifest(storage)).toEqual(first);
  for await (const { bytes } of storage.list("")) expect(bytes).toBeGreaterThan(3);
});

test("a file removed while it is written does not count as finished", async () => {
  const upload = await storage.create("splits/a");
  await storage.remove(["splits/a"]);
  await failsWith(upload.finish(), "conflict", /removed while/);
  expect(await namesIn(storage)).toEqual([]);
});
