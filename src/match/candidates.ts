// The reference's records that some pair names, as rows for a scorer of the user's own.
import type { RowColumn, RowFile } from "../output/row-file.ts";
import { parseJsonAsWritten } from "../schema/json.ts";
import { textsAt } from "../schema/paths.ts";
import { ID_FIELD } from "../schema/types.ts";
import type { Snapshot } from "../search/snapshot.ts";
import type { DocumentSet } from "./matcher.ts";
import { recordsInOrder } from "./stored.ts";

/** Values stay text, as they were compared. The id gets a column of its own unless it is a field. */
export function candidateColumns({ schema, splits }: Snapshot): RowColumn[] {
  const names = [...(typeof schema.id === "string" ? [] : [ID_FIELD]), ...Object.keys(schema.fields)];
  const hasLists = (name: string): boolean =>
    splits.some(({ footer }) => footer.indexes.some(({ field, lists }) => field === name && lists > 0));
  return names.map((name) => ({ name, type: "keyword", list: hasLists(name) }));
}

export async function writeCandidates(file: RowFile, snapshot: Snapshot, candidates: DocumentSet): Promise<void> {
  const columns = candidateColumns(snapshot);
  for await (const records of recordsInOrder(snapshot, (place) => candidates.has(place))) {
    await file.write(
      records.map(({ id, json }) => {
        const doc = parseJsonAsWritten(json);
        return columns.map(({ name }) => {
          const texts = name === ID_FIELD ? [id] : textsAt(doc, name);
          return texts.length > 1 ? texts : texts[0];
        });
      }),
    );
  }
}
