import { LIMITS } from "../limits.ts";
import { isObject } from "../query/parameters.ts";
import { parseJson } from "../schema/json.ts";
import { quoted } from "../schema/values.ts";
import { Refusal } from "./failures.ts";

/** A clause of a query is up to three levels of JSON. */
const MOST_DEPTH = 4 * LIMITS.queryDepth;
const [QUOTE, BACKSLASH, COLON, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = Buffer.from('"\\:{}[]');

/** A request's JSON object. An empty text is an empty object. */
export function parseObject(text: string, what = "The body"): Record<string, unknown> {
  if (text.trim() === "") return {};
  let value: unknown;
  try {
    checkStructure(text);
    value = parseJson(text);
  } catch (error) {
    throw new Refusal(400, "json_parse_exception", `${what} is not valid JSON: ${(error as Error).message}.`);
  }
  if (isObject(value)) return value;
  throw new Refusal(400, "parsing_exception", `${what} must be a JSON object, not ${quoted(value)}.`);
}

/** Refuses deep nesting, and a repeated key, of which `JSON.parse` would drop all but the last in silence. */
function checkStructure(text: string): void {
  const open: (Set<string> | undefined)[] = [];
  let [start, end, isEscaped] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      isEscaped = false;
      for (start = at++; at < text.length && text.charCodeAt(at) !== QUOTE; at++) {
        if (text.charCodeAt(at) !== BACKSLASH) continue;
        isEscaped = true;
        at++;
      }
      end = at;
    } else if (code === COLON && end > start) {
      const key: string = isEscaped ? JSON.parse(text.slice(start, end + 1)) : text.slice(start + 1, end);
      const keys = open.at(-1);
      if (keys?.has(key)) throw new Error(`an object has the key ${quoted(key)} twice`);
      keys?.add(key);
      start = end;
    } else if (code === OPEN_BRACE || code === OPEN_BRACKET) {
      if (open.push(code === OPEN_BRACE ? new Set() : undefined) > MOST_DEPTH) {
        throw new Error(`it is nested more than ${MOST_DEPTH} deep`);
      }
    } else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) open.pop();
  }
}
