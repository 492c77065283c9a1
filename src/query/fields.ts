import { type Analyzer, analyzerNamed } from "../analysis/analyzer.ts";
import { type Field, fieldOf, type Schema } from "../schema/types.ts";
import { quoted } from "../schema/values.ts";
import { type Context, queryError } from "./context.ts";
import { anyOf, best, boost } from "./nodes.ts";
import type { Query } from "./tree.ts";
import { splitWildcards, wildcardTest } from "./wildcard.ts";

/** A field as a query addresses it. */
export interface Target {
  name: string;
  field: Field;
  /** Present where words are searched: on a text field that was named without `.keyword`. */
  analyzer: Analyzer | undefined;
  boost: number;
}

/** The fields that a clause searches. */
export interface Scope {
  targets: readonly Target[];
  /** The share of the other fields' scores that is added to the best one's: 1 adds them all. */
  tieBreaker: number;
}

const KEYWORD = ".keyword";
const BOOSTED = /^(.*)\^(\d{1,9}(?:\.\d+)?)$/s;
const LISTED_FIELDS = 20;

const textScopes = new WeakMap<Schema, Scope>();

/** Every text field, with their scores added. */
export function textScope(schema: Schema): Scope {
  let scope = textScopes.get(schema);
  if (!scope) {
    const fields = Object.entries(schema.fields).filter(([, field]) => field.type === "text");
    scope = { targets: fields.map(([name, field]) => targetOf(name, field, true)), tieBreaker: 1 };
    textScopes.set(schema, scope);
  }
  return scope;
}

export function findTarget(schema: Schema, name: string): Target | undefined {
  const field = fieldOf(schema, name);
  if (field) return targetOf(name, field, field.type === "text");
  if (!name.endsWith(KEYWORD)) return undefined;
  const base = name.slice(0, -KEYWORD.length);
  const baseField = fieldOf(schema, base);
  return baseField && targetOf(base, baseField, false);
}

export function requireTarget(context: Context, name: string): Target {
  const target = findTarget(context.schema, name);
  if (!target) throw unknownField(context, name);
  return target;
}

export function unknownField(context: Context, name: string): Error {
  const names = [...(context.reach ?? Object.keys(context.schema.fields))];
  const list = names.slice(0, LISTED_FIELDS).map(quoted).join(", ") + (names.length > LISTED_FIELDS ? ", …" : "");
  return queryError(`Unknown field ${quoted(name)}. ${list ? `The fields are ${list}.` : "The index has no fields."}`);
}

/** The fields of a list such as `["title^3", "body", "address.*"]`. One that is listed twice counts once. */
export function listedTargets(context: Context, names: readonly string[]): Target[] {
  const targets = new Map<string, Target>();
  for (const entry of names) {
    const boosted = findTarget(context.schema, entry) ? null : BOOSTED.exec(entry);
    const name = boosted ? boosted[1] : entry;
    const found = targetsLike(context, name);
    if (found.length === 0) throw unknownField(context, name);
    for (const target of found) {
      const key = `${target.analyzer ? "words" : "values"} ${target.name}`;
      target.boost = (targets.get(key)?.boost ?? 1) * (boosted ? Number(boosted[2]) : 1);
      targets.set(key, target);
    }
  }
  return [...targets.values()];
}

/** The field of this name, or else those that its `*` fits. */
export function targetsLike(context: Context, name: string): Target[] {
  const exact = findTarget(context.schema, name);
  if (exact || !name.includes("*")) return exact ? [exact] : [];
  const whole = name.endsWith(KEYWORD);
  const fits = wildcardTest(splitWildcards(whole ? name.slice(0, -KEYWORD.length) : name, "*"));
  const fields = Object.entries(context.schema.fields);
  context.countClauses(fields.length);
  return fields
    .filter(([candidate]) => fits(candidate))
    .map(([candidate, field]) => targetOf(candidate, field, !whole && field.type === "text"));
}

/** One clause for each field of the scope, combined. Undefined if no field gave one. */
export function across(scope: Scope, clauseOn: (target: Target) => Query | undefined): Query | undefined {
  const clauses: Query[] = [];
  let given = false;
  for (const target of scope.targets) {
    const clause = clauseOn(target);
    given ||= clause !== undefined;
    if (clause && clause.kind !== "none") clauses.push(boost(clause, target.boost));
  }
  if (!given) return undefined;
  return scope.tieBreaker === 1 ? anyOf(clauses) : best(clauses, scope.tieBreaker);
}

function targetOf(name: string, field: Field, words: boolean): Target {
  return { name, field, analyzer: words ? analyzerNamed(field.analyzer ?? "standard") : undefined, boost: 1 };
}
