import { PigeonholeError } from "../errors.ts";
import type { WritableStorage } from "../storage/types.ts";

/** The string "false" must not switch one of these on. */
const SWITCHES = ["allowShrink", "dryRun", "purge"];

/** A misspelt option, such as `dryrun`, must not pass for an absent one. Every write has `index` beside `known`. */
export function checkOptions(call: string, options: { index: unknown }, known: string[]): void {
  const index = options?.index as string | WritableStorage | undefined;
  if (!index || (typeof index !== "string" && !index.put)) {
    throw new PigeonholeError("usage", `${call} needs an "index": a path or an s3:// address, as a string.`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (name !== "index" && !known.includes(name)) {
      throw new PigeonholeError("usage", `${call} has no option "${name}". It takes index, ${known.join(", ")}.`);
    }
    if (SWITCHES.includes(name) && value !== undefined && typeof value !== "boolean") {
      throw new PigeonholeError("usage", `"${name}" must be true or false.`);
    }
  }
}
