import type { End } from "./comparisons.ts";

/** What comes next in a query string. An operator with nothing after it is an operand, that is, text. */
export type Next = "end" | "close" | "and" | "or" | "not" | "operand";

/** What follows an operand: `~`, perhaps with a number, and `^` with one. */
export interface Suffix {
  tilde: boolean;
  number: number | undefined;
  boost: number;
}

export const NO_SUFFIX: Suffix = { tilde: false, number: undefined, boost: 1 };

const code = (character: string) => character.charCodeAt(0);
const SPACE = code(" ");
export const OPEN = code("(");
const CLOSE = code(")");
export const COLON = code(":");
export const PLUS = code("+");
const MINUS = code("-");
const BANG = code("!");
const QUOTE = code('"');
const CURLY_QUOTE = code("“");
const BACKSLASH = code("\\");
const STAR = code("*");
const TILDE = code("~");
const CARET = code("^");
const LETTER_A = code("A");
const LETTER_N = code("N");
const LETTER_O = code("O");
const AMPERSAND = code("&");
const BAR = code("|");
const SMALL_A = code("a");
const SMALL_Z = code("z");
const NO_BREAK_SPACE = 0xa0;
const END = -1;

const SUFFIX = /(?:(~)(\d{1,9})?(?:\^(\d{1,9}(?:\.\d+)?))?|\^(\d{1,9}(?:\.\d+)?)(?:(~)(\d{1,9})?)?)(?![^\s()])/y;
const RANGE = /([[{])\s*("[^"]*"|[^\s()\]}]+)\s+TO\s+("[^"]*"|[^\s()\]}]+)\s*([\]}])/iy;
const COMPARISON = /([<>])(=?)\s*("[^"]*"|[^\s()^=][^\s()^]*)/y;

function isSpace(unit: number): boolean {
  return unit <= SPACE ? unit !== END : unit >= NO_BREAK_SPACE && /\s/.test(String.fromCharCode(unit));
}

function endsWord(unit: number): boolean {
  return unit === END || unit === OPEN || unit === CLOSE || isSpace(unit);
}

export function unescaped(text: string): string {
  return text.includes("\\") ? text.replace(/\\(.)/gs, "$1") : text;
}

/** The characters of the `query` syntax. No character is passed more than a few times, whatever the text. */
export class Scanner {
  readonly text: string;
  at = 0;
  /** Whether the last word read holds a `*` or a backslash. */
  marked = false;
  /** Where the operator that `next` found ends. */
  private operatorEnd = 0;
  /** Set once a search for a closing quote has reached the end, so that none is made again. */
  private straightUnclosed = false;
  private curlyUnclosed = false;

  constructor(text: string) {
    this.text = text;
  }

  unit(at = this.at): number {
    return at < this.text.length ? this.text.charCodeAt(at) : END;
  }

  /** Passes over spaces, and tells what follows them. */
  next(): Next {
    this.at = this.afterSpaces(this.at);
    const unit = this.unit();
    if (unit >= SMALL_A && unit <= SMALL_Z) return "operand";
    if (unit === END) return "end";
    if (unit === CLOSE) return "close";
    if (unit === LETTER_A ? this.isOperator("AND") : unit === AMPERSAND && this.isOperator("&&")) return "and";
    if (unit === LETTER_O ? this.isOperator("OR") : unit === BAR && this.isOperator("||")) return "or";
    return unit === LETTER_N && this.isOperator("NOT") ? "not" : "operand";
  }

  /** Passes over the operator that `next` has just found. */
  skipOperator(): void {
    this.at = this.operatorEnd;
  }

  /** Takes a `+`, `-` or `!` that starts a word, and gives its code; 0 for none. A dash, or `--flag`, is text. */
  sign(): number {
    const unit = this.unit();
    if (unit !== PLUS && unit !== MINUS && unit !== BANG) return 0;
    const after = this.unit(this.at + 1);
    if (after === PLUS || after === MINUS || after === BANG || (after !== OPEN && endsWord(after))) return 0;
    const before = this.at > 0 ? this.unit(this.at - 1) : SPACE;
    if (before !== OPEN && !isSpace(before)) return 0;
    this.at++;
    return unit;
  }

