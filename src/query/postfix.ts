import { quoted } from "../schema/values.ts";
import { type Context, checkDepth, queryError } from "./context.ts";
import { across, type Scope } from "./fields.ts";
import { bool, flatBool, NO_CLAUSES, not } from "./nodes.ts";
import type { Query } from "./tree.ts";
import { type BagOptions, phraseIn, unfinishedOn } from "./words.ts";

/** A value on the stack. It stays open, so that a chain of one operator becomes one node. */
interface Operand {
  operator: "AND" | "OR" | undefined;
  /** Empty for a word without terms, which is left out. */
  clauses: Query[];
  depth: number;
}

const EXAMPLE = 'An operator follows its operands, as in "white red OR rose AND".';

/** The `postfix` syntax. Every hit scores 0, so hits come in input order. Undefined if the text has no terms. */
export function parsePostfix(context: Context, text: string, scope: Scope, options: BagOptions): Query | undefined {
  const stack: Operand[] = [];
  for (const { 0: token, index } of text.matchAll(/\S+/g)) {
    const pop = (needs: string): Operand => {
      const operand = stack.pop();
      if (operand) return operand;
      throw queryError(
        `Malformed postfix query: ${token} at character ${index + 1} needs ${needs} before it. ${EXAMPLE}`,
      );
    };
    if (token === "AND" || token === "OR") {
      const right = pop("two operands");
      stack.push(join(token, pop("two operands"), right));
    } else if (token === "NOT") {
      const operand = pop("an operand");
      checkDepth(operand.depth + 1);
      stack.push(operand.clauses.length > 0 ? single(not(closed(operand)), operand.depth + 1) : operand);
    } else {
      const query =
        options.prefix && index + token.length === text.length
          ? across(scope, (target) => unfinishedOn(context, target, token, options))
          : phraseIn(context, scope, token, 0, options);
      if (!query && context.purpose === "delete") {
        throw queryError(`${quoted(token)} holds no word. Remove it: a delete never guesses.`);
      }
      stack.push(single(query, 0));
    }
  }
  if (stack.length > 1) {
    throw queryError(
      `Malformed postfix query: ${stack.length} operands are left with no operator to join them. ${EXAMPLE}`,
    );
  }
  return stack[0]?.clauses.length ? bool({ filter: [closed(stack[0])] }) : undefined;
}

function single(query: Query | undefined, depth: number): Operand {
  return { operator: undefined, clauses: query ? [query] : [], depth };
}

function join(operator: "AND" | "OR", left: Operand, right: Operand): Operand {
  if (left.clauses.length === 0) return right;
  if (right.clauses.length === 0) return left;
  const open = (operand: Operand): Operand =>
    operand.operator === operator ? operand : { operator, clauses: [closed(operand)], depth: operand.depth + 1 };
  // Nothing is ranked, so order is free, and copying the shorter list keeps a long chain cheap.
  const [longer, shorter] = [open(left), open(right)].sort((a, b) => b.clauses.length - a.clauses.length);
  for (const clause of shorter.clauses) longer.clauses.push(clause);
  longer.depth = Math.max(longer.depth, shorter.depth);
  checkDepth(longer.depth);
  return longer;
}

function closed({ operator, clauses }: Operand): Query {
  return operator === "OR" ? flatBool(NO_CLAUSES, clauses, NO_CLAUSES) : flatBool(clauses, NO_CLAUSES, NO_CLAUSES);
}
