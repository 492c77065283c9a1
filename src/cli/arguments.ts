// Parsers for the values of options.
import { InvalidArgumentError } from "commander";
import { parseJson } from "../schema/json.ts";

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** For an option that may be given several times. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** For an option that may be given several times, each with names between commas. */
export function names(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((name) => name.trim())].filter((name) => name !== "");
}

export function json(text: string): unknown {
  try {
    return parseJson(text);
  } catch (error) {
    throw new InvalidArgumentError(`It must be JSON: ${(error as Error).message}.`);
  }
}

/** `90s`, `30m`, `12h`, `7d` or `0`, in milliseconds. */
export function duration(text: string): number {
  if (text === "0") return 0;
  const [, amount, unit] = /^(\d+(?:\.\d+)?)([smhd])$/.exec(text) ?? [];
  if (!unit) throw new InvalidArgumentError("It must be a duration such as 90s, 30m, 12h or 7d, or 0.");
  return Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
}
