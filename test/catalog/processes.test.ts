import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { readManifest } from "../../src/catalog/manifest.ts";
import { filesOf } from "../../src/catalog/names.ts";
import { vacuum } from "../../src/catalog/vacuum.ts";
import { openWritableStorage } from "../../src/storage/open.ts";
import { seeded } from "../support/scheduler.ts";
import { namesIn, scratch, textOf } from "../support/stand-ins.ts";

const KILLS = Number(process.env.PIGEONHOLE_KILLS ?? 12);

test("four processes that append and vacuum on one disk, killed at random, lose no acknowledged commit", async () => {
  const { folder, remove } = scratch();
  onTestFinished(remove);
  const [script, location] = [join(folder, "writer.mjs"), join(folder, "index")];
  const entry = fileURLToPath(new URL("../support/append-forever.ts", import.meta.url));
  await build({
    entryPoints: [entry],
    outfile: script,
    bundle: true,
    platform: "node",
    format: "esm",
    external: ["./s3.ts"],
  });
  const storage = await openWritableStorage(location);
  const random = seeded(1);
  const acknowledged = [];

  async function startAndKill() {
    const child = spawn(process.execPath, [script, location], { stdio: ["ignore", "pipe", "inherit"] });
    const closed = once(child, "close");
    let output = "";
    child.stdout.on("data", (chunk) => {
      output += chunk;
    });
    await Promise.race([once(child.stdout, "data"), closed]);
    await sleep(random() * 60);
    child.kill("SIGKILL");
    expect((await closed)[1]).toBe("SIGKILL");
    acknowledged.push(...output.trim().split("\n"));
    const due = [...acknowledged];
    const published = new Set(filesOf(await readManifest(storage)));
    expect(due.filter((name) => !published.has(name))).toEqual([]);
  }
  const lanes = await Promise.allSettled(
    [0, 1, 2, 3].map(async () => {
      for (let kill = 0; kill < KILLS / 4; kill++) await startAndKill();
    }),
  );
  expect(lanes.filter(({ status }) => status === "rejected")).toEqual([]);

  await vacuum(storage, { retainMs: 0 });
  const manifest = await readManifest(storage);
  expect(manifest.splits).toHaveLength(manifest.version);
  expect(await namesIn(storage)).toEqual(["CURRENT", ...filesOf(manifest).sort()]);
  for (const { name, bytes } of manifest.splits) expect(textOf(await storage.read(name, 0, bytes))).toBe(name);
  await storage.close();
});
