// The DSL clauses that analyse their text.
import type { Scalar } from "./comparisons.ts";
import { type Context, queryError } from "./context.ts";
import { zoneNamed } from "./date-math.ts";
import { across, listedTargets, type Scope, type Target, textScope, unknownField } from "./fields.ts";
import { parseInfix } from "./infix.ts";
import { ALL, exists, NONE } from "./nodes.ts";
import type { Parameters } from "./parameters.ts";
import { AUTO_FUZZY, type FuzzyOptions, MOST_EDITS, withEdits } from "./patterns.ts";
import type { Query } from "./tree.ts";
import { type BagOptions, bagIn, bagOn, phraseIn, phraseOn } from "./words.ts";

export function match(context: Context, parameters: Parameters, target: Target): Query {
  const options = bagOptions(parameters, false);
  return orZeroTerms(parameters, bagOn(context, target, queryText(context, parameters), options));
}

export function matchPhrase(context: Context, parameters: Parameters, target: Target): Query {
  const slop = parameters.count("slop") ?? 0;
  return orZeroTerms(parameters, phraseOn(context, target, queryText(context, parameters), slop, {}));
}

export function multiMatch(context: Context, parameters: Parameters): Query {
  const text = queryText(context, parameters);
  const type = parameters.choice("type", "best_fields", "most_fields", "cross_fields", "phrase", "bool_prefix");
  const names = fieldNames(parameters) ?? ["*"];
  const scope = scopeOf(context, parameters, names, type === "most_fields" || type === "bool_prefix" ? 1 : 0);
  const lenient = names.some((name) => name.includes("*"));
  if (type === "phrase") {
    const options = { lenient: parameters.boolean("lenient") ?? lenient };
    return orZeroTerms(parameters, phraseIn(context, scope, text, parameters.count("slop") ?? 0, options));
  }
  const options = { ...bagOptions(parameters, lenient), prefix: type === "bool_prefix" };
  if (type === "cross_fields") return orZeroTerms(parameters, bagIn(context, scope, text, options));
  return orZeroTerms(
    parameters,
    across(scope, (target) => bagOn(context, target, text, options)),
  );
}

/** `outer` is the scope that the request's `searchFields` give. */
export function queryString(context: Context, parameters: Parameters, outer: Scope | undefined): Query {
  const text = String(queryText(context, parameters));
  const defaultField = parameters.string("default_field");
  const listed = fieldNames(parameters);
  if (listed && defaultField !== undefined) {
    throw queryError('"query_string" has both "fields" and "default_field". Keep one of them.');
  }
  const names = listed ?? (defaultField === undefined ? undefined : [defaultField]);
  const scope = names
    ? scopeOf(
        context,
        parameters,
        names,
        parameters.choice("type", "best_fields", "most_fields") === "most_fields" ? 1 : 0,
      )
    : (outer ?? textScope(context.schema));
  const { reach } = context;
  const targets = reach ? scope.targets.filter((target) => reach.has(target.name)) : scope.targets;
  if (names && targets.length === 0) throw unknownField(context, names[0]);
  const zone = parameters.string("time_zone");
  // Wildcard words are always folded, which is all that either setting asks.
  parameters.boolean("analyze_wildcard");
  const query = parseInfix(
    context,
    text,
    { targets, tieBreaker: scope.tieBreaker },
    {
      all: parameters.choice("default_operator", "or", "and") === "and",
      minShould: parameters.minShould(),
      slop: parameters.count("phrase_slop"),
      fuzzy: fuzzyOptions(parameters, "fuzzy_prefix_length", "fuzzy_transpositions", "AUTO"),
      lenient: parameters.boolean("lenient") ?? names?.some((name) => name.includes("*")),
      zone: zone === undefined ? undefined : zoneNamed(context, zone),
    },
  );
  const isInNamedFields = text === "*" && names !== undefined && !names.includes("*");
  return (isInNamedFields ? across({ targets, tieBreaker: 0 }, ({ name }) => exists(name)) : query) ?? NONE;
}

/** Undefined without `fuzziness` or a fallback for it. The two other parameters' names vary by clause. */
export function fuzzyOptions(
  parameters: Parameters,
  prefixLength: string,
  transpositions: string,
  fallback?: "AUTO",
): FuzzyOptions | undefined {
  const options = {
    ...AUTO_FUZZY,
    prefixLength: parameters.count(prefixLength) ?? 0,
    transpositions: parameters.boolean(transpositions) ?? true,
  };
  const fuzziness = parameters.raw("fuzziness") === undefined ? fallback : String(parameters.scalar("fuzziness"));
  if (fuzziness === undefined) return undefined;
  if (/^\d$/.test(fuzziness) && Number(fuzziness) <= MOST_EDITS) return withEdits(options, Number(fuzziness));
  const auto = /^auto(?::(\d+),(\d+))?$/i.exec(fuzziness);
  if (!auto || Number(auto[1]) > Number(auto[2])) {
    throw parameters.wrong("fuzziness", "0, 1, 2, AUTO or AUTO:low,high", parameters.raw("fuzziness"));
  }
  return auto[1] ? { ...options, oneEditFrom: Number(auto[1]), twoEditsFrom: Number(auto[2]) } : options;
}

function queryText(context: Context, parameters: Parameters): Scalar {
  const value = parameters.scalar("query");
  context.countText(String(value));
  return value;
}

function bagOptions(parameters: Parameters, lenient: boolean): BagOptions {
  return {
    all: parameters.choice("operator", "or", "and") === "and",
    minShould: parameters.minShould(),
    fuzzy: fuzzyOptions(parameters, "prefix_length", "fuzzy_transpositions"),
    lenient: parameters.boolean("lenient") ?? lenient,
  };
}

function orZeroTerms(parameters: Parameters, query: Query | undefined): Query {
  const fallback = parameters.choice("zero_terms_query", "none", "all") === "all" ? ALL : NONE;
  return query ?? fallback;
}

function fieldNames(parameters: Parameters): string[] | undefined {
  const names = Array.from(parameters.items("fields"), (name) => {
    if (typeof name !== "string") throw parameters.wrong("fields", "a list of field names", name);
    return name;
  });
  return names.length > 0 ? names : undefined;
}

function scopeOf(context: Context, parameters: Parameters, names: string[], tieBreaker: number): Scope {
  return { targets: listedTargets(context, names), tieBreaker: parameters.number("tie_breaker", 1) ?? tieBreaker };
}
