// The steps of a match: each task matches one partition of the batch against the whole reference.
import { PigeonholeError } from "../errors.ts";
import { Matcher } from "../match/matcher.ts";
import { listFields, loadRules, type MatchRules } from "../match/rules.ts";
import { matchCandidates, matchPairs } from "../match/stream.ts";
import type { MatchCandidate, MatchRequest } from "../match/types.ts";
import { fieldCells, fieldColumns } from "../output/export-hits.ts";
import type { Row, RowColumn } from "../output/types.ts";
import { stringifyJson } from "../schema/json.ts";
import { idFields } from "../schema/schema.ts";
import type { Schema } from "../schema/types.ts";
import { quoted } from "../schema/values.ts";
import { type Channel, type Sealed, seal, unseal } from "./frames.ts";
import { readOptions, readRules } from "./options.ts";
import { openPinned, pin } from "./pin.ts";
import { sendRows } from "./table.ts";
import { type Partition, withPartition } from "./write.ts";

type Options = Pick<MatchRequest, "id" | "best" | "scan"> & { version?: number };

interface Job {
  request: MatchRequest;
  schema: Schema;
  /** For candidates: the reference's fields. */
  fields?: RowColumn[];
}

const OPTIONS = { id: "list", best: "flag", scan: "flag", version: "number" } as const;
const PAIR_COLUMNS: RowColumn[] = [
  { name: "reference_id", type: "keyword" },
  { name: "batch_id", type: "keyword" },
  { name: "score", type: "double" },
];
const ROWS_AT_ONCE = 10_000;

/** `needed` names the only columns of the batch that the tasks read. */
export async function plan(given: {
  index: string;
  rules: MatchRules | string;
  options: object;
  names: string[];
  withFields: boolean;
}): Promise<{ job: Sealed<Job>; columns: RowColumn[]; needed: string[]; notes: string[] }> {
  const { version, ...options } = readOptions<Options>(given.options, OPTIONS);
  const pinned = await pin(given.index, version);
  const { index, schema } = pinned;
  const snapshot = await openPinned(pinned);
  const { rules, notes } = new Matcher(snapshot, await loadRules(given.rules), {});
  const id = idFields(options.id ?? schema.id ?? "id");
  const needed = [...id, ...rules.fields.map(({ batchName }) => batchName)].map((name) => {
    const column = given.names.find((column) => `${name}.`.startsWith(`${column}.`));
    if (column !== undefined) return column;
    const remedy = id.includes(name) ? 'Name its id column as "id"' : 'Give the field a "batchName" in the rules';
    throw new PigeonholeError(
      "input",
      `The batch has no column ${quoted(name)}. ${listFields(given.names)} ${remedy}.`,
    );
  });
  const request = { ...options, id, index, at: pinned.version, rules: await readRules(given.rules) };
  const fields = given.withFields ? fieldColumns(snapshot).filter(({ name }) => name !== schema.id) : undefined;
  const columns = [...PAIR_COLUMNS, ...(fields ?? []).map((field) => ({ ...field, name: `doc_${field.name}` }))];
  return { job: seal({ request, schema, fields }), columns, needed: [...new Set(needed)], notes: [...notes] };
}

export function pairs(given: { job: Sealed<Job>; partition: Partition }, channel: Channel): Promise<void> {
  const { request, schema, fields } = unseal(given.job);
  const columns = [...PAIR_COLUMNS, ...(fields ?? [])];
  return withPartition(given.partition, async () => {
    const rows: Row[] = [];
    for await (const pair of (fields ? matchCandidates : matchPairs)({ ...request, batch: given.partition.file })) {
      const cells = fields ? fieldCells(schema, fields, stringifyJson((pair as MatchCandidate).doc)) : [];
      rows.push([pair.referenceId, pair.batchId, pair.score, ...cells]);
      if (rows.length === ROWS_AT_ONCE) await sendRows(channel, columns, rows.splice(0));
    }
    await sendRows(channel, columns, rows);
  });
}
