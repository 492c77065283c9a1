import { expect, test } from "vitest";
import { FAULTS } from "../support/scheduler.ts";
import { simulatedBucket, simulatedDisk } from "../support/simulated-storage.ts";
import { simulate } from "../support/simulation.ts";

/** Schedules in all, half on each kind of storage. */
const SCHEDULES = Number(process.env.PIGEONHOLE_SCHEDULES ?? 500);
/** A long run puts every fault at every call; a short one samples the calls, so as to cover several seeds. */
const STRIDE = SCHEDULES >= 10_000 ? 1 : 47;

test.each([
  ["a bucket", simulatedBucket],
  ["a disk", simulatedDisk],
])(
  "on %s, no fault at any call loses a commit or shows a partial version",
  async (_, connect) => {
    let schedules = 0;
    let versions = 0;
    for (let seed = 1; schedules < SCHEDULES / 2; seed++) {
      const { calls } = await simulate(connect, seed);
      for (let at = seed % STRIDE; at < calls && schedules < SCHEDULES / 2; at += STRIDE) {
        for (const fault of FAULTS) {
          const outcome = await simulate(connect, seed, { at, fault }).catch((cause) => {
            throw new Error(`Seed ${seed}, ${fault} at call ${at}: ${cause.message}`, { cause });
          });
          versions += outcome.versions;
          schedules++;
        }
      }
    }
    // Safety is easy for a protocol that publishes nothing.
    expect(versions / schedules).toBeGreaterThan(5);
  },
  0,
);

test("a seed replays the same run", async () => {
  const run = () => simulate(simulatedDisk, 3, { at: 40, fault: "stall" });
  expect(await run()).toEqual(await run());
});
