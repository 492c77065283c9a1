import { PigeonholeError } from "../../src/errors.ts";
import { joinChunks } from "../../src/storage/chunks.ts";
import { MemoryStorage } from "../../src/storage/memory.ts";
import { swap } from "../../src/storage/swap.ts";
import { textOf } from "./stand-ins.ts";

export const INJECTED = "An injected fault.";

/** Tags follow the contents, as on S3 and on a disk, so writing the same bytes again leaves the tag as it was. */
export class SimulatedFiles extends MemoryStorage {
  store(name, bytes) {
    super.store(name, bytes);
    this.files.get(name).tag = textOf(bytes);
  }
}

/** Makes an operation wait for its turn and meet its fault. Over a network, it can also run twice, or late. */
function scheduled(scheduler, actor, remote) {
  return (operation) =>
    async (...values) => {
      const fault = await scheduler.turn(actor);
      if (fault === undefined) return operation(...values);
      if (fault === "lost reply") await operation(...values);
      if (remote && fault === "late arrival") {
        scheduler.sleep(scheduler.random() * 200).then(() => operation(...values).catch(() => {}));
      }
      if (!remote || fault === "error" || scheduler.random() < 0.3) throw new PigeonholeError("storage", INJECTED);
      await scheduler.sleep(scheduler.random() * 100);
      return operation(...values);
    };
}

/** What a bucket and a disk share. A listing is no snapshot, and files are removed one by one. */
function common(files, step) {
  return {
    location: "simulated:",
    read: step((name, start, end) => files.read(name, start, end)),
    get: step((name) => files.get(name)),
    async *list(prefix) {
      for (const folder of ["CURRENT", "deletes/", "splits/", "tmp/", "versions/"]) {
        if (!folder.startsWith(prefix)) continue;
        yield* await step(async () => {
          const page = [];
          for await (const file of files.list(folder)) page.push(file);
          return page;
        })();
      }
    },
    async remove(names) {
      for (const name of names) await step(() => files.remove([name]))();
    },
  };
}

export function simulatedBucket(files, scheduler, actor) {
  const step = scheduled(scheduler, actor, true);
  const put = step((name, bytes, condition) => files.put(name, bytes, condition));
  return {
    ...common(files, step),
    put,
    async create(name) {
      const chunks = [];
      return { write: async (bytes) => chunks.push(bytes), finish: () => put(name, joinChunks(chunks)) };
    },
  };
}

/** The real `swap`, over a file system in which every system call is a step. */
export function simulatedDisk(files, scheduler, actor, timing) {
  const step = scheduled(scheduler, actor, false);
  const entries = files.files;
  const disk = {
    write: step((name, bytes) => files.put(name, bytes)),
    rename: step(async (from, to) => {
      if (entries.has(from)) entries.set(to, entries.get(from));
      return entries.delete(from);
    }),
    unlink: step((name) => files.remove([name])),
    names: step(async (folder) => [...entries.keys()].filter((name) => name.startsWith(`${folder}/`))),
    tag: step(async (name) => entries.get(name)?.tag),
    sync: step(async () => {}),
  };
  return {
    ...common(files, step),
    enforcesConditions: true,
    put: (name, bytes, condition) => swap(disk, name, bytes, condition, timing),
    async create(name) {
      await disk.write(name, new Uint8Array(0));
      return {
        // Writing to a file that was unlinked succeeds, and nobody sees it.
        write: step(async (bytes) => entries.has(name) && files.put(name, bytes)),
        finish: step(async () => {}),
      };
    },
  };
}
