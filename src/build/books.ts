// A version records the source file of each of its books.
import type { Contents } from "../catalog/types.ts";
import { PigeonholeError } from "../errors.ts";
import { values } from "../query/nodes.ts";
import { quoted } from "../schema/values.ts";
import { matchingDocuments } from "../search/pass.ts";
import { type Snapshot, withSnapshot } from "../search/snapshot.ts";
import type { Reader } from "../split/reader.ts";
import type { Deletion } from "./deletes.ts";

/** A book that is added again loses all its passages, also those past its new end. */
export async function markBooks(
  deletion: Deletion,
  snapshot: Snapshot,
  known: Record<string, string>,
  added: Record<string, string>,
): Promise<void> {
  const again = Object.keys(added).filter((book) => Object.hasOwn(known, book));
  for (const book of again.filter((book) => known[book] !== added[book])) {
    if (!(await holdsBook(snapshot, book))) continue;
    throw new PigeonholeError(
      "input",
      `${added[book]} would replace the book ${quoted(book)}, which came from ${known[book]}. Rename the file, or delete that book first.`,
    );
  }
  await deletion.mark(values("book", again));
}

/** A book that has no passage left leaves no trace of its name either. */
export async function booksLeft(reader: Reader, contents: Contents): Promise<Contents["books"]> {
  const { books } = contents;
  if (!books) return undefined;
  return withSnapshot(reader, contents, async (snapshot) => {
    const left: [string, string][] = [];
    for (const [book, file] of Object.entries(books)) if (await holdsBook(snapshot, book)) left.push([book, file]);
    return Object.fromEntries(left);
  });
}

async function holdsBook(snapshot: Snapshot, book: string): Promise<boolean> {
  const bySplit = await matchingDocuments(snapshot, values("book", [book]));
  return [...bySplit.values()].some((docs) => docs.length > 0);
}
