import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { BIN } from "../support/command.ts";
import { ask, builtShop } from "../support/server.ts";

test("serve prints its address, takes its token from the environment, and ends cleanly on SIGTERM", async () => {
  const args = ["serve", await builtShop(), "--port", "0", "--workers", "1", "--name", "store", "--json"];
  const child = spawn(process.execPath, [BIN, ...args], { env: { ...process.env, PIGEONHOLE_TOKEN: "secret" } });
  onTestFinished(() => child.kill());
  const started = JSON.parse(await once(child.stdout, "data"));
  expect(started).toEqual({ url: expect.stringContaining("//127.0.0.1:"), name: "store", version: 1, workers: 1 });
  const url = `${started.url}/store/_count`;
  expect((await ask(url)).status).toBe(401);
  expect((await ask(url, { headers: { authorization: "Bearer secret" } })).json.count).toBe(5);
  child.kill("SIGTERM");
  expect(await once(child, "close")).toEqual([0, null]);
});
