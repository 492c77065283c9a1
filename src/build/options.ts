import { PigeonholeError } from "../errors.ts";

/** A misspelt option, such as `dryrun`, must not pass for an absent one. Every write has `index` beside `known`. */
export function checkOptions(call: string, options: { index: unknown }, known: string[]): void {
  if (!options?.index) throw new PigeonholeError("usage", `${call} needs an "index": a path or an s3:// address.`);
  const unknown = Object.keys(options).find((name) => name !== "index" && !known.includes(name));
  if (unknown === undefined) return;
  throw new PigeonholeError("usage", `${call} has no option "${unknown}". It takes index, ${known.join(", ")}.`);
}
