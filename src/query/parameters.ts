import { quoted } from "../schema/values.ts";
import type { Scalar } from "./comparisons.ts";
import { type Context, queryError } from "./context.ts";

export function isObject(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** The one key of a clause, and what it holds. */
export function soleEntry(value: unknown, what: string, holds: string): [string, unknown] {
  if (!isObject(value)) throw queryError(`${what} must be an object that holds ${holds}, not ${quoted(value)}.`);
  const entries = Object.entries(value);
  if (entries.length === 1) return entries[0];
  const found = entries.length === 0 ? "is empty" : `has ${quoted(entries[0][0])} and ${quoted(entries[1][0])}`;
  throw queryError(`${what} must hold exactly ${holds}, but ${found}.`);
}

/**
 * The parameters of one DSL clause. Reading a parameter is what makes it known: `finish` refuses any that was not
 * read, so none can be ignored. Numbers and booleans may be spelled as strings, as in OpenSearch.
 */
export class Parameters {
  readonly clause: string;
  private readonly body: Record<string, unknown>;
  private readonly known: string[] = [];

  constructor(context: Context, clause: string, body: unknown) {
    if (!isObject(body)) throw queryError(`"${clause}" must hold an object, not ${quoted(body)}.`);
    this.clause = clause;
    this.body = body;
    if (context.purpose === "search") return;
    for (const [name, value] of Object.entries(body)) {
      if (value === undefined || value === null) throw this.wrong(name, `given in a ${context.purpose}`, value);
    }
  }

  /** Undefined if the parameter is absent or null. */
  raw(name: string): unknown {
    this.known.push(name);
    return Object.hasOwn(this.body, name) ? (this.body[name] ?? undefined) : undefined;
  }

  /** The keys that have not been read. */
  rest(): string[] {
    return Object.keys(this.body).filter((name) => !this.known.includes(name));
  }

  finish(): void {
    const [name] = this.rest();
    if (name === undefined) return;
    const known = [...new Set(this.known)].sort().join(", ");
    throw queryError(`"${this.clause}" does not support ${quoted(name)}. Here it takes ${known}.`);
  }

  wrong(name: string, expected: string, value: unknown): Error {
    return queryError(`${quoted(name)} in "${this.clause}" must be ${expected}, not ${quoted(value)}.`);
  }

  /** Checks a value of the parameter `name`, which is the parameter itself by default. */
  scalar(name: string, ...item: [unknown?]): Scalar {
    const value = item.length > 0 ? item[0] : this.raw(name);
    if (typeof value === "string" || typeof value === "number") return value;
    if (typeof value === "bigint" || typeof value === "boolean") return value;
    if (value instanceof Date && !Number.isNaN(value.getTime())) return value.toISOString();
    throw this.wrong(name, "a string, a number or a boolean", value);
  }

  list(name: string): unknown[] {
    const value = this.raw(name);
    if (!Array.isArray(value)) throw this.wrong(name, "a list", value);
    return value;
  }

  /** A list, or one item without its brackets. */
  items(name: string): unknown[] {
    const value = this.raw(name);
    return Array.isArray(value) ? value : value === undefined ? [] : [value];
  }

  string(name: string): string | undefined {
    const value = this.raw(name);
    if (value !== undefined && typeof value !== "string") throw this.wrong(name, "a string", value);
    return value;
  }

  /** One of the choices, in any case. The first is the default. */
  choice<Choice extends string>(name: string, ...choices: Choice[]): Choice {
    const value = this.string(name) ?? choices[0];
    const choice = choices.find((candidate) => candidate === value.toLowerCase());
    if (!choice) throw this.wrong(name, `one of ${choices.join(", ")}`, value);
    return choice;
  }

  boolean(name: string): boolean | undefined {
    const value = this.raw(name);
    if (value === undefined || typeof value === "boolean") return value;
    if (value !== "true" && value !== "false") throw this.wrong(name, "true or false", value);
    return value === "true";
  }

  /** A number from 0 to `most`. */
  number(name: string, most = Number.MAX_VALUE): number | undefined {
    const value = this.raw(name);
    if (value === undefined) return undefined;
    const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
    if (typeof number === "number" && number >= 0 && number <= most) return number;
    throw this.wrong(name, most === Number.MAX_VALUE ? "a number, 0 or more" : `a number from 0 to ${most}`, value);
  }

  count(name: string): number | undefined {
    const number = this.number(name, 2 ** 31 - 1);
    if (number !== undefined && !Number.isInteger(number)) throw this.wrong(name, "a whole number", number);
    return number;
  }

  /** `minimum_should_match`: `2`, `-1`, `75%`, `-25%`, or conditions such as `2<-25% 9<-3`. */
  minShould(): ((count: number) => number) | undefined {
    const name = "minimum_should_match";
    if (this.raw(name) === undefined) return undefined;
    const value = this.scalar(name);
    const rules = String(value)
      .split("<")
      .map((part) => part.trim())
      .join("<")
      .split(/\s+/)
      .map((rule) => /^(?:(\d+)<)?(-?\d+)(%?)$/.exec(rule));
    if (!rules.every((rule): rule is RegExpExecArray => rule !== null && (rules.length === 1 || Boolean(rule[1])))) {
      throw this.wrong(name, "a count or a percentage, such as 2, -1, 75% or 3<90%", value);
    }
    return (count) => {
      let wanted = count;
      for (const [, above, digits, percent] of rules) {
        if (above !== undefined && count <= Number(above)) break;
        const amount = percent ? Math.trunc((count * Number(digits)) / 100) : Number(digits);
        wanted = Number(digits) < 0 ? count + amount : amount;
      }
      return Math.max(wanted, 0);
    };
  }
}
