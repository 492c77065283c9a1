// The rules of a match: as users write them, and once checked.
import { Comparator } from "../../kernel/match/constants.ts";
import { PigeonholeError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { DAY, dateOrder } from "../schema/dates.ts";
import { fieldOf, type Schema } from "../schema/types.ts";
import { quoted } from "../schema/values.ts";
import { readSmallFile } from "../sources/access.ts";

/** One way for two values to agree, and what that adds to the score. The `max` of a date is in days. */
export type MatchLevel = { weight: number } & (
  | { comparator: "exact" }
  | { comparator: "levenshtein" | "number" | "date"; max: number }
  | { comparator: "jaro_winkler" | "jaccard"; min: number }
);

export type MatchField = {
  name: string;
  /** Its name in the batch, if that is another. */
  batchName?: string;
  foldAccents?: boolean;
  /** Whether the day or the month leads in dates such as 03/04/2025. Default: as the index's field says. */
  format?: "dmy" | "mdy";
} & (MatchLevel | { levels: MatchLevel[] });

export interface MatchRules {
  /** A pair matches if the weights of the fields that agree add up to this, or more. */
  threshold: number;
  fields: MatchField[];
}

export interface Level {
  comparator: Comparator;
  /** The `min` or `max`, with its tolerance. */
  bound: number;
  weight: number;
}

export interface FieldRule {
  name: string;
  batchName: string;
  foldAccents: boolean;
  format: string | undefined;
  /** In order of rising weight. */
  levels: Level[];
  /** The weight of the last. */
  weight: number;
}

export interface Rules {
  /** The least sum that matches: the threshold, less what adding decimals may lose. */
  least: number;
  fields: FieldRule[];
  /** Names them in messages. */
  source: string;
}

const TOLERANCE = 1e-9;
const HEAVIEST = 1e15;
const EXAMPLE = '{ "threshold": 3, "fields": [{ "name": "city", "comparator": "exact", "weight": 3 }] }';

interface Setting {
  comparator: Comparator;
  key?: "min" | "max";
  expects?: string;
  /** Nothing, if the setting is out of range. */
  boundOf(setting: number): number | undefined;
}

function similarity(comparator: Comparator): Setting {
  const boundOf = (min: number): number | undefined => (min <= 1 ? min - TOLERANCE : undefined);
  return { comparator, key: "min", expects: "a number from 0 to 1", boundOf };
}

const COMPARATORS = new Map<unknown, Setting>(
  Object.entries<Setting>({
    exact: { comparator: Comparator.EXACT, boundOf: () => 0 },
    levenshtein: {
      comparator: Comparator.LEVENSHTEIN,
      key: "max",
      expects: "a whole number of edits, 0 or more",
      // No value is longer than a record.
      boundOf: (max) => (Number.isInteger(max) ? Math.min(max, LIMITS.documentBytes) : undefined),
    },
    jaro_winkler: similarity(Comparator.JARO_WINKLER),
    jaccard: similarity(Comparator.JACCARD),
    number: {
      comparator: Comparator.NUMBER,
      key: "max",
      expects: "a difference, 0 or more",
      boundOf: (max) => max + TOLERANCE,
    },
    date: {
      comparator: Comparator.DATE,
      key: "max",
      expects: "a number of days, 0 or more",
      boundOf: (max) => Math.round(max * DAY),
    },
  }),
);

type Fail = (problem: string) => never;

/** Checks rules, or reads and checks their file. */
export async function loadRules(rules: MatchRules | string): Promise<Rules> {
  if (typeof rules !== "string") return checkRules(rules, "The rules");
  const bytes = await readSmallFile(rules);
  if (!bytes) throw new PigeonholeError("input", `There is no rules file ${rules}.`);
  let parsed: unknown;
  try {
    parsed = JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new PigeonholeError("input", `${rules} is not JSON: ${(cause as Error).message}.`, { cause });
  }
  return checkRules(parsed, rules);
}

function failIn(place: string): Fail {
  return (problem) => {
    throw new PigeonholeError("input", `${place}: ${problem}`);
  };
}

function checkRules(input: unknown, source: string): Rules {
  const fail: Fail = failIn(source);
  const { threshold, fields: list, ...others } = objectOf(input, () => fail(`rules are an object such as ${EXAMPLE}.`));
  for (const key of Object.keys(others)) fail(`${quoted(key)} is no part of the rules, which look like ${EXAMPLE}.`);
  if (!isAmount(threshold)) fail(`"threshold" must be a number, 0 or more, not ${quoted(threshold)}.`);
  if (!Array.isArray(list) || list.length === 0) fail(`"fields" must list the fields to compare, as in ${EXAMPLE}.`);
  if (list.length > LIMITS.matchFields)
    fail(`there are ${list.length} fields, over the limit of ${LIMITS.matchFields}.`);
  const fields = list.map((field, index) => checkField(field, source, index));
  const least = threshold * (1 - TOLERANCE);
  const total = fields.reduce((sum, { weight }) => sum + weight, 0);
  if (total < least) {
    fail(`the "threshold" of ${threshold} cannot be reached, as the weights add up to ${rounded(total)}. Lower it.`);
  }
  return { least, fields, source };
}

function checkField(input: unknown, source: string, index: number): FieldRule {
  const unnamed: Fail = failIn(`${source}, field ${index + 1}`);
  const field = objectOf(input, () => unnamed(`a field is an object, as in ${EXAMPLE}.`));
  const { name, batchName = name, foldAccents = false, format, levels: list, ...level } = field;
  if (typeof name !== "string" || name === "") unnamed('it needs a "name".');
  const fail: Fail = failIn(`${source}, field ${quoted(name)}`);
  if (typeof batchName !== "string" || batchName === "") fail('"batchName" must be the name of a field of the batch.');
  if (typeof foldAccents !== "boolean") fail('"foldAccents" must be true or false.');
  if (format !== undefined && !(typeof format === "string" && dateOrder(format)))
    fail('"format" must be "dmy" or "mdy".');
  if (list !== undefined) {
    for (const key of Object.keys(level)) fail(`it has "levels", so ${quoted(key)} does not belong beside them.`);
    if (!Array.isArray(list) || list.length === 0 || list.length > LIMITS.matchLevels) {
      fail(`"levels" must list from 1 to ${LIMITS.matchLevels} comparators, each with its weight.`);
    }
  }
  const levels = ((list ?? [level]) as unknown[])
    .map((each) => checkLevel(each, fail))
    .sort((a, b) => a.weight - b.weight);
  return { name, batchName, foldAccents, format: dateOrder(format), levels, weight: levels[levels.length - 1].weight };
}

function checkLevel(input: unknown, fail: Fail): Level {
  const {
    comparator: name,
    weight,
    ...settings
  } = objectOf(input, () => fail("a level is an object with a comparator and a weight."));
  const known = COMPARATORS.get(name);
  if (!known) {
    const problem = name === undefined ? 'it has no "comparator"' : `there is no comparator ${quoted(name)}`;
    fail(`${problem}. Use one of ${[...COMPARATORS.keys()].join(", ")}.`);
  }
  const { comparator, key, expects, boundOf } = known;
  for (const other of Object.keys(settings).filter((other) => other !== key)) {
    fail(`${name} has no setting ${quoted(other)}.${key ? ` It takes "${key}".` : ""}`);
  }
  if (typeof weight === "number" && weight < 0)
    fail(`the "weight" ${weight} is negative. A field can only add to a score.`);
  if (!isAmount(weight) || weight > HEAVIEST)
    fail(`"weight" must be a number from 0 to ${HEAVIEST}, not ${quoted(weight)}.`);
  const setting = key ? settings[key] : 0;
  const bound = isAmount(setting) ? boundOf(setting) : undefined;
  if (bound === undefined) fail(`${name} needs "${key}" to be ${expects}, not ${quoted(setting)}.`);
  return { comparator, bound, weight };
}

function objectOf(value: unknown, fail: () => never): Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value)
    ? (value as Record<string, unknown>)
    : fail();
}

