import { quoted } from "../schema/values.ts";
import { between } from "./comparisons.ts";
import { type Context, checkDepth, queryError } from "./context.ts";
import { across, findTarget, type Scope, type Target, unknownField } from "./fields.ts";
import { ALL, added, bool, boost, exists, flatBool, NO_CLAUSES, NONE, not } from "./nodes.ts";
import { AUTO_FUZZY, fuzzyText, MOST_EDITS, takesPatterns, typedPattern, withEdits } from "./patterns.ts";
import { COLON, NO_SUFFIX, OPEN, PLUS, Scanner, type Suffix, unescaped } from "./scanner.ts";
import type { Query } from "./tree.ts";
import { splitWildcards } from "./wildcard.ts";
import { type BagOptions, phraseIn, unfinishedOn } from "./words.ts";

/** `all` joins neighbours by AND, and `fuzzy` is what a `~` without a number means. */
export interface InfixOptions extends BagOptions {
  /** For phrases that give none. */
  slop?: number;
}

type Role = "optional" | "required" | "excluded";

const EXISTS = "_exists_";
const OPERATORS = new Set(["AND", "OR", "NOT", "&&", "||", "+", "-", "!"]);

/** The `query` syntax. Undefined if the text has no terms. */
export function parseInfix(context: Context, text: string, scope: Scope, options: InfixOptions): Query | undefined {
  return text === "*" ? ALL : new Parser(context, text, scope, options).sequence(scope, 0);
}

/**
 *     sequence    = { conjunction [ "OR" ] }
 *     conjunction = operand { "AND" operand }
 *     operand     = { "NOT" } [ "+" | "-" ] [ field ":" ] ( "(" sequence ")" | range | phrase | word ) [ suffix ]
 *
 * A rule gives undefined for text without terms, which is then left out.
 */
class Parser extends Scanner {
  private readonly context: Context;
  /** The scope of words that name no field. */
  private readonly outer: Scope;
  private readonly options: InfixOptions;
  /** The role of the operand or conjunction just read. */
  private role: Role = "optional";

  constructor(context: Context, text: string, outer: Scope, options: InfixOptions) {
    super(text);
    this.context = context;
    this.outer = outer;
    this.options = options;
  }

  sequence(scope: Scope, depth: number): Query | undefined {
    const { all, minShould } = this.options;
    let must: Query[] | undefined;
    let should: Query[] | undefined;
    let mustNot: Query[] | undefined;
    for (let next = this.next(); next !== "end"; next = this.next()) {
      if (next === "close") {
        if (depth > 0) break;
        this.slip("a closing parenthesis that nothing opened", "Remove it");
        this.at++;
        continue;
      }
      const start = this.at;
      let query = this.conjunction(scope, depth);
      const chained = this.next() === "or";
      if (this.context.purpose === "delete" && !all && (chained || this.role !== "excluded")) {
        if (should || (must && this.role !== "required") || (mustNot && chained)) {
          this.slip("words with no operator between them", "Put AND or OR between them, or quote the phrase", start);
        }
      }
      if (chained) {
        // An exclusion that trails a neighbour narrows it, even before an OR: `a -b OR c` never means "or not b".
        if (query && this.role === "excluded" && (must || should)) {
          mustNot = added(mustNot, query);
          query = undefined;
        }
        // Each alternative counts toward `minShould`, unless AND joins the chain as a whole to its neighbours.
        let alternatives = all ? undefined : should;
        for (;;) {
          if (query && this.role === "required") must = added(must, query);
          else if (query) alternatives = added(alternatives, this.role === "excluded" ? not(query) : query);
          if (this.next() !== "or") break;
          this.skipOperator();
          query = this.conjunction(scope, depth);
        }
        if (!all) should = alternatives;
        else if (alternatives) must = added(must, flatBool(NO_CLAUSES, alternatives, NO_CLAUSES));
      } else if (query) {
        if (this.role === "excluded") mustNot = added(mustNot, query);
        else if (this.role === "required" || all) must = added(must, query);
        else should = added(should, query);
      }
    }
    if (!must && !should && !mustNot) return undefined;
    const wanted = minShould && depth === 0 && should && (must || should.length > 1) ? minShould(should.length) : 0;
    if (wanted > 0) return bool({ must, should, mustNot, minShould: wanted });
    return flatBool(must ?? NO_CLAUSES, should ?? NO_CLAUSES, mustNot ?? NO_CLAUSES);
  }

  private conjunction(scope: Scope, depth: number): Query | undefined {
    let query = this.operand(scope, depth);
    if (this.next() !== "and") return query;
    let must: Query[] | undefined;
    let mustNot: Query[] | undefined;
    let role: Role = "optional";
    for (;;) {
      if (this.role === "required") role = "required";
      if (query && this.role === "excluded") mustNot = added(mustNot, query);
      else if (query) must = added(must, query);
      if (this.next() !== "and") break;
      this.skipOperator();
      query = this.operand(scope, depth);
    }
    // Exclusions alone stay an exclusion, so `a NOT b AND NOT c` narrows `a`.
    this.role = must ? role : "excluded";
    if (must) return flatBool(must, NO_CLAUSES, mustNot ?? NO_CLAUSES);
    return mustNot && flatBool(NO_CLAUSES, mustNot, NO_CLAUSES);
  }

