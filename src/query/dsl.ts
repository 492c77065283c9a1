import { ID_FIELD, type Schema } from "../schema/types.ts";
import { quoted } from "../schema/values.ts";
import { between, type End, equalsAny, holdsStrings } from "./comparisons.ts";
import { Context, checkDepth, queryError } from "./context.ts";
import { dateFormats, zoneNamed } from "./date-math.ts";
import { fuzzyOptions, match, matchPhrase, multiMatch, queryString } from "./dsl-text.ts";
import { requireTarget, type Scope, type Target, targetsLike, unknownField } from "./fields.ts";
import { ALL, anyOf, best, bool, boost, constant, exists, NO_CLAUSES, NONE } from "./nodes.ts";
import { isObject, Parameters, soleEntry } from "./parameters.ts";
import { type FuzzyOptions, fuzzyText, takesPatterns, termPattern } from "./patterns.ts";
import type { Query } from "./tree.ts";
import { splitWildcards } from "./wildcard.ts";

/** Where a clause stands. */
interface Place {
  depth: number;
  /** The scope that the request's `searchFields` give to a `query_string`. */
  scope: Scope | undefined;
}

type Clause = (context: Context, parameters: Parameters, place: Place) => Query;
type FieldClause = (context: Context, parameters: Parameters, target: Target) => Query;

const CLAUSES = new Map<string, Clause>([
  ["bool", boolClause],
  ["constant_score", (context, parameters, place) => constant(inner(context, parameters.raw("filter"), place))],
  ["dis_max", disMax],
  ["exists", existsClause],
  ["ids", (context, parameters) => anyValue(context, parameters, "values", requireTarget(context, ID_FIELD))],
  ["match_all", () => ALL],
  ["match_none", () => NONE],
  ["multi_match", multiMatch],
  ["query_string", (context, parameters, place) => queryString(context, parameters, place.scope)],
  ["terms", terms],
]);

/** Clauses of the form `{ field: parameters }`, each with the parameter that `{ field: value }` is short for. */
const FIELD_CLAUSES = new Map<string, [FieldClause, string?]>([
  ["fuzzy", [fuzzyClause, "value"]],
  ["match", [match, "query"]],
  ["match_phrase", [matchPhrase, "query"]],
  ["prefix", [patternClause, "value"]],
  ["range", [rangeClause]],
  ["term", [term, "value"]],
  ["wildcard", [patternClause, "value"]],
]);

/** A clause of the OpenSearch Query DSL. Whatever is unknown or unsupported in it is an error. */
export function parseDsl(dsl: unknown, schema: Schema): Query {
  return parseClause(new Context(schema, "search"), dsl, undefined);
}

export function parseClause(context: Context, dsl: unknown, scope: Scope | undefined, depth = 1): Query {
  checkDepth(depth);
  context.countClauses(1);
  const [name, body] = soleEntry(dsl, context.purpose === "filter" ? "A filter" : "A query", "one clause");
  const clause = CLAUSES.get(name);
  if (clause) {
    const parameters = new Parameters(context, name, body);
    return finished(parameters, clause(context, parameters, { depth, scope }));
  }
  const [fieldClause, shorthand] = FIELD_CLAUSES.get(name) ?? [];
  if (!fieldClause) {
    const names = [...CLAUSES.keys(), ...FIELD_CLAUSES.keys()].sort().join(", ");
    throw queryError(`The clause ${quoted(name)} is not supported. The clauses are ${names}.`);
  }
  const [field, value] = soleEntry(body, `"${name}"`, "one field");
  const target = requireTarget(context, field);
  if (value === undefined || value === null)
    throw queryError(`${quoted(field)} in "${name}" is ${value}. Give it a value.`);
  const parameters = new Parameters(context, name, shorthand && !isObject(value) ? { [shorthand]: value } : value);
  return finished(parameters, fieldClause(context, parameters, target));
}

function finished(parameters: Parameters, query: Query): Query {
  const factor = parameters.rest().includes("boost") ? parameters.number("boost") : undefined;
  parameters.raw("boost");
  parameters.finish();
  return boost(query, factor ?? 1);
}

function inner(context: Context, dsl: unknown, { scope, depth }: Place): Query {
  return parseClause(context, dsl, scope, depth + 1);
}

function innerList(context: Context, list: unknown[], place: Place): readonly Query[] {
  return list.length === 0 ? NO_CLAUSES : Array.from(list, (dsl) => inner(context, dsl, place));
}

/** An empty list or a missing bound, perhaps from a variable, would let a filter or a delete take every document. */
function refuseUnbounded(context: Context, parameters: Parameters, lacks: string): void {
  if (context.purpose === "search") return;
  parameters.raw("boost");
  parameters.finish();
  throw queryError(
    `"${parameters.clause}" in a ${context.purpose} has no ${lacks}. To take everything, use "match_all".`,
  );
}

