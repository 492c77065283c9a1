// Settles a schema: from the index's, the user's and the format's, and for the other fields from their values.
import { ANALYZERS } from "../analysis/analyzer.ts";
import { PigeonholeError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { dateOrder } from "./dates.ts";
import { type Evidence, inferField, inferOrder } from "./infer.ts";
import {
  type Field,
  type FieldType,
  fieldOf,
  ID_FIELD,
  type RecordedSchema,
  type Schema,
  type SchemaInput,
} from "./types.ts";
import { quoted } from "./values.ts";

const TYPES: FieldType[] = ["text", "keyword", "long", "double", "date", "boolean"];
/** The id is the first of these that is a field, unless one is named. */
const USUAL_IDS = ["id", ID_FIELD, "ID", "Id"];
/** The types that each setting of a field belongs to. */
const SETTINGS = new Map(Object.entries({ analyzer: ["text"], keyword: ["text"], format: ["date", "long", "double"] }));
/** The decimal mark of each format of numbers. Such a format tells how to read a table, and is not recorded. */
export const DECIMAL_MARKS: ReadonlyMap<unknown, string> = new Map([
  ["1,234.5", "."],
  ["1.234,5", ","],
]);

/** What is settled before any record is read. */
export interface Declared {
  id: Schema["id"];
  /** Whether the records have no say in the id. */
  idSettled: boolean;
  fields: Map<string, Field>;
  /** The fields as the user wrote them. */
  given: Schema;
  analyzer: string;
}

export interface Declarations {
  /** The user's, once checked. */
  schema?: Schema;
  id?: Schema["id"];
  analyzer?: string;
  /** The format's own fields. */
  format?: SchemaInput;
  recorded?: RecordedSchema;
}

/** Checks a schema as a user wrote it, and spells out each field. `source` names it in messages. */
export function checkSchema(input: unknown, source: string): Schema {
  const fail = (problem: string): never => {
    throw new PigeonholeError("input", `${source}: ${problem}`);
  };
  const example = '{ "id": "sku", "fields": { "body": "text" } }';
  if (!isObject(input)) return fail(`a schema is an object such as ${example}.`);
  const { id, fields = {}, ...others } = input;
  for (const key of Object.keys(others)) fail(`"${key}" is no part of a schema, which looks like ${example}.`);
  if (id !== undefined && !isId(id)) return fail('"id" must be the name of a field, or a list of different names.');
  if (!isObject(fields)) return fail(`"fields" must be an object, as in ${example}.`);
  const checked = Object.entries(fields).map(([name, field]): [string, Field] => {
    const spelled = isObject(field) ? field : { type: field };
    const problem = fieldProblem(spelled);
    if (problem) throw new PigeonholeError("input", `${source}, field ${JSON.stringify(name)}: ${problem}`);
    return [name, spelled as unknown as Field];
  });
  return { id, fields: Object.fromEntries(checked) };
}

function fieldProblem({ type, ...settings }: Record<string, unknown>): string | undefined {
  if (!TYPES.includes(type as FieldType)) {
    return `${type === undefined ? "it has no type" : `there is no type ${JSON.stringify(type)}`}. Use one of ${TYPES.join(", ")}.`;
  }
  for (const [key, value] of Object.entries(settings)) {
    if (value !== undefined && !SETTINGS.get(key)?.includes(type as string))
      return `a ${type} field has no setting "${key}".`;
  }
  const { analyzer, keyword, format } = settings;
  if (keyword !== undefined && typeof keyword !== "boolean") return '"keyword" must be true or false.';
  if (format !== undefined && type !== "date" && !DECIMAL_MARKS.has(format)) {
    return 'a number\'s "format" must be "1,234.5" or "1.234,5".';
  }
  if (format !== undefined && type === "date" && !(typeof format === "string" && dateOrder(format))) {
    return '"format" must be "dmy" or "mdy". Dates that start with the year need none.';
  }
  return analyzerProblem(analyzer);
}

function analyzerProblem(analyzer: unknown): string | undefined {
  const known: readonly unknown[] = ANALYZERS;
  if (analyzer === undefined || known.includes(analyzer)) return undefined;
  return `there is no analyzer ${JSON.stringify(analyzer)}. Use one of ${known.join(", ")}.`;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isId(id: unknown): id is string | string[] {
  const names = [id].flat();
  return new Set(names).size === names.length && names.every((name) => name && typeof name === "string");
}

export function idFields(id: Schema["id"]): string[] {
  return id === undefined ? [] : [id].flat();
}

function describeId(id: Schema["id"]): string {
  return idFields(id).length === 0 ? "running numbers" : `"${idFields(id).join(":")}"`;
}

function describeField({ type, analyzer, format }: Field): string {
  return analyzer || format ? `${type} (${analyzer ?? format})` : type;
}

/** Puts the declarations together, and refuses those that contradict each other. */
export function declareSchema({ schema, id: given, analyzer, format, recorded }: Declarations): Declared {
  const problem = analyzerProblem(analyzer);
  if (problem) throw new PigeonholeError("usage", `--analyzer: ${problem}`);
  if (given !== undefined && !isId(given))
    throw new PigeonholeError(
      "usage",
      '--id must be the name of a field. For running numbers, put "id": [] in --schema.',
    );
  const own = format && checkSchema(format, "the format");
  const claims = [
    { by: "the index", id: recorded?.id, made: recorded !== undefined && !recorded.isIdOpen },
    { by: "the format", id: own?.id, made: own !== undefined },
    { by: "--id", id: given, made: given !== undefined },
    { by: "the schema", id: schema?.id, made: schema?.id !== undefined },
  ].filter(({ made }) => made);
  const [first] = claims;
  const other = claims.find(({ id }) => describeId(id) !== describeId(first.id));
  if (other) {
    throw new PigeonholeError(
      "usage",
      `The ids are ${describeId(first.id)} by ${first.by}, but ${describeId(other.id)} by ${other.by}. They must agree.`,
    );
  }
  const id = idFields(first?.id).length > 1 ? first.id : idFields(first?.id).at(0);
  const declared: Declared = {
    id,
    idSettled: first !== undefined,
    fields: new Map(Object.entries(recorded?.fields ?? {})),
    given: schema ?? { fields: {} },
    analyzer: analyzer ?? "standard",
  };
  for (const [name, field] of [...Object.entries(schema?.fields ?? {}), ...Object.entries(own?.fields ?? {})]) {
    const kept = recorded && Object.hasOwn(recorded.fields, name) ? recorded.fields[name] : undefined;
    if (kept && name !== id && schema?.fields[name] === field) refuseChange(name, kept, field);
    // A recorded date field may still learn the order of day and month, which changes no value that it holds.
    const ordered = kept?.type === "date" && field.format !== undefined;
    if (ordered || !declared.fields.has(name)) declared.fields.set(name, completeField(field, declared.analyzer));
  }
  if (recorded && analyzer) refuseOtherAnalyzer(recorded, analyzer, schema);
  return declared;
}

function completeField({ type, analyzer, keyword, format }: Field, defaultAnalyzer: string): Field {
  if (type === "text") return { type, analyzer: analyzer ?? defaultAnalyzer, ...(keyword && { keyword }) };
  return format && type === "date" ? { type, format: dateOrder(format) } : { type };
}

function refuseChange(name: string, kept: Field, wanted: Field): void {
  const same =
    wanted.type === kept.type &&
    (wanted.analyzer ?? kept.analyzer) === kept.analyzer &&
    (wanted.keyword ?? kept.keyword ?? false) === (kept.keyword ?? false) &&
    (kept.format === undefined || dateOrder(wanted.format ?? kept.format) === dateOrder(kept.format));
  if (same) return;
  throw new PigeonholeError(
    "usage",
    `The index records the field "${name}" as ${JSON.stringify(kept)}, and the schema has ${describeField(wanted)}. ` +
      "A recorded type never changes: correct the schema, or build the index again.",
  );
}

function refuseOtherAnalyzer(recorded: Schema, analyzer: string, schema: Schema | undefined): void {
  const texts = Object.entries(recorded.fields).filter(
    ([name, { type }]) => type === "text" && !(schema && fieldOf(schema, name)?.analyzer),
  );
  if (texts.length === 0 || texts.some(([, field]) => field.analyzer === analyzer)) return;
  throw new PigeonholeError(
    "usage",
    `The index analyzes "${texts[0][0]}" with ${texts[0][1].analyzer}, not ${analyzer}. ` +
      "Leave out --analyzer, or build the index again.",
  );
}

/** Whether it is a date field whose order of day and month the values may still tell. */
export function isUnordered(field: Field | undefined): boolean {
  return field?.type === "date" && field.format === undefined;
}

/** Such records would get running numbers, and adding one again would replace nothing. */
function refuseObjectAsId(evidence: Evidence): void {
  const part = [...evidence.keys()].sort().find((name) => USUAL_IDS.some((id) => name.startsWith(`${id}.`)));
  if (part === undefined) return;
  throw new PigeonholeError(
    "input",
    `The field ${quoted(part.split(".")[0])} is an object, and an id must be one value. Choose a field with --id, ` +
      `such as ${quoted(part)}. For running numbers, put "id": [] in --schema.`,
  );
}

/** Adds the fields that only the values tell of. `input` names the records in messages. */
export function completeSchema(
  declared: Declared,
  evidence: Evidence,
  input: string,
): { schema: Schema; inferred: string[] } {
  const fields = new Map(declared.fields);
  const id = declared.idSettled ? declared.id : USUAL_IDS.find((name) => evidence.has(name) || fields.has(name));
  if (!declared.idSettled && id === undefined) refuseObjectAsId(evidence);
  if (id !== ID_FIELD && (evidence.has(ID_FIELD) || fields.has(ID_FIELD))) {
    throw new PigeonholeError(
      "input",
      `${input} has a field "${ID_FIELD}", a name kept for the id, and the ids are ${describeId(id)}. ` +
        `Pass --id ${ID_FIELD}, or rename the field.`,
    );
  }
  if (typeof id === "string") fields.set(id, { type: "keyword" });
  const inferred: string[] = [];
  // In name order, so that the order of the records leaves no trace.
  for (const [name, observed] of [...evidence].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const format = isUnordered(fields.get(name)) ? inferOrder(observed) : undefined;
    if (format) fields.set(name, { type: "date", format });
    if (fields.has(name)) continue;
    fields.set(name, inferField(name, observed, declared.analyzer));
    inferred.push(name);
  }
  if (fields.size > LIMITS.fields) {
    throw new PigeonholeError(
      "input",
      `The schema would have ${fields.size} fields, over the limit of ${LIMITS.fields}.`,
    );
  }
  return { schema: { ...(id !== undefined && { id }), fields: Object.fromEntries(fields) }, inferred };
}