  private operand(scope: Scope, depth: number): Query | undefined {
    let excluded = false;
    while (this.next() === "not") {
      this.skipOperator();
      excluded = !excluded;
    }
    const sign = this.sign();
    if (sign !== 0 && sign !== PLUS) excluded = !excluded;
    const start = this.at;
    const query = this.clause(scope, depth, true);
    if (!query) this.slip(`${quoted(this.text.slice(start, this.at))}, which holds no word`, "Remove it", start);
    this.role = excluded ? "excluded" : sign === PLUS ? "required" : "optional";
    return query;
  }

  private clause(scope: Scope, depth: number, mayNameField: boolean): Query | undefined {
    const start = this.at;
    if (this.unit() === OPEN) return this.group(scope, depth + 1);
    const ends = scope === this.outer ? undefined : this.range();
    if (ends) {
      this.context.countClauses(1);
      return this.boosted(between(this.context, scope.targets[0], ends[0], ends[1], this.options), this.suffix());
    }
    if (this.atQuote()) {
      const text = this.quotation();
      if (text !== undefined) {
        const named = mayNameField && this.unit() === COLON ? this.fieldScope(text) : undefined;
        if (named) return this.clause(named, depth, false);
        const suffix = this.suffix();
        const slop = suffix.number ?? this.options.slop ?? 0;
        return this.boosted(phraseIn(this.context, scope, text, slop, this.options), suffix);
      }
      this.slip("a quote that is never closed", "Close it, or put a backslash before it");
    }
    let word = this.word(mayNameField);
    if (this.unit() === COLON) {
      const special = this.specialField(word);
      if (special) return this.boosted(special, this.suffix());
      const named = this.fieldScope(unescaped(word), scope !== this.outer);
      if (named) return this.clause(named, depth, false);
      this.at = start;
      word = this.word(false);
    }
    if (this.context.purpose !== "search" && mayNameField && OPERATORS.has(word)) {
      this.slip(`${word} with nothing to work on`, "Complete it, or quote it", start);
    }
    const suffix = this.suffix();
    return this.boosted(this.wordClause(scope, word, suffix), suffix);
  }

  private group(scope: Scope, depth: number): Query | undefined {
    checkDepth(depth);
    const start = this.at++;
    const query = this.sequence(scope, depth);
    if (this.next() === "close") this.at++;
    else this.slip("a parenthesis that is never closed", "Close it", start);
    return this.boosted(query, this.suffix());
  }

  /** At a colon: if `name` is a field within reach and has a value, moves to that value. */
  private fieldScope(name: string, mayBeValue = false): Scope | undefined {
    const target = this.reachable(name);
    if (!target) {
      if (this.context.purpose !== "search" && !mayBeValue) throw unknownField(this.context, name);
      return undefined;
    }
    if (!this.hasOperand(this.at + 1)) {
      this.slip(`the field ${quoted(name)} without a value`, "Give it one");
      return undefined;
    }
    this.at++;
    this.next();
    return { targets: [target], tieBreaker: 1 };
  }

  /** At a colon: `*:*` and `_exists_:field`. */
  private specialField(name: string): Query | undefined {
    if (name !== "*" && name !== EXISTS) return undefined;
    const colon = this.at++;
    const value = unescaped(this.word(false));
    const target = name === EXISTS ? this.reachable(value) : undefined;
    this.context.countClauses(1);
    if (target) return exists(target.name);
    if (name === "*" && value === "*") return ALL;
    if (name === EXISTS && this.context.purpose !== "search") throw unknownField(this.context, value);
    this.at = colon;
    return undefined;
  }

  private reachable(name: string): Target | undefined {
    const { schema, reach } = this.context;
    const target = findTarget(schema, name);
    return target && (!reach || reach.has(target.name)) ? target : undefined;
  }

  private wordClause(scope: Scope, word: string, suffix: Suffix): Query | undefined {
    const { context, options } = this;
    const unfinished = options.prefix === true && suffix === NO_SUFFIX && this.at === this.text.length;
    if (!this.marked && !suffix.tilde && !unfinished) return phraseIn(context, scope, word, 0, options);
    context.countClauses(scope.targets.length);
    if (word === "*" && scope !== this.outer) return exists(scope.targets[0].name);
    const parts = splitWildcards(word, "*");
    const onStrings = (clauseOn: (target: Target) => Query | undefined) =>
      across(scope, (target) => (takesPatterns(target, options.lenient) ? clauseOn(target) : NONE));
    if (parts.length > 1) return onStrings((target) => typedPattern(context, target, parts));
    const [text] = parts;
    if (unfinished) return across(scope, (target) => unfinishedOn(context, target, text, options));
    if (!suffix.tilde) return phraseIn(context, scope, text, 0, options);
    const edits = suffix.number;
    if (edits !== undefined && edits > MOST_EDITS) {
      this.slip(`~${edits}, and a fuzzy word allows at most ${MOST_EDITS} edits`, "Lower it");
      return phraseIn(context, scope, `${text}~${edits}`, 0, options);
    }
    const fuzzy = options.fuzzy ?? AUTO_FUZZY;
    return onStrings((target) =>
      fuzzyText(context, target, text, edits === undefined ? fuzzy : withEdits(fuzzy, edits)),
    );
  }

  private boosted(query: Query | undefined, suffix: Suffix): Query | undefined {
    return query && boost(query, suffix.boost);
  }

  /** Something that a search reads as text or passes over, and that a filter or a delete must not guess at. */
  private slip(what: string, remedy: string, at = this.at): void {
    if (this.context.purpose === "search") return;
    throw queryError(
      `At character ${at + 1}, the query has ${what}. ${remedy}: a ${this.context.purpose} never guesses.`,
    );
  }
}