function boolClause(context: Context, parameters: Parameters, place: Place): Query {
  const [must, should, filter, mustNot] = ["must", "should", "filter", "must_not"].map((name) =>
    innerList(context, parameters.items(name), place),
  );
  const wanted = parameters.minShould()?.(should.length);
  if (parameters.boolean("adjust_pure_negative") === false)
    throw parameters.wrong("adjust_pure_negative", "true", false);
  if (must.length + should.length + filter.length + mustNot.length === 0) {
    refuseUnbounded(context, parameters, "clauses");
    return ALL;
  }
  return bool({ must, should, filter, mustNot, minShould: wanted || undefined });
}

function disMax(context: Context, parameters: Parameters, place: Place): Query {
  return best(innerList(context, parameters.list("queries"), place), parameters.number("tie_breaker", 1));
}

/** An object exists where any field inside it does. */
function existsClause(context: Context, parameters: Parameters): Query {
  const name = parameters.string("field");
  if (name === undefined) throw parameters.wrong("field", "a field's name", name);
  const own = targetsLike(context, name);
  const targets = own.length > 0 ? own : targetsLike(context, `${name}.*`);
  if (targets.length === 0) throw unknownField(context, name);
  const any = anyOf(targets.map((target) => exists(target.name)));
  return targets.length > 1 ? constant(any) : any;
}

function term(context: Context, parameters: Parameters, target: Target): Query {
  const value = parameters.scalar("value");
  const ignoreCase = parameters.boolean("case_insensitive") && holdsStrings(target);
  if (ignoreCase) return termPattern({ ...target, analyzer: undefined }, [String(value)], true);
  return equalsAny(context, target, [value], {});
}

function terms(context: Context, parameters: Parameters): Query {
  const keys = parameters.rest();
  const fields = keys.length > 1 ? keys.filter((key) => key !== "boost") : keys;
  if (fields.length !== 1) {
    const found = fields.length === 0 ? "is empty" : `has ${quoted(fields[0])} and ${quoted(fields[1])}`;
    throw queryError(`"terms" must hold exactly one field, but ${found}.`);
  }
  return anyValue(context, parameters, fields[0], requireTarget(context, fields[0]));
}

function anyValue(context: Context, parameters: Parameters, name: string, target: Target): Query {
  const list = parameters.list(name);
  context.countValues(list.length);
  const scalars = Array.from(list, (value) => parameters.scalar(name, value));
  return equalsAny(context, target, scalars, {});
}

function rangeClause(context: Context, parameters: Parameters, target: Target): Query {
  const from = rangeEnd(parameters, "gt", "from", "include_lower");
  const to = rangeEnd(parameters, "lt", "to", "include_upper");
  const isDate = target.field.type === "date";
  const format = isDate ? parameters.string("format") : undefined;
  const zone = isDate ? parameters.string("time_zone") : undefined;
  if (!from && !to) refuseUnbounded(context, parameters, "bounds");
  return between(context, target, from, to, {
    formats: format === undefined ? undefined : dateFormats(format),
    zone: zone === undefined ? undefined : zoneNamed(context, zone),
  });
}

function rangeEnd(parameters: Parameters, exclusive: string, either: string, flag: string): End | undefined {
  const included = parameters.boolean(flag) ?? true;
  const [name, other] = [exclusive, `${exclusive}e`, either].filter((key) => parameters.raw(key) !== undefined);
  if (other) throw queryError(`"range" has both "${name}" and "${other}". Keep one of them.`);
  if (!name) return undefined;
  return { value: parameters.scalar(name), inclusive: name !== exclusive && included };
}

function patternText(context: Context, parameters: Parameters, target: Target, name = "value"): string {
  takesPatterns(target);
  const text = String(parameters.scalar(name));
  context.countText(text);
  return text;
}

function patternClause(context: Context, parameters: Parameters, target: Target): Query {
  const wildcard = parameters.clause === "wildcard";
  const name = wildcard && parameters.rest().includes("wildcard") ? "wildcard" : "value";
  const text = patternText(context, parameters, target, name);
  const parts = wildcard ? splitWildcards(text, "*?") : [text, "*", ""];
  return termPattern(target, parts, parameters.boolean("case_insensitive") ?? false);
}

function fuzzyClause(context: Context, parameters: Parameters, target: Target): Query {
  const options = fuzzyOptions(parameters, "prefix_length", "transpositions", "AUTO") as FuzzyOptions;
  return fuzzyText(context, target, patternText(context, parameters, target), options) ?? NONE;
}