  atQuote(): boolean {
    const unit = this.unit();
    return unit === QUOTE || unit === CURLY_QUOTE;
  }

  /** Takes the text between the quote here and its partner, if it has one. */
  quotation(): string | undefined {
    const straight = this.unit() === QUOTE;
    if (straight ? this.straightUnclosed : this.curlyUnclosed) return undefined;
    const closing = straight ? QUOTE : code("”");
    const { text } = this;
    let escapes = false;
    for (let at = this.at + 1; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      if (unit === closing) {
        const inside = text.slice(this.at + 1, at);
        this.at = at + 1;
        return escapes ? unescaped(inside) : inside;
      }
      if (unit === BACKSLASH) {
        escapes = true;
        at++;
      }
    }
    if (straight) this.straightUnclosed = true;
    else this.curlyUnclosed = true;
    return undefined;
  }

  /** Takes a word, with its backslashes, up to a space, a parenthesis, a suffix or, if asked, a colon. */
  word(stopAtColon: boolean): string {
    const { text, at: start } = this;
    let at = start;
    this.marked = false;
    for (; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      if (unit >= SMALL_A && unit <= SMALL_Z) continue;
      if (endsWord(unit) || (unit === COLON && stopAtColon && at > start)) break;
      if ((unit === TILDE || unit === CARET) && at > start && this.match(SUFFIX, at)) break;
      if (unit === STAR || unit === BACKSLASH) this.marked = true;
      if (unit === BACKSLASH && at + 1 < text.length) at++;
    }
    this.at = at;
    return text.slice(start, at);
  }

  suffix(): Suffix {
    const unit = this.unit();
    const match = unit === TILDE || unit === CARET ? this.take(SUFFIX) : null;
    if (!match) return NO_SUFFIX;
    const number = match[2] ?? match[6];
    return {
      tilde: Boolean(match[1] ?? match[5]),
      number: number === undefined ? undefined : Number(number),
      boost: Number(match[3] ?? match[4] ?? 1),
    };
  }

  /** Takes `[a TO b}` or `>=a`, and gives the two ends. */
  range(): [from: End | undefined, to: End | undefined] | undefined {
    const both = this.take(RANGE);
    if (both) return [endOf(both[2], both[1] === "["), endOf(both[3], both[4] === "]")];
    const one = this.take(COMPARISON);
    if (!one) return undefined;
    const end = endOf(one[3], one[2] === "=");
    return one[1] === ">" ? [end, undefined] : [undefined, end];
  }

  /** Whether an operand follows this place. */
  hasOperand(at: number): boolean {
    const unit = this.unit(this.afterSpaces(at));
    return unit !== END && unit !== CLOSE;
  }

  private afterSpaces(start: number): number {
    let at = start;
    while (isSpace(this.unit(at))) at++;
    return at;
  }

  private isOperator(name: string): boolean {
    this.operatorEnd = this.at + name.length;
    if (!this.text.startsWith(name, this.at)) return false;
    const after = this.unit(this.operatorEnd);
    return (endsWord(after) || after === QUOTE) && this.hasOperand(this.operatorEnd);
  }

  private match(sticky: RegExp, at: number): RegExpExecArray | null {
    sticky.lastIndex = at;
    return sticky.exec(this.text);
  }

  private take(sticky: RegExp): RegExpExecArray | null {
    const match = this.match(sticky, this.at);
    if (match) this.at += match[0].length;
    return match;
  }
}

function endOf(text: string, inclusive: boolean): End | undefined {
  return text === "*" ? undefined : { value: unescaped(text.replace(/^"(.*)"$/s, "$1")), inclusive };
}
