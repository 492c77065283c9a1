import type { Schema } from "../schema/types.ts";
import type { SearchRequest } from "../search/types.ts";
import { Context, queryError } from "./context.ts";
import { parseClause } from "./dsl.ts";
import { listedTargets, type Scope, textScope } from "./fields.ts";
import { parseInfix } from "./infix.ts";
import { ALL, bool, NONE } from "./nodes.ts";
import { parsePostfix } from "./postfix.ts";
import { parseSimple } from "./simple.ts";
import type { Query } from "./tree.ts";
import { type BagOptions, bagIn } from "./words.ts";

type QueryRequest = Pick<SearchRequest, "query" | "syntax" | "searchFields" | "prefix" | "filter">;

const TYPED: BagOptions = { lenient: true, prefix: false };
const BEING_TYPED: BagOptions = { lenient: true, prefix: true };
const STRICT: BagOptions = { lenient: false, prefix: false };

/**
 * The tree of a request's query, inside its filter. The schema's analyzers must be loaded.
 * `strict` is for `delete`: what a search would forgive is an error. `now` fixes the time for date math.
 */
export function parseQuery(request: QueryRequest, schema: Schema, strict = false, now?: number): Query {
  const context = new Context(schema, strict ? "delete" : "search");
  context.now = now;
  const scope = request.searchFields === undefined ? undefined : confine(context, request.searchFields);
  const { query } = request;
  let tree: Query | undefined;
  if (typeof query === "string") tree = parseString(context, query, scope ?? textScope(schema), request);
  else if (query !== undefined) tree = parseClause(context, query, scope);
  else if (!strict) tree = ALL;
  if (!tree && strict) throw queryError("The query is empty. Say what to delete; *:* is every document.");
  return "filter" in request ? filtered(context, tree ?? NONE, request.filter) : (tree ?? NONE);
}

function parseString(context: Context, text: string, scope: Scope, request: QueryRequest): Query | undefined {
  context.countText(text);
  const strict = context.purpose === "delete";
  if (strict && request.prefix) throw queryError('A delete does not take "prefix". End the word with * instead.');
  const options = strict ? STRICT : request.prefix ? BEING_TYPED : TYPED;
  if (request.syntax === "postfix") return parsePostfix(context, text, scope, options);
  if (request.syntax !== "plain") {
    return (options === TYPED && parseSimple(text, scope)) || parseInfix(context, text, scope, options);
  }
  if (strict) throw queryError('A delete does not take the plain syntax, in which any one word matches. Use "query".');
  return bagIn(context, scope, text, options);
}

function confine(context: Context, searchFields: string[]): Scope {
  if (searchFields.length === 0) throw queryError('"searchFields" is empty. Name a field, or leave it out.');
  const targets = listedTargets(context, searchFields);
  context.reach = new Set(targets.map((target) => target.name));
  return { targets, tieBreaker: 1 };
}

function filtered(context: Context, query: Query, filter: unknown): Query {
  const clauses = Array.isArray(filter) ? filter : [filter];
  if (clauses.length === 0) throw queryError('"filter" is an empty list. Give it a clause, or leave it out.');
  context.purpose = "filter";
  context.reach = undefined;
  return bool({ must: [query], filter: Array.from(clauses, (clause) => parseClause(context, clause, undefined)) });
}
