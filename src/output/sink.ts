import { randomUUID } from "node:crypto";
import { open, realpath, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { PigeonholeError } from "../errors.ts";
import { diskError } from "../storage/file.ts";
import type { Output, Sink } from "./types.ts";

export const STDOUT = "-";

/** Opens a path, or stdout, for bytes. A file is written beside its place, and moved there when it is whole. */
export async function openSink(path: string): Promise<Sink> {
  if (path === STDOUT) return stdoutSink();
  if (/^[a-z][a-z\d]+:\/\//i.test(path)) {
    throw new PigeonholeError("usage", `Cannot write to ${path}. Name a local file, or - for stdout.`);
  }
  const failed = (error: unknown): never => {
    throw diskError("write", path, error);
  };
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory()) throw new PigeonholeError("usage", `${path} is a folder. Name a file to write.`);
  // A pipe or a device must be written to, not replaced.
  const isReplaced = !existing || existing.isFile();
  const target = existing && isReplaced ? await realpath(path) : path;
  const draft = isReplaced ? join(dirname(target), `.${basename(target).slice(0, 50)}.${randomUUID()}`) : path;
  const file = await open(draft, "w", existing?.mode).catch((error) => {
    if (error.code !== "ENOENT") return failed(error);
    throw new PigeonholeError("storage", `Cannot write ${path}: there is no folder ${dirname(path)}. Make it first.`);
  });
  return {
    write: (content) => file.writeFile(content).catch(failed),
    async finish() {
      await file.close().catch(failed);
      if (isReplaced) await rename(draft, target).catch(failed);
    },
    abort: async () => void (await Promise.allSettled([file.close(), isReplaced && rm(draft)])),
  };
}

function stdoutSink(): Sink {
  // A failed write is reported to its callback. Without a listener it would also end the process.
  const ignore = (): void => {};
  const end = async (): Promise<void> => void process.stdout.off("error", ignore);
  process.stdout.on("error", ignore);
  return {
    write: (content) =>
      new Promise((resolve, reject) => {
        process.stdout.write(content, (error) => (error ? reject(diskError("write", "stdout", error)) : resolve()));
      }),
    finish: end,
    abort: end,
  };
}

/** Finishes the output once `work` is done, or aborts it if anything fails. */
export async function writeWhole<Result>(output: Output<never>, work: () => Promise<Result>): Promise<Result> {
  try {
    const result = await work();
    await output.finish();
    return result;
  } catch (error) {
    await output.abort();
    throw error;
  }
}
