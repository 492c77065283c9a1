// `include` and `exclude`: which values of a field may have a bucket in `terms`.
import { LIMITS } from "../../limits.ts";
import type { Parameters } from "../../query/parameters.ts";
import { splitWildcards, wildcardTest } from "../../query/wildcard.ts";
import { isNumeric } from "../../split/keys.ts";
import { givenValue, type Value } from "../values.ts";
import type { Dates } from "./dates.ts";
import type { Common } from "./plan.ts";

type Test = (value: Value) => boolean;

/** Every value is tried against every alternative, so an expression is short. */
const LONGEST_EXPRESSION = 1000;
/** An escaped mark, a wildcard, or any other character. */
const TOKEN = /\\[^a-z\d]|\.\*?|./gisu;
/** The operators of Lucene's regular expressions that a wildcard cannot stand for. */
const OPERATOR = /^[?+*{}[\]()"\\#@&<>~]$/;

export function parseAdmission(common: Common, parameters: Parameters, dates: Dates | undefined): Test | undefined {
  const include = parseTest(common, parameters, "include", dates);
  const exclude = parseTest(common, parameters, "exclude", dates);
  return (include || exclude) && ((value) => include?.(value) !== false && !exclude?.(value));
}

function parseTest(
  { source }: Common,
  parameters: Parameters,
  name: string,
  dates: Dates | undefined,
): Test | undefined {
  const given = parameters.raw(name);
  if (given === undefined) return undefined;
  if (typeof given === "string" && !isNumeric(source.field)) return expressionTest(parameters, name, given);
  const list = parameters.list(name);
  if (list.length > LIMITS.queryValues) throw parameters.wrong(name, `at most ${LIMITS.queryValues} long`, list.length);
  const listed = new Set(
    Array.from(list, (value) => dates?.read(name, value) ?? givenValue(source, value, `A value of "${name}"`)),
  );
  return (value) => listed.has(value);
}

/** It runs as wildcards, which cannot take exponential time as a `RegExp` can. */
function expressionTest(parameters: Parameters, name: string, expression: string): Test {
  const expected = `a list of values, or up to ${LONGEST_EXPRESSION} characters of text with no operator but ".", ".*" and "|"`;
  if (expression.length > LONGEST_EXPRESSION) throw parameters.wrong(name, expected, expression);
  const patterns = [""];
  for (const [token] of expression.matchAll(TOKEN)) {
    if (OPERATOR.test(token)) throw parameters.wrong(name, expected, expression);
    if (token === "|") patterns.push("");
    else patterns[patterns.length - 1] += token === ".*" ? "*" : token === "." ? "?" : token;
  }
  const tests = patterns.map((pattern) => wildcardTest(splitWildcards(pattern, "*?")));
  return (value) => tests.some((fits) => fits(String(value)));
}
