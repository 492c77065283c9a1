import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { expect, onTestFinished, test, vi } from "vitest";
import { served } from "../support/server.ts";

test("a worker that dies is replaced, and connections wait for it", async () => {
  const children = [];
  const note = ({ process }) => children.push(process);
  subscribe("child_process", note);
  onTestFinished(() => unsubscribe("child_process", note));
  const { errors, ask } = await served();
  await ask("/shop/_count");
  await ask("/metrics");
  children[0].kill("SIGKILL");
  await vi.waitFor(() => expect(errors).toEqual(["A worker ended (SIGKILL). Starting another."]), 30_000);
  expect((await ask("/shop/_count")).json.count).toBe(5);
  const { text } = await ask("/metrics");
  expect(text).toContain("pigeonhole_worker_restarts_total 1\n");
  expect(text).toContain('pigeonhole_requests_total{route="count",status="200"} 2\n');
});
