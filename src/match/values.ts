// How a value's text is read for comparing. The kernel does the same for ASCII and for numeric keys by itself.
import { STANDARD } from "../../kernel/analysis/tokenizers.ts";
import { Comparator } from "../../kernel/match/constants.ts";
import { foldTerms } from "../analysis/fold.ts";
import { PigeonholeError } from "../errors.ts";
import { isAmbiguousDate, parseDate } from "../schema/dates.ts";
import type { Field } from "../schema/types.ts";
import { floorOf, quoted } from "../schema/values.ts";
import { isNumeric } from "../split/keys.ts";
import { comparesText, type FieldRule } from "./rules.ts";

const YEAR_LAST = /\b\d\d?[-/.]\d\d?[-/.]/;
const GROUPED = new Map([
  [".", /^-?[1-9]\d{0,2}(?:[,' \u00a0\u202f]\d{3})+(?:\.\d+)?$|^-?\.\d+$/],
  [",", /^-?(?:[1-9]\d{0,2}(?:[.' \u00a0\u202f]\d{3})+(?:,\d+)?|\d*,\d+)$/],
]);

/** Lower case, with single spaces. For `jaccard`, only its tokens, which are all that the kernel can tell apart. */
export function normalise(text: string, foldAccents: boolean, comparator: Comparator): string {
  const lower = text.toLowerCase();
  const folded = foldAccents ? lower.replace(/[\p{L}\p{M}]+/gu, (word) => foldTerms(STANDARD, word).join("")) : lower;
  return folded.replace(comparator === Comparator.JACCARD ? /[^\p{L}\p{N}]+/gu : /\s+/g, " ");
}

/** A number that has marks between thousands or a decimal comma, as a table's reader stores it. */
export function plainNumeral(text: string, decimalMark: string): string | undefined {
  if (!GROUPED.get(decimalMark)?.test(text)) return undefined;
  const [whole, fraction] = text.split(decimalMark);
  return whole.replace(/[^\d-]/g, "").replace(/^-?$/, "$&0") + (fraction === undefined ? "" : `.${fraction}`);
}

function withoutCurrency(text: string): string {
  return text.replace(/\p{Sc}/u, "").trim();
}

/** The number, or the date's milliseconds, that a text stands for. NaN if none. */
export function measure(text: string, comparator: Comparator, rule: FieldRule, format: string | undefined): number {
  if (comparator === Comparator.DATE) return dateOf(text, rule, format) ?? Number.NaN;
  const bare = withoutCurrency(text);
  return Number(floorOf(bare) ? bare : (plainNumeral(bare, ".") ?? plainNumeral(bare, ",")));
}

function dateOf(text: string, rule: FieldRule, format: string | undefined): number | undefined {
  const time = parseDate(text, format);
  if (time !== undefined || format !== undefined || !isAmbiguousDate(text)) return time;
  throw new PigeonholeError(
    "input",
    `The date ${quoted(text)} could have its day or its month first. ` +
      `Give the field ${quoted(rule.name)} a "format" in the rules: "dmy" or "mdy".`,
  );
}

/**
 * What stands for a value of the batch under the rule's `number` and `date` levels. A table's decimal mark settles
 * what `1.234` is. The strings of an index have no such mark, so against those the text is also read as they are.
 */
export function readingsOf(text: string, rule: FieldRule, field: Field, decimalMark: string): string[] {
  const uses = (wanted: Comparator): boolean => rule.levels.some(({ comparator }) => comparator === wanted);
  const format = rule.format ?? field.format;
  // Tried now, an ambiguous date is refused with its place in the batch.
  if (!format && YEAR_LAST.test(text) && uses(Comparator.DATE)) dateOf(text, rule, format);
  if (rule.levels.some(comparesText) || !uses(Comparator.NUMBER)) return [text];
  const plain = plainNumeral(withoutCurrency(text), decimalMark);
  return plain === undefined ? [text] : isNumeric(field) ? [plain] : [text, plain];
}
