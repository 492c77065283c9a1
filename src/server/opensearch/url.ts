import { parseJson, stringifyJson } from "../../schema/json.ts";
import { quoted } from "../../schema/values.ts";
import { badRequest } from "../failures.ts";

/** The parameters of a URL. Taking one is what makes it known: `finish` refuses the rest, so none can be ignored. */
export class UrlParameters {
  readonly #left: Map<string, string> | undefined;
  readonly #isPretty: boolean;

  constructor(text: string) {
    if (text !== "") this.#left = new Map();
    checkEscapes(text);
    for (const [name, value] of text === "" ? [] : new URLSearchParams(text)) {
      if (this.#left?.has(name)) throw badRequest(`The URL has the parameter ${quoted(name)} twice. Keep one.`);
      this.#left?.set(name, value);
    }
    this.#isPretty = this.flag("pretty") ?? false;
  }

  get isEmpty(): boolean {
    return !this.#left?.size;
  }

  take(name: string): string | undefined {
    const value = this.#left?.get(name);
    this.#left?.delete(name);
    return value;
  }

  /** A name alone means true. */
  flag(name: string): boolean | undefined {
    const value = this.take(name);
    if (value === undefined) return undefined;
    if (value === "" || value === "true" || value === "false") return value !== "false";
    throw badRequest(`The URL parameter "${name}" must be true or false, not ${quoted(value)}.`);
  }

  list(name: string): string[] | undefined {
    return this.take(name)?.split(",").filter(Boolean);
  }

  /** For parameters that every reply satisfies, whatever their values. */
  accept(...names: string[]): void {
    for (const name of names) this.take(name);
  }

  finish(): void {
    for (const name of this.#left?.keys() ?? [])
      throw badRequest(`The URL parameter ${quoted(name)} is not supported.`);
  }

  /** Lays a reply out as `pretty` asks. */
  format(json: string): string {
    return this.#isPretty ? `${stringifyJson(parseJson(json), 2)}\n` : json;
  }
}

/** `URLSearchParams` would put U+FFFD for bytes that are not UTF-8. A `%` that starts no escape is itself. */
function checkEscapes(text: string): void {
  for (const escapes of text.match(/(?:%[\da-f]{2})+/gi) ?? []) {
    try {
      decodeURIComponent(escapes);
    } catch {
      throw badRequest(`${quoted(escapes)} in the URL's parameters is not percent-encoded UTF-8.`);
    }
  }
}
