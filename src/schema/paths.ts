// A dotted field name reaches into nested objects, through lists, and also matches keys that hold dots themselves.
import type { Schema } from "./types.ts";

type Container = Record<string, unknown>;

/** A field's values in a document, as strings. */
export function textsAt(value: unknown, path: string | undefined, texts: string[] = []): string[] {
  if (value === null || value === undefined) return texts;
  if (typeof value !== "object") {
    if (path === undefined) texts.push(String(value));
  } else if (Array.isArray(value)) {
    for (const item of value) textsAt(item, path, texts);
  } else if (path !== undefined) {
    if (Object.hasOwn(value, path)) textsAt((value as Container)[path], undefined, texts);
    for (let dot = path.indexOf("."); dot >= 0; dot = path.indexOf(".", dot + 1)) {
      const key = path.slice(0, dot);
      if (Object.hasOwn(value, key)) textsAt((value as Container)[key], path.slice(dot + 1), texts);
    }
  }
  return texts;
}

/** Whether a name is that of a field, or of an object that holds fields. */
export function isKnownPath({ fields }: Schema, path: string): boolean {
  return Object.hasOwn(fields, path) || Object.keys(fields).some((name) => name.startsWith(`${path}.`));
}

/** A copy of a document with only what lies at or under these paths. */
export function project(doc: Container, paths: string[], prefix = ""): Container {
  const entries = Object.entries(doc).flatMap(([key, value]): [string, unknown][] => {
    const path = prefix + key;
    if (paths.some((wanted) => path === wanted || path.startsWith(`${wanted}.`))) return [[key, value]];
    const inside = paths.some((wanted) => wanted.startsWith(`${path}.`)) && projectInside(value, paths, `${path}.`);
    return inside ? [[key, inside]] : [];
  });
  return Object.fromEntries(entries);
}

function projectInside(value: unknown, paths: string[], prefix: string): object | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (!Array.isArray(value)) return project(value as Container, paths, prefix);
  return value.flatMap((item) => projectInside(item, paths, prefix) ?? []);
}
