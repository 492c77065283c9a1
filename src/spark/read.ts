// The steps of `spark.read`: every hit of a query, with a task for each split.

import { fieldCells, fieldColumns } from "../output/export-hits.ts";
import type { RowColumn } from "../output/types.ts";
import { ID_FIELD } from "../schema/types.ts";
import { type ExportRequest, exportBatches } from "../search/export.ts";
import { type Channel, type Sealed, seal, unseal } from "./frames.ts";
import { readOptions } from "./options.ts";
import { openPinned, type Pinned, pin } from "./pin.ts";
import { sendRows } from "./table.ts";

type Options = Omit<ExportRequest, "sort" | "searchAfter" | "localIdf" | "prefix"> & { version?: number };

interface Job extends Pinned {
  request: ExportRequest;
  fields: RowColumn[];
}

const OPTIONS = {
  ...({ query: "json", syntax: "text", filter: "json", searchFields: "list" } as const),
  ...({ fields: "list", version: "number" } as const),
};
const HIT_COLUMNS: RowColumn[] = [
  { name: ID_FIELD, type: "keyword" },
  { name: "_score", type: "double" },
];

export async function plan(given: {
  index?: string;
  options: object;
}): Promise<{ job: Sealed<Job>; columns: RowColumn[]; splits: number }> {
  const { version, ...request } = readOptions<Options>(given.options, OPTIONS);
  const pinned = await pin(given.index, version);
  const snapshot = await openPinned(pinned);
  // It checks the request at once, and reads nothing until it is asked to.
  exportBatches(snapshot, request);
  const chosen = request.fields?.flatMap((name) => fieldColumns(snapshot, [name])) ?? fieldColumns(snapshot);
  // In the order asked for, and once each.
  const fields = [...new Map(chosen.map((column) => [column.name, column])).values()];
  return {
    job: seal({ ...pinned, request, fields }),
    columns: [...HIT_COLUMNS, ...fields],
    splits: pinned.splits.length,
  };
}

export async function hits(given: { job: Sealed<Job>; split: number }, channel: Channel): Promise<void> {
  const job = unseal(given.job);
  const { schema, request, fields, now } = job;
  for await (const batch of exportBatches(await openPinned(job), request, { splits: [given.split], now })) {
    const rows = batch.map(({ id, json, ranked }) => [id, ranked.score, ...fieldCells(schema, fields, json)]);
    await sendRows(channel, [...HIT_COLUMNS, ...fields], rows);
  }
}