function isAmount(value: unknown): value is number {
  return typeof value === "number" && Number.isFinite(value) && value >= 0;
}

/** Refuses rules that name a field which the schema lacks. `holder` is what has that schema. */
export function requireFields({ fields, source }: Rules, schema: Schema, holder: string): void {
  const unknown = fields.find(({ name }) => !fieldOf(schema, name));
  if (!unknown) return;
  failIn(source)(
    `${holder} has no values for the field ${quoted(unknown.name)}. ${listFields(Object.keys(schema.fields))}`,
  );
}

export function listFields(names: string[]): string {
  return `Its fields are ${names.slice(0, 30).map(quoted).join(", ")}${names.length > 30 ? " and more" : ""}.`;
}

/** A sum of weights without the noise of binary fractions: 0.3, not 0.30000000000000004. */
export function rounded(score: number): number {
  return Number.isInteger(score) ? score : Number(score.toPrecision(13));
}

export function comparesText({ comparator }: Level): boolean {
  return comparator < Comparator.NUMBER;
}

/** Whether a pair can match with no value like another, so that there is nothing to look up. */
export function needsScan({ fields, least }: Rules): boolean {
  const isFree = ({ comparator, bound }: Level): boolean =>
    bound <= 0 && (comparator === Comparator.JARO_WINKLER || comparator === Comparator.JACCARD);
  return fields.reduce((sum, { levels }) => sum + (levels.findLast(isFree)?.weight ?? 0), 0) >= least;
}
