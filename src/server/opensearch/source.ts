// `_source`: which parts of a stored document a reply shows.
import type { Context } from "../../query/context.ts";
import { isObject, Parameters } from "../../query/parameters.ts";
import { splitWildcards, wildcardTest } from "../../query/wildcard.ts";
import type { Document } from "../../search/types.ts";
import { badRequest } from "../failures.ts";
import type { UrlParameters } from "./url.ts";

type PathTest = (path: string) => boolean;

/** The whole document, none of it, or a function that gives a part. */
export type Source = boolean | ((doc: Document) => Document);

/** What the URL says of `_source`, as a body would spell it. */
export function sourceInUrl(url: UrlParameters): unknown {
  const [main, includes, excludes] = ["_source", "_source_includes", "_source_excludes"].map((name) => url.list(name));
  const isOff = main?.join() === "false";
  if (isOff ? includes || excludes : includes && main && main.join() !== "true") {
    throw badRequest(
      `The URL has both "_source" and "_source_${includes ? "includes" : "excludes"}". Keep one of them.`,
    );
  }
  if (isOff) return false;
  if (!main && !includes && !excludes) return undefined;
  return { includes: includes ?? (main?.join() === "true" ? [] : main), excludes };
}

export function parseSource(context: Context, value: unknown): Source {
  if (value === undefined || typeof value === "boolean") return value ?? true;
  const parameters = new Parameters(context, "_source", isObject(value) ? value : { includes: value });
  const [includes, excludes] = ["include", "exclude"].map((name) =>
    [...parameters.items(`${name}s`), ...parameters.items(name)].map((pattern) => {
      if (typeof pattern !== "string") throw parameters.wrong(`${name}s`, "a list of field names", pattern);
      return pattern;
    }),
  );
  parameters.finish();
  if (includes.length + excludes.length === 0) return true;
  context.countClauses(includes.length + excludes.length);
  const [isIncluded, isExcluded] = [pathTest(includes.length > 0 ? includes : ["*"]), pathTest(excludes)];
  return (doc) => partOf(doc, "", isIncluded, isExcluded);
}

/** A pattern covers what it names, and all inside that. */
function pathTest(patterns: string[]): PathTest {
  const tests = patterns.flatMap((pattern) => [pattern, `${pattern}.*`]).map(nameTest);
  return (path) => tests.some((test) => test(path));
}

export function nameTest(pattern: string): PathTest {
  return wildcardTest(splitWildcards(pattern.replaceAll("\\", "\\\\"), "*"));
}

function partOf(object: Document, prefix: string, isIncluded: PathTest, isExcluded: PathTest): Document {
  /** A list of one value, or of none if it is left out. */
  const kept = (value: unknown, path: string): unknown[] => {
    if (Array.isArray(value)) {
      const items = value.flatMap((item) => kept(item, path));
      return items.length > 0 || isIncluded(path) ? [items] : [];
    }
    if (!isObject(value)) return isIncluded(path) ? [value] : [];
    const part = partOf(value, `${path}.`, isIncluded, isExcluded);
    return Object.keys(part).length > 0 || isIncluded(path) ? [part] : [];
  };
  return Object.fromEntries(
    Object.entries(object).flatMap(([key, value]) =>
      isExcluded(prefix + key) ? [] : kept(value, prefix + key).map((part) => [key, part]),
    ),
  );
}
