import { PigeonholeError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { stringifyJson } from "../schema/json.ts";

const CHUNK_CHARACTERS = 128 * 1024;

/** A program's records as JSON Lines. `name` stands for them in messages. */
export async function* recordChunks(
  records: Iterable<unknown> | AsyncIterable<unknown>,
  name: string,
): AsyncGenerator<Uint8Array> {
  let text = "";
  let count = 0;
  const add = (record: unknown): boolean => {
    count++;
    try {
      text += `${recordJson(record)}\n`;
    } catch (error) {
      if (!(error instanceof Unwritable)) throw error;
      const field = error.path.length > 0 ? `, field ${JSON.stringify(error.path.slice(0, 8).join("."))}` : "";
      throw new PigeonholeError("input", `${name} record ${count}${field}: ${error.message}`);
    }
    return text.length >= CHUNK_CHARACTERS;
  };
  const flush = (): Uint8Array => {
    const bytes = Buffer.from(text);
    text = "";
    return bytes;
  };
  // Awaiting each record of a synchronous iterable would cost as much as writing it.
  if (Symbol.asyncIterator in records) {
    for await (const record of records) if (add(record)) yield flush();
  } else {
    for (const record of records) if (add(record)) yield flush();
  }
  if (text) yield flush();
}

class Unwritable extends Error {
  readonly path: string[] = [];
}

function recordJson(record: unknown): string {
  const plain = hasToJson(record) ? record.toJSON() : record;
  if (kindOf(plain) !== "Object") {
    throw new Unwritable(`a record must be a plain object, and this is of type ${kindOf(plain)}.`);
  }
  return holdsBigint(plain, 1) ? stringifyJson(plain) : JSON.stringify(plain);
}

/** Also refuses every value that JSON would drop or change. */
function holdsBigint(value: unknown, depth: number): boolean {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return false;
  if (typeof value === "bigint") return true;
  if (typeof value === "number") {
    if (Number.isFinite(value)) return false;
    throw new Unwritable(`${value} cannot be stored. Use null or a string for it.`);
  }
  if (depth > LIMITS.documentDepth) {
    throw new Unwritable(`the record is nested over ${LIMITS.documentDepth} deep, or contains itself.`);
  }
  if (value instanceof Date) {
    if (Number.isNaN(value.getTime())) throw new Unwritable("the Date is invalid. Use null for it.");
    return false;
  }
  if (hasToJson(value) && !ArrayBuffer.isView(value)) return holdsBigint(value.toJSON(), depth + 1);
  let found = false;
  if (Array.isArray(value)) {
    for (const item of value) found = holdsBigint(item, depth + 1) || found;
    return found;
  }
  if (kindOf(value) !== "Object") {
    throw new Unwritable(
      `a value of type ${kindOf(value)} cannot be stored. Use a string, number, boolean, Date, array or plain object.`,
    );
  }
  const members = value as Record<string, unknown>;
  for (const name of Object.keys(members)) {
    try {
      if (members[name] !== undefined) found = holdsBigint(members[name], depth + 1) || found;
    } catch (error) {
      if (error instanceof Unwritable) error.path.unshift(name);
      throw error;
    }
  }
  return found;
}

function hasToJson(value: unknown): value is { toJSON(): unknown } {
  return typeof (value as { toJSON?: unknown } | null | undefined)?.toJSON === "function";
}

function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}
