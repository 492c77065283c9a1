import { expect, test } from "vitest";
import { readManifest } from "../../src/catalog/manifest.ts";
import { filesOf } from "../../src/catalog/names.ts";
import { add, build, merge, open, PigeonholeError, remove, vacuum, versions } from "../../src/index.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { isProbe } from "../../src/storage/names.ts";
import { namesIn, overriding } from "../support/stand-ins.ts";

const teas = (from, to, text) => Array.from({ length: to - from }, (_, i) => ({ id: `t${from + i}`, text }));

const WRITES = {
  build: (index) => build({ index, input: teas(0, 30, "rebuilt tea"), shards: 2 }),
  add: (index) => add({ index, input: teas(28, 32, "new tea") }),
  delete: (index) => remove({ index, ids: ["t3", "t4"] }),
  merge: (index) => merge({ index }),
  purge: (index) => remove({ index, ids: ["t3"], purge: true }),
};

/** What a fault does to the call that it strikes, and whether any later call gets through. */
const FAULTS = {
  "an error": { runs: false, isFatal: false },
  "a lost reply": { runs: true, isFatal: false },
  "a crash": { runs: false, isFatal: true },
};

/** `storage`, with a fault at one of its calls. `struck` says whether that many were made. */
function faulty(storage, target, { runs, isFatal }) {
  let calls = 0;
  const guarded =
    (call) =>
    async (...values) => {
      const number = calls++;
      if (number < target || (number > target && !isFatal)) return call(...values);
      if (runs) await call(...values);
      throw new PigeonholeError("storage", "An injected fault.");
    };
  const methods = Object.fromEntries(
    ["read", "get", "put", "remove"].map((name) => [name, guarded(storage[name].bind(storage))]),
  );
  const create = guarded(async (name) => {
    const { write, finish, abort } = await storage.create(name);
    return { write: guarded(write), finish: guarded(finish), abort: () => guarded(abort)().catch(() => {}) };
  });
  async function* list(prefix) {
    yield* await guarded(() => storage.list(prefix))();
  }
  return { storage: overriding(storage, { ...methods, create, list }), struck: () => calls > target };
}

async function answerOf(storage) {
  const index = await open(storage);
  await index.verify();
  return JSON.stringify(await index.search({ query: "tea", top: 100 }));
}

const original = new MemoryStorage();
await build({ index: original, input: teas(0, 30, "green tea"), shards: 2 });
await remove({ index: original, ids: ["t1", "t2"] });

function copy() {
  const storage = new MemoryStorage();
  for (const [name, file] of original.files) storage.files.set(name, { ...file, tag: `copy ${file.tag}` });
  return storage;
}

test.each(Object.keys(WRITES).flatMap((write) => Object.keys(FAULTS).map((fault) => [write, fault])))(
  "%s with %s at each storage call in turn publishes all or nothing, and all if it says so",
  async (write, fault) => {
    const undisturbed = copy();
    const before = await answerOf(undisturbed);
    await WRITES[write](undisturbed);
    const after = await answerOf(undisturbed);
    let target = 0;
    for (; ; target++) {
      const storage = copy();
      const disturbed = faulty(storage, target, FAULTS[fault]);
      const error = await WRITES[write](disturbed.storage).then(
        () => undefined,
        (thrown) => thrown,
      );
      if (!disturbed.struck()) break;
      const answer = await answerOf(storage);
      if (error) expect(error, `call ${target}`).toMatchObject({ code: "storage" });
      expect(error ? [before, after] : [after], `call ${target}`).toContain(answer);
      for (const { version } of await versions(storage)) await (await open(storage, { at: version })).verify();
      if (answer === before) await WRITES[write](storage);
      await vacuum({ index: storage, retainMs: 0 });
      expect(await answerOf(storage), `call ${target}`).toBe(after);
      const names = (await namesIn(storage)).filter((name) => !isProbe(name));
      expect(names, `call ${target}`).toEqual(["CURRENT", ...filesOf(await readManifest(storage)).sort()]);
    }
    expect(target).toBeGreaterThan(10);
  },
);

test("a read that fails once fails one search, and leaves nothing wrong in the cache", async () => {
  const request = { query: '"green tea" gren~1 t*', top: 100 };
  const expected = await (await open(original)).search(request);
  for (let target = 0, struck = true; struck; target++) {
    const disturbed = faulty(original, target, FAULTS["an error"]);
    const index = await open(disturbed.storage).catch(() => open(disturbed.storage));
    expect(await index.search(request).catch(() => index.search(request))).toEqual(expected);
    struck = disturbed.struck();
  }
});
