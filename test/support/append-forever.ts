// A process that appends to the index at its argument until it is killed, printing each acknowledged split.
import { writeSync } from "node:fs";
import { prepareLocation } from "../../src/catalog/commit.ts";
import { vacuum } from "../../src/catalog/vacuum.ts";
import { openWritableStorage } from "../../src/storage/open.ts";
import { append } from "./stand-ins.ts";

const storage = await openWritableStorage(process.argv[2]);
await prepareLocation(storage);
for (;;) {
  try {
    const { splits, version } = await append(storage);
    writeSync(1, `${splits.at(-1).name}\n`);
    if (version % 8 === 0) await vacuum(storage, { retainMs: 0 });
  } catch (error) {
    if (error.code !== "conflict") throw error;
  }
}
