import assert from "node:assert/strict";
import { commit, mayHaveLanded, prepareLocation } from "../../src/catalog/commit.ts";
import { findManifest } from "../../src/catalog/manifest.ts";
import { filesOf, versionName } from "../../src/catalog/names.ts";
import { decodeRecord } from "../../src/catalog/record.ts";
import { forgetHistory, vacuum } from "../../src/catalog/vacuum.ts";
import { rollback } from "../../src/catalog/versions.ts";
import { Scheduler, seeded } from "./scheduler.ts";
import { INJECTED, SimulatedFiles } from "./simulated-storage.ts";
import { contentsOf, namesIn, standIn, textOf } from "./stand-ins.ts";

/** Runs four writers, two readers and two vacuums on an empty location, and throws if a promise of the protocol breaks. */
export async function simulate(connect, seed, injection?) {
  const scheduler = new Scheduler(seed, injection);
  const clock = () => scheduler.nowMs;
  const world = {
    files: new SimulatedFiles(clock),
    /** Every version that was ever current. */
    log: [],
    oldest: 1,
    acknowledged: [],
    /** Changes whose writer was told that they did not land. */
    denied: [],
  };
  const surprises = [];
  [writer, writer, writer, writer, reader, reader, cleaner, cleaner].forEach((role, actor) => {
    const timing = { clock, randomness: seeded(seed * 100 + actor), sleep: (ms) => scheduler.sleep(ms) };
    role(connect(world.files, scheduler, actor, timing), world, timing, actor).catch((error) => surprises.push(error));
  });
  await scheduler.run(() => observe(world));
  if (surprises.length > 0) throw surprises[0];
  await checkOutcome(world, clock());
  return { calls: scheduler.calls, versions: world.log.length };
}

function expected(error, ...codes) {
  if (!error.message.includes(INJECTED) && !codes.includes(error.code)) throw error;
}

async function writer(storage, world, timing, actor) {
  for (let round = 0; round < 3; round++) {
    const label = `${actor}.${round}`;
    const choice = timing.randomness();
    let split: { name: string } | undefined;
    try {
      const seen = await prepareLocation(storage, timing);
      if (seen && choice < 0.25) {
        world.acknowledged.push(await rollback(storage, Math.max(1, seen.version - 1 - (round % 2)), timing));
        continue;
      }
      split = await standIn(storage, timing);
      const change = async (current) => {
        const splits = choice < 0.6 ? [split] : [...(current?.splits ?? []), split];
        const next = { sequence: (current?.next.sequence ?? 0) + 1, id: 0 };
        return contentsOf(splits, { next, books: { label, parent: current?.commit } });
      };
      const manifest = await commit(storage, change, timing);
      world.acknowledged.push(manifest);
      split = undefined;
      if (choice < 0.35)
        await forgetHistory(storage, manifest, { ...timing, now: timing.clock(), unnamed: actor === 0 });
    } catch (error) {
      expected(error, "conflict", "not-found");
      if (!split || mayHaveLanded(error)) continue;
      world.denied.push(label);
      await storage.remove([split.name]).catch(expected);
    }
  }
}

async function reader(storage, world, timing) {
  let newest = 0;
  for (let round = 0; round < 4; round++) {
    await timing.sleep(timing.randomness() * 100);
    const due = Math.max(newest, ...world.acknowledged.map(({ version }) => version));
    try {
      const manifest = await findManifest(storage);
      newest = manifest?.version ?? 0;
      assert.ok(newest >= due, "a reader went backwards or missed an acknowledged commit");
      for (const { name, bytes } of manifest?.splits ?? [])
        assert.equal(textOf(await storage.read(name, 0, bytes)), name);
    } catch (error) {
      expected(error, newest < world.oldest ? "damaged" : "");
    }
  }
}

async function cleaner(storage, _world, timing) {
  for (let round = 0; round < 3; round++) {
    await timing.sleep(timing.randomness() * 120);
    const retainMs = [0, 0, 60, 200][Math.floor(timing.randomness() * 4)];
    await vacuum(storage, { ...timing, retainMs, now: timing.clock() }).catch((error) => expected(error, "not-found"));
  }
}

/** What must hold after every step. */
function observe(world) {
  const { files } = world.files;
  const current = files.get("CURRENT");
  if (!current) return assert.equal(world.log.length, 0, "CURRENT vanished");
  if (current.tag !== world.tag) {
    const { manifest, history } = decodeRecord(current.bytes, "CURRENT");
    const parent = world.log.at(-1);
    assert.ok(history.oldest >= world.oldest, "a version that was given up is offered again");
    if (manifest.commit !== parent?.commit) {
      assert.equal(manifest.version, world.log.length + 1, "a version number was skipped or used again");
      assert.ok(manifest.next.sequence >= (parent?.next.sequence ?? 0), "sequence numbers went back");
      if (manifest.operation !== "rollback") assert.equal(manifest.books.parent, parent?.commit, "a commit was lost");
      world.log.push(manifest);
    }
    Object.assign(world, { tag: current.tag, oldest: history.oldest });
  }
  for (const manifest of world.log.slice(world.oldest - 1)) {
    for (const name of filesOf(manifest)) assert.ok(files.get(name)?.tag === name, "a kept version lacks a file");
    if (manifest === world.log.at(-1)) continue;
    assert.ok(
      files.get(versionName(manifest.version))?.tag.includes(manifest.commit),
      "a kept version lacks its record",
    );
  }
}

async function checkOutcome({ files, log, acknowledged, denied }, nowMs) {
  for (const manifest of acknowledged)
    assert.deepEqual(log[manifest.version - 1], manifest, "an acknowledged commit is lost");
  const labels = log.filter(({ operation }) => operation !== "rollback").map(({ books }) => books.label);
  assert.equal(new Set(labels).size, labels.length, "a change landed twice");
  assert.ok(!denied.some((label) => labels.includes(label)), "a change landed although its writer was told otherwise");
  if (log.length === 0) return;
  await vacuum(files, { now: nowMs + 8 * 24 * 3600_000 });
  // A failed commit may have copied the current version already, and another writer may be relying on that copy.
  const left = (await namesIn(files)).filter((name) => name !== versionName(log.length));
  assert.deepEqual(left, ["CURRENT", ...filesOf(log.at(-1))].sort(), "vacuum left something behind");
}
