// An index stores a table's numbers and dates in one standard spelling, and does not record how they were written.
// Equal values can still be found. How near two of them were as text cannot, so that is refused where it shows.
import { Comparator } from "../../kernel/match/constants.ts";
import { PigeonholeError } from "../errors.ts";
import { parseDate } from "../schema/dates.ts";
import { parseJsonAsWritten } from "../schema/json.ts";
import { textsAt } from "../schema/paths.ts";
import { type Field, fieldOf } from "../schema/types.ts";
import { quoted } from "../schema/values.ts";
import type { Snapshot } from "../search/snapshot.ts";
import { convertCell } from "../sources/csv/cell.ts";
import type { Split } from "../split/split.ts";
import { comparesText, type FieldRule, type Level, type Rules } from "./rules.ts";
import { storedJson } from "./stored.ts";
import { plainNumeral } from "./values.ts";

/** The first documents of a split, which tell whether it has its dates as they were written. */
const SAMPLED_DOCUMENTS = 256;
const STANDARD_DATE = /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?)?$/;

/** The fields that are compared as text, and that the index may hold in another spelling than was written. */
export async function respelledFields({ schema, splits }: Snapshot, { fields }: Rules): Promise<Set<FieldRule>> {
  const respelled = new Set<FieldRule>();
  for (const rule of fields.filter(({ levels }) => levels.some(comparesText))) {
    const field = fieldOf(schema, rule.name) as Field;
    if (field.type === "long" || field.type === "double") respelled.add(rule);
    if (field.type !== "date") continue;
    for (const split of splits) {
      if (respelled.has(rule) || (await keepsDates(split, rule, field))) continue;
      respelled.add(rule);
      // Only dates such as 03/04/2025 give a field a format.
      if (field.format) refuseNearness(rule, field);
    }
  }
  return respelled;
}

/** One date in a spelling of its own shows that they did not come from a table. */
async function keepsDates(split: Split, { name }: FieldRule, field: Field): Promise<boolean> {
  const footer = split.values.get(name)?.footer;
  if (!footer || split.live === 0) return true;
  if (footer.plain) return false;
  const docs = Array.from({ length: Math.min(split.documents, SAMPLED_DOCUMENTS) }, (_, doc) => doc);
  for await (const stretch of storedJson(split, docs)) {
    const texts = stretch.flatMap(([, json]) => textsAt(parseJsonAsWritten(json), name));
    if (texts.some((text) => storedSpellings(text, field, field.format, ".").length > 0)) return true;
  }
  return false;
}

/** What a table's cell is stored as in a field of numbers or dates, unless that is the cell itself. */
export function storedSpellings(
  text: string,
  { type }: Field,
  format: string | undefined,
  decimalMark: string,
): string[] {
  const bare = text.trim();
  if (type !== "date") return [plainNumeral(bare, decimalMark) ?? []].flat();
  if (STANDARD_DATE.test(bare) || parseDate(bare, format) === undefined) return [];
  const column = { name: "", named: true, decimalMark, markKnown: true, chosen: true };
  const standard = JSON.parse(convertCell(bare, { type, format }, column));
  return [...new Set([bare.replace(/^(\d{4}-\d\d-\d\d) /, "$1T"), standard])].filter((other) => other !== bare);
}

export function measuresNearness({ comparator, bound }: Level): boolean {
  return comparator === Comparator.LEVENSHTEIN
    ? bound > 0
    : comparator === Comparator.JARO_WINKLER || comparator === Comparator.JACCARD;
}

/** For a field whose spelling is lost: throws if the rule asks more of its text than equality. */
export function refuseNearness({ name, levels }: FieldRule, { type }: Field): void {
  if (!levels.some(measuresNearness)) return;
  const [comparator, example] = type === "date" ? ["date", "2025-03-25"] : ["number", "1249.50"];
  throw new PigeonholeError(
    "input",
    `The rules measure how near the text of ${quoted(name)} is, but the index holds its ${comparator}s in a standard ` +
      `spelling (${example}) and not as they were written, so pairs would be missed. ` +
      `Build the index with --rules, or use the "${comparator}" or "exact" comparator.`,
  );
}
