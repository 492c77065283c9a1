import { expect, test } from "vitest";
import { failsWith } from "../support/failure.ts";
import { bytesOf, namesIn, textOf, writeFile } from "../support/stand-ins.ts";

/** What every writable storage does. `open` gives an empty one. */
export function storageContract(open) {
  test("a range holds exactly the bytes written, although the writer reused its buffer", async () => {
    const storage = await open();
    const upload = await storage.create("splits/a");
    const buffer = Buffer.alloc(5);
    for (const text of ["01234", "56789"]) {
      buffer.write(text);
      const written = upload.write(buffer);
      buffer.fill(0);
      await written;
    }
    await upload.finish();
    for (const [start, end] of [
      [0, 10],
      [3, 7],
      [9, 10],
      [4, 4],
    ]) {
      expect(textOf(await storage.read("splits/a", start, end))).toBe("0123456789".slice(start, end));
    }
  });

  test("a missing or short file is damage that names it", async () => {
    const storage = await open();
    await writeFile(storage, "splits/a", bytesOf("abc"));
    await failsWith(storage.read("splits/b", 0, 1), "damaged", /splits\/b is missing/);
    await failsWith(storage.read("splits/a", 1, 4), "damaged", /splits\/a is truncated/);
    await failsWith(storage.read("splits/a", 5, 6), "damaged", /splits\/a is truncated/);
    expect(await storage.get("splits/b")).toBeUndefined();
  });

  test("a write happens only if its condition holds", async () => {
    const storage = await open();
    expect(await storage.put("CURRENT", bytesOf("0"), { tag: '"none"' })).toBe(false);
    expect(await storage.put("CURRENT", bytesOf("1"), { absent: true })).toBe(true);
    const { tag } = await storage.get("CURRENT");
    expect(await storage.put("CURRENT", bytesOf("2"), { absent: true })).toBe(false);
    expect(await storage.put("CURRENT", bytesOf("3"), { tag })).toBe(true);
    expect(await storage.put("CURRENT", bytesOf("4"), { tag })).toBe(false);
    expect(textOf((await storage.get("CURRENT")).bytes)).toBe("3");
    expect(await namesIn(storage)).toEqual(["CURRENT"]);
  });

  test("of many writes on one condition, exactly one happens", async () => {
    const storage = await open();
    const won = await Promise.all(
      [..."abcdefgh"].map((text) => storage.put("CURRENT", bytesOf(text), { absent: true })),
    );
    expect([..."abcdefgh"].filter((_, i) => won[i])).toEqual([textOf((await storage.get("CURRENT")).bytes)]);
  });

  test("files are listed by prefix and removed, and an aborted one never shows", async () => {
    const storage = await open();
    expect(await namesIn(storage)).toEqual([]);
    for (const name of ["splits/a", "splits/b é+&", "deletes/c"]) await writeFile(storage, name, bytesOf("xy"));
    const upload = await storage.create("splits/d");
    await upload.write(bytesOf("z"));
    await upload.abort();
    expect(await namesIn(storage, "splits/")).toEqual(["splits/a", "splits/b é+&"]);
    for await (const file of storage.list("del")) expect(file).toMatchObject({ name: "deletes/c", bytes: 2 });
    await storage.read("splits/a", 0, 1);
    await storage.remove(["splits/a", "splits/never"]);
    expect(await namesIn(storage)).toEqual(["deletes/c", "splits/b é+&"]);
    await failsWith(storage.read("splits/a", 0, 1), "damaged");
  });
}
