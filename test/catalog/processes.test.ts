import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { readManifest } from "../../src/catalog/manifest.ts";
import { filesOf } from "../../src/catalog/names.ts";
import { add, open, vacuum } from "../../src/index.ts";
import { openWritableStorage } from "../../src/storage/open.ts";
import { testFolder } from "../support/indexes.ts";
import { seeded } from "../support/scheduler.ts";
import { namesIn } from "../support/stand-ins.ts";

const KILLS = Number(process.env.PIGEONHOLE_KILLS ?? 12);
const WRITERS = 4;
const SCRIPT = fileURLToPath(new URL("../support/write-forever.mjs", import.meta.url));

/** Starts a writer, kills it so long after its first acknowledged write, and returns the lines that it printed. */
async function startAndKill(location, writer, afterMs) {
  const child = spawn(process.execPath, [SCRIPT, location, writer], { stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  let output = "";
  const acknowledged = new Promise((resolve) =>
    child.stdout.on("data", (chunk) => {
      output += chunk;
      if (output.includes("done")) resolve(undefined);
    }),
  );
  await Promise.race([acknowledged, closed]);
  await sleep(afterMs);
  child.kill("SIGKILL");
  return { lines: output.trim().split("\n"), signal: (await closed)[1] };
}

async function checkIndex(location, log) {
  const index = await open(location);
  await index.verify();
  const sizes = new Map();
  for (const { doc } of (await index.search({ query: "tea", top: index.documents })).hits) {
    sizes.set(doc.batch, (sizes.get(doc.batch) ?? 0) + 1);
  }
  await index.close();
  const batchesOf = (event) => [...log].flatMap((line) => (line.startsWith(event) ? line.slice(event.length + 1) : []));
  expect({
    partial: [...sizes].filter(([, size]) => size !== 3),
    lost: batchesOf("done add").filter((batch) => !sizes.has(batch) && !log.has(`begun remove ${batch}`)),
    revived: batchesOf("done remove").filter((batch) => sizes.has(batch)),
  }).toEqual({ partial: [], lost: [], revived: [] });
}

test("processes that add, delete, merge and vacuum on one disk, killed at random, lose no acknowledged commit and show no partial one", {
  timeout: 10_000 * KILLS,
}, async () => {
  const [index, random, log] = [testFolder(), seeded(1), new Set()];
  for (let first = 0; first < KILLS; first += WRITERS) {
    const runs = Array.from({ length: WRITERS }, (_, i) => startAndKill(index, `w${first + i}`, 300 * random()));
    for (const { lines, signal } of await Promise.all(runs)) {
      expect(signal).toBe("SIGKILL");
      for (const line of lines) log.add(line);
    }
    await checkIndex(index, log);
  }
  await add({ index, input: [{ id: "last" }] });
  await vacuum({ index, retainMs: 0 });
  await checkIndex(index, log);
  const storage = await openWritableStorage(index);
  expect(await namesIn(storage)).toEqual(["CURRENT", ...filesOf(await readManifest(storage)).sort()]);
  await storage.close();
});
