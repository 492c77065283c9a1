import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { BIN, commandFolder } from "../support/command.ts";

const { folder, run, remove } = commandFolder({ "lines.txt": "a red rose\n".repeat(400_000), "tmp/.keep": "" });
afterAll(remove);

test("an interrupted build leaves no part and no temporary file, on any thread", async () => {
  const args = "hadoop build --input lines.txt --output parts --partitions 2000 --threads 2".split(" ");
  const env = { ...process.env, TMPDIR: join(folder, "tmp") };
  const child = spawn(process.execPath, [BIN, ...args], { cwd: folder, env });
  const closed = once(child, "close");
  await vi.waitUntil(() => existsSync(join(folder, "parts/part-01000")), { timeout: 20_000, interval: 5 });
  child.kill("SIGINT");
  expect(await closed).toEqual([null, "SIGINT"]);
  expect(readdirSync(join(folder, "parts"))).toEqual([]);
  expect(readdirSync(env.TMPDIR)).toEqual([".keep"]);
});

test("search does not take its collection from stdin, where its queries are", () => {
  const { status, stderr } = run(["hadoop", "search", "--index", "parts", "--collection", "-"], { input: "rose\n" });
  expect([status, stderr]).toEqual([2, expect.stringContaining("--collection must name a file")]);
});
