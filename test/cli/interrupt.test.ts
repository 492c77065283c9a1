import { expect, test } from "vitest";
import { MayHaveLanded } from "../../src/catalog/commit.ts";
import { interruptible } from "../../src/cli/interrupt.ts";

const interruptedThen = (error) =>
  interruptible(async () => {
    process.listeners("SIGINT").at(-1)("SIGINT");
    throw error;
  });

test("an interrupted write says that nothing was changed", async () => {
  await expect(interruptedThen(new Error("The pipe broke."))).rejects.toThrow("Interrupted. Nothing was changed.");
});

test("an interrupted write that may have been published says that instead", async () => {
  const doubt = new MayHaveLanded("It may or may not have been published.", undefined);
  await expect(interruptedThen(doubt)).rejects.toBe(doubt);
});
