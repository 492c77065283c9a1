// A job's options as Python passes them. A data source's are all strings, with names in any case.
import { PigeonholeError } from "../errors.ts";
import { loadRules, type MatchRules } from "../match/rules.ts";
import { parseJson } from "../schema/json.ts";
import { absolutePath, readSmallFile } from "../sources/access.ts";

/** `json` is JSON if it starts as an object or a list does, and otherwise plain text. `list` also divides at commas. */
type Kind = "text" | "number" | "flag" | "json" | "list";

export function readOptions<Options>(given: object, kinds: Record<keyof Options & string, Kind>): Options {
  const folded = (name: string): string => name.replace(/[-_]/g, "").toLowerCase();
  const names = Object.keys(kinds) as (keyof Options & string)[];
  const options = Object.entries(given).flatMap(([spelled, value]) => {
    const name = names.find((name) => folded(name) === folded(spelled));
    if (!name) throw new PigeonholeError("usage", `There is no option "${spelled}". There are: ${names.join(", ")}.`);
    return value === null ? [] : [[name, typeof value === "string" ? read(name, kinds[name], value) : value]];
  });
  return Object.fromEntries(options);
}

function read(name: string, kind: Kind, text: string): unknown {
  const refuse = (expected: string): never => {
    throw new PigeonholeError("usage", `The option "${name}" must be ${expected}, not ${JSON.stringify(text)}.`);
  };
  if (kind === "text") return text;
  if (kind === "number") return /^\d{1,15}$/.test(text) ? Number(text) : refuse("a whole number");
  if (kind === "flag") return /^(true|false)$/i.test(text) ? /^t/i.test(text) : refuse("true or false");
  if (!/^\s*(\{\s*["}]|\[\s*["{\]])/.test(text)) {
    return kind === "list" ? text.split(",").flatMap((item) => item.trim() || []) : text;
  }
  try {
    return parseJson(text);
  } catch {
    return refuse("valid JSON");
  }
}

/** An executor has another working folder than the driver. */
export function sharedLocation(location: string | undefined): string {
  if (!location) throw new PigeonholeError("usage", "The location is missing: give a path or an s3:// address.");
  return /^[a-z][a-z0-9+.-]+:\/\//i.test(location) ? location : absolutePath(location);
}

/** Checks match rules, and reads their file, which executors may not have. */
export async function readRules(rules: MatchRules | string): Promise<MatchRules> {
  await loadRules(rules);
  return typeof rules === "string" ? JSON.parse(new TextDecoder().decode(await readSmallFile(rules))) : rules;
}
