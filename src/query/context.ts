import { PigeonholeError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Schema } from "../schema/types.ts";
import type { Zone } from "./date-math.ts";

/**
 * What a query is for. A `search` forgives. In a `filter` or a `delete`, a slip that widens the query would leak or
 * lose documents, so it is an error.
 */
export type Purpose = "search" | "filter" | "delete";

/** The state of parsing one request, whose limits hold for all its parts together. */
export class Context {
  readonly schema: Schema;
  purpose: Purpose;
  /** The only fields that a string may name; undefined for all. */
  reach: ReadonlySet<string> | undefined = undefined;
  /** `now` in date math, read once so that every clause agrees. */
  now: number | undefined = undefined;
  /** Zones by name, since one is slow to make. */
  zones: Map<string, Zone> | undefined = undefined;
  private length = 0;
  private clauses = 0;
  private values = 0;

  constructor(schema: Schema, purpose: Purpose) {
    this.schema = schema;
    this.purpose = purpose;
  }

  countText(text: string): void {
    this.length += text.length;
    if (this.length > LIMITS.queryLength) throw pastLimit(LIMITS.queryLength, "characters", "Shorten it.");
  }

  countClauses(count: number): void {
    this.clauses += count;
    if (this.clauses > LIMITS.queryClauses) {
      throw pastLimit(
        LIMITS.queryClauses,
        "words and clauses",
        'Split it, or list whole values in one "terms" clause.',
      );
    }
  }

  countValues(count: number): void {
    this.values += count;
    if (this.values > LIMITS.queryValues) throw pastLimit(LIMITS.queryValues, "values", "Split it.");
  }
}

export function checkDepth(depth: number): void {
  if (depth > LIMITS.queryDepth) throw pastLimit(LIMITS.queryDepth, "levels of nesting", "Flatten it.");
}

export function queryError(message: string): PigeonholeError {
  return new PigeonholeError("query", message);
}

function pastLimit(limit: number, what: string, remedy: string): PigeonholeError {
  return queryError(`The query is past the limit of ${limit.toLocaleString("en-US")} ${what}. ${remedy}`);
}
